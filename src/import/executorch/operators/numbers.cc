// Python's arithmetic on sizes and other numbers, which are int64, float64 or bool.

#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

Value ToFloat(Value x) { return Cast(x, DataType::kFloat64); }
Value ToInteger(Value x) { return Cast(x, DataType::kInt64); }
Value Negated(Value x) { return -x; }
Value Not(Value x) { return Equal(x, 0); }
Value TrueQuotient(Value x, Value y) { return ToFloat(x) / ToFloat(y); }

// The IR's own CEIL and ROUND would round a float64 to float32 first.
Value Ceiling(Value x) { return ToInteger(-Combine(Op::kFloorDiv, -x, 1)); }

Value Nearest(Value x) {
  // Adding this leaves no bit for a fraction, and ties go to even.
  constexpr double kNoFraction = 0x1.8p52;
  return ToInteger(ToFloat(x) + kNoFraction - kNoFraction);
}

Value IfThenElse(Value condition, Value x, Value y) {
  const DataType type = CommonType(x, y);
  return Select(Cast(condition, DataType::kBool), Cast(x, type), Cast(y, type));
}

Value CountElements(Value x) { return Reduce(Op::kReduceProd, ShapeOf(x), Shape{0}, false); }

Value StrideOf(Call& call, Value x, int64_t axis) {
  const Shape order = call.DeclaredOrder(0);
  const Value inner = Dims(Transpose(x, order), ir::Inverse(order)[x.Axis(axis)] + 1);
  return Reduce(Op::kReduceProd, inner, Shape{0}, false);
}

Value OnlyElement(Value x) {
  const Value element = AsScalar(x);
  if (x.type() == DataType::kBool) return element;
  return x.is_float() ? ToFloat(element) : ToInteger(element);
}

constexpr Operator kNumberOperators[] = {
    Row<OnlyElement>(kItem),
    Row<CountElements>("aten.sym_numel.default"),
    Row<SizeOf>("aten.sym_size.int"),
    Row<StrideOf>("aten.sym_stride.int"),

    Row<InCommonType<Op::kAdd>>("executorch_prim.add.Scalar"),
    Row<Ceiling>("executorch_prim.ceil.Scalar"),
    Row<InCommonType<Op::kEqual>>("executorch_prim.eq.Scalar"),
    Row<InCommonType<Op::kFloorDiv>>("executorch_prim.floordiv.int"),
    Row<InCommonType<Op::kFloorDiv>>("executorch_prim.floordiv.Scalar"),
    Row<InCommonType<Op::kGreaterEqual>>("executorch_prim.ge.Scalar"),
    Row<InCommonType<Op::kGreater>>("executorch_prim.gt.Scalar"),
    Row<InCommonType<Op::kLessEqual>>("executorch_prim.le.Scalar"),
    Row<InCommonType<Op::kLess>>("executorch_prim.lt.Scalar"),
    Row<InCommonType<Op::kFloorMod>>("executorch_prim.mod.int"),
    Row<InCommonType<Op::kFloorMod>>("executorch_prim.mod.Scalar"),
    Row<InCommonType<Op::kMul>>("executorch_prim.mul.Scalar"),
    Row<Negated>("executorch_prim.neg.Scalar"),
    Row<Nearest>("executorch_prim.round.Scalar"),
    Row<InCommonType<Op::kSub>>("executorch_prim.sub.Scalar"),
    Row<ToFloat>("executorch_prim.sym_float.Scalar"),
    Row<ToInteger>("executorch_prim.sym_int.Scalar"),
    Row<IfThenElse>("executorch_prim.sym_ite.Scalar"),
    Row<InCommonType<Op::kMaximum>>("executorch_prim.sym_max.Scalar"),
    Row<InCommonType<Op::kMinimum>>("executorch_prim.sym_min.Scalar"),
    Row<Not>("executorch_prim.sym_not.Scalar"),
    Row<TrueQuotient>("executorch_prim.truediv.Scalar"),
    Row<ToInteger>("executorch_prim.trunc.Scalar"),
};

}  // namespace

std::span<const Operator> NumberOperators() { return kNumberOperators; }

}  // namespace baton::executorch
