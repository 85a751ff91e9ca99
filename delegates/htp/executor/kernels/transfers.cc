#include "delegates/htp/executor/kernels/transfers.h"

#include "delegates/htp/executor/kernels/kernel_set.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckCopy(const Command& command) {
  const View& input = command.inputs[0];
  return SameSize(input, command.output) && input.element == command.output.element;
}

// Runs of kBytes to twice that, as two pieces that may overlap. A call would cost more than they.
template <int kBytes>
void CopyShortRuns(const Tile& from, const Tile& to, int32_t bytes) {
  ForEachPixel(to, [&](int32_t batch, int32_t y, int32_t x) {
    const uint8_t* source = from.at(batch, y, x);
    uint8_t* target = to.at(batch, y, x);
    __builtin_memcpy(target, source, kBytes);
    __builtin_memcpy(target + bytes - kBytes, source + bytes - kBytes, kBytes);
  });
}

void Copy(const Call& call) {
  Tile from = call.inputs[0];
  Tile to = call.output;
  JoinPixels(from, to);
  const int32_t bytes = to.channels() * to.element_bytes();
  if (bytes <= 2) return CopyShortRuns<1>(from, to, bytes);
  if (bytes <= 4) return CopyShortRuns<2>(from, to, bytes);
  if (bytes <= 8) return CopyShortRuns<4>(from, to, bytes);
  if (bytes <= 16) return CopyShortRuns<8>(from, to, bytes);
  ForEachPixel(to, [&](int32_t batch, int32_t y, int32_t x) {
    __builtin_memmove(to.at(batch, y, x), from.at(batch, y, x), bytes);
  });
}

bool CheckSet(const Command& command) {
  return command.output.element == Element::kU8 || command.output.element == Element::kS16;
}

void Set(const Call& call) {
  Tile to = call.output;
  JoinPixels(to);
  const int32_t value = call.parameters.as<SetParameters>().value;
  ForEachPixel(to, [&](int32_t batch, int32_t y, int32_t x) {
    if (to.element == Element::kU8) {
      __builtin_memset(to.at(batch, y, x), value, to.channels());
      return;
    }
    auto* run = to.at<int16_t>(batch, y, x);
    for (int32_t c = 0; c < to.channels(); ++c) run[c] = static_cast<int16_t>(value);
  });
}

}  // namespace

constexpr Kernel kCopy = {CheckCopy, Copy};
constexpr Kernel kSet = {CheckSet, Set};

}  // namespace baton::htp::BATON_HTP_ISA
