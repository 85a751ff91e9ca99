// See portable.h.
#pragma once

// GCC 12 warns about the undefined vectors that its own intrinsics start from (bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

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

#if defined(__AVX512VNNI__)

inline Ints DotShorts(Ints sums, Ints x, Ints weights) {
  return FromRaw(_mm512_dpwssd_epi32(Raw(sums), Raw(x), Raw(weights)));
}

inline Ints DotBytes(Ints sums, Ints x, Ints weights) {
  return FromRaw(_mm512_dpbusd_epi32(Raw(sums), Raw(x), Raw(weights)));
}

#else

inline Ints DotShorts(Ints sums, Ints x, Ints weights) {
  return FromRaw(_mm512_add_epi32(Raw(sums), _mm512_madd_epi16(Raw(x), Raw(weights))));
}

// As in avx2.h.
inline Ints DotBytes(Ints sums, Ints x, Ints weights) {
  const __m512i even = _mm512_srai_epi16(_mm512_slli_epi16(Raw(weights), 8), 8);
  const __m512i odd = _mm512_srai_epi16(Raw(weights), 8);
  sums = DotShorts(sums, x & 0x00FF00FF, FromRaw(even));
  return DotShorts(sums, FromRaw(_mm512_srli_epi16(Raw(x), 8)), FromRaw(odd));
}

#endif

using Bytes [[gnu::vector_size(sizeof(Ints))]] = uint8_t;

inline void StoreBytes(void* to, Bytes x, int count) {
  _mm512_mask_storeu_epi8(to, ~uint64_t{0} >> (64 - count), reinterpret_cast<__m512i>(x));
}

// The permutations are of 16-bit lanes, so each fetches a pair of entries.
inline Bytes LookUp(const uint8_t* table, Bytes x) {
  using Pairs [[gnu::vector_size(sizeof(Ints))]] = uint16_t;
  const auto entries = [table](Pairs indices) {
    const auto among = [indices](const uint8_t* half) {
      return reinterpret_cast<Pairs>(
          _mm512_permutex2var_epi16(ReadAs<__m512i>(half), reinterpret_cast<__m512i>(indices >> 1),
                                    ReadAs<__m512i>(half + 64)));
    };
    return (indices < 128 ? among(table) : among(table + 128)) >> ((indices & 1) << 3);
  };
  const auto pairs = reinterpret_cast<Pairs>(x);
  return reinterpret_cast<Bytes>((entries(pairs & 0xFF) & 0xFF) | entries(pairs >> 8) << 8);
}

}  // namespace baton::htp::BATON_HTP_ISA
