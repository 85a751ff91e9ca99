#pragma once

#include "baton/status.h"
#include "import/executorch/method.h"
#include "import/executorch/scope.h"

namespace baton::executorch {

// Adds a step for each node of the call's payload, and a tensor for each of its own. So dumps and
// errors speak of XNNPACK's nodes, and each can go to a backend by itself.
Status TraceDelegate(const Instruction& call, Scope& scope);

}  // namespace baton::executorch
