#pragma once

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::BATON_HTP_ISA {

// Copies from kBytes to twice that, as two pieces that may overlap.
template <int kBytes>
struct ShortRun {
  int32_t bytes;

  void operator()(uint8_t* to, const uint8_t* from) const {
    __builtin_memmove(to, from, kBytes);
    __builtin_memmove(to + bytes - kBytes, from + bytes - kBytes, kBytes);
  }
};

// Calls `body` with a function (to, from) that copies `bytes`, which is positive. A call to the
// library would cost more than a short run does.
template <typename Body>
BATON_HTP_INLINE void WithRunCopier(int32_t bytes, Body body) {
  if (bytes == 1) return body([](uint8_t* to, const uint8_t* from) { *to = *from; });
  if (bytes <= 4) return body(ShortRun<2>{bytes});
  if (bytes <= 8) return body(ShortRun<4>{bytes});
  if (bytes <= 16) return body(ShortRun<8>{bytes});
  if (bytes <= 32) return body(ShortRun<16>{bytes});
  body([bytes](uint8_t* to, const uint8_t* from) { __builtin_memmove(to, from, bytes); });
}

}  // namespace baton::htp::BATON_HTP_ISA
