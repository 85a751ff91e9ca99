#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"
#include "delegates/htp/executor/kernels/normalization.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckNormalize(const Command& command) {
  const View& input = command.inputs[0];
  const View& table = command.inputs[1];
  const auto parameters = command.parameters.as<NormalizeParameters>();
  return SameSize(input, command.output) && IsActivation(input.element) &&
         Holds(command.output.element, parameters.rounding) &&
         Holds(input.element, parameters.zero_point) && parameters.gain.is_sound() &&
         parameters.addend.is_sound() && parameters.floor.is_sound() &&
         (!table.present() || (table.element == Element::kS32 && table.size[2] == 3 &&
                               table.channels() == input.channels()));
}

template <typename In, typename Out>
void NormalizeRow(const In* from, Out* to, int32_t count, const Tile& table,
                  const NormalizeParameters& parameters) {
  // These may wrap on the way to a spread that fits.
  uint32_t sum = 0;
  uint64_t spread = 0;
  for (int32_t i = 0; i < count; ++i) {
    const uint32_t x = from[i] - parameters.zero_point;
    sum += x;
    spread += x * x;
  }
  uint32_t factor = 1;
  uint32_t centre = parameters.zero_point;
  if (parameters.is_centred != 0) {
    const int64_t signed_sum = static_cast<int32_t>(sum);
    spread = spread * count - signed_sum * signed_sum;
    factor = count;
    centre = centre * count + sum;
  }

  const Wide square = Max(Wide::Of(spread) + parameters.addend, parameters.floor);
  if (square.is_zero()) {
    // Zero over zero is no number, which is quantized as the least.
    for (int32_t i = 0; i < count; ++i) to[i] = parameters.rounding.least;
    return;
  }
  const Scales scales(ScaleOf(parameters.gain * ReciprocalRoot(square)));
  const Rounder rounder(parameters.rounding);
  ForEachVector(count, [&](int32_t first, int32_t lanes) {
    Ints fine = scales.Fine(Signed(Wrapping(Load(from + first)) * factor - centre));
    if (table.present()) {
      const auto row = [&](int32_t x) { return Load(table.at<int32_t>(0, 0, x) + first); };
      fine = Signed(Wrapping(Scales(row(0), row(1)).Fine(fine)) + Wrapping(row(2)));
    }
    Store(to + first, rounder.Round(fine), lanes);
  });
}

void Normalize(const Call& call) {
  const auto parameters = call.parameters.as<NormalizeParameters>();
  const Tile table = call.inputs[1];
  ForEachRow(call, [&](const auto* from, auto* to, int32_t count) {
    NormalizeRow(from, to, count, table, parameters);
  });
}

}  // namespace

constexpr Kernel kNormalize = {CheckNormalize, Normalize};

}  // namespace baton::htp::BATON_HTP_ISA
