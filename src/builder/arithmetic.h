// Elementwise operators and reductions, with NumPy's broadcasting. Of two terms, one must be a
// value, and two values must have one type.
#pragma once

#include <span>

#include "builder/builder.h"

namespace baton::ir {

Value Apply(Op op, Value x, const Attributes& attributes = {});
// Any operator of two inputs. A comparison gives bools.
Value Combine(Op op, const Term& a, const Term& b);

// These take the first term as it is where the second could not change it.
Value operator+(const Term& a, const Term& b);
Value operator-(const Term& a, const Term& b);
Value operator*(const Term& a, const Term& b);
Value operator/(const Term& a, const Term& b);  // Integers round toward zero.
inline Value operator-(Value x) { return Apply(Op::kNeg, x); }

inline Value Minimum(const Term& a, const Term& b) { return Combine(Op::kMinimum, a, b); }
inline Value Maximum(const Term& a, const Term& b) { return Combine(Op::kMaximum, a, b); }
inline Value Equal(const Term& a, const Term& b) { return Combine(Op::kEqual, a, b); }
inline Value Less(const Term& a, const Term& b) { return Combine(Op::kLess, a, b); }
inline Value Greater(const Term& a, const Term& b) { return Combine(Op::kGreater, a, b); }

// One of the two choices must be a value.
Value Select(Value condition, const Term& if_true, const Term& if_false);
Value Cast(Value x, DataType type);
// A RELU of some kind where one has these bounds.
Value Clip(Value x, Clamp bounds);

// `op` is SUM, MEAN or a REDUCE_*. With no axes it changes nothing.
Value Reduce(Op op, Value x, std::span<const int64_t> axes, bool keep_dims);
inline Value Reduce(Op op, Value x, const Shape& axes, bool keep_dims) {
  return Reduce(op, x, axes.dims(), keep_dims);
}

}  // namespace baton::ir
