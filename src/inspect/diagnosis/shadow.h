#pragma once

#include <memory>
#include <vector>

#include "baton/diagnosis.h"
#include "runtime/interpreter_impl.h"

namespace baton {

// A second interpreter, to run in place of one whose state and outputs must not change.
using Shadow = std::unique_ptr<Interpreter::Impl>;

struct ShadowOptions {
  std::vector<Delegate> delegates;
  Exclusions exclusions = {};
  bool node_by_node = false;
};

// With the original's entry point, shapes and resources. Its variable tensors start anew.
Result<Shadow> MakeShadow(Interpreter::Impl& original, const ShadowOptions& options);

// Fills the shadow's inputs and runs it. If seeded data fails, as a divisor of 0 does, it tries the
// plain integers at 1 and then at 0.
Status RunOnSample(Interpreter::Impl& shadow, Interpreter::Impl& original, Sample sample,
                   StepObserver* observer = nullptr);

void FillInputsAtRandom(const Subgraph& subgraph);

}  // namespace baton
