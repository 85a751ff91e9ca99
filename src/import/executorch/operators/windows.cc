// Convolutions and pools.

#include "import/idioms/windows.h"

#include <algorithm>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/indexing.h"

namespace baton::executorch {
namespace {

// One number stands for all the axes of space.
Shape ForEachAxis(const Shape& list, int axes) {
  return list.rank() == 1 ? Shape::Filled(axes, list[0]) : list;
}

ir::Windows WindowsOf(int axes, const Shape& strides, const Shape& padding,
                      const Shape& dilations) {
  return {ForEachAxis(strides, axes), ForEachAxis(dilations, axes), ForEachAxis(padding, axes),
          ForEachAxis(padding, axes)};
}

ir::Pooling PoolingOf(int axes, const Shape& size, const Shape& strides, const Shape& padding,
                      const Shape& dilations, bool round_up) {
  return {ForEachAxis(size, axes),
          WindowsOf(axes, strides.rank() > 0 ? strides : size, padding, dilations), round_up};
}

// PyTorch also takes an image that is not in a batch.
template <typename Function>
Value InBatch(Value x, int axes, const Function& function) {
  return x.rank() == axes + 1 ? Squeeze(function(Unsqueeze(x, {0})), {0}) : function(x);
}

Value Convolution(Value x, Value filter, MaybeValue bias, const Shape& strides,
                  const Shape& padding, const Shape& dilations, bool transposed,
                  const Shape& output_padding, int64_t groups) {
  const int axes = std::max(filter.rank() - 2, 0);
  const ir::Windows windows = WindowsOf(axes, strides, padding, dilations);
  return InBatch(x, axes, [&](Value images) {
    if (!transposed) return Convolve(images, filter, OrAbsent(bias), windows, groups);
    return ConvolveTransposed(images, filter, OrAbsent(bias), windows, groups,
                              {.extra = ForEachAxis(output_padding, axes)});
  });
}

template <int kAxes>
std::vector<Value> PoolMaxima(Call& call, Value x, const Shape& size, const Shape& strides,
                              const Shape& padding, const Shape& dilations, bool round_up) {
  const ir::Pooling pooling = PoolingOf(kAxes, size, strides, padding, dilations, round_up);
  const auto pool = [&](auto idiom) {
    return InBatch(x, kAxes, [&](Value images) { return idiom(images, pooling); });
  };
  return {pool(ir::MaxPool), call.IsUsed(1) ? pool(ir::MaxPoolIndices) : Value()};
}

template <int kAxes>
Value PoolMeans(Value x, const Shape& size, const Shape& strides, const Shape& padding,
                bool round_up, bool counts_padding, std::optional<int64_t> divisor) {
  ir::Pooling pooling = PoolingOf(kAxes, size, strides, padding, {}, round_up);
  pooling.counts_padding = counts_padding;
  return InBatch(x, kAxes, [&](Value images) {
    return divisor ? SumPool(images, pooling) / *divisor : AveragePool(images, pooling);
  });
}

Value PoolMeansInLine(Value x, const Shape& size, const Shape& strides, const Shape& padding,
                      bool round_up, bool counts_padding) {
  return PoolMeans<1>(x, size, strides, padding, round_up, counts_padding, {});
}

template <int kAxes>
Value PoolToSizes(Value x, const Shape& sizes) {
  return InBatch(x, kAxes, [&](Value images) {
    return AdaptiveAveragePool(images, ForEachAxis(sizes, kAxes));
  });
}

// [taps, windows]: where along one padded axis each tap of each window lies.
Value TapPositions(Value padded, int64_t taps, int64_t dilation, int64_t stride) {
  const Value offsets = Iota(padded.builder().Indices({taps})) * dilation;
  const Value last_start = padded - 1 - Reduce(Op::kReduceMax, offsets, Shape{0}, false);
  return Unsqueeze(offsets, {1}) + Iota(last_start / stride + 1) * stride;
}

// Adds up the windows, which are the columns of x, each at its place in an image.
Value AddWindows(Call& call, Value x, const std::vector<Value>& sizes, const Shape& taps,
                 const Shape& dilations, const Shape& padding, const Shape& strides) {
  if (sizes.size() != 2 || taps.rank() != 2 || dilations.rank() != 2 || padding.rank() != 2 ||
      strides.rank() != 2) {
    return call.Fail(InvalidArgument("each of its lists needs a height and a width"));
  }
  const Value height = sizes[0] + 2 * padding[0];
  const Value width = sizes[1] + 2 * padding[1];
  const Value rows = TapPositions(height, taps[0], dilations[0], strides[0]);
  const Value columns = TapPositions(width, taps[1], dilations[1], strides[1]);
  const Value pixels =
      Unsqueeze(Flat(Unsqueeze(rows, {1, 3}) * width + Unsqueeze(columns, {0, 2})), {1});
  const Value planes = Transpose(ir::Reshape(x, {-1, Dim(pixels, 0)}), {1, 0});
  const Value zeros = Fill(List(call.builder(), {height * width, Dim(planes, 1)}), 0, x.type());
  const Value sums = Transpose(ScatterNd(zeros, pixels, planes, Combiner::kAdd), {1, 0});
  return Slice(ir::Reshape(sums, {Dims(x, 0, -2), -1, height, width}),
               {{x.rank() - 1, padding[0], sizes[0] + padding[0]},
                {x.rank(), padding[1], sizes[1] + padding[1]}});
}

constexpr Operator kWindowOperators[] = {
    Row<PoolToSizes<2>>("aten._adaptive_avg_pool2d.out"),
    Row<PoolToSizes<3>>("aten._adaptive_avg_pool3d.out"),
    Row<PoolToSizes<1>>("aten.adaptive_avg_pool1d.out"),
    Row<PoolMeansInLine>("aten.avg_pool1d.out"),
    Row<PoolMeans<2>>("aten.avg_pool2d.out"),
    Row<PoolMeans<3>>("aten.avg_pool3d.out"),
    Row<AddWindows>("aten.col2im.out"),
    Row<Convolution>("aten.convolution.out"),
    Row<PoolMaxima<2>>("aten.max_pool2d_with_indices.out"),
    Row<PoolMaxima<3>>("aten.max_pool3d_with_indices.out"),
};

}  // namespace

std::span<const Operator> WindowOperators() { return kWindowOperators; }

}  // namespace baton::executorch
