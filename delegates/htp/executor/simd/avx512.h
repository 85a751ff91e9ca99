// See portable.h.
#pragma once

#include <immintrin.h>

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::BATON_HTP_ISA {

inline constexpr int kLanes = 16;
using Ints [[gnu::vector_size(kLanes * 4)]] = int32_t;

inline __m512i Raw(Ints x) { return reinterpret_cast<__m512i>(x); }
inline Ints FromRaw(__m512i x) { return reinterpret_cast<Ints>(x); }
inline __mmask16 FirstLanes(int count) { return static_cast<__mmask16>((1U << count) - 1); }

inline Ints Load(const uint8_t* from) {
  return FromRaw(_mm512_cvtepu8_epi32(ReadAs<__m128i>(from)));
}
inline Ints Load(const int16_t* from) {
  return FromRaw(_mm512_cvtepi16_epi32(ReadAs<__m256i>(from)));
}
inline Ints Load(const int32_t* from) { return ReadAs<Ints>(from); }

inline void Store(uint8_t* to, Ints x, int count = kLanes) {
  _mm_mask_storeu_epi8(to, FirstLanes(count), _mm512_cvtepi32_epi8(Raw(x)));
}
inline void Store(int16_t* to, Ints x, int count = kLanes) {
  _mm256_mask_storeu_epi16(to, FirstLanes(count), _mm512_cvtepi32_epi16(Raw(x)));
}
inline void Store(int32_t* to, Ints x, int count = kLanes) {
  _mm512_mask_storeu_epi32(to, FirstLanes(count), Raw(x));
}

inline Ints MultiplyHigh(Ints a, Ints b) {
  const __m512i half = _mm512_set1_epi64(1 << 30);
  const __m512i even = _mm512_mul_epi32(Raw(a), Raw(b)) + half;
  const __m512i odd =
      _mm512_mul_epi32(_mm512_srli_epi64(Raw(a), 32), _mm512_srli_epi64(Raw(b), 32)) + half;
  return FromRaw(
      _mm512_mask_blend_epi32(0xAAAA, _mm512_srli_epi64(even, 31), _mm512_add_epi64(odd, odd)));
}

}  // namespace baton::htp::BATON_HTP_ISA
