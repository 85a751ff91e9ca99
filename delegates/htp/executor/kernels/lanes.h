// What the kernels that work along the channels share.
#pragma once

#include "delegates/htp/executor/kernel.h"
#include "delegates/htp/executor/vector.h"

namespace baton::htp::BATON_HTP_ISA {

// Calls visit(first, count) for the vectors of kWidth elements that make up a run.
template <int kWidth = kLanes, typename Visit>
BATON_HTP_INLINE void ForEachVector(int32_t length, Visit visit) {
  int32_t first = 0;
  for (; first + kWidth <= length; first += kWidth) visit(first, kWidth);
  if (first < length) visit(first, length - first);
}

// Calls `visit` with a zero of the type of an activation's elements.
template <typename Visit>
BATON_HTP_INLINE void WithTypeOf(const View& view, Visit visit) {
  view.element == Element::kU8 ? visit(uint8_t{}) : visit(int16_t{});
}

// Calls visit(input 0's channels, the output's, their count) for each pixel of two activations.
template <typename Visit>
BATON_HTP_INLINE void ForEachRow(const Call& call, Visit visit) {
  const Tile input = call.inputs[0];
  const Tile output = call.output;
  WithTypeOf(input, [&]<typename In>(In /*zero*/) {
    WithTypeOf(output, [&]<typename Out>(Out /*zero*/) {
      ForEachPixel(output, [&](int32_t batch, int32_t y, int32_t x) {
        visit(input.at<const In>(batch, y, x), output.at<Out>(batch, y, x), output.channels());
      });
    });
  });
}

// These wrap, for lanes that a forged command can make overflow.
using WrappingInts [[gnu::vector_size(sizeof(Ints))]] = uint32_t;
inline WrappingInts Wrapping(Ints x) { return reinterpret_cast<WrappingInts>(x); }
inline Ints Signed(WrappingInts x) { return reinterpret_cast<Ints>(x); }

// Whether a Scale is one that the compiler could have made.
inline bool IsNormal(Scale scale) {
  return -(1 << 30) <= scale.multiplier && scale.multiplier <= 1 << 30 && -63 <= scale.shift &&
         scale.shift <= Scale::kMostShift;
}

}  // namespace baton::htp::BATON_HTP_ISA
