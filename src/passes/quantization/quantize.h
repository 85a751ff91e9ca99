// Makes an integer graph of a float one, by the rules of TFLite's quantization specification.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"
#include "passes/quantization/observation.h"

namespace baton::quantization {

// Rewrites nodes into forms that TFLite has integer kernels for, or that round less often. It comes
// before calibration. The graph's tensors must declare the shapes that they will have.
Status SimplifyForIntegers(Graph& graph, DataType activations);

struct QuantizedGraph {
  struct Remainder {
    int node;
    std::string reason;
  };

  // Its first tensors are the float graph's, and so are its inputs and outputs.
  Graph graph = {};
  // For each of its tensors, the float graph's that it stands for. A bias has none.
  std::vector<TensorId> sources = {};
  // For each of the float graph's tensors, where its values make a difference to the outputs.
  std::vector<Interval> relevant = {};
  // Its nodes that compute on integers, which those that only move them do not.
  std::vector<int> layers = {};
  // Its nodes that compute on floats.
  std::vector<Remainder> remainders = {};
};

// `observations` has an entry for each tensor, and `activations` is int8 or int16.
Result<QuantizedGraph> QuantizeGraph(const Graph& graph, std::span<const Observation> observations,
                                     DataType activations);

}  // namespace baton::quantization
