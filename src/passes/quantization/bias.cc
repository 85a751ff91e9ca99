#include "passes/quantization/bias.h"

#include <array>
#include <cstdint>
#include <vector>

#include "graph/ops/convolution.h"
#include "graph/window.h"
#include "passes/quantization/constants.h"
#include "passes/rewrite.h"

namespace baton::quantization {
namespace {

// The share of the outputs for which a tap falls on the input, and not on its padding.
double ShareInside(const WindowAxis& axis, int64_t tap) {
  double share = 0;
  for (int64_t out = 0; out < axis.output; ++out) {
    const int64_t position = axis.Position(out, tap);
    if (position >= 0 && position < axis.input) share += 1.0 / static_cast<double>(axis.output);
  }
  return share;
}

void SubtractMeanErrors(const Operands& node, const TensorInfo& rounded,
                        std::span<const float> means, std::vector<float>& bias) {
  const std::vector<float> before = RealsOf(*node.input(1).info);
  const std::vector<float> after = RealsOf(rounded);
  const FilterLayout layout = LayoutOfFilter(node);
  const Window window = node.op() == Op::kFullyConnected ? Window() : ConvWindow(node);
  for (int64_t tap = 0; tap < layout.taps; ++tap) {
    const double share =
        ShareInside(window.y, tap / window.x.taps) * ShareInside(window.x, tap % window.x.taps);
    for (int64_t c = 0; c < layout.outputs(); ++c) {
      const int64_t first_weight = c * layout.channel_stride + tap * layout.tap_stride;
      const int64_t first_input = c / layout.group_outputs * layout.depth;
      double error = 0;
      for (int64_t k = 0; k < layout.depth; ++k) {
        // A fully connected layer may read several pixels as one row.
        const double mean = means[(first_input + k) % std::ssize(means)];
        error += mean * (after[first_weight + k] - before[first_weight + k]);
      }
      bias[c] -= static_cast<float>(share * error);
    }
  }
}

}  // namespace

Result<TensorInfo> CorrectedBias(const Graph& graph, const Node& node, const TensorInfo& rounded,
                                 std::span<const float> means) {
  const TensorInfo& input = graph.tensors[node.inputs[0]];
  const TensorInfo& weights = graph.tensors[node.inputs[1]];
  const TensorInfo* own = BiasOf(graph, node);
  const int64_t channels = weights.shape[*OutputAxisOfWeights(node.op)];
  std::vector<float> bias = own != nullptr ? RealsOf(*own) : std::vector<float>(channels);
  // Each pixel of a transposed convolution meets other weights, so no one shift would fit them.
  if (node.op != Op::kTransposeConv && !means.empty()) {
    std::array views = {TensorView{&input, input.shape}, TensorView{&weights, weights.shape}};
    SubtractMeanErrors({Node{node.op, {0, 1}, {}, node.options}, views}, rounded, means, bias);
  }
  return FloatConstant(own != nullptr ? own->name : weights.name + "/bias", {channels}, bias);
}

}  // namespace baton::quantization
