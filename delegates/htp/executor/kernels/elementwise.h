// Kernels that make each output from the inputs' elements at its own position.
//
// kBinary combines inputs 0 and 1, which have the output's element. Along each axis, an input has
// the output's size or is broadcast from 1.
//
// kLookup replaces each element of input 0 with its entry in input 1. That is one pixel, with a
// channel for each element that input 0 can hold, from the least upward.
//
// kAffine maps each element of input 0 by a Line. If input 1 is present, it is kS32
// [1, 1, 4, channels], and has the four numbers of each channel's own Line.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

namespace baton::htp {

// Of `a` and `b`, which are the inputs' steps from their zero points, in fine steps. "The sum" is
// that of each, shifted by the headroom, times its weight over 2^31.
enum class BinaryFunction : int32_t {
  kShortSum,    // (a * weights[0] + b * weights[1]) >> shift.
  kSum,         // The sum, by scales[0].
  kSquaredSum,  // The square of that, over 2^(2 * kRootBits - kFineBits).
  kProduct,     // a * b, by scales[0].
  kPrelu,       // The same if `a` is negative, and otherwise `a` by scales[1].
  kQuotient,    // a / b * 2^kQuotientBits, by scales[0]. 0 / 0 is the least element.
  kMaximum,     // Of `a` by scales[0], and `b` by scales[1].
  kMinimum,
};

// Below the point of a number that is to be squared.
inline constexpr int32_t kRootBits = 21;
// A quotient can be far less than one, and so its multiplier has a wider range than others.
inline constexpr int32_t kQuotientBits = 20;

struct BinaryParameters {
  BinaryFunction function;
  int32_t zero_points[2];
  int32_t weights[2];
  int32_t shift;
  Scale scales[2];
  Rounding rounding;
};

// Fine(x - pivot, scale) + offset. The pivot lies near the line's zero, so that a large product
// never has to cancel a large offset.
struct Line {
  static constexpr int32_t kNumbers = 4;
  static constexpr int32_t kMostOffset = 1 << 29;

  Scale scale;
  int32_t pivot;
  int32_t offset;
};

struct AffineParameters {
  Line line;
  Rounding rounding;
};

}  // namespace baton::htp
