#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/normalization.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckSoftmax(const Command& command) {
  const View& input = command.inputs[0];
  const View& table = command.inputs[1];
  const auto parameters = command.parameters.as<SoftmaxParameters>();
  return MapsRows(input, command.output, parameters.rounding) && table.element == Element::kS64 &&
         table.channels() == kExponentials * input.element_bytes() && parameters.steps.is_sound() &&
         (parameters.flip == 0 || parameters.flip == -1);
}

template <typename In>
uint64_t Exponential(const uint64_t* table, uint32_t distance) {
  const uint64_t near = table[distance % kExponentials];
  if constexpr (sizeof(In) == 1) return near;
  // In halves, since the whole product would not fit.
  constexpr int kHalf = kExponentialBits / 2;
  const uint64_t far = table[kExponentials + distance / kExponentials % kExponentials];
  return ((near >> kHalf) * far + (near % (1 << kHalf) * far >> kHalf)) >> kHalf;
}

template <typename In, typename Out>
void SoftmaxRow(const In* from, Out* to, int32_t count, const uint64_t* table,
                const SoftmaxParameters parameters) {
  int32_t peak = INT32_MIN;
  for (int32_t i = 0; i < count; ++i) peak = Max(peak, from[i] ^ parameters.flip);
  const auto distance = [&](int32_t i) { return peak - (from[i] ^ parameters.flip); };
  uint64_t sum = 0;
  for (int32_t i = 0; i < count; ++i) sum += Exponential<In>(table, distance(i));
  sum = Max(sum, uint64_t{1} << kExponentialBits);  // As it is with any real table.

  if (parameters.is_logarithm == 0) {
    const Scale share = ScaleOf(parameters.steps / Wide::Of(sum));
    for (int32_t i = 0; i < count; ++i) {
      to[i] = Round(Fine(Exponential<In>(table, distance(i)), share), parameters.rounding);
    }
    return;
  }
  const int64_t at_peak = -int64_t{Fine(Log2(Wide::Of(sum, -kExponentialBits)),
                                        ScaleOf(parameters.steps * Wide::Of(1, -kLogBits)))};
  for (int32_t i = 0; i < count; ++i) {
    to[i] = Round(static_cast<int32_t>(at_peak - Fine(distance(i), parameters.rate)),
                  parameters.rounding);
  }
}

void Softmax(const Call& call) {
  const auto parameters = call.parameters.as<SoftmaxParameters>();
  const uint64_t* table = call.inputs[1].at<uint64_t>();
  ForEachRow(call, [&](const auto* from, auto* to, int32_t count) {
    SoftmaxRow(from, to, count, table, parameters);
  });
}

}  // namespace

constexpr Kernel kSoftmax = {CheckSoftmax, Softmax};

}  // namespace baton::htp::BATON_HTP_ISA
