#include "import/idioms/taps.h"

namespace baton::ir {

std::vector<Tap> FindTaps(Value positions, Interpolation interpolation, float cubic_coefficient) {
  const Value left = Apply(Op::kFloor, positions);
  const Value behind = positions - left;
  const Value ahead = 1 - behind;
  if (interpolation == Interpolation::kLinear) return {{left, ahead}, {left + 1, behind}};

  // Keys' kernel, at distances of t and of 1 + t.
  const double a = cubic_coefficient;
  const auto inner = [&](Value t) { return ((a + 2) * t - (a + 3)) * t * t + 1; };
  const auto outer = [&](Value t) { return a * t * Apply(Op::kSquare, t - 1); };
  return {{left - 1, outer(behind)},
          {left, inner(behind)},
          {left + 1, inner(ahead)},
          {left + 2, outer(ahead)}};
}

Value IsInside(Value positions, Value size) {
  return Combine(Op::kLogicalAnd, Combine(Op::kGreaterEqual, positions, 0),
                 Combine(Op::kLessEqual, positions, Cast(size - 1, positions.type())));
}

Value ClampedIndex(Value positions, Value size) {
  return Minimum(Maximum(Cast(positions, DataType::kInt32), 0), Cast(size - 1, DataType::kInt32));
}

}  // namespace baton::ir
