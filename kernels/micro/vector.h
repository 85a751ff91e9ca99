// What the kernel templates share.
//
// Each template takes an `Isa`: a thin struct of one instruction set's operations, of which
// isa/portable.cc is the plainest. Its `Floats` and `Ints` are compiler vectors, so arithmetic is
// written with operators. Everything here must depend on `Isa`, and nothing may call the standard
// library: the linker keeps one copy of an inline function, and it could be a copy with
// instructions that the processor lacks.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/micro/microkernels.h"

#define BATON_INLINE [[gnu::always_inline]] inline
// A loop over registers. Arrays of vectors stay in registers only when such loops are unrolled.
#ifdef BATON_SANITIZED  // Then nothing does, and unrolling would only make the build long.
#define BATON_UNROLL _Pragma("GCC unroll 1")
#else
#define BATON_UNROLL _Pragma("GCC unroll 16")
#endif

namespace baton::micro {

// Loads and stores take a count of lanes: either this, or an int from 1 to kLanes.
struct Whole {};

// A vector as wide as `Wide`, with lanes of T.
template <typename Wide, typename T>
struct Recut {
  using Vector [[gnu::vector_size(sizeof(Wide))]] = T;
};

// `kCount` lanes, of which lane i is lane kSource(i) of `x` followed by `y`, or anything for -1.
template <int kCount, auto kSource, typename Vector>
BATON_INLINE auto Rearranged(Vector x, Vector y = Vector()) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(x, y, kSource(kLane)...);
  }(std::make_integer_sequence<int, kCount>());
}

// Calls body(index, count) for each vector of `size` elements.
template <typename Isa, typename Body>
BATON_INLINE void ForEachVector(int64_t size, Body body) {
  int64_t i = 0;
  for (; i + Isa::kLanes <= size; i += Isa::kLanes) body(i, Whole());
  if (i < size) body(i, static_cast<int>(size - i));
}

// Hides where a pointer came from. GCC otherwise works out each address of an unrolled tile ahead
// of time, and has to keep them all on the stack.
#define BATON_OPAQUE(pointer) __asm__("" : "+r"(pointer))

// Adding this leaves a float of up to 22 bits rounded to the nearest even integer, and that integer
// in its low bits.
inline constexpr float kRounder = 0x1.8p23F;

// Reads elements of type T, which is float, uint8_t or int16_t.
template <typename Isa, typename T>
class Reader;

template <typename Isa>
class Reader<Isa, float> {
 public:
  BATON_INLINE explicit Reader(const Decoding& /*decoding*/) {}

  BATON_INLINE auto Steps(const float* from, auto count) const { return Isa::Load(from, count); }
  BATON_INLINE auto ToReal(typename Isa::Floats steps) const { return steps; }
  BATON_INLINE auto Real(const float* from, auto count) const { return Steps(from, count); }
  BATON_INLINE auto SplatReal(const float* from) const { return Isa::Splat(*from); }
};

template <typename Isa>
class Reader<Isa, uint8_t> {
 public:
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;

  BATON_INLINE explicit Reader(const Decoding& decoding)
      : bits_(Ints{} + (0x4b000000 | decoding.flip)),
        zero_(Isa::Splat(0x1p23F + static_cast<float>(decoding.zero))),
        scale_(Isa::Splat(decoding.scale)) {}

  BATON_INLINE Floats Steps(const uint8_t* from, auto count) const {
    return Steps(Isa::LoadBytes(from, count));
  }
  BATON_INLINE Floats ToReal(Floats steps) const { return steps * scale_; }
  BATON_INLINE Floats Real(const uint8_t* from, auto count) const {
    return ToReal(Steps(from, count));
  }
  BATON_INLINE Floats SplatReal(const uint8_t* from) const { return ToReal(Steps(Ints{} + *from)); }

 private:
  // One exclusive or both flips the byte and makes it the float 2^23 + byte.
  BATON_INLINE Floats Steps(Ints bytes) const {
    return __builtin_bit_cast(Floats, bytes ^ bits_) - zero_;
  }

  Ints bits_;
  Floats zero_;
  Floats scale_;
};

template <typename Isa>
class Reader<Isa, int16_t> {
 public:
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;

  BATON_INLINE explicit Reader(const Decoding& decoding)
      : zero_(Ints{} + decoding.zero), scale_(Isa::Splat(decoding.scale)) {}

  BATON_INLINE Floats Steps(const int16_t* from, auto count) const {
    return Steps(Isa::LoadShorts(from, count));
  }
  BATON_INLINE Floats ToReal(Floats steps) const { return steps * scale_; }
  BATON_INLINE Floats Real(const int16_t* from, auto count) const {
    return ToReal(Steps(from, count));
  }
  BATON_INLINE Floats SplatReal(const int16_t* from) const { return ToReal(Steps(Ints{} + *from)); }

 private:
  BATON_INLINE Floats Steps(Ints shorts) const {
    return __builtin_convertvector(shorts - zero_, Floats);
  }

  Ints zero_;
  Floats scale_;
};

// Writes elements of type T, which is float, uint8_t or int16_t.
template <typename Isa, typename T>
class Writer {
 public:
  using Floats = typename Isa::Floats;
  using Ints = typename Isa::Ints;
  static constexpr bool kFloat = std::is_same_v<T, float>;

  BATON_INLINE explicit Writer(const Encoding& encoding)
      : inverse_scale_(Isa::Splat(encoding.inverse_scale)),
        min_(Isa::Splat(encoding.bounds.min)),
        max_(Isa::Splat(encoding.bounds.max)),
        zero_point_(Ints{} + encoding.zero_point) {}

  BATON_INLINE Floats ToSteps(Floats real) const { return kFloat ? real : real * inverse_scale_; }

  // Min and Max give their second operand for a NaN. So a float NaN stays one, and a quantized one
  // becomes the least value.
  BATON_INLINE Floats Bounded(Floats steps) const {
    if constexpr (requires { &Isa::template Clamp<kFloat>; }) {
      return Isa::template Clamp<kFloat>(steps, min_, max_);
    } else {
      return Isa::Min(max_, kFloat ? Isa::Max(min_, steps) : Isa::Max(steps, min_));
    }
  }

  // The steps that an element would hold once stored.
  BATON_INLINE Floats Stored(Floats steps) const {
    return kFloat ? Bounded(steps) : Bounded(steps) + kRounder - kRounder;
  }

  BATON_INLINE void Steps(T* to, Floats steps, auto count) const {
    if constexpr (kFloat) {
      Isa::Store(to, Bounded(steps), count);
    } else if constexpr (std::is_same_v<T, uint8_t>) {
      Isa::StoreBytes(to, InLowBits(steps), count);
    } else {
      Isa::StoreShorts(to, InLowBits(steps), count);
    }
  }
  BATON_INLINE void Real(T* to, Floats real, auto count) const { Steps(to, ToSteps(real), count); }

 private:
  BATON_INLINE Ints InLowBits(Floats steps) const {
    return __builtin_bit_cast(Ints, Bounded(steps) + kRounder) + zero_point_;
  }

  Floats inverse_scale_;
  Floats min_;
  Floats max_;
  Ints zero_point_;
};

}  // namespace baton::micro
