// Chooses scales, and rounds constants to them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"
#include "passes/quantization/observation.h"

namespace baton::quantization {

// The finest encoding that covers `range`, with a scale of at least `least_scale`.
Quantization Covering(Interval range, DataType type, float least_scale = 0);

Result<TensorInfo> FloatConstant(std::string name, const Shape& shape,
                                 std::span<const float> reals);

// Of a node that takes (input, weights, bias). Null if it has none.
const TensorInfo* BiasOf(const Graph& graph, const Node& node);

// The numbers that a constant of any real type stands for.
std::vector<float> RealsOf(const TensorInfo& constant);
// kEveryNumber if it holds a NaN.
Interval IntervalOf(const TensorInfo& constant);

// The same numbers, rounded and clamped to another type and encoding.
Result<TensorInfo> Rounded(const TensorInfo& constant, DataType type, const Quantization& table);

// Symmetric int8 scales along `axis`, for weights that multiply integers of `input_scale`. `bias`
// may be null.
Quantization ChannelScales(const TensorInfo& weights, int axis, const TensorInfo* bias,
                           float input_scale, float output_scale);

}  // namespace baton::quantization
