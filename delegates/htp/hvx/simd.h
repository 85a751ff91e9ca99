// See executor/simd/portable.h.
#pragma once

#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>

#include "delegates/htp/executor/format.h"

namespace baton::htp::hvx {

inline constexpr int kLanes = 32;
using Ints [[gnu::vector_size(kLanes * 4)]] = int32_t;

// What HVX itself reads and writes.
using Aligned [[gnu::may_alias]] = HVX_Vector;

inline uint32_t OffsetOf(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kVectorBytes;
}

// The first `bytes` bytes, from 1 to a vector's, and then noise. It reads no aligned vector that
// lacks one of them, and so cannot fault where they could not.
inline HVX_Vector LoadFirst(const void* from, uint32_t bytes) {
  const auto around = [](const uint8_t* byte) {
    return *reinterpret_cast<const Aligned*>(__builtin_align_down(byte, kVectorBytes));
  };
  const auto* first = static_cast<const uint8_t*>(from);
  return Q6_V_valign_VVR(around(first + bytes - 1), around(first), OffsetOf(from));
}

// Writes `bytes` bytes, from 1 to a vector's, and leaves their neighbours to other threads.
inline void StoreFirst(void* to, HVX_Vector x, uint32_t bytes) {
  auto* aligned = static_cast<Aligned*>(__builtin_align_down(to, kVectorBytes));
  const uint32_t begin = OffsetOf(to);
  const uint32_t end = begin + bytes;
  x = Q6_V_vlalign_VVR(x, x, begin);
  if (end <= kVectorBytes) {
    Q6_vmem_QRIV(Q6_Q_and_QQn(Q6_Q_vsetq2_R(end), Q6_Q_vsetq_R(begin)), aligned, x);
    return;
  }
  Q6_vmem_QnRIV(Q6_Q_vsetq_R(begin), aligned, x);
  Q6_vmem_QRIV(Q6_Q_vsetq_R(end), aligned + 1, x);
}

inline Ints Load(const uint8_t* from) {
  const HVX_Vector shorts = Q6_V_lo_W(Q6_Wuh_vunpack_Vub(LoadFirst(from, kLanes)));
  return Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(shorts));
}
inline Ints Load(const int16_t* from) {
  return Q6_V_lo_W(Q6_Ww_vunpack_Vh(LoadFirst(from, kLanes * 2)));
}
inline Ints Load(const int32_t* from) { return ReadAs<Ints>(from); }

inline void Store(uint8_t* to, Ints x, int count = kLanes) {
  const HVX_Vector shorts = Q6_Vh_vpacke_VwVw(x, x);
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

// Each vlut32 answers for 32 of the entries, and finds them in a shuffled half of the table.
inline Bytes LookUp(const uint8_t* table, Bytes x) {
  HVX_Vector entries = {};
#pragma unroll
  for (int part = 0; part < 8; ++part) {
    const HVX_Vector half = Q6_Vb_vshuff_Vb(ReadAs<Bytes>(table + part / 4 * kVectorBytes));
    entries = Q6_Vb_vlut32or_VbVbVbR(entries, x, half, part);
  }
  return entries;
}

}  // namespace baton::htp::hvx
