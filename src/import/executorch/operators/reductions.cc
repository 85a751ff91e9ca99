// Operators that combine or order the elements along some axes.

#include <cmath>

#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/functions.h"
#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"

namespace baton::executorch {
namespace {

using Axes = std::optional<Shape>;

// None and an empty list stand for all. PyTorch lets a tensor of rank 0 name an axis too.
Shape AxesOf(Value x, const Axes& given) {
  if (!given || given->rank() == 0 || x.rank() == 0) return ir::AllAxes(x.rank());
  Shape axes;
  for (int64_t axis : *given) axes.push_back(x.Axis(axis));
  return axes;
}

template <Op kOp>
Value Over(Promoted x, const Axes& axes, bool keep_dims) {
  return Reduce(kOp, x, AxesOf(x, axes), keep_dims);
}

template <Op kOp>
Value TypedOver(Promoted x, const Axes& axes, bool keep_dims, Unused /*dtype*/) {
  return Over<kOp>(x, axes, keep_dims);
}

template <Op kOp>
Value OverAll(Promoted x) {
  return Over<kOp>(x, {}, false);
}

template <Op kOp>
Value TypedOverAll(Promoted x, Unused /*dtype*/) {
  return OverAll<kOp>(x);
}

Value ProductAlong(Promoted x, int64_t axis, bool keep_dims, Unused /*dtype*/) {
  return Over<Op::kReduceProd>(x, Shape{axis}, keep_dims);
}

// Here alone, an empty list stands for no axis.
Value AnyOver(Value x, const Axes& axes, bool keep_dims) {
  const Value truths = Cast(x, DataType::kBool);
  return axes == Shape() ? truths : Over<Op::kReduceAny>({truths}, axes, keep_dims);
}

Value AnyAlong(Value x, int64_t axis, bool keep_dims) { return AnyOver(x, Shape{axis}, keep_dims); }
Value AnyAtAll(Value x) { return AnyOver(x, {}, false); }

template <Op kOp>
Value PositionOfExtreme(Value x, std::optional<int64_t> axis, bool keep_dims) {
  if (axis && x.rank() > 0) return ArgExtreme(kOp, x, *axis, keep_dims);
  const Value position = ArgExtreme(kOp, Flat(x), 0, false);
  return keep_dims ? Unsqueeze(position, ir::AllAxes(x.rank())) : position;
}

template <Op kReduction, Op kPosition>
std::vector<Value> Extreme(Call& call, Promoted x, int64_t axis, bool keep_dims) {
  return {Over<kReduction>(x, Shape{axis}, keep_dims),
          call.IsUsed(1) ? PositionOfExtreme<kPosition>(x, axis, keep_dims) : Value()};
}

Value CorrectedVariance(Promoted x, const Axes& axes, std::optional<double> correction,
                        bool keep_dims) {
  return Variance(x, AxesOf(x, axes), keep_dims, correction.value_or(1));
}

Value PlainVariance(Promoted x, const Axes& axes, bool unbiased, bool keep_dims) {
  return CorrectedVariance(x, axes, unbiased ? 1 : 0, keep_dims);
}

std::vector<Value> VarianceAndMean(Promoted x, const Axes& axes, std::optional<double> correction,
                                   bool keep_dims) {
  return {CorrectedVariance(x, axes, correction, keep_dims), Over<Op::kMean>(x, axes, keep_dims)};
}

Value Cumsum(Promoted x, int64_t axis, Unused /*dtype*/) {
  return x.rank() == 0 ? x : RunningSum(x, axis);
}

// Row i of a square has the elements up to i, and then element i over and over.
template <Op kReduction, Op kPosition>
std::vector<Value> RunningExtreme(Value x, int64_t axis) {
  const Value rows = MoveAxis(x, axis, -1);
  const Value steps = Iota(Dim(rows, -1));
  const Value square = Gather(rows, Minimum(Unsqueeze(steps, {1}), steps), -1);
  const Value positions = Minimum(ArgExtreme(kPosition, square, -1, false, true), steps);
  return {MoveAxis(Reduce(kReduction, square, Shape{x.rank()}, false), -1, axis),
          MoveAxis(positions, -1, axis)};
}

std::vector<Value> Best(Value x, Value count, int64_t axis, bool largest, Unused /*sorted*/) {
  const auto [values, positions] = TopK(x, count, axis, largest);
  return {values, positions};
}

std::vector<Value> Sort(Value x, int64_t axis, bool descending) {
  return Best(x, SizeOf(x, axis), axis, descending, {});
}

std::vector<Value> SortStably(Value x, Unused /*stable*/, int64_t axis, bool descending) {
  return Sort(x, axis, descending);
}

// Along the last axis.
Value NormOf(Value x, double p) {
  const Shape last = {x.rank() - 1};
  const Value magnitudes = Apply(Op::kAbs, x);
  if (std::isinf(p)) return Reduce(Op::kReduceMax, magnitudes, last, false);
  if (p == 0) return Reduce(Op::kSum, Apply(Op::kSign, magnitudes), last, false);
  const auto power = [](Value base, double exponent) {
    return Pow(base, ir::Term(exponent).Lift(base.builder(), base.type()));
  };
  return power(Reduce(Op::kSum, power(magnitudes, p), last, false), 1 / p);
}

Value CrossDistances(Promoted x, Promoted y, double p, Unused /*compute_mode*/) {
  return NormOf(Unsqueeze(x, {-2}) - Unsqueeze(y, {-3}), p);
}

// Between each row and each later one.
Value PairDistances(Call& call, Promoted x, double p) {
  const Value steps = Iota(Dim(x, 0));
  const Value pairs =
      call.builder().Emit(Op::kWhere, {Less(Unsqueeze(steps, {1}), steps)}, {}, {DataType::kInt64});
  return GatherNd(CrossDistances(x, x, p, {}), pairs);
}

constexpr Operator kReductionOperators[] = {
    Row<CrossDistances>("aten._cdist_forward.out"),
    Row<PairDistances>("aten._pdist_forward.out"),
    Row<Over<Op::kReduceMax>>("aten.amax.out"),
    Row<Over<Op::kReduceMin>>("aten.amin.out"),
    Row<AnyAtAll>("aten.any.all_out"),
    Row<AnyOver>("aten.any.dims_out"),
    Row<AnyAlong>("aten.any.out"),
    Row<PositionOfExtreme<Op::kArgMax>>("aten.argmax.out"),
    Row<PositionOfExtreme<Op::kArgMin>>("aten.argmin.out"),
    Row<RunningExtreme<Op::kReduceMax, Op::kArgMax>>("aten.cummax.out"),
    Row<RunningExtreme<Op::kReduceMin, Op::kArgMin>>("aten.cummin.out"),
    Row<Cumsum>("aten.cumsum.out"),
    Row<Extreme<Op::kReduceMax, Op::kArgMax>>("aten.max.dim_max"),
    Row<OverAll<Op::kReduceMax>>("aten.max.unary_out"),
    Row<TypedOverAll<Op::kMean>>("aten.mean.dtype_out"),
    Row<TypedOver<Op::kMean>>("aten.mean.out"),
    Row<Extreme<Op::kReduceMin, Op::kArgMin>>("aten.min.dim_min"),
    Row<OverAll<Op::kReduceMin>>("aten.min.unary_out"),
    Row<ProductAlong>("aten.prod.int_out"),
    Row<TypedOverAll<Op::kReduceProd>>("aten.prod.out"),
    Row<Sort>("aten.sort.values"),
    Row<SortStably>("aten.sort.values_stable"),
    Row<TypedOver<Op::kSum>>("aten.sum.IntList_out"),
    Row<Best>("aten.topk.values"),
    Row<CorrectedVariance>("aten.var.correction_out"),
    Row<PlainVariance>("aten.var.out"),
    Row<VarianceAndMean>("aten.var_mean.correction_out"),
};

}  // namespace

std::span<const Operator> ReductionOperators() { return kReductionOperators; }

}  // namespace baton::executorch
