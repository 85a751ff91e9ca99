#pragma once

#include <span>
#include <vector>

#include "builder/outline.h"
#include "graph/operands.h"

namespace baton::ir {

// Many operators find each size of their outputs from the same axis of one input alone. For those,
// the node's own shape rule gives the fixed sizes, whatever stands in for the open ones. Gives
// nothing for another operator, or if the rule cannot run.
std::vector<Shape> InferAxiswise(const Operands& node, std::span<const Outline> inputs);

}  // namespace baton::ir
