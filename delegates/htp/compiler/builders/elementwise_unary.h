// Functions of one quantized element: any by a table, and those that are lines by arithmetic.
#pragma once

#include "delegates/htp/compiler/builder.h"

namespace baton::htp {

// Writes the numbers that `x` stands for when it is encoded like `from`, into `result` in the
// encoding of `to`. Both have one scale. `part` has the size of `x`, or is empty for all of
// `result`. If no element changes, this is a kCopy.
Status Recode(Builder& builder, const Value& x, const TensorView& from, const Value& result,
              const TensorView& to, const Box& part = {}, Clamp activation = {});

// Tabulates the node's reference kernel over one input. Any other is a constant of one element.
void Tabulate(Builder& builder, int input);

Status LowerUnary(Builder& builder);
// A CUSTOM node with TableAttributes.
Status LowerTable(Builder& builder);
// A QUANTIZE of integers, or one of the RELU family.
Status LowerRecoding(Builder& builder);
Status LowerBatchNorm(Builder& builder);

// A run of fewer channels leaves most of a vector idle.
inline constexpr int64_t kFewChannels = 16;

}  // namespace baton::htp
