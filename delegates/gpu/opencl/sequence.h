#pragma once

#include <memory>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/context.h"
#include "delegates/gpu/opencl/programs.h"

namespace baton::gpu::opencl {

// It has a queue and kernel objects of its own, so that sequences never wait for each other's
// locks.
Result<std::unique_ptr<Sequence>> MakeSequence(const Context& context, Programs& programs,
                                               const Script& script);

}  // namespace baton::gpu::opencl
