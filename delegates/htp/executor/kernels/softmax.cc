#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"
#include "delegates/htp/executor/kernels/normalization.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckSoftmax(const Command& command) {
  const View& input = command.inputs[0];
  const View& table = command.inputs[1];
  const auto parameters = command.parameters.as<SoftmaxParameters>();
  return SameSize(input, command.output) && IsActivation(input.element) &&
         Holds(command.output.element, parameters.rounding) && table.element == Element::kS64 &&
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

class Softmaxer {
 public:
  explicit Softmaxer(const Call& call)
      : parameters_(call.parameters.as<SoftmaxParameters>()),
        table_(call.inputs[1].at<uint64_t>()),
        rate_(parameters_.rate),
        rounder_(parameters_.rounding) {}

  template <typename In, typename Out>
  void Row(const In* from, Out* to, int32_t count) {
    const int32_t flip = parameters_.flip;
    int32_t peak = INT32_MIN;
    for (int32_t i = 0; i < count; ++i) peak = Max(peak, from[i] ^ flip);
    const auto exponential = [=, table = table_](int32_t i) {
      return Exponential<In>(table, peak - (from[i] ^ flip));
    };
    uint64_t sum = 0;
    for (int32_t i = 0; i < count; ++i) sum += exponential(i);
    sum = Max(sum, uint64_t{1} << kExponentialBits);  // As it is with any real table.

    if (parameters_.is_logarithm != 0) {
      const uint32_t at_peak = -Fine(Log2(Wide::Of(sum, -kExponentialBits)),
                                     ScaleOf(parameters_.steps * Wide::Of(1, -kLogBits)));
      return ForEachVector(count, [&](int32_t first, int32_t lanes) {
        const Ints below = rate_.Fine(peak - (Load(from + first) ^ flip));
        Store(to + first, rounder_.Round(Signed(at_peak - Wrapping(below))), lanes);
      });
    }
    const Scales share(ScaleOf(parameters_.steps / Wide::Of(sum, -kDroppedBits)));
    ForEachVector<kBatch>(count, [&](int32_t start, int32_t size) {
      for (int32_t i = 0; i < size; ++i) batch_[i] = exponential(start + i) >> kDroppedBits;
      ForEachVector(size, [&](int32_t first, int32_t lanes) {
        Store(to + start + first, rounder_.Round(share.Fine(Load(batch_ + first))), lanes);
      });
    });
  }

 private:
  // Exponentials are looked up a batch at a time, and cut to fit in lanes.
  static constexpr int32_t kBatch = 256;
  static constexpr int kDroppedBits = kExponentialBits - 30;

  const SoftmaxParameters parameters_;
  const uint64_t* table_;
  const Scales rate_;
  const Rounder rounder_;
  int32_t batch_[kBatch + kLanes] = {};  // Or GCC warns of a last load that never happens.
};

void Softmax(const Call& call) {
  Softmaxer softmaxer(call);
  ForEachRow(call,
             [&](const auto* from, auto* to, int32_t count) { softmaxer.Row(from, to, count); });
}

}  // namespace

constexpr Kernel kSoftmax = {CheckSoftmax, Softmax};

}  // namespace baton::htp::BATON_HTP_ISA
