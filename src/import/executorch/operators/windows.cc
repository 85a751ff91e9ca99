// Convolutions and pools.

#include "import/idioms/windows.h"

#include <algorithm>

#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"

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

constexpr Operator kWindowOperators[] = {
    Row<PoolToSizes<2>>("aten._adaptive_avg_pool2d.out"),
    Row<PoolToSizes<3>>("aten._adaptive_avg_pool3d.out"),
    Row<PoolToSizes<1>>("aten.adaptive_avg_pool1d.out"),
    Row<PoolMeansInLine>("aten.avg_pool1d.out"),
    Row<PoolMeans<2>>("aten.avg_pool2d.out"),
    Row<PoolMeans<3>>("aten.avg_pool3d.out"),
    Row<Convolution>("aten.convolution.out"),
    Row<PoolMaxima<2>>("aten.max_pool2d_with_indices.out"),
    Row<PoolMaxima<3>>("aten.max_pool3d_with_indices.out"),
};

}  // namespace

std::span<const Operator> WindowOperators() { return kWindowOperators; }

}  // namespace baton::executorch
