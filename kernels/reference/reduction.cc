#include "graph/ops/reduction.h"

#include <algorithm>
#include <type_traits>

#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"
#include "kernels/reference/folds.h"
#include "kernels/reference/functions.h"
#include "kernels/reference/walk.h"

namespace baton::reference {
namespace {

// Calls store(output index, the fold of load(input index) over the reduced axes).
template <typename Fold, typename Load, typename Store>
void FoldAxes(const Operands& node, Load load, Store store) {
  using Total = decltype(load(0));
  const std::bitset reduced = *ReducedAxes(node);
  const Walk<1> all = {node.input(0).shape, {node.input(0).shape.Strides()}};
  Walk<1> kept;
  Walk<1> folded;
  for (int axis = 0; axis < all.shape.rank(); ++axis) {
    (reduced[axis] ? folded : kept).Append(all.axis(axis));
  }
  int64_t output = 0;
  kept.ForEach([&](auto start) {
    Total total = Fold::template kIdentity<Total>;
    folded.ForEach([&](auto at) { total = Fold::Add(total, load(at[0])); }, start);
    store(output++, total);
  });
}

template <typename Fold>
Status Reduce(const Operands& node) {
  const TensorView& x = node.input(0);
  const TensorView& y = node.output();
  const int64_t count = node.op() == Op::kMean ? x.elements() / y.elements() : 1;
  const int64_t divisor = std::max<int64_t>(count, 1);
  if (kIndexTypes.contains(x.type())) {
    const bool is_empty = x.elements() == 0 && x.type() == DataType::kInt32;
    FoldAxes<Fold>(
        node, [&](int64_t i) { return x.index(i); },
        [&](int64_t i, int64_t total) {
          StoreInteger(y, i, is_empty ? fold::OfNothing<Fold, int32_t>() : total / divisor);
        });
  } else if (SumsInOrder(node)) {
    FoldAxes<fold::Sum>(
        node, [&](int64_t i) { return x.as<float>()[i]; },
        [&](int64_t i, float total) { y.as<float>()[i] = total; });
  } else if (x.type() == DataType::kFloat32 || std::is_same_v<Fold, fold::Product>) {
    const RealReader reader(x);
    const RealWriter writer(y);
    FoldAxes<Fold>(
        node, [&](int64_t i) -> double { return reader[i]; },
        [&](int64_t i, double total) {
          if (x.elements() == 0) total = fold::OfNothing<Fold, float>();
          writer.Set(i, static_cast<float>(total / static_cast<double>(count)));
        });
  } else {
    const Quantizer quantizer(y);
    const float multiplier = MeanMultiplier(x, divisor, y);
    const int64_t zero = x.quantization().zero_point();
    FoldAxes<Fold>(
        node, [&](int64_t i) { return LoadInteger(x, i) - zero; },
        [&](int64_t i, int64_t total) {
          StoreInteger(y, i, quantizer.FromSum(total, multiplier));
        });
  }
  return {};
}

template <typename Fold>
Status ReduceBools(const Operands& node) {
  FoldAxes<Fold>(
      node, [&](int64_t i) -> int { return node.input(0).as<uint8_t>()[i]; },
      [&](int64_t i, int total) { node.output().as<bool>()[i] = total > 0; });
  return {};
}

template <typename T>
void RunningSums(const Operands& node) {
  const auto& options = node.attributes<CumsumAttributes>();
  const TensorView& x = node.input(0);
  const int axis = *NamedAxis(node);
  const int64_t length = x.shape[axis];
  const int64_t stride = x.shape.Product(axis + 1, x.rank());
  for (int64_t line = 0, lines = x.elements() / length; line < lines; ++line) {
    const int64_t start = line / stride * length * stride + line % stride;
    T sum = 0;
    for (int64_t i = 0; i < length; ++i) {
      const int64_t at = start + (options.reverse ? length - 1 - i : i) * stride;
      const T before = sum;
      sum = fold::Sum::Add(sum, x.as<T>()[at]);
      node.output().as<T>()[at] = options.exclusive ? before : sum;
    }
  }
}

Status Cumsum(const Operands& node) {
  const DataType type = node.input(0).type();
  if (type == DataType::kFloat32) RunningSums<float>(node);
  if (type == DataType::kInt32) RunningSums<int32_t>(node);
  if (type == DataType::kInt64) RunningSums<int64_t>(node);
  return {};
}

// y = e^(beta x) / sum of e^(beta x) along the last axis, or the logarithm of that.
Status Softmax(const Operands& node) {
  const TensorView& input = node.input(0);
  const RealWriter y(node.output());
  // Only differences of x matter, and those of stored integers are exact.
  const auto x = [&](int64_t i) -> double {
    if (input.type() == DataType::kFloat32) return input.as<float>()[i];
    return LoadInteger(input, i);
  };
  const double factor =
      double{node.attributes<SoftmaxAttributes>().beta} * input.quantization().scale();
  const int64_t width = input.shape.back();
  for (int64_t row = 0; row < input.elements(); row += width) {
    double peak = x(row);
    for (int64_t i = row; i < row + width; ++i) {
      peak = factor < 0 ? std::min(peak, x(i)) : std::max(peak, x(i));
    }
    const auto exponent = [&](int64_t i) { return factor * (x(i) - peak); };
    double sum = 0;
    for (int64_t i = row; i < row + width; ++i) sum += Exp(exponent(i));
    const double log_sum = Log(sum);
    for (int64_t i = row; i < row + width; ++i) {
      y.Set(i, static_cast<float>(node.op() == Op::kLogSoftmax ? exponent(i) - log_sum
                                                               : Exp(exponent(i)) / sum));
    }
  }
  return {};
}

constexpr Kernel kReductionKernels[] = {
    {Op::kCumsum, Cumsum},
    {Op::kLogSoftmax, Softmax},
    {Op::kMean, Reduce<fold::Sum>},
    {Op::kReduceAll, ReduceBools<fold::Min>},
    {Op::kReduceAny, ReduceBools<fold::Max>},
    {Op::kReduceMax, Reduce<fold::Max>},
    {Op::kReduceMin, Reduce<fold::Min>},
    {Op::kReduceProd, Reduce<fold::Product>},
    {Op::kSoftmax, Softmax},
    {Op::kSum, Reduce<fold::Sum>},
};

}  // namespace

std::span<const Kernel> ReductionKernels() { return kReductionKernels; }

}  // namespace baton::reference
