// Functions of one quantized element: any by a table, and those that are lines by arithmetic.
#pragma once

#include "delegates/htp/compiler/builder.h"

namespace baton::htp {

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
