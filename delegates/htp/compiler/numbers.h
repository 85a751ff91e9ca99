// From a graph's scales and types to the executor's integers.
#pragma once

#include <cstdint>
#include <string_view>

#include "baton/status.h"
#include "delegates/htp/executor/arithmetic.h"
#include "graph/attributes.h"
#include "graph/operands.h"

namespace baton::htp {

// Of int8, uint8 or int16; and kS64 for the indices that an operator gives.
Element ElementOf(DataType type);

// What is added to a stored element to give the executor's.
inline int32_t OffsetOf(DataType type) { return type == DataType::kInt8 ? 128 : 0; }

// In the executor's elements.
inline int32_t ZeroPointOf(const TensorView& tensor) {
  return tensor.quantization().zero_point() + OffsetOf(tensor.type());
}
inline double StepOf(const TensorView& tensor) { return tensor.quantization().scale(); }

// Whether the executor's elements for `a` and `b` stand for the same numbers, as they do for a
// uint8 tensor and an int8 one with one scale, whose zero points are 128 apart.
bool SameElements(const TensorView& a, const TensorView& b);

// The most steps that a stored element can lie from `centre`, or else from its zero point.
int64_t ReachOf(DataType type, int32_t centre);
inline int64_t ReachOf(const TensorView& tensor) {
  return ReachOf(tensor.type(), tensor.quantization().zero_point());
}

Rounding RoundingOf(const TensorView& output, Clamp activation = {});

// No larger multiplier has a Scale.
inline constexpr double kMostMultiplier = 1 << (Scale::kMostShift - 1 - kFineBits);

// `what` is the multiplier in the user's terms: "input 0's scale over the output's". One that is
// too small to move any 64-bit sum becomes zero.
Result<Scale> MakeScale(double multiplier, std::string_view what);

// The reference kernels round each term of a sum to float32. Where terms of very many of the
// output's `steps` cancel, that noise reaches half a step, and no integer kernel can follow it.
// `what` names the terms.
Status CheckCancellation(double steps, std::string_view what);

}  // namespace baton::htp
