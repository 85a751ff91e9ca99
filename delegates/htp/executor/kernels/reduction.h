// kReduce folds windows of input 0 that lie side by side along its width, one for each position
// along the output's. A longer axis is folded in stages, which hand on exact kS64 totals.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

namespace baton::htp {

enum class Fold : int32_t {
  kSum,
  kMax,
  // A total has the greatest element in its upper half, and the complement of that one's position
  // in its lower. So the greatest total is that of the first greatest element.
  kArgMax,
};

// The total of a window then fits in 32 bits.
inline constexpr int kWindowBits = 15;

struct ReduceParameters {
  // The last stage writes positions for kArgMax, and else the element for (total - zero) * scale.
  int64_t zero;
  Scale scale;
  Rounding rounding;
  int32_t is_last;

  Fold fold;
  // All ones to look for the least instead: elements are complemented, and so is the last total.
  int32_t flip;
};

}  // namespace baton::htp
