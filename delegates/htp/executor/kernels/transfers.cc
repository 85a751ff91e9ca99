#include "delegates/htp/executor/kernels/transfers.h"

#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/runs.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckCopy(const Command& command) {
  const View& input = command.inputs[0];
  return SameSize(input, command.output) && input.element == command.output.element;
}

void Copy(const Call& call) {
  Tile from = call.inputs[0];
  Tile to = call.output;
  JoinPixels(from, to);
  WithRunCopier(to.channels() * to.element_bytes(), [from, to](auto copy) {
    ForEachPixel(to, [=](int32_t batch, int32_t y, int32_t x) {
      copy(to.at(batch, y, x), from.at(batch, y, x));
    });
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
