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

// Calls `visit` with zeros of input 0's type and the output's.
template <typename Visit>
BATON_HTP_INLINE void WithTypesOf(const Call& call, Visit visit) {
  WithTypeOf(call.inputs[0],
             [&](auto from) { WithTypeOf(call.output, [&](auto to) { visit(from, to); }); });
}

// Calls visit(input 0's channels, the output's, their count) for each pixel of two activations.
template <typename Visit>
BATON_HTP_INLINE void ForEachRow(const Call& call, Visit visit) {
  const Tile input = call.inputs[0];
  const Tile output = call.output;
  WithTypesOf(call, [&]<typename In, typename Out>(In, Out) {
    ForEachPixel(output, [&](int32_t batch, int32_t y, int32_t x) {
      visit(input.at<const In>(batch, y, x), output.at<Out>(batch, y, x), output.channels());
    });
  });
}

// Whether a Scale is one that the compiler could have made.
inline bool IsNormal(Scale scale) {
  return -(1 << 30) <= scale.multiplier && scale.multiplier <= 1 << 30 && -63 <= scale.shift &&
         scale.shift <= Scale::kMostShift;
}

}  // namespace baton::htp::BATON_HTP_ISA
