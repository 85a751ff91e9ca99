#include "delegates/htp/executor/kernels/elementwise.h"
#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool MapsActivations(const Command& command) {
  const View& input = command.inputs[0];
  return SameSize(input, command.output) && IsActivation(input.element) &&
         IsActivation(command.output.element);
}

bool CheckLookup(const Command& command) {
  const Element element = command.inputs[0].element;
  const View& table = command.inputs[1];
  return MapsActivations(command) && table.element == command.output.element &&
         table.channels() == MostOf(element) - LeastOf(element) + 1;
}

template <typename From, typename To>
void LookUpRun(const To* entry_of_zero, const From* from, To* to, int32_t length) {
  for (int32_t c = 0; c < length; ++c) to[c] = entry_of_zero[from[c]];
}

void LookUpRun(const uint8_t* table, const uint8_t* from, uint8_t* to, int32_t length) {
  ForEachVector<sizeof(Bytes)>(length, [&](int32_t c, int count) {
    StoreBytes(to + c, LookUp(table, ReadAs<Bytes>(from + c)), count);
  });
}

void Lookup(const Call& call) {
  Tile input = call.inputs[0];
  Tile output = call.output;
  JoinPixels(input, output);
  WithTypesOf(call, [&]<typename From, typename To>(From, To) {
    const To* entry_of_zero = call.inputs[1].at<To>() - LeastOf(input.element);
    ForEachPixel(output, [&](int32_t batch, int32_t y, int32_t x) {
      LookUpRun(entry_of_zero, input.at<const From>(batch, y, x), output.at<To>(batch, y, x),
                output.channels());
    });
  });
}

// A Line in each lane.
class Lines {
 public:
  // number(i) gives each lane's i-th number.
  template <typename Number>
  explicit Lines(Number number)
      : scales_(number(0), number(1)),
        pivots_(Wrapping(number(2))),
        offsets_(Wrapping(number(3))) {}

  Ints Fine(Ints x) const {
    return Signed(Wrapping(scales_.Fine(Signed(Wrapping(x) - pivots_))) + offsets_);
  }

 private:
  Scales scales_;
  WrappingInts pivots_;
  WrappingInts offsets_;
};

bool CheckAffine(const Command& command) {
  const View& table = command.inputs[1];
  return MapsActivations(command) &&
         Holds(command.output.element, command.parameters.as<AffineParameters>().rounding) &&
         (!table.present() || (table.element == Element::kS32 && table.size[2] == Line::kNumbers &&
                               table.channels() == command.output.channels()));
}

template <typename From, typename To>
void MapByOneLine(Tile input, Tile output, const Line& line, Rounder rounder) {
  const int32_t numbers[] = {line.scale.multiplier, line.scale.shift, line.pivot, line.offset};
  const Lines lines([&](int i) { return Splat(numbers[i]); });
  JoinPixels(input, output);
  ForEachPixel(output, [&](int32_t batch, int32_t y, int32_t x) {
    const From* from = input.at<From>(batch, y, x);
    To* to = output.at<To>(batch, y, x);
    ForEachVector(output.channels(), [&](int32_t c, int count) {
      Store(to + c, rounder.Round(lines.Fine(Load(from + c))), count);
    });
  });
}

// A vector of lines serves a whole row, which stays in the cache for the next.
template <typename From, typename To>
void MapByChannel(Tile input, Tile output, const Tile& table, Rounder rounder) {
  for (int32_t batch = 0; batch < output.size[0]; ++batch) {
    for (int32_t y = 0; y < output.size[1]; ++y) {
      ForEachVector(output.channels(), [&](int32_t c, int count) {
        const Lines lines([&](int i) { return Load(table.at<const int32_t>(0, 0, i) + c); });
        for (int32_t x = 0; x < output.size[2]; ++x) {
          const Ints fine = lines.Fine(Load(input.at<const From>(batch, y, x) + c));
          Store(output.at<To>(batch, y, x) + c, rounder.Round(fine), count);
        }
      });
    }
  }
}

void Affine(const Call& call) {
  const auto parameters = call.parameters.as<AffineParameters>();
  const Rounder rounder(parameters.rounding);
  WithTypesOf(call, [&]<typename From, typename To>(From, To) {
    if (call.inputs[1].present()) {
      MapByChannel<From, To>(call.inputs[0], call.output, call.inputs[1], rounder);
    } else {
      MapByOneLine<From, To>(call.inputs[0], call.output, parameters.line, rounder);
    }
  });
}

}  // namespace

constexpr Kernel kLookup = {CheckLookup, Lookup};
constexpr Kernel kAffine = {CheckAffine, Affine};

}  // namespace baton::htp::BATON_HTP_ISA
