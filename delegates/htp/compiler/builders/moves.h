// Moves the elements of values of any rank. Each function takes a value and the `shape` to see it
// with, and gives one whose shape is DimsOf the result's. If nothing moves, it is the same array.
#pragma once

#include <cstdint>
#include <vector>

#include "delegates/htp/compiler/builder.h"

namespace baton::htp {

// Axis i of the result is axis `axes[i]` of `shape`.
Value Transpose(Builder& builder, const Value& value, const Shape& shape, const Shape& axes);

// By NumPy's rules.
Value Broadcast(Builder& builder, const Value& value, const Shape& shape, const Shape& to);

// Along each axis, `count` elements from `first` on, `step` apart. No steps means steps of 1.
Value Slice(Builder& builder, const Value& value, const Shape& shape, const Shape& first,
            const Shape& count, const Shape& step = {});

// To the shape `to`, with `before` elements of `padding` ahead of the value along each axis.
Value Pad(Builder& builder, const Value& value, const Shape& shape, const Shape& before,
          const Shape& to, int32_t padding);

// Along each axis, the elements at `indices[axis]`, or all of them if that list is empty.
Value Gather(Builder& builder, const Value& value, const Shape& shape,
             const std::vector<std::vector<int32_t>>& indices);

// A shape with `axis` as its width: the axes before it are the height, and those after it the
// channels.
inline Dims Around(const Shape& shape, int axis) {
  return {1, shape.Product(0, axis), shape[axis], shape.Product(axis + 1, shape.rank())};
}

}  // namespace baton::htp
