#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "builder/builder.h"

namespace baton::ir {

// As NumPy's, with vectors and broadcasting. Integers are exact, and wrap.
Value MatMul(Value a, Value b);

// x * transpose(weights) + bias, along the last axis of x. The weights are [outputs, inputs], and
// the bias is whatever broadcasts to the result.
Value Linear(Value x, Value weights, Value bias);

// The same, with x first rounded to 8 bits that span its own range. The weights are a constant
// matrix of int8, uint8 or int4 that carries its quantization, by tensor, by row or in blocks.
Value LinearOnRoundedInput(Value x, Value weights, Value bias, bool one_input_scale);

// For attention, on [batch, heads, steps, size].
//
// x * y for each head of x, where consecutive heads may share one of y.
Value GroupedProduct(Value x, Value y);
// The products of queries and keys, times `scale`, or without one over the root of a head's size.
Value Scores(Value query, Value key, std::optional<float> scale);

// There is at least one operand.
Value Einsum(std::string_view equation, const std::vector<Value>& operands);

}  // namespace baton::ir
