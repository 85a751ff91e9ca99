// The backend's own passes, which keep in one piece what would otherwise fall to the CPU.
#pragma once

#include <cstdint>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"

namespace baton::htp {

// Of a CUSTOM node, which stands for any function of one quantized element.
struct TableAttributes {
  // The stored output for each stored input, from the type's least upward.
  std::vector<int32_t> outputs = {};
};

// In the result, each node's origins are the indices of the nodes of `graph` that it stands for,
// the principal one first. Inputs and outputs keep their order, and every shape is declared.
Result<Graph> KeepWhole(const Graph& graph);

}  // namespace baton::htp
