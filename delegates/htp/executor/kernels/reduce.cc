#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"
#include "delegates/htp/executor/kernels/reduction.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

constexpr int32_t kMostWindow = 1 << kWindowBits;

bool CheckReduce(const Command& command) {
  const View& input = command.inputs[0];
  const View& output = command.output;
  const auto parameters = command.parameters.as<ReduceParameters>();
  const bool rounds = parameters.is_last != 0 && parameters.fold != Fold::kArgMax;
  return SameSize(input, output, 2) && input.channels() == output.channels() &&
         input.size[2] % output.size[2] == 0 && input.size[2] / output.size[2] <= kMostWindow &&
         (IsActivation(input.element) || input.element == Element::kS64) &&
         (rounds ? Holds(output.element, parameters.rounding) : output.element == Element::kS64) &&
         (parameters.flip == 0 || parameters.flip == -1);
}

// The 32-bit total of a window, or one in each lane. That of kArgMax has the element above the
// complement of its place in the window.
template <Fold kFold, typename Total>
struct Folder {
  int32_t flip;
  Total total = Total{} + (kFold == Fold::kSum ? 0 : INT32_MIN);

  void Add(Total x, int32_t place) {
    if constexpr (kFold == Fold::kSum) {
      total += x;
    } else if constexpr (kFold == Fold::kMax) {
      total = Max(total, x ^ flip);
    } else {
      total = Max(total, (x ^ flip) * kMostWindow + (kMostWindow - 1 - place));
    }
  }
};

class Reducer {
 public:
  explicit Reducer(const Call& call)
      : input_(call.inputs[0]),
        output_(call.output),
        parameters_(call.parameters.as<ReduceParameters>()),
        window_(input_.size[2] / output_.size[2]),
        scales_(parameters_.scale),
        rounder_(output_.element == Element::kS64 ? Rounding{} : parameters_.rounding) {}

  void Run() const {
    if (input_.element == Element::kS64) return FoldTotals();
    WithTypeOf(input_, [this]<typename T>(T /*zero*/) {
      if (parameters_.fold == Fold::kSum) return FoldElements<T, Fold::kSum>();
      if (parameters_.fold == Fold::kMax) return FoldElements<T, Fold::kMax>();
      FoldElements<T, Fold::kArgMax>();
    });
  }

 private:
  template <typename T, Fold kFold>
  void FoldElements() const {
    const ptrdiff_t stride = input_.stride[2] / sizeof(T);
    ForEachPixel(output_, [&](int32_t batch, int32_t y, int32_t x) {
      const T* from = input_.at<T>(batch, y, x * window_);
      uint8_t* to = output_.at(batch, y, x);
      const auto finish = [&](int32_t channel, int32_t total) {
        Write(to, channel, kFold == Fold::kArgMax ? Placed(total, x) : total);
      };
      if (stride == 1) {
        Folder<kFold, int32_t> row = {parameters_.flip};
        for (int32_t i = 0; i < window_; ++i) row.Add(from[i], i);
        return finish(0, row.total);
      }
      ForEachVector(output_.channels(), [&](int32_t first, int32_t lanes) {
        Folder<kFold, Ints> columns = {parameters_.flip};
        for (int32_t i = 0; i < window_; ++i) columns.Add(Load(from + i * stride + first), i);
        if (output_.element != Element::kS64) return WriteLanes(to, first, columns.total, lanes);
        for (int32_t lane = 0; lane < lanes; ++lane) finish(first + lane, columns.total[lane]);
      });
    });
  }

  void FoldTotals() const {
    ForEachPixel(output_, [&](int32_t batch, int32_t y, int32_t x) {
      for (int32_t channel = 0; channel < output_.channels(); ++channel) {
        int64_t total = input_.at<int64_t>(batch, y, x * window_)[channel];
        for (int32_t i = 1; i < window_; ++i) {
          const int64_t next = input_.at<int64_t>(batch, y, x * window_ + i)[channel];
          total = parameters_.fold == Fold::kSum ? static_cast<uint64_t>(total) + next
                                                 : static_cast<uint64_t>(Max(total, next));
        }
        Write(output_.at(batch, y, x), channel, total);
      }
    });
  }

  // From the total of kArgMax within window `x` to that within the whole axis.
  int64_t Placed(int32_t total, int32_t x) const {
    const uint32_t position = input_.origin[2] + x * window_ + (~total & (kMostWindow - 1));
    return int64_t{total >> kWindowBits} << 32 | ~position;
  }

  void Write(uint8_t* pixel, int32_t channel, int64_t total) const {
    if (output_.element == Element::kS64) {
      reinterpret_cast<int64_t*>(pixel)[channel] =
          parameters_.is_last != 0 ? ~total & UINT32_MAX : total;
      return;
    }
    const int64_t steps = static_cast<uint64_t>(total ^ parameters_.flip) - parameters_.zero;
    const int32_t element = Round(Fine(steps, parameters_.scale), parameters_.rounding);
    WithTypeOf(output_,
               [&]<typename T>(T /*zero*/) { reinterpret_cast<T*>(pixel)[channel] = element; });
  }

  // The same for elements, when one window is the whole axis. Its steps then fit in a lane.
  void WriteLanes(uint8_t* pixel, int32_t first, Ints totals, int32_t lanes) const {
    const Ints steps =
        Signed(Wrapping(totals ^ parameters_.flip) - static_cast<uint32_t>(parameters_.zero));
    const Ints elements = rounder_.Round(scales_.Fine(steps));
    WithTypeOf(output_, [&]<typename T>(T /*zero*/) {
      Store(reinterpret_cast<T*>(pixel) + first, elements, lanes);
    });
  }

  const Tile input_;
  const Tile output_;
  const ReduceParameters parameters_;
  const int32_t window_;
  const Scales scales_;
  const Rounder rounder_;
};

void Reduce(const Call& call) { Reducer(call).Run(); }

}  // namespace

constexpr Kernel kReduce = {CheckReduce, Reduce};

}  // namespace baton::htp::BATON_HTP_ISA
