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

// First between the two rows, since neighbouring outputs of an enlargement share those results.
template <typename T>
[[gnu::flatten]] void ResizeRow(const Call& call, int32_t batch, int32_t y) {
  constexpr int32_t kHeadroom = HeadroomOf(static_cast<Element>(sizeof(T)));
  const auto parameters = call.parameters.as<ResizeParameters>();
  const Scales scales(parameters.scale);
  const Rounder rounder(parameters.rounding);
  const Tile input = call.inputs[0];
  const Tile column_table = call.inputs[2];
  const Tile output = call.output;
  const Neighbours rows = Within(input, 1, call.inputs[1].at(0, y));
  ForEachVector(output.channels(), [&](int32_t c, int count) {
    const auto column_at = [&](int32_t x) {
      const auto steps_at = [&](int32_t row) {
        return (Load(input.at<const T>(batch, row, x) + c) - parameters.zero_point) << kHeadroom;
      };
      return Interpolate(steps_at(rows.first), steps_at(rows.second), rows.fraction);
    };
    Neighbours held = {-1, -1, 0};
    Ints left = {};
    Ints right = {};
    for (int32_t x = 0; x < output.size[2]; ++x) {
      const Neighbours columns = Within(input, 2, column_table.at(0, 0, x));
      if (columns.first != held.first) {
        left = columns.first == held.second ? right : column_at(columns.first);
      }
      if (columns.second != held.second) right = column_at(columns.second);
      held = columns;
      const Ints fine = scales.Fine(Interpolate(left, right, columns.fraction));
      Store(output.at<T>(batch, y, x) + c, rounder.Round(fine), count);
    }
  });
}

void Resize(const Call& call) {
  WithTypeOf(call.output, [&]<typename T>(T) {
    for (int32_t batch = 0; batch < call.output.size[0]; ++batch) {
      for (int32_t y = 0; y < call.output.size[1]; ++y) ResizeRow<T>(call, batch, y);
    }
  });
}

}  // namespace

constexpr Kernel kResize = {CheckResize, Resize};

}  // namespace baton::htp::BATON_HTP_ISA
