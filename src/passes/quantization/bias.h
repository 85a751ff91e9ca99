#pragma once

#include <span>

#include "baton/status.h"
#include "graph/graph.h"

namespace baton::quantization {

// The bias of a node that takes (input, weights, bias), as a float vector. It also takes back what
// rounding the weights to `rounded` adds to each output channel on average, given the `means` of
// the input's channels. After a ReLU those are far from 0, and that shift can outweigh all noise.
Result<TensorInfo> CorrectedBias(const Graph& graph, const Node& node, const TensorInfo& rounded,
                                 std::span<const float> means);

}  // namespace baton::quantization
