// The kinds of XNNPACK's nodes: where each keeps its operands, and what it becomes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "baton/status.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

// What every node's table says, each in fields of its own.
struct Ports {
  std::vector<uint32_t> inputs;  // Without a bias that is left out.
  std::vector<uint32_t> outputs;
  uint32_t flags;
  bool has_weights = false;
};

std::string NameOf(const wire::Node& node);

// An error lists every kind of node that Baton lacks.
Status CheckOperations(const wire::Graph& graph);

// For a node of a graph that passed that check. It also checks the node's flags and bounds.
Result<Ports> ReadPorts(const wire::Node& node);

}  // namespace baton::executorch::xnnpack
