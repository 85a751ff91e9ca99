#include "delegates/htp/compiler/box.h"

#include <algorithm>

namespace baton::htp {

Box Box::With(int axis, Range range) const {
  Box box = *this;
  box.begin[axis] = range.begin;
  box.size[axis] = std::max<int64_t>(range.size(), 0);
  return box;
}

Box Box::Plus(const Dims& offset) const {
  Box box = *this;
  for (int axis = 0; axis < kRank; ++axis) box.begin[axis] += offset[axis];
  return box;
}

Box Box::Minus(const Dims& offset) const {
  return Plus({-offset[0], -offset[1], -offset[2], -offset[3]});
}

Box Intersect(const Box& a, const Box& b) {
  Box box;
  for (int axis = 0; axis < kRank; ++axis) {
    box = box.With(axis, {std::max(a.begin[axis], b.begin[axis]),
                          std::min(a.along(axis).end, b.along(axis).end)});
  }
  return box;
}

std::vector<Box> Frame(const Box& outer, const Box& inner) {
  if (inner.empty()) return {outer};
  std::vector<Box> sides;
  Box rest = outer;
  for (int axis = 0; axis < kRank; ++axis) {
    for (Range side : {Range{outer.begin[axis], inner.begin[axis]},
                       Range{inner.along(axis).end, outer.along(axis).end}}) {
      if (!side.empty()) sides.push_back(rest.With(axis, side));
    }
    rest = rest.With(axis, inner.along(axis));
  }
  return sides;
}

int64_t IndexOf(const Dims& position, const Dims& shape) {
  int64_t index = 0;
  for (int axis = 0; axis < kRank; ++axis) index = index * shape[axis] + position[axis];
  return index;
}

Range SpanOf(const Box& box, const Dims& shape) {
  if (box.empty()) return {};
  return {IndexOf(box.begin, shape),
          IndexOf(box.Plus(box.size).Minus({1, 1, 1, 1}).begin, shape) + 1};
}

std::vector<Box> BoxesOf(Range indices, const Dims& shape) {
  std::vector<Box> boxes;
  while (!indices.empty()) {
    // The next box runs along the outermost axis of which a whole step starts here and fits.
    Box box = {.size = shape};
    int64_t step = Volume(shape);
    for (int axis = 0; axis < kRank; ++axis) {
      step /= shape[axis];
      const int64_t position = indices.begin / step % shape[axis];
      const int64_t steps =
          indices.begin % step == 0 ? std::min(indices.size() / step, shape[axis] - position) : 0;
      box = box.With(axis, {position, position + std::max<int64_t>(steps, 1)});
      if (steps > 0) break;
    }
    boxes.push_back(box);
    indices.begin += box.volume();
  }
  return boxes;
}

}  // namespace baton::htp
