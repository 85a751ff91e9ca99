// The parts of a graph that the integer device cannot run as they are written.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace baton::htp {

// Nodes that hand floats to each other, with at least one quantize or dequantize among them, or
// else a quantized reciprocal or mask. Each is rewritten on its own, and so comes out the same in
// whatever partition it lands. That is what makes a verdict hold for every partition.
struct Island {
  // In ascending order. No other island has these.
  std::vector<int> nodes = {};
  // The dequantizes that they read. Each island has a copy, so one that cannot be rewritten does
  // not spoil the others that share a dequantize with it.
  std::vector<int> dequantizes = {};

  // Both, as a graph whose origins are those indices. Every integer that they write is an output,
  // and every integer that they read is an input or a constant.
  Graph graph = {};
  // For each of its tensors, the one of the whole graph that it is.
  std::vector<TensorId> sources = {};
};

// Whether it is a DEQUANTIZE of 8- or 16-bit activations.
bool DequantizesActivations(const Graph& graph, const Node& node);

// Every shape of `graph` must be final and declared.
std::vector<Island> FindIslands(const Graph& graph);

}  // namespace baton::htp
