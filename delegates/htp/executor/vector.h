// Vectors of 32-bit lanes in the instruction set that is being compiled, and arithmetic.h on them.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

#if defined(__HVX__)
#include "delegates/htp/hvx/simd.h"
#elif defined(__AVX512BW__)
#include "delegates/htp/executor/simd/avx512.h"
#elif defined(__AVX2__)
#include "delegates/htp/executor/simd/avx2.h"
#else
#include "delegates/htp/executor/simd/portable.h"
#endif

namespace baton::htp::BATON_HTP_ISA {

inline Ints Splat(int32_t x) { return Ints{} + x; }

// These wrap, for lanes that a forged command can make overflow.
using WrappingInts [[gnu::vector_size(sizeof(Ints))]] = uint32_t;
inline WrappingInts Wrapping(Ints x) { return reinterpret_cast<WrappingInts>(x); }
inline Ints Signed(WrappingInts x) { return reinterpret_cast<Ints>(x); }

// A Scale in each lane, made ready for a loop.
class Scales {
 public:
  Scales() = default;
  Scales(Ints multipliers, Ints shifts)
      : multipliers_(multipliers),
        left_(Clip(shifts, Splat(0), Splat(31))),
        right_(-Clip(shifts, Splat(-31), Splat(0))),
        limits_(Splat(INT32_MAX) >> left_) {}
  explicit Scales(Scale scale) : Scales(Splat(scale.multiplier), Splat(scale.shift)) {}

  Ints Fine(Ints x) const {
    return MultiplyHigh(Clip(x >> right_, -limits_, limits_) << left_, multipliers_);
  }

 private:
  Ints multipliers_;
  Ints left_;
  Ints right_;
  Ints limits_;
};

class Rounder {
 public:
  explicit Rounder(const Rounding& to)
      : least_(Splat((to.least - to.zero_point) << kFineBits)),
        most_(Splat((to.most - to.zero_point) << kFineBits)),
        addend_(Splat((to.zero_point << kFineBits) + (1 << (kFineBits - 1)) - 1)) {}

  Ints Round(Ints fine) const {
    fine = Clip(fine, least_, most_);
    return (fine + addend_ + (fine >> kFineBits & 1)) >> kFineBits;
  }

 private:
  Ints least_;
  Ints most_;
  Ints addend_;
};

}  // namespace baton::htp::BATON_HTP_ISA
