#pragma once

#include "import/executorch/operators/call.h"

namespace baton::executorch {

// Export turns the softmax of each attention into `where(is_blind, zeros, weights)`, for queries
// that may see no key. This gives the same without a bool for each score, or else an absent value.
Value RecognizeSafeSoftmax(Value is_blind, Value zeros, Value weights);

}  // namespace baton::executorch
