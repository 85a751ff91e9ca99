#include "import/executorch/xnnpack/layers.h"

#include <cstdint>
#include <limits>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "import/idioms/products.h"
#include "import/idioms/windows.h"

namespace baton::executorch::xnnpack {
namespace {

using ir::Value;

// A number that is too large becomes negative, which the shape rules refuse.
Size2D SizeOf(uint32_t height, uint32_t width) {
  return {static_cast<int>(height), static_cast<int>(width)};
}

Border BorderOf(const auto& options) {
  return {SizeOf(options.top(), options.left()), SizeOf(options.bottom(), options.right())};
}

ir::Windows WindowsOf(const auto& options) {
  return {.strides = {options.stride_height(), options.stride_width()},
          .dilations = {options.dilation_height(), options.dilation_width()},
          .before = {options.top(), options.left()},
          .after = {options.bottom(), options.right()}};
}

// The idioms take channels first, and the layout pass cancels these transposes.
Value ChannelsFirst(Value image) { return Transpose(image, {0, 3, 1, 2}); }
Value ChannelsLast(Value image) { return Transpose(image, {0, 2, 3, 1}); }

// Whether the input is rounded during the run. Baton gives a scale to each row or image, which its
// last `axes` axes make up.
bool IsRounded(const Call& call, int axes) {
  const int rounded_axes = call.operands[0].rounded_axes;
  if (rounded_axes != 0 && rounded_axes != axes) {
    call.b.Fail(Unimplemented("its input has a scale for the last ", rounded_axes,
                              " axes, but Baton has one only for the last ", axes));
  }
  return rounded_axes != 0;
}

// A hybrid node does that rounding itself, and keeps its weights as integers.
Value WeightsOf(const Call& call, int axes) {
  return IsRounded(call, axes) ? call.operands[1].stored : call.Real(1);
}

// To the nearest of 256 levels, which span the image's range and include 0.
Value RoundEachImage(Value x) {
  const Value least = Minimum(Reduce(Op::kReduceMin, x, Shape{1, 2, 3}, true), 0);
  const Value most = Maximum(Reduce(Op::kReduceMax, x, Shape{1, 2, 3}, true), 0);
  const Value step = Maximum((most - least) / 255, std::numeric_limits<float>::min());
  const Value last = Apply(Op::kRound, least / step) + 255;
  return Minimum(Apply(Op::kRound, x / step), last) * step;
}

// Whether SAME padding gives this border, whatever the size of the image.
bool IsSame(const Border& border, const ConvAttributes& conv, Value filter) {
  const auto fits = [&](int Size2D::* side, int axis) {
    const int64_t total = (filter.FixedSize(axis) - 1) * (conv.dilation.*side);
    return conv.stride.*side == 1 && border.before.*side == total / 2 &&
           border.after.*side == total - total / 2;
  };
  return fits(&Size2D::height, 1) && fits(&Size2D::width, 2);
}

// Integers are padded with their zero point, which stands for 0.
Value Padded(Value image, const Border& border) {
  const auto& [before, after, round_up] = border;
  const std::vector<int> margins = {0, 0, before.height, after.height, before.width, after.width,
                                    0, 0};
  return image.builder().Emit(Op::kPad, {image, image.builder().Constant({4, 2}, margins)});
}

PoolAttributes PoolOf(const wire::Pool& pool) {
  return {.window = SizeOf(pool.height(), pool.width()),
          .stride = SizeOf(pool.stride_height(), pool.stride_width()),
          .border = BorderOf(pool)};
}

}  // namespace

Results FullyConnected(const Call& call) {
  Value weights = WeightsOf(call, 1);
  if (call.has(kTransposedWeights)) weights = Transpose(weights, {1, 0});
  if (call.operands[0].rounded_axes == 0) return {Linear(call.Real(0), weights, call.Real(2))};
  return {LinearOnRoundedInput(call.Real(0), weights, call.Real(2), false)};
}

Results Convolution(const Call& call) {
  const auto& options = call.options<wire::Convolution>();
  ConvAttributes conv = {
      .stride = SizeOf(options.stride_height(), options.stride_width()),
      .dilation = SizeOf(options.dilation_height(), options.dilation_width()),
      .input_channels = static_cast<int64_t>(uint64_t{options.groups()} * options.group_inputs())};
  Operand image = call.operands[0];
  const Value filter = WeightsOf(call, 3);
  if (const Border border = BorderOf(options); border != Border()) {
    if (IsSame(border, conv, filter)) {
      conv.padding = Padding::kSame;
    } else {
      image.stored = Padded(image.stored, border);
    }
  }
  const bool depthwise = call.node.operation_type() == wire::Operation::XNNDepthwiseConv2d;
  return {call.b.Emit(depthwise ? Op::kDepthwiseConv2D : Op::kConv2D,
                      {image.Real(), filter, call.Real(2)}, conv)};
}

Results TransposedConvolution(const Call& call) {
  const auto& options = call.options<wire::Convolution>();
  const int64_t groups = options.groups();
  // From [groups * outputs, height, width, inputs] to [groups * inputs, outputs, height, width].
  const Value stored = call.Real(1);
  const Value grouped = Transpose(Reshape(stored, {groups, -1, Dims(stored, 1)}), {0, 4, 1, 2, 3});
  const Value filter = Reshape(grouped, {-1, Dims(grouped, 2)});
  const Value image = IsRounded(call, 3) ? RoundEachImage(call.Real(0)) : call.Real(0);
  return {ChannelsLast(ConvolveTransposed(ChannelsFirst(image), filter, call.Real(2),
                                          WindowsOf(options), groups,
                                          {{options.extra_height(), options.extra_width()}}))};
}

// As in the IR, padding is not counted. It has no dilation, and ExecuTorch writes zeros there.
Results AveragePool(const Call& call) {
  return {Apply(Op::kAveragePool2D, call.Real(0), PoolOf(call.options<wire::Pool>()))};
}

Results MaxPool(const Call& call) {
  const auto& pool = call.options<wire::Pool>();
  if (pool.dilation_height() == 1 && pool.dilation_width() == 1) {
    return {Apply(Op::kMaxPool2D, call.Real(0), PoolOf(pool))};
  }
  return {ChannelsLast(
      ir::MaxPool(ChannelsFirst(call.Real(0)), {{pool.height(), pool.width()}, WindowsOf(pool)}))};
}

// ExecuTorch makes it of `max` along one axis, and hands on the indices as int64.
Results ArgMaxPool(const Call& call) {
  const auto& pool = call.options<wire::ArgMaxPool>();
  const Size2D window = SizeOf(pool.height(), pool.width());
  if (window.height != 1 && window.width != 1) {
    call.b.Fail(Unimplemented("its window is ", window.height, "x", window.width,
                              ", but Baton takes only a row or a column"));
  }
  const Results results = call.b.EmitAll(
      Op::kMaxPoolWithArgmax2D, {call.Real(0)},
      PoolAttributes{.window = window, .stride = window, .border = BorderOf(pool)}, {{}, {}});
  return {results[0], Cast(results[1], DataType::kInt64)};
}

}  // namespace baton::executorch::xnnpack
