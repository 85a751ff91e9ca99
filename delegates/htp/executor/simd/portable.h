// What vector.h needs of an instruction set, in the compiler's own vectors. This file states what
// each function means; the other sets give the same results.
#pragma once

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::BATON_HTP_ISA {

inline constexpr int kLanes = 4;
using Ints [[gnu::vector_size(kLanes * 4)]] = int32_t;

// kLanes elements, widened.
template <typename T>
inline Ints Load(const T* from) {
  Ints x;
  for (int i = 0; i < kLanes; ++i) x[i] = from[i];
  return x;
}

// The first `count` lanes, from 1 to kLanes, which must fit in a T.
template <typename T>
inline void Store(T* to, Ints x, int count = kLanes) {
  for (int i = 0; i < count; ++i) to[i] = static_cast<T>(x[i]);
}

// (a * b + 2^30) >> 31, where `a` is not the least integer.
inline Ints MultiplyHigh(Ints a, Ints b) {
  for (int i = 0; i < kLanes; ++i) {
    a[i] = static_cast<int32_t>((int64_t{a[i]} * b[i] + (1 << 30)) >> 31);
  }
  return a;
}

// To each lane of `sums`, adds the four products of the lane's unsigned bytes in `x` and its signed
// bytes in `weights`. The sum wraps, and nothing saturates.
inline Ints DotBytes(Ints sums, Ints x, Ints weights) {
  using Shorts [[gnu::vector_size(sizeof(Ints))]] = int16_t;
  using Unsigned [[gnu::vector_size(sizeof(Ints))]] = uint32_t;
  const auto a = reinterpret_cast<Shorts>(x);
  const auto b = reinterpret_cast<Shorts>(weights);
  const auto even = reinterpret_cast<Ints>((a & 0xFF) * (b << 8 >> 8));
  const auto odd = reinterpret_cast<Ints>((a >> 8 & 0xFF) * (b >> 8));
  const Ints dot = (even << 16 >> 16) + (even >> 16) + (odd << 16 >> 16) + (odd >> 16);
  return reinterpret_cast<Ints>(reinterpret_cast<Unsigned>(sums) + reinterpret_cast<Unsigned>(dot));
}

// The same with the two products of each lane's signed halves.
inline Ints DotShorts(Ints sums, Ints x, Ints weights) {
  using Unsigned [[gnu::vector_size(sizeof(Ints))]] = uint32_t;
  const auto low = reinterpret_cast<Unsigned>((x << 16 >> 16) * (weights << 16 >> 16));
  const auto high = reinterpret_cast<Unsigned>((x >> 16) * (weights >> 16));
  return reinterpret_cast<Ints>(reinterpret_cast<Unsigned>(sums) + low + high);
}

using Bytes [[gnu::vector_size(sizeof(Ints))]] = uint8_t;

// The first `count` bytes, from 1 to all.
inline void StoreBytes(void* to, Bytes x, int count) { __builtin_memcpy(to, &x, count); }

// Each byte's entry in a table of 256.
inline Bytes LookUp(const uint8_t* table, Bytes x) {
  for (size_t i = 0; i < sizeof(Bytes); ++i) x[i] = table[x[i]];
  return x;
}

}  // namespace baton::htp::BATON_HTP_ISA
