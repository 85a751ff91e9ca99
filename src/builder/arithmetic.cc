#include "builder/arithmetic.h"

#include <cmath>

#include "base/errors.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/reduction.h"

namespace baton::ir {
namespace {

const Value& ValueAmong(const Term& a, const Term& b) {
  return a.value() != nullptr ? *a.value() : *b.value();
}

// The other operand, if one that may be left out is the scalar `neutral`.
Value CombineUnlessNeutral(Op op, const Term& a, const Term& b, double neutral) {
  const Value& like = ValueAmong(a, b);
  const Value x = a.Lift(like.builder(), like.type());
  const Value y = b.Lift(like.builder(), like.type());
  const auto is_neutral = [&](const Value& value) {
    return value.info().constant && value.rank() == 0 && value.Scalar() == neutral &&
           x.type() == y.type();
  };
  if (is_neutral(y)) return x;
  return is_neutral(x) && (op == Op::kAdd || op == Op::kMul) ? y : Combine(op, x, y);
}

}  // namespace

Value Apply(Op op, Value x, const Attributes& attributes) {
  return x.builder().Emit(op, {x}, attributes);
}

Value Combine(Op op, const Term& a, const Term& b) {
  const Value& like = ValueAmong(a, b);
  Builder& builder = like.builder();
  const Value x = a.Lift(builder, like.type());
  const Value y = b.Lift(builder, like.type());
  if (x.type() != y.type()) {
    return builder.Fail(InvalidArgument("its operands are ", x.type(), " and ", y.type(),
                                        ", but must have one type"));
  }
  return builder.Emit(op, {x, y}, {}, {IsComparison(op) ? DataType::kBool : x.type()});
}

Value operator+(const Term& a, const Term& b) { return CombineUnlessNeutral(Op::kAdd, a, b, 0); }
Value operator-(const Term& a, const Term& b) { return CombineUnlessNeutral(Op::kSub, a, b, 0); }
Value operator*(const Term& a, const Term& b) { return CombineUnlessNeutral(Op::kMul, a, b, 1); }
Value operator/(const Term& a, const Term& b) { return CombineUnlessNeutral(Op::kDiv, a, b, 1); }

Value Select(Value condition, const Term& if_true, const Term& if_false) {
  Builder& builder = condition.builder();
  const DataType type = ValueAmong(if_true, if_false).type();
  return builder.Emit(Op::kSelectV2,
                      {condition, if_true.Lift(builder, type), if_false.Lift(builder, type)});
}

Value Cast(Value x, DataType type) {
  return x.type() == type ? x : x.builder().Emit(Op::kCast, {x}, {}, {type});
}

Value Clip(Value x, Clamp bounds) {
  if (bounds == kReluBounds) return Apply(Op::kRelu, x);
  if (x.type() == DataType::kFloat32) {
    if (bounds == kRelu6Bounds) return Apply(Op::kRelu6, x);
    if (bounds == kRelu0To1Bounds) return Apply(Op::kRelu0To1, x);
    if (bounds == kReluN1To1Bounds) return Apply(Op::kReluN1To1, x);
  }
  // With x second, a NaN comes through.
  if (bounds.min != Clamp().min) x = Maximum(bounds.min, x);
  return bounds.max != Clamp().max ? Minimum(bounds.max, x) : x;
}

Value Reduce(Op op, Value x, std::span<const int64_t> axes, bool keep_dims) {
  if (axes.empty()) return x;
  return x.builder().Emit(op, {x, x.builder().Indices(axes)}, ReduceAttributes{keep_dims});
}

}  // namespace baton::ir
