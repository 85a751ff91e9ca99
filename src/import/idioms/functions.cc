#include "import/idioms/functions.h"

#include <limits>
#include <numbers>
#include <optional>

#include "builder/arithmetic.h"
#include "graph/ops/elementwise.h"

namespace baton::ir {
namespace {

// sqrt(1 - x * x), without the cancellation near 1.
Value OtherLeg(Value x) { return Apply(Op::kSqrt, (1 - x) * (1 + x)); }

// Far from 0, where their squares would overflow, asinh(x) and acosh(x) are log(2 * x).
Value OrLogOfTwice(Value x, Value near) {
  constexpr double kFar = 1e4;
  return Select(Greater(x, kFar), Apply(Op::kLog, x) + std::numbers::ln2, near);
}

Value WithSignOf(Value x, Value magnitude) { return Select(Less(x, 0), -magnitude, magnitude); }

std::optional<Value> SimplePower(Value base, double exponent) {
  if (exponent == 1) return base;
  if (exponent == 2) return Apply(Op::kSquare, base);
  if (exponent == 3) return Apply(Op::kSquare, base) * base;
  if (base.type() != DataType::kFloat32) return {};
  if (exponent == 0.5) return Apply(Op::kSqrt, base);
  if (exponent == -0.5) return Apply(Op::kRsqrt, base);
  if (exponent == -1) return Apply(Op::kReciprocal, base);
  return {};
}

}  // namespace

Value Tan(Value x) { return Apply(Op::kSin, x) / Apply(Op::kCos, x); }
Value Asin(Value x) { return Combine(Op::kAtan2, x, OtherLeg(x)); }
Value Acos(Value x) { return Combine(Op::kAtan2, OtherLeg(x), x); }
Value Atan(Value x) { return Combine(Op::kAtan2, x, 1); }
Value Sinh(Value x) { return Apply(Op::kTanh, x) * Cosh(x); }

Value Cosh(Value x) {
  // exp(x) itself overflows before the result does.
  const Value root = Apply(Op::kExp, Apply(Op::kAbs, x) * 0.5);
  return root * 0.5 * root + 0.5 / root / root;
}

Value Asinh(Value x) {
  const Value size = Apply(Op::kAbs, x);
  const Value square = Apply(Op::kSquare, x);
  const Value near = Log1p(size + square / (1 + Apply(Op::kSqrt, 1 + square)));
  return WithSignOf(x, OrLogOfTwice(size, near));
}

Value Acosh(Value x) {
  const Value excess = x - 1;
  return OrLogOfTwice(x, Log1p(excess + Apply(Op::kSqrt, excess) * Apply(Op::kSqrt, x + 1)));
}

Value Atanh(Value x) { return (Log1p(x) - Log1p(-x)) * 0.5; }

Value Log1p(Value x) {
  // The logarithm of the rounded sum, plus what the rounding lost times the slope there. The
  // comparison keeps out the NaN that the poles would give.
  const Value sum = x + 1;
  const Value correction = (x - (sum - 1)) / sum;
  return Apply(Op::kLog, sum) + Select(Equal(correction, correction), correction, 0);
}

Value Expm1(Value x) { return Apply(Op::kTanh, x * 0.5) * (Apply(Op::kExp, x) + 1); }

Value Softplus(Value x) {
  return Apply(Op::kRelu, x) + Log1p(Apply(Op::kExp, -Apply(Op::kAbs, x)));
}

Value Trunc(Value x) {
  return x.is_float() ? Select(Less(x, 0), Apply(Op::kCeil, x), Apply(Op::kFloor, x)) : x;
}

Value Elu(Value x, double alpha, double scale, double input_scale) {
  if (alpha == 1 && input_scale == 1) return Apply(Op::kElu, x) * scale;
  return Select(Greater(x, 0), x, Expm1(x * input_scale) * alpha) * scale;
}

Value HardSigmoid(Value x, double alpha, double beta) {
  return Clip(x * alpha + beta, kRelu0To1Bounds);
}

Value IsNan(Value x) { return Combine(Op::kNotEqual, x, x); }

Value IsInf(Value x, bool positive, bool negative) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (!x.is_float() || (!positive && !negative)) return Less(x, x);
  if (positive && negative) x = Apply(Op::kAbs, x);
  return Equal(x, positive ? kInfinity : -kInfinity);
}

Value Pow(Value base, Value exponent) {
  const std::optional<double> known = exponent.Scalar();
  if (known && exponent.rank() <= (base.outline() ? base.rank() : 0)) {
    if (const std::optional<Value> power = SimplePower(base, *known)) return *power;
  }
  const DataType type = exponent.is_float() && !base.is_float() ? DataType::kFloat64 : base.type();
  return Cast(Combine(Op::kPow, Cast(base, type), Cast(exponent, type)), base.type());
}

Value Fmod(Value a, Value b) {
  if (!a.is_float()) return a - a / b * b;
  return WithSignOf(a, Combine(Op::kFloorMod, Apply(Op::kAbs, a), Apply(Op::kAbs, b)));
}

Value BitwiseAnd(Value a, Value b) {
  return Combine(a.type() == DataType::kBool ? Op::kLogicalAnd : Op::kStablehloAnd, a, b);
}

Value BitwiseOr(Value a, Value b) {
  if (a.type() == DataType::kBool) return Combine(Op::kLogicalOr, a, b);
  return BitwiseXor(BitwiseXor(a, b), BitwiseAnd(a, b));
}

Value BitwiseXor(Value a, Value b) {
  using enum DataType;
  if (a.type() == kUint64 && b.type() == kUint64) {
    return Cast(BitwiseXor(Cast(a, kInt64), Cast(b, kInt64)), kUint64);
  }
  return Combine(a.type() == kBool ? Op::kNotEqual : Op::kBitwiseXor, a, b);
}

Value BitwiseNot(Value x) {
  if (x.type() == DataType::kBool) return Apply(Op::kLogicalNot, x);
  return BitwiseXor(x, Term(-1).Lift(x.builder(), x.type()));
}

}  // namespace baton::ir
