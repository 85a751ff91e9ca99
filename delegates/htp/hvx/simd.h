// See executor/simd/portable.h.
#pragma once

#include "delegates/htp/hvx/memory.h"

namespace baton::htp::hvx {

inline constexpr int kLanes = 32;
using Ints [[gnu::vector_size(kLanes * 4)]] = int32_t;

inline Ints Load(const uint8_t* from) {
  const Vector shorts = Q6_V_lo_W(Q6_Wuh_vunpack_Vub(LoadFirst(from, kLanes)));
  return Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(shorts));
}
inline Ints Load(const int16_t* from) {
  return Q6_V_lo_W(Q6_Ww_vunpack_Vh(LoadFirst(from, kLanes * 2)));
}
inline Ints Load(const int32_t* from) { return ReadAs<Ints>(from); }

inline void Store(uint8_t* to, Ints x, int count = kLanes) {
  const Vector shorts = Q6_Vh_vpacke_VwVw(x, x);
  StoreFirst(to, Q6_Vb_vpacke_VhVh(shorts, shorts), count);
}
inline void Store(int16_t* to, Ints x, int count = kLanes) {
  StoreFirst(to, Q6_Vh_vpacke_VwVw(x, x), count * 2);
}
inline void Store(int32_t* to, Ints x, int count = kLanes) { StoreFirst(to, x, count * 4); }

// By the low half of `b`, and then by its high half. The bits that the first step drops lie below
// the rounding, so the result is exact.
inline Ints MultiplyHigh(Ints a, Ints b) {
  return Q6_Vw_vmpyoacc_VwVwVh_s1_rnd_sat_shift(Q6_Vw_vmpye_VwVuh(a, b), a, b);
}

inline Ints DotBytes(Ints sums, Ints x, Ints weights) {
  return Q6_Vw_vrmpyacc_VwVubVb(sums, x, weights);
}

// Not vdmpy, whose form for two vectors saturates.
inline Ints DotShorts(Ints sums, Ints x, Ints weights) {
  const HVX_VectorPair products = Q6_Ww_vmpy_VhVh(x, weights);
  return Q6_Vw_vadd_VwVw(sums, Q6_Vw_vadd_VwVw(Q6_V_lo_W(products), Q6_V_hi_W(products)));
}

using Bytes [[gnu::vector_size(sizeof(Ints))]] = uint8_t;

inline void StoreBytes(void* to, Bytes x, int count) { StoreFirst(to, x, count); }

// Each vlut32 serves the indices in one eighth of the table, from a vector whose halves alternate.
inline Bytes LookUp(const uint8_t* table, Bytes x) {
  const Vector halves[] = {Q6_Vb_vshuff_Vb(ReadAs<Bytes>(table)),
                           Q6_Vb_vshuff_Vb(ReadAs<Bytes>(table + kVectorBytes))};
  Vector entries = Q6_V_vzero();
  for (int eighth = 0; eighth < 8; ++eighth) {
    entries = Q6_Vb_vlut32or_VbVbVbR(entries, x, halves[eighth / 4], eighth);
  }
  return entries;
}

}  // namespace baton::htp::hvx
