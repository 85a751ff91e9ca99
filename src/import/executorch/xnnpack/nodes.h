// What each of XNNPACK's nodes becomes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "import/executorch/xnnpack/tensors.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

// "XNNConv2d".
std::string NameOf(const wire::Node& node);

// An error lists every kind of node that Baton lacks.
Status CheckOperations(const wire::Graph& graph);

// For a node of a graph that passed that check. A failure goes to the builder.
void LowerNode(ir::Builder& b, const wire::Node& node, Tensors& tensors);

}  // namespace baton::executorch::xnnpack
