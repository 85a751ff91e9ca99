#pragma once

#include <vector>

#include "graph/graph.h"

namespace baton::htp {

// Disjoint sets of a graph's nodes. At first each node is alone.
class Groups {
 public:
  explicit Groups(const Graph& graph);

  // The earliest node of the set.
  int First(int node);
  void Join(int a, int b);

  // Joins the sets that wait for each other along paths of `eligible` nodes. A set runs as one
  // piece, so whatever has to run in its middle must belong to it.
  void JoinCycles(const std::vector<bool>& eligible);

 private:
  const Graph& graph_;
  std::vector<int> parents_;
};

}  // namespace baton::htp
