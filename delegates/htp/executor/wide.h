// Numbers of any size, for what a kernel works out once for a whole row. They are not negative, and
// have about 30 good bits.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

namespace baton::htp {

// mantissa * 2^exponent. The mantissa's top bit is set, unless the number is zero.
struct Wide {
  // Beyond the exponent of any double.
  static constexpr int32_t kMostExponent = 1 << 12;

  uint32_t mantissa = 0;
  int32_t exponent = -kMostExponent;

  // x * 2^exponent
  BATON_HTP_INLINE static Wide Of(uint64_t x, int32_t exponent = 0) {
    if (x == 0) return {};
    const int zeros = __builtin_clzll(x);
    return {static_cast<uint32_t>(x << zeros >> 32), exponent + 32 - zeros};
  }

  BATON_HTP_INLINE bool is_zero() const { return mantissa == 0; }
  BATON_HTP_INLINE bool is_sound() const {
    return -kMostExponent <= exponent && exponent <= kMostExponent;
  }
};

BATON_HTP_INLINE bool operator<(Wide a, Wide b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.mantissa < b.mantissa;
}

BATON_HTP_INLINE Wide operator+(Wide a, Wide b) {
  const int32_t exponent = Max(a.exponent, b.exponent);
  const auto aligned = [exponent](Wide x) __attribute__((always_inline)) {
    return uint64_t{x.mantissa} << 31 >> Min(exponent - x.exponent, 63);
  };
  return Wide::Of(aligned(a) + aligned(b), exponent - 31);
}

BATON_HTP_INLINE Wide operator*(Wide a, Wide b) {
  return Wide::Of(uint64_t{a.mantissa} * b.mantissa, a.exponent + b.exponent);
}

// `b` is not zero.
BATON_HTP_INLINE Wide operator/(Wide a, Wide b) {
  return Wide::Of((uint64_t{a.mantissa} << 32) / b.mantissa, a.exponent - b.exponent - 32);
}

// Of a number that is not zero, by Newton's method.
BATON_HTP_INLINE Wide ReciprocalRoot(Wide x) {
  // x is u * 4^half, for a u from 1 to 4 with 30 bits below the point. The root has 31.
  const int32_t half = (x.exponent + 31) >> 1;
  const uint64_t u = x.mantissa >> (x.exponent & 1);
  uint64_t root = 0x88700000 - (u * 0x4DD >> 12);  // 1.066 - 0.152 u, which is within a tenth.
  for (int i = 0; i < 4; ++i) root = root * ((3U << 30) - ((root * root >> 31) * u >> 31)) >> 31;
  return Wide::Of(root, -31 - half);
}

// The logarithm to base 2, with kLogBits below the point. Each squaring gives one of them.
inline constexpr int kLogBits = 28;
BATON_HTP_INLINE int64_t Log2(Wide x) {
  int64_t log = x.exponent + 31;
  uint64_t mantissa = x.mantissa;
  for (int i = 0; i < kLogBits; ++i) {
    const uint64_t square = mantissa * mantissa;
    const int carry = static_cast<int>(square >> 63);
    mantissa = square >> (31 + carry);
    log = log * 2 + carry;
  }
  return log;
}

// One that is too large becomes one that saturates every element but zero.
BATON_HTP_INLINE Scale ScaleOf(Wide x) {
  return {static_cast<int32_t>(x.mantissa >> 2), Min(x.exponent + 33 + kFineBits, 30)};
}

}  // namespace baton::htp
