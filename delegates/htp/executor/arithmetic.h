// How an exact sum becomes an element. Every build follows these definitions to the bit.
#pragma once

#include "delegates/htp/executor/format.h"

namespace baton::htp {

// A result is first worked out in fine steps, which have this many bits below the point.
inline constexpr int32_t kFineBits = 12;

// The real number multiplier * 2^(shift - 31 - kFineBits). The compiler keeps the multiplier's
// magnitude between 2^29 and 2^30, or at 0.
struct Scale {
  static constexpr int32_t kMostShift = 28;

  int32_t multiplier;
  int32_t shift;
};

// An output's zero point, and the elements that its type and its activation allow.
struct Rounding {
  int32_t zero_point;
  int32_t least;
  int32_t most;
};

BATON_HTP_INLINE int32_t LeastOf(Element element) { return element == Element::kU8 ? 0 : -32768; }
BATON_HTP_INLINE int32_t MostOf(Element element) { return element == Element::kU8 ? 255 : 32767; }

// An element's steps from its zero point take at most 30 bits when they are shifted left by this.
BATON_HTP_INLINE constexpr int32_t HeadroomOf(Element element) {
  return element == Element::kU8 ? 22 : 14;
}

BATON_HTP_INLINE bool IsActivation(Element element) {
  return element == Element::kU8 || element == Element::kS16;
}

BATON_HTP_INLINE bool Holds(Element element, int32_t value) {
  return IsActivation(element) && LeastOf(element) <= value && value <= MostOf(element);
}

BATON_HTP_INLINE bool Holds(Element element, const Rounding& rounding) {
  return Holds(element, rounding.zero_point) && Holds(element, rounding.least) &&
         Holds(element, rounding.most);
}

// x * scale in fine steps. It saturates, but only beyond the range of any element.
BATON_HTP_INLINE int32_t Fine(int64_t x, Scale scale) {
  const int32_t left = Clip<int32_t>(scale.shift, 0, 31);
  const int32_t right = -Clip<int32_t>(scale.shift, -63, 0);
  const int64_t limit = INT32_MAX >> left;
  const int64_t aligned = Clip(x >> right, -limit, limit) << left;
  return static_cast<int32_t>((aligned * scale.multiplier + (1 << 30)) >> 31);
}

// To the nearest element, and to an even number of steps from a tie.
BATON_HTP_INLINE int32_t Round(int32_t fine, const Rounding& to) {
  fine =
      Clip(fine, (to.least - to.zero_point) << kFineBits, (to.most - to.zero_point) << kFineBits);
  const int32_t odd = fine >> kFineBits & 1;
  return ((fine + (1 << (kFineBits - 1)) - 1 + odd) >> kFineBits) + to.zero_point;
}

}  // namespace baton::htp
