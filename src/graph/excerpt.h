#pragma once

#include <span>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// A graph as an interpreter has prepared it.
struct ShapedGraph {
  const Graph& graph;
  std::span<const TensorView> tensors;
  std::span<const int> uses;  // From CountUses.
};

// Some nodes as a graph of their own, in which the current shapes are the declared ones and known
// tensors are constants. Its inputs are what they read from other nodes, and its outputs are what
// the rest of the whole graph needs from them. Its nodes keep their origins.
struct Excerpt {
  // `nodes` are indices in ascending order. It takes time in proportion to their number alone.
  static Result<Excerpt> Of(const ShapedGraph& whole, std::span<const int> nodes);

  // Adds more nodes, unconnected to those that it has already.
  Status Append(const ShapedGraph& whole, std::span<const int> nodes);

  Graph graph = {};
  // For each of its tensors, the one of the whole graph that it is.
  std::vector<TensorId> sources = {};
};

}  // namespace baton
