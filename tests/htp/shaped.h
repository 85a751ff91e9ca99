#pragma once

#include <gtest/gtest.h>

#include "tests/support/graph_builder.h"

namespace baton::test {

// The graph as a delegate would get it, with every shape declared.
inline Graph Shaped(const Graph& graph) {
  TensorTable tensors = MakeTensorTable(graph);
  EXPECT_TRUE(InferGraph(graph, tensors).ok());
  Graph shaped = graph;
  for (size_t id = 0; id < tensors.size(); ++id) shaped.tensors[id].shape = tensors[id].shape;
  return shaped;
}

}  // namespace baton::test
