// Boxes of positions in tensors of rank 4.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/arithmetic.h"
#include "delegates/htp/executor/format.h"

namespace baton::htp {

using Dims = std::array<int64_t, kRank>;

inline int64_t Volume(const Dims& dims) { return dims[0] * dims[1] * dims[2] * dims[3]; }

struct Box {
  Dims begin = {};
  Dims size = {};

  Range along(int axis) const { return {begin[axis], begin[axis] + size[axis]}; }
  int64_t volume() const { return Volume(size); }
  bool empty() const { return volume() == 0; }

  // The same box, but for one axis.
  Box With(int axis, Range range) const;
  Box Plus(const Dims& offset) const;
  Box Minus(const Dims& offset) const;

  friend auto operator<=>(const Box&, const Box&) = default;
};

Box Intersect(const Box& a, const Box& b);

// Disjoint boxes that cover what `outer` has and `inner` lacks. `inner` is empty or lies within it.
std::vector<Box> Frame(const Box& outer, const Box& inner);

// A position's index in row-major order.
int64_t IndexOf(const Dims& position, const Dims& shape);

// The indices from a box's first element to its last.
Range SpanOf(const Box& box, const Dims& shape);

// Disjoint boxes, seven at most, that hold just the elements with these indices.
std::vector<Box> BoxesOf(Range indices, const Dims& shape);

}  // namespace baton::htp
