// All that the executor takes from outside. It has no libc, no heap and no floats.
#pragma once

// NOLINTBEGIN(modernize-deprecated-headers): the compiler has these even where there is no library.
#include <stddef.h>
#include <stdint.h>
// NOLINTEND(modernize-deprecated-headers)

// For functions outside an instruction set's namespace. A copy of one that was compiled for a newer
// set must not reach the linker, which would pick it for every caller. The same goes for lambdas
// and constructors there.
#define BATON_HTP_INLINE [[gnu::always_inline]] inline

namespace baton::htp {

template <typename T>
BATON_HTP_INLINE constexpr T Min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
BATON_HTP_INLINE constexpr T Max(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
BATON_HTP_INLINE constexpr T Clip(T x, T least, T most) {
  return Min(Max(x, least), most);
}

// From any address.
template <typename T>
BATON_HTP_INLINE T ReadAs(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(T));
  return value;
}

}  // namespace baton::htp
