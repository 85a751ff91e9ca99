// Operators that compute each element from the operands' elements at the same position.

#include "graph/ops/elementwise.h"

#include <numbers>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/attention.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/functions.h"

namespace baton::executorch {
namespace {

template <Op kOp>
Value Unary(Promoted x) {
  return Apply(kOp, x);
}
template <Value (*kFunction)(Value)>
Value UnaryIdiom(Promoted x) {
  return kFunction(x);
}
template <Op kOp>
Value Binary(Promoted x, Promoted y) {
  return Combine(kOp, x, y);
}
template <Value (*kFunction)(Value, Value)>
Value BinaryIdiom(Promoted x, Promoted y) {
  return kFunction(x, y);
}

template <Op kOp>
Value Rounded(Value x) {
  return x.is_float() ? Apply(kOp, x) : x;
}
Value Truncated(Value x) { return x.is_float() ? Trunc(x) : x; }

Value Abs(Call& call, Value x) {
  const Op op = kComplexTypes.contains(x.type()) ? Op::kComplexAbs : Op::kAbs;
  return call.builder().Emit(op, {x}, {}, {call.type()});
}

Value Log2(Promoted x) { return Apply(Op::kLog, x) * std::numbers::log2e; }
Value Log10(Promoted x) { return Apply(Op::kLog, x) * std::numbers::log10e; }

Value Logit(Promoted x, std::optional<double> epsilon) {
  const Value p = epsilon ? Minimum(1 - *epsilon, Maximum(*epsilon, x)) : x;
  return Apply(Op::kLog, p / (1 - p));
}

Value TestInfinite(Value x) { return IsInf(x.is_float() ? x : Cast(x, DataType::kFloat32)); }
Value TestNan(Value x) { return IsNan(x.is_float() ? x : Cast(x, DataType::kFloat32)); }

Value Gelu(Call& call, Promoted x, std::string_view approximate) {
  if (approximate != "none" && approximate != "tanh") {
    return call.Fail(InvalidArgument("GELU has no approximation ", Quoted(approximate)));
  }
  return Apply(Op::kGelu, x, GeluAttributes{approximate == "tanh"});
}

Value ScaledElu(Promoted x, double alpha, double scale, double input_scale) {
  return Elu(x, alpha, scale, input_scale);
}

Value LeakyRelu(Promoted x, double slope) {
  return Apply(Op::kLeakyRelu, x, LeakyReluAttributes{static_cast<float>(slope)});
}

Value Silu(Promoted x) { return x * Apply(Op::kLogistic, x); }
Value Hardsigmoid(Promoted x) { return HardSigmoid(x, 1.0 / 6, 0.5); }

Value Glu(Call& call, Promoted x, int64_t axis) {
  const Value half = Dim(x, axis) / 2;
  const std::vector<Value> parts = Split(x, axis, List(call.builder(), {half, half}), 2);
  return parts[0] * Apply(Op::kLogistic, parts[1]);
}

Value Clamped(Promoted x, std::optional<Promoted> least, std::optional<Promoted> most) {
  const auto bound = [](const std::optional<Promoted>& given, double none) {
    return !given ? none : given->rank() == 0 ? given->Scalar() : std::nullopt;
  };
  const std::optional<double> min = bound(least, Clamp().min);
  const std::optional<double> max = bound(most, Clamp().max);
  if (x.type() == DataType::kFloat32 && min && max) {
    // Export gives hardswish and hardsigmoid a clamp for each bound.
    if (x.made_by(Op::kRelu) && *min <= 0 && *max == kRelu6Bounds.max) {
      return Clip(x.operand(0), kRelu6Bounds);
    }
    return Clip(x, {static_cast<float>(*min), static_cast<float>(*max)});
  }
  const Value raised = least ? Maximum(*least, x) : x;
  return most ? Minimum(*most, raised) : raised;
}

Value Add(Promoted x, Promoted y, Promoted alpha) { return x + y * alpha; }
Value Subtract(Promoted x, Promoted y, Promoted alpha) { return x - y * alpha; }
Value SubtractFrom(Promoted x, Promoted y, Promoted alpha) { return y - x * alpha; }
Value Multiply(Promoted x, Promoted y) { return x * y; }
Value Divide(Promoted x, Promoted y) { return x / y; }

Value DivideAndRound(Call& call, Promoted x, Promoted y, std::optional<std::string_view> mode) {
  if (!mode) return x / y;
  if (mode == "trunc") return Truncated(x / y);
  if (mode == "floor") return Combine(Op::kFloorDiv, x, y);
  return call.Fail(InvalidArgument("there is no rounding mode ", Quoted(*mode)));
}

Value Where(Value condition, Promoted x, Promoted y) {
  if (const Value weights = RecognizeSafeSoftmax(condition, x, y)) return weights;
  return Select(Cast(condition, DataType::kBool), x, y);
}

Value MaskedFill(Promoted x, Value mask, Promoted filler) { return Where(mask, filler, x); }

template <Op kOp>
constexpr Operator Comparison(std::string_view name) {
  return Row<InCommonType<kOp>>(name);
}

// A Scalar is read like a tensor, so the variants of an operator share a function.
constexpr Operator kElementwiseOperators[] = {
    Row<Abs>("aten.abs.out"),
    Row<UnaryIdiom<ir::Acos>>("aten.acos.out"),
    Row<UnaryIdiom<ir::Acosh>>("aten.acosh.out"),
    Row<UnaryIdiom<ir::Asin>>("aten.asin.out"),
    Row<UnaryIdiom<ir::Asinh>>("aten.asinh.out"),
    Row<UnaryIdiom<ir::Atan>>("aten.atan.out"),
    Row<UnaryIdiom<ir::Atanh>>("aten.atanh.out"),
    Row<Rounded<Op::kCeil>>("aten.ceil.out"),
    Row<Unary<Op::kCos>>("aten.cos.out"),
    Row<UnaryIdiom<ir::Cosh>>("aten.cosh.out"),
    Row<Unary<Op::kErf>>("aten.erf.out"),
    Row<Unary<Op::kExp>>("aten.exp.out"),
    Row<UnaryIdiom<ir::Expm1>>("aten.expm1.out"),
    Row<Rounded<Op::kFloor>>("aten.floor.out"),
    Row<TestInfinite>("aten.isinf.out"),
    Row<TestNan>("aten.isnan.out"),
    Row<Unary<Op::kLog>>("aten.log.out"),
    Row<Log10>("aten.log10.out"),
    Row<UnaryIdiom<ir::Log1p>>("aten.log1p.out"),
    Row<Log2>("aten.log2.out"),
    Row<Logit>("aten.logit.out"),
    Row<Unary<Op::kNeg>>("aten.neg.out"),
    Row<Unary<Op::kReciprocal>>("aten.reciprocal.out"),
    Row<Rounded<Op::kRound>>("aten.round.out"),
    Row<Unary<Op::kRsqrt>>("aten.rsqrt.out"),
    Row<Unary<Op::kSign>>("aten.sign.out"),
    Row<Unary<Op::kSin>>("aten.sin.out"),
    Row<UnaryIdiom<ir::Sinh>>("aten.sinh.out"),
    Row<Unary<Op::kSqrt>>("aten.sqrt.out"),
    Row<UnaryIdiom<ir::Tan>>("aten.tan.out"),
    Row<Truncated>("aten.trunc.out"),

    Row<Clamped>("aten.clamp.out"),
    Row<Clamped>("aten.clamp.Tensor_out"),
    Row<ScaledElu>("aten.elu.out"),
    Row<Gelu>("aten.gelu.out"),
    Row<Glu>("aten.glu.out"),
    Row<Hardsigmoid>("aten.hardsigmoid.out"),
    Row<Unary<Op::kHardSwish>>("aten.hardswish.out"),
    Row<Clamped>("aten.hardtanh.out"),
    Row<LeakyRelu>("aten.leaky_relu.out"),
    Row<Unary<Op::kRelu>>("aten.relu.out"),
    Row<Unary<Op::kLogistic>>("aten.sigmoid.out"),
    Row<Silu>("aten.silu.out"),
    Row<Unary<Op::kTanh>>("aten.tanh.out"),

    Row<Add>("aten.add.out"),
    Row<Add>("aten.add.Scalar_out"),
    Row<Binary<Op::kAtan2>>("aten.atan2.out"),
    Row<Divide>("aten.div.out"),
    Row<DivideAndRound>("aten.div.out_mode"),
    Row<DivideAndRound>("aten.div.Scalar_mode_out"),
    Row<Divide>("aten.div.Scalar_out"),
    Row<Binary<Op::kFloorDiv>>("aten.floor_divide.out"),
    Row<BinaryIdiom<ir::Fmod>>("aten.fmod.Scalar_out"),
    Row<BinaryIdiom<ir::Fmod>>("aten.fmod.Tensor_out"),
    Row<Binary<Op::kMaximum>>("aten.maximum.out"),
    Row<Binary<Op::kMinimum>>("aten.minimum.out"),
    Row<Multiply>("aten.mul.out"),
    Row<Multiply>("aten.mul.Scalar_out"),
    Row<BinaryIdiom<ir::Pow>>("aten.pow.Scalar_out"),
    Row<BinaryIdiom<ir::Pow>>("aten.pow.Tensor_Scalar_out"),
    Row<BinaryIdiom<ir::Pow>>("aten.pow.Tensor_Tensor_out"),
    Row<Binary<Op::kFloorMod>>("aten.remainder.Scalar_out"),
    Row<Binary<Op::kFloorMod>>("aten.remainder.Tensor_out"),
    Row<SubtractFrom>("aten.rsub.Scalar_out"),
    Row<Subtract>("aten.sub.out"),
    Row<Subtract>("aten.sub.Scalar_out"),

    Row<BinaryIdiom<ir::BitwiseAnd>>("aten.bitwise_and.Scalar_out"),
    Row<BinaryIdiom<ir::BitwiseAnd>>("aten.bitwise_and.Tensor_out"),
    Row<Binary<Op::kStablehloShiftLeft>>("aten.bitwise_left_shift.Tensor_out"),
    Row<Binary<Op::kStablehloShiftLeft>>("aten.bitwise_left_shift.Tensor_Scalar_out"),
    Row<UnaryIdiom<ir::BitwiseNot>>("aten.bitwise_not.out"),
    Row<BinaryIdiom<ir::BitwiseOr>>("aten.bitwise_or.Scalar_out"),
    Row<BinaryIdiom<ir::BitwiseOr>>("aten.bitwise_or.Tensor_out"),
    Row<Binary<Op::kRightShift>>("aten.bitwise_right_shift.Tensor_out"),
    Row<Binary<Op::kRightShift>>("aten.bitwise_right_shift.Tensor_Scalar_out"),
    Row<BinaryIdiom<ir::BitwiseXor>>("aten.bitwise_xor.Scalar_out"),
    Row<BinaryIdiom<ir::BitwiseXor>>("aten.bitwise_xor.Tensor_out"),
    Row<Binary<Op::kLogicalAnd>>("aten.logical_and.out"),
    Row<Unary<Op::kLogicalNot>>("aten.logical_not.out"),
    Row<Binary<Op::kLogicalOr>>("aten.logical_or.out"),
    Row<BinaryIdiom<ir::BitwiseXor>>("aten.logical_xor.out"),

    Comparison<Op::kEqual>("aten.eq.Scalar_out"),
    Comparison<Op::kEqual>("aten.eq.Tensor_out"),
    Comparison<Op::kGreaterEqual>("aten.ge.Scalar_out"),
    Comparison<Op::kGreaterEqual>("aten.ge.Tensor_out"),
    Comparison<Op::kGreater>("aten.gt.Scalar_out"),
    Comparison<Op::kGreater>("aten.gt.Tensor_out"),
    Comparison<Op::kLessEqual>("aten.le.Scalar_out"),
    Comparison<Op::kLessEqual>("aten.le.Tensor_out"),
    Comparison<Op::kLess>("aten.lt.Scalar_out"),
    Comparison<Op::kLess>("aten.lt.Tensor_out"),
    Comparison<Op::kNotEqual>("aten.ne.Scalar_out"),
    Comparison<Op::kNotEqual>("aten.ne.Tensor_out"),
    Row<MaskedFill>("aten.masked_fill.Scalar_out"),
    Row<Where>("aten.where.self_out"),
};

}  // namespace

std::span<const Operator> ElementwiseOperators() { return kElementwiseOperators; }

}  // namespace baton::executorch
