// What a kernel is. Each file in kernels/ is compiled once for each instruction set, into the
// namespace that BATON_HTP_ISA names.
#pragma once

#include "delegates/htp/executor/format.h"

namespace baton::htp {

// A view, with the address of its first element.
struct Tile : View {
  uint8_t* data;

  // A pixel's channels.
  template <typename T = uint8_t>
  BATON_HTP_INLINE T* at(int32_t batch = 0, int32_t y = 0, int32_t x = 0) const {
    return reinterpret_cast<T*>(data + (batch * stride[0] + y * stride[1] + x * stride[2]));
  }
};

struct Call {
  Tile output;
  Tile inputs[kMostInputs];
  const Parameters& parameters;
};

struct Kernel {
  // Whether `run` would stay within the views. Each of those that is present is already known to
  // be aligned, not empty, and inside its memory; an absent one is all zeros.
  bool (*check)(const Command& command);
  // Stays within them whatever their elements hold, tables' too.
  void (*run)(const Call& call);
};

// The kernels of one instruction set. It gives null for an unknown opcode.
using KernelSet = const Kernel* (*)(Opcode opcode);

BATON_HTP_INLINE bool SameSize(const View& a, const View& b, int axes = kRank) {
  for (int axis = 0; axis < axes; ++axis) {
    if (a.size[axis] != b.size[axis]) return false;
  }
  return true;
}

// Calls visit(batch, y, x) in row-major order.
template <typename Visit>
BATON_HTP_INLINE void ForEachPixel(const View& view, Visit visit) {
  for (int32_t batch = 0; batch < view.size[0]; ++batch) {
    for (int32_t y = 0; y < view.size[1]; ++y) {
      for (int32_t x = 0; x < view.size[2]; ++x) visit(batch, y, x);
    }
  }
}

// Takes the steps along an axis as more channels of one pixel.
BATON_HTP_INLINE void JoinAxis(View& view, int axis) {
  view.size[kChannels] *= view.size[axis];
  view.size[axis] = 1;
}

// For tiles of one size: joins the pixels that lie end to end in all of them, so that a loop over
// the channels is as long as it can be.
template <typename... Others>
BATON_HTP_INLINE void JoinPixels(Tile& first, Others&... others) {
  for (int axis = kChannels - 1; axis >= 0; --axis) {
    if (first.size[axis] > 1 && !(first.abuts(axis) && ... && others.abuts(axis))) return;
    (JoinAxis(first, axis), ..., JoinAxis(others, axis));
  }
}

}  // namespace baton::htp
