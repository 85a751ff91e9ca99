// What the operators that only move elements share.
#pragma once

#include <cstdint>

#include "delegates/gpu/common/builder.h"

namespace baton::gpu {

// An input in the units of an output that copies its bytes, whatever they stand for there.
Result<Value> CopiedInput(Builder& b, int index = 0, int output = 0);

// The `count` elements along each axis from `first` on.
Value Crop(Builder& b, const Value& x, const Shape& first, const Shape& count);

// That a table of floats can hold each position along an axis of this length.
Status CheckTabulable(int64_t length);

}  // namespace baton::gpu
