#pragma once

#include <span>
#include <vector>

#include "builder/outline.h"
#include "graph/operands.h"

namespace baton::ir {

// For a node whose own shape rule cannot run yet. `inputs` has an entry for each input, and `node`
// has the elements of those that are constants. Nothing is checked: the rule does that later.
std::vector<Outline> InferOutlines(const Operands& node, std::span<const Outline> inputs);

}  // namespace baton::ir
