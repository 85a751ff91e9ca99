#pragma once

#include <cstdint>

#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// Of the operators that multiply by weights. The work of the others is small beside theirs.
int64_t MultiplyAccumulates(const Node& node, const TensorTable& tensors);

}  // namespace baton
