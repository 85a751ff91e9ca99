// See portable.h.
#pragma once

#include <immintrin.h>

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::BATON_HTP_ISA {

inline constexpr int kLanes = 8;
using Ints [[gnu::vector_size(kLanes * 4)]] = int32_t;

inline __m256i Raw(Ints x) { return reinterpret_cast<__m256i>(x); }
inline Ints FromRaw(__m256i x) { return reinterpret_cast<Ints>(x); }

inline Ints Load(const uint8_t* from) {
  return FromRaw(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}
inline Ints Load(const int16_t* from) {
  return FromRaw(_mm256_cvtepi16_epi32(ReadAs<__m128i>(from)));
}
inline Ints Load(const int32_t* from) { return ReadAs<Ints>(from); }

inline __m128i PackShorts(Ints x) {
  return _mm_packs_epi32(_mm256_castsi256_si128(Raw(x)), _mm256_extracti128_si256(Raw(x), 1));
}

template <typename T, typename Vector>
inline void StoreFirst(T* to, const Vector& packed, int count) {
  if (count == kLanes) {
    __builtin_memcpy(to, &packed, kLanes * sizeof(T));
    return;
  }
  T elements[kLanes];
  __builtin_memcpy(elements, &packed, sizeof(elements));
  for (int i = 0; i < kLanes; ++i) {
    if (i < count) to[i] = elements[i];
  }
}

inline void Store(uint8_t* to, Ints x, int count = kLanes) {
  const __m128i shorts = PackShorts(x);
  StoreFirst(to, _mm_packus_epi16(shorts, shorts), count);
}
inline void Store(int16_t* to, Ints x, int count = kLanes) { StoreFirst(to, PackShorts(x), count); }
inline void Store(int32_t* to, Ints x, int count = kLanes) { StoreFirst(to, x, count); }

inline Ints MultiplyHigh(Ints a, Ints b) {
  const __m256i half = _mm256_set1_epi64x(1 << 30);
  const __m256i even = _mm256_mul_epi32(Raw(a), Raw(b)) + half;
  const __m256i odd =
      _mm256_mul_epi32(_mm256_srli_epi64(Raw(a), 32), _mm256_srli_epi64(Raw(b), 32)) + half;
  return FromRaw(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_add_epi64(odd, odd), 0xAA));
}

inline Ints DotShorts(Ints sums, Ints x, Ints weights) {
  return FromRaw(_mm256_add_epi32(Raw(sums), _mm256_madd_epi16(Raw(x), Raw(weights))));
}

// vpmaddubsw would saturate. A tile's calls share the splitting of each operand.
inline Ints DotBytes(Ints sums, Ints x, Ints weights) {
  const __m256i even = _mm256_srai_epi16(_mm256_slli_epi16(Raw(weights), 8), 8);
  const __m256i odd = _mm256_srai_epi16(Raw(weights), 8);
  sums = DotShorts(sums, x & 0x00FF00FF, FromRaw(even));
  return DotShorts(sums, FromRaw(_mm256_srli_epi16(Raw(x), 8)), FromRaw(odd));
}

using Bytes [[gnu::vector_size(sizeof(Ints))]] = uint8_t;

inline void StoreBytes(void* to, Bytes x, int count) { __builtin_memcpy(to, &x, count); }

// A shuffle takes the low four bits of an index, and gives 0 if its highest is set.
inline Bytes LookUp(const uint8_t* table, Bytes x) {
  __m256i entries = {};
  for (uint8_t first = 0, row = 0; row < 16; ++row, first += 16) {
    const __m256i indices =
        _mm256_adds_epu8(reinterpret_cast<__m256i>(x - first), _mm256_set1_epi8(128 - 16));
    entries |=
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(ReadAs<__m128i>(table + first)), indices);
  }
  return reinterpret_cast<Bytes>(entries);
}

}  // namespace baton::htp::BATON_HTP_ISA
