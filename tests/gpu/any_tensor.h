// Random operands for the operators that take any rank.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/shape.h"
#include "tests/support/sketch.h"

namespace baton::test {

inline Sketch SketchOfAnyRealType(Random& random) {
  using enum DataType;
  return {random, random.Pick({kFloat32, kFloat32, kInt8, kUint8, kInt16})};
}

// Its channels fill their last slice about as often as not.
inline Shape AnyShapeOfRank(Random& random, int rank) {
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(random.Int(1, 4));
  if (rank > 0) shape.back() = random.OneIn(2) ? 4 * random.Int(1, 3) : random.Int(1, 11);
  return shape;
}

inline TensorId IndicesOf(Sketch& s, const Shape& numbers) {
  return s.builder().Indices(std::vector<int32_t>(numbers.begin(), numbers.end()));
}

}  // namespace baton::test
