#pragma once

#include "baton/status.h"
#include "graph/operands.h"

namespace baton {

// The types whose elements an operator can move without knowing what they mean.
inline constexpr TypeSet kMovableTypes = kPlainTypes | TypeSet{DataType::kInt4};

// `shape` with a new axis of `size` at position `axis`.
Shape WithAxis(const Shape& shape, int axis, int64_t size);

// The dimensions of `outer`, and then those of `inner`.
Shape Joined(std::span<const int64_t> outer, std::span<const int64_t> inner);

// Bit i of each mask is about entry i of the begin, end and strides inputs.
struct StridedSliceAttributes {
  uint32_t begin_mask = 0;
  uint32_t end_mask = 0;
  uint32_t ellipsis_mask = 0;
  uint32_t new_axis_mask = 0;
  uint32_t shrink_axis_mask = 0;
  bool end_is_offset = false;  // `end` counts from `begin`.
};

// Along each axis of the input: `count` elements, from `first` on, `step` apart.
struct Selection {
  Shape first;
  Shape step;
  Shape count;
  Shape output;  // `count` with the axes that the masks drop and add.
};

Result<Selection> SliceSelection(const Operands& node);
Result<Selection> StridedSliceSelection(const Operands& node);

}  // namespace baton
