#include "delegates/htp/executor/kernels/image.h"
#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckResize(const Command& command) {
  const auto parameters = command.parameters.as<ResizeParameters>();
  const View& input = command.inputs[0];
  const View& output = command.output;
  for (int axis = 1; axis <= 2; ++axis) {
    const View& table = command.inputs[axis];
    if (table.element != Element::kS32 || table.size[axis] != output.size[axis] ||
        table.channels() != Neighbours::kNumbers) {
      return false;
    }
  }
  return input.size[0] == output.size[0] && input.channels() == output.channels() &&
         input.element == output.element && Holds(input.element, parameters.zero_point) &&
         Holds(output.element, parameters.rounding);
}

// A table's entry, as positions within the input's tile.
Neighbours Within(const View& input, int axis, const uint8_t* entry) {
  const auto neighbours = ReadAs<Neighbours>(entry);
  const auto inside = [&](uint32_t position) {
    return static_cast<int32_t>(Min<uint32_t>(position - input.origin[axis], input.size[axis] - 1));
  };
  return {inside(neighbours.first), inside(neighbours.second), neighbours.fraction & INT32_MAX};
}

// The result lies between the two, whose difference must fit.
Ints Interpolate(Ints first, Ints second, int32_t fraction) {
  return first + MultiplyHigh(second - first, Splat(fraction));
}

// Some columns and channels of one image, whose outputs lie end to end in each row.
struct Strip {
  static constexpr int32_t kMostElements = 256;

  int32_t batch;
  int32_t x;
  int32_t pixels;
  int32_t c;
  int32_t channels;
};

// One of the input's rows, resized along a strip: its steps, shifted by the headroom.
struct StretchedRow {
  int32_t y = -1;
  int32_t steps[Strip::kMostElements + kLanes] = {};
};

template <typename T>
void Stretch(const Call& call, Strip strip, int32_t y, StretchedRow& row) {
  constexpr int32_t kHeadroom = HeadroomOf(kElementOf<T>);
  const Ints zero = Splat(call.parameters.as<ResizeParameters>().zero_point);
  const Tile input = call.inputs[0];
  row.y = y;
  for (int32_t i = 0; i < strip.pixels; ++i) {
    const Neighbours columns = Within(input, 2, call.inputs[2].at(0, 0, strip.x + i));
    const T* left = input.at<T>(strip.batch, y, columns.first) + strip.c;
    const T* right = input.at<T>(strip.batch, y, columns.second) + strip.c;
    for (int32_t c = 0; c < strip.channels; c += kLanes) {
      // The next pixel overwrites the lanes that this one has no channels for.
      Store(row.steps + i * strip.channels + c,
            Interpolate((Load(left + c) - zero) << kHeadroom, (Load(right + c) - zero) << kHeadroom,
                        columns.fraction));
    }
  }
}

// An enlargement uses each stretched row for several of the output's, in whole vectors however few
// the channels are.
template <typename T>
void ResizeStrip(const Call& call, Strip strip) {
  const auto parameters = call.parameters.as<ResizeParameters>();
  const Scales scales(parameters.scale);
  const Rounder rounder(parameters.rounding);
  // Neighbouring rows differ in parity, so neither takes the other's place.
  StretchedRow held[2];
  const auto stretched = [&](int32_t y) -> const int32_t* {
    StretchedRow& row = held[y & 1];
    if (row.y != y) Stretch<T>(call, strip, y, row);
    return row.steps;
  };
  for (int32_t y = 0; y < call.output.size[1]; ++y) {
    const Neighbours rows = Within(call.inputs[0], 1, call.inputs[1].at(0, y));
    const int32_t* top = stretched(rows.first);
    const int32_t* bottom = stretched(rows.second);
    T* to = call.output.at<T>(strip.batch, y, strip.x) + strip.c;
    ForEachVector(strip.pixels * strip.channels, [&](int32_t i, int count) {
      const Ints steps = Interpolate(Load(top + i), Load(bottom + i), rows.fraction);
      Store(to + i, rounder.Round(scales.Fine(steps)), count);
    });
  }
}

void Resize(const Call& call) {
  const Tile& output = call.output;
  const int32_t channels = Min(output.channels(), Strip::kMostElements);
  const bool abuts = channels == output.channels() && output.abuts(2);
  const int32_t pixels = abuts ? Strip::kMostElements / channels : 1;
  for (int32_t batch = 0; batch < output.size[0]; ++batch) {
    for (int32_t x = 0; x < output.size[2]; x += pixels) {
      for (int32_t c = 0; c < output.channels(); c += channels) {
        const Strip strip = {batch, x, Min(pixels, output.size[2] - x), c,
                             Min(channels, output.channels() - c)};
        WithTypeOf(output, [&]<typename T>(T) { ResizeStrip<T>(call, strip); });
      }
    }
  }
}

}  // namespace

constexpr Kernel kResize = {CheckResize, Resize};

}  // namespace baton::htp::BATON_HTP_ISA
