// Shapes as values, and the operators that move elements. An axis may count from the back.
//
// A size is an int64 tensor with one element, and a list of sizes an int64 vector. Quantized
// weights stay behind their DEQUANTIZE when they are reshaped or transposed.
#pragma once

#include <cstdint>
#include <vector>

#include "builder/builder.h"

namespace baton::ir {

Value ShapeOf(Value x);
// The sizes of the axes from `first` up to, and not including, `last`, as Python slices a list.
Value Dims(Value x, int64_t first, int64_t last = kMaxRank);
// A vector of one element.
Value Dim(Value x, int64_t axis);
// One list from numbers, and from scalars and vectors of any integer type.
Value List(Builder& b, const std::vector<Term>& parts);

// One size may be -1, and takes what the others leave.
Value Reshape(Value x, Value sizes);
inline Value Reshape(Value x, const std::vector<Term>& sizes) {
  return Reshape(x, List(x.builder(), sizes));
}
// To the shape of `model`.
Value ReshapeLike(Value x, Value model);
// From any tensor with one element.
Value AsScalar(Value x);
// As a vector.
Value Flat(Value x);
// The axes are those of the result.
Value Unsqueeze(Value x, const Shape& axes);
Value Squeeze(Value x, const Shape& axes);

// Axis i of the result is axis `order[i]` of x.
Value Transpose(Value x, const Shape& order);
Value MoveAxis(Value x, int64_t from, int64_t to);
// 0, 1, ..., rank - 1.
Shape AllAxes(int rank);
// The order that undoes `order`.
Shape Inverse(const Shape& order);

Value Concat(const std::vector<Value>& parts, int64_t axis);
// Along a new axis.
Value Stack(const std::vector<Value>& parts, int64_t axis);
// `sizes` has `count` entries, one of which may be -1.
std::vector<Value> Split(Value x, int64_t axis, Value sizes, int64_t count);

// As Python's begin:end:step along an axis.
struct Cut {
  int64_t axis;
  Term begin;
  Term end = INT64_MAX;
  Term step = 1;
};

Value Slice(Value x, const std::vector<Cut>& cuts);
// The indices may have any shape, which takes the place of the axis. None may be negative.
Value Gather(Value x, Value indices, int64_t axis);

// Broadcasts x and a tensor of `sizes` to each other.
Value Expand(Value x, Value sizes);
Value Fill(Value sizes, const Term& filler, DataType type);
// The int64 vector 0, 1, ..., size - 1.
Value Iota(Value size);

}  // namespace baton::ir
