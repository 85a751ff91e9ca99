#include "passes/quantization/constants.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "base/errors.h"
#include "kernels/reference/elements.h"

namespace baton::quantization {
namespace {

// The product of two such scales is still a normal float.
constexpr float kLeastScale = 0x1p-50F;
// Weights leave out -128, as the specification asks.
constexpr float kMostWeightSteps = 127;
// Half of what a 32-bit sum holds. The products have the other half.
constexpr float kMostBiasSteps = 0x1p30F;
// Kernels cannot shift a sum further than this on its way to the output.
constexpr float kLeastMultiplier = 0x1p-30F;

// Which index along one axis each element of a tensor has.
class ChannelIndex {
 public:
  ChannelIndex(const Shape& shape, int axis)
      : stride_(shape.Product(axis + 1, shape.rank())),
        count_(axis < shape.rank() ? shape[axis] : 1) {}

  int64_t operator()(int64_t element) const { return element / stride_ % count_; }

 private:
  int64_t stride_;
  int64_t count_;
};

}  // namespace

Quantization Covering(Interval range, DataType type, float least_scale) {
  // Calibration saw only zeros, which tells nothing of what other data will bring.
  if (range.magnitude() == 0) range = {-1, 1};
  const auto [low, high] = LimitsOf(type);
  const float least = std::max(least_scale, kLeastScale);
  if (type == DataType::kInt16) return {{std::max(range.magnitude() / high, least)}, {0}};
  const float scale = std::max((range.max - range.min) / (high - low), least);
  const auto zero_point = static_cast<int32_t>(low - std::lrint(range.min / scale));
  return {{scale}, {std::min(zero_point, high)}};
}

Result<TensorInfo> FloatConstant(std::string name, const Shape& shape,
                                 std::span<const float> reals) {
  BATON_ASSIGN_OR_RETURN(SharedBytes bytes, SharedBytes::CopyOf(std::as_bytes(reals)));
  return TensorInfo{.name = std::move(name), .shape = shape, .constant = std::move(bytes)};
}

const TensorInfo* BiasOf(const Graph& graph, const Node& node) {
  const bool has_bias = node.inputs.size() > 2 && node.inputs[2] != kNoTensor;
  return has_bias ? &graph.tensors[node.inputs[2]] : nullptr;
}

std::vector<float> RealsOf(const TensorInfo& constant) {
  const TensorView view = {&constant, constant.shape,
                           const_cast<std::byte*>(constant.constant->data())};
  const reference::RealReader reader(view);
  std::vector<float> reals(view.elements());
  for (int64_t i = 0; i < std::ssize(reals); ++i) reals[i] = reader[i];
  return reals;
}

Interval IntervalOf(const TensorInfo& constant) {
  Interval range;
  for (float real : RealsOf(constant)) {
    range = std::isnan(real) ? kEveryNumber : Hull(range, {real, real});
  }
  return range;
}

Result<TensorInfo> Rounded(const TensorInfo& constant, DataType type, const Quantization& table) {
  TensorInfo result = {
      .name = constant.name, .type = type, .shape = constant.shape, .quantization = table};
  const std::vector<float> reals = RealsOf(constant);
  BATON_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(StorageBytes(type, std::ssize(reals))));
  const TensorView view = {&result, result.shape, buffer.data()};
  const ChannelIndex channel(result.shape, table.axis);
  const IntegerLimits limits = LimitsOf(type);
  for (int64_t i = 0; i < std::ssize(reals); ++i) {
    const int64_t c = channel(i);
    const double steps = std::nearbyint(double{reals[i]} / table.scale(c)) + table.zero_point(c);
    reference::StoreInteger(
        view, i, reference::Truncate<int32_t>(std::clamp<double>(steps, limits.min, limits.max)));
  }
  result.constant = SharedBytes(std::move(buffer));
  return result;
}

Quantization ChannelScales(const TensorInfo& weights, int axis, const TensorInfo* bias,
                           float input_scale, float output_scale) {
  const auto channels = static_cast<size_t>(weights.shape[axis]);
  // A channel whose weights are tiny or 0 gets coarser steps than they call for, so that its
  // multiplier and its bias stay in range. What that rounds away is too small to see.
  std::vector<float> scales(channels,
                            std::max(kLeastMultiplier * output_scale / input_scale, kLeastScale));
  if (bias != nullptr) {
    const std::vector<float> offsets = RealsOf(*bias);
    for (size_t c = 0; c < channels; ++c) {
      scales[c] = std::max(scales[c], std::abs(offsets[c]) / kMostBiasSteps / input_scale);
    }
  }
  const ChannelIndex channel(weights.shape, axis);
  const std::vector<float> reals = RealsOf(weights);
  for (int64_t i = 0; i < std::ssize(reals); ++i) {
    float& scale = scales[channel(i)];
    scale = std::max(scale, std::abs(reals[i]) / kMostWeightSteps);
  }
  return {std::move(scales), std::vector<int32_t>(channels), axis};
}

}  // namespace baton::quantization
