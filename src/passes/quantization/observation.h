#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace baton::quantization {

// It always holds 0, which padding needs integers to stand for exactly.
struct Interval {
  float min = 0;
  float max = 0;

  float magnitude() const { return std::max(-min, max); }
};

inline constexpr Interval kEveryNumber = {-std::numeric_limits<float>::infinity(),
                                          std::numeric_limits<float>::infinity()};

inline Interval Hull(Interval a, Interval b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}
inline Interval Overlap(Interval a, Interval b) {
  return {std::max(a.min, b.min), std::min(a.max, b.max)};
}

// What calibration found in one tensor.
struct Observation {
  Interval seen = {};  // kEveryNumber if there was a NaN.
  // The part that is worth the integers' steps: rare outliers cost less clipped than covered.
  Interval bulk = {};
  std::vector<float> means = {};  // For each index of its last axis.
};

}  // namespace baton::quantization
