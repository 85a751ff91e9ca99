#pragma once

#include "baton/delegate.h"
#include "tests/fuzz/target.h"

namespace baton::fuzz {

// Each with any of its instruction sets and options.
Delegate AnyCpu(Random& random);
Delegate AnyHtp(Random& random);

// A driver takes a thousand times longer over a kernel than all else does over a model. So this is
// the delegate on a device that launches nothing, unless the environment variable BATON_FUZZ_GPU
// is "opencl" or "vulkan".
Delegate AnyGpu(Random& random);

Delegate ExamplePlugin();

// The same ones every time, so that what they compile can be found again.
std::vector<Delegate> CompilingDelegates();

}  // namespace baton::fuzz
