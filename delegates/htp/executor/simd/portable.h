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

}  // namespace baton::htp::BATON_HTP_ISA
