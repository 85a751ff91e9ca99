// Operators that combine or rank the elements along some axes.

#include "graph/ops/reduction.h"

#include <algorithm>
#include <cfloat>

#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// The axes that a Reduce node names, which may differ by run.
class Reducer {
 public:
  // The axes are an input from opset `input_since` on, and an attribute before.
  explicit Reducer(Call& n, int64_t input_since = 18) : keeps_(n.Flag("keepdims", true)) {
    const bool is_input = n.opset() >= input_since;
    const bool none_if_empty = is_input && n.Flag("noop_with_empty_axes");
    axes_ = is_input ? n.optional(1) : n.builder().Indices(n.PerAxis("axes"));
    if (axes_) axes_ = Flat(axes_);
    if (axes_ && axes_.FixedSize(0) > 0) return;
    const Value x = n.input(0);
    axes_ = none_if_empty ? Value() : Iota(Dim(ShapeOf(x), 0));
    if (axes_ && axes_.size(0) == 0) axes_ = {};
    gives_scalar_ = axes_ && !keeps_;
  }

  Value operator()(Op op, Value x) const {
    const Value result = Apply(op, x, keeps_);
    if (gives_scalar_) x.builder().Assume(result, Shape());
    return result;
  }

  Value Apply(Op op, Value x, bool keep_dims) const {
    if (!axes_) return x;
    if (x.type() == DataType::kBool && op == Op::kReduceMax) op = Op::kReduceAny;
    if (x.type() == DataType::kBool && op == Op::kReduceMin) op = Op::kReduceAll;
    return x.builder().Emit(op, {x, axes_}, ReduceAttributes{keep_dims});
  }

 private:
  bool keeps_;
  bool gives_scalar_ = false;
  Value axes_;
};

template <Op kOp>
Value ReduceBy(Call& n) {
  return Reducer(n, kOp == Op::kSum ? 13 : 18)(kOp, n.input(0));
}

template <Op kOp>
Value ReduceToExtreme(Call& n) {
  const Value x = n.input(0);
  // Rounded to float32, it would equal none of the elements.
  if (x.type() == DataType::kFloat64) return n.Lacks("this operator on float64");
  const Value extreme = ReduceBy<kOp>(n);
  // The IR gives the largest finite magnitude for no elements, and ONNX an infinity.
  const bool is_empty = x.is_float() && x.outline() && std::ranges::count(*x.outline(), 0) > 0;
  return is_empty ? extreme * 2 : extreme;
}

Value SumOf(Call& n, Op term) { return Reducer(n)(Op::kSum, Apply(term, n.input(0))); }

// These also take integers, whose results are cut toward zero.
Value InFloats(Op op, Value x) { return Cast(Apply(op, AsFloat(x)), x.type()); }

Value ReduceLogSumExp(Call& n) {
  const Reducer reduce(n);
  const Value x = AsFloat(n.input(0));
  // A finite shift keeps the exponentials in range, and an infinite input from giving NaN.
  const Value shift = Clip(reduce.Apply(Op::kReduceMax, x, true), {-FLT_MAX, FLT_MAX});
  const Value sum = reduce.Apply(Op::kSum, Apply(Op::kExp, x - shift), true);
  return Cast(reduce(Op::kSum, Apply(Op::kLog, sum) + shift), n.input(0).type());
}

template <Op kOp>
Value ArgExtremeBy(Call& n) {
  return ArgExtreme(kOp, n.input(0), n.Int("axis", 0), n.Flag("keepdims", true),
                    n.Flag("select_last_index"));
}

Value CumSum(Call& n) {
  return n.builder().Emit(Op::kCumsum, {n.input(0), AsScalar(n.input(1))},
                          CumsumAttributes{n.Flag("exclusive"), n.Flag("reverse")});
}

Value TopK(Call& n) {
  n.Ignore({"sorted"});  // Any order will do if it is 0.
  const Value k = n.opset() < 10 ? n.builder().Indices({n.Int("k")}) : n.input(1);
  const auto [values, indices] =
      ir::TopK(n.input(0), k, n.Int("axis", -1), n.Flag("largest", true));
  return n.SetAll({values, indices});
}

// Before opset 13, these took all the axes from `axis` on as one.
template <typename Function>
Value AlongOneAxis(Call& n, Value x, int64_t opset, Function function) {
  const int64_t axis = n.Int("axis", opset < 13 ? 1 : -1);
  if (opset >= 13 || axis == -1) return function(x, axis);
  bool stands_alone = x.outline().has_value();
  for (int later = x.Axis(axis) + 1; stands_alone && later < x.rank(); ++later) {
    stands_alone = x.size(later) == 1;
  }
  if (stands_alone) return function(x, axis);
  return ReshapeLike(function(AsMatrix(x, axis), -1), x);
}

template <Op kOp>
Value SoftmaxBy(Call& n) {
  return SoftmaxOf(n, kOp, n.input(0), n.opset());
}

Value Hardmax(Call& n) {
  return AlongOneAxis(n, n.input(0), n.opset(), [](Value x, int64_t axis) {
    const Value positions = AlongAxis(Iota(Dim(x, axis)), x.Axis(axis), x.rank());
    return Cast(Equal(ArgExtreme(Op::kArgMax, x, axis, true), positions), x.type());
  });
}

constexpr Operator kReductionOperators[] = {
    {"ArgMax", ArgExtremeBy<Op::kArgMax>},
    {"ArgMin", ArgExtremeBy<Op::kArgMin>},
    {"CumSum", CumSum},
    {"Hardmax", Hardmax},
    {"LogSoftmax", SoftmaxBy<Op::kLogSoftmax>},
    {"ReduceL1", [](Call& n) { return SumOf(n, Op::kAbs); }},
    {"ReduceL2", [](Call& n) { return InFloats(Op::kSqrt, SumOf(n, Op::kSquare)); }},
    {"ReduceLogSum", [](Call& n) { return InFloats(Op::kLog, Reducer(n)(Op::kSum, n.input(0))); }},
    {"ReduceLogSumExp", ReduceLogSumExp},
    {"ReduceMax", ReduceToExtreme<Op::kReduceMax>},
    {"ReduceMean", ReduceBy<Op::kMean>},
    {"ReduceMin", ReduceToExtreme<Op::kReduceMin>},
    {"ReduceProd", ReduceBy<Op::kReduceProd>},
    {"ReduceSum", ReduceBy<Op::kSum>},
    {"ReduceSumSquare", [](Call& n) { return SumOf(n, Op::kSquare); }},
    {"Softmax", SoftmaxBy<Op::kSoftmax>},
    {"TopK", TopK},
};

}  // namespace

Value SoftmaxOf(Call& n, Op op, Value x, int64_t opset) {
  return AlongOneAxis(n, x, opset,
                      [op](Value rows, int64_t axis) { return Softmax(op, rows, axis); });
}

std::span<const Operator> ReductionOperators() { return kReductionOperators; }

}  // namespace baton::onnx
