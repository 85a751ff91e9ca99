// What other families' builders take from the elementwise one.
#pragma once

#include "delegates/htp/compiler/builder.h"

namespace baton::htp {

// Whether the executor's elements for `a` and `b` stand for the same numbers, as they do for a
// uint8 tensor and an int8 one with one scale, whose zero points are 128 apart.
bool SameElements(const TensorView& a, const TensorView& b);

// Writes the numbers that `x` stands for when it is encoded like `from`, into `result` in the
// encoding of `to`. Both have one scale. `part` has the size of `x`, or is empty for all of
// `result`. If no element changes, this is a kCopy.
Status Recode(Builder& builder, const Value& x, const TensorView& from, const Value& result,
              const TensorView& to, const Box& part = {}, Clamp activation = {});

// The reference kernels round each term of a sum to float32. Where terms of this many of the
// output's steps cancel, that noise reaches half a step, and no integer kernel can follow it.
inline constexpr double kMostCancellingSteps = 1 << 22;

// `what` names terms that reach `steps`.
Status CheckCancellation(double steps, std::string_view what);

// The most steps that an element can lie from the zero point.
int32_t ReachOf(const TensorView& tensor);

}  // namespace baton::htp
