// Elementwise functions that the IR has no operator for. They keep their relative accuracy near 0,
// and give the limits at infinity.
#pragma once

#include "builder/builder.h"

namespace baton::ir {

Value Tan(Value x);
Value Asin(Value x);
Value Acos(Value x);
Value Atan(Value x);
Value Sinh(Value x);
Value Cosh(Value x);
Value Asinh(Value x);
Value Acosh(Value x);
Value Atanh(Value x);
Value Log1p(Value x);
Value Expm1(Value x);
Value Softplus(Value x);
Value Trunc(Value x);

// scale * (x > 0 ? x : alpha * expm1(x * input_scale)): ELU, SELU and CELU.
Value Elu(Value x, double alpha, double scale = 1, double input_scale = 1);
// clip(alpha * x + beta, 0, 1).
Value HardSigmoid(Value x, double alpha, double beta);

Value IsNan(Value x);
Value IsInf(Value x, bool positive = true, bool negative = true);

// In the type of `base`. Small constant exponents become products and roots.
Value Pow(Value base, Value exponent);
// The remainder with the sign of `a`. FLOOR_MOD gives that with the sign of `b`.
Value Fmod(Value a, Value b);

// On integers or bools.
Value BitwiseAnd(Value a, Value b);
Value BitwiseOr(Value a, Value b);
Value BitwiseXor(Value a, Value b);
Value BitwiseNot(Value x);

}  // namespace baton::ir
