// Parts of a vector at any address. HVX itself reads and writes only whole, aligned ones.
#pragma once

#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>

#include "delegates/htp/executor/format.h"

namespace baton::htp::hvx {

using Vector [[gnu::may_alias]] = HVX_Vector;

inline uint32_t OffsetOf(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kVectorBytes;
}

// The first `bytes` bytes, from 1 to a vector's, and then noise. It reads no aligned vector that
// lacks one of them, and so cannot fault where they could not.
inline Vector LoadFirst(const void* from, uint32_t bytes) {
  const auto around = [](const uint8_t* byte) {
    return *reinterpret_cast<const Vector*>(__builtin_align_down(byte, kVectorBytes));
  };
  const auto* first = static_cast<const uint8_t*>(from);
  return Q6_V_valign_VVR(around(first + bytes - 1), around(first), OffsetOf(from));
}

// Writes `bytes` bytes, from 1 to a vector's, and leaves their neighbours to other threads.
inline void StoreFirst(void* to, Vector x, uint32_t bytes) {
  auto* aligned = static_cast<Vector*>(__builtin_align_down(to, kVectorBytes));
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

}  // namespace baton::htp::hvx
