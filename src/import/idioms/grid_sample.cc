#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/gathering.h"
#include "import/idioms/resampling.h"
#include "import/idioms/taps.h"

namespace baton::ir {
namespace {

constexpr float kGridCubicCoefficient = -0.75F;

// One of a grid's two coordinates, as taps whose positions are indices within `size` pixels.
std::vector<Tap> GridTaps(Value coordinates, Value size, Interpolation interpolation,
                          Outside outside, bool align_corners) {
  // The positions that -1 and 1 stand for are `low` and `low + length`.
  const double low = align_corners ? 0 : -0.5;
  const Value length = Cast(size, coordinates.type()) - (align_corners ? 1 : 0);
  const auto reflect = [&](Value positions) {
    if (outside != Outside::kReflection) return positions;
    const Value period = Maximum(length * 2, 1);
    const Value phase = Combine(Op::kFloorMod, positions - low, period);
    return Minimum(phase, period - phase) + low;
  };
  const Value positions = (coordinates + 1) / 2 * length + low;

  std::vector<Tap> taps;
  if (interpolation == Interpolation::kNearest) {
    taps = {{Apply(Op::kRound, reflect(positions)), Term(1).Lift(size.builder(), length.type())}};
  } else {
    taps = FindTaps(positions, interpolation, kGridCubicCoefficient);
    for (Tap& tap : taps) tap.position = reflect(tap.position);
  }
  for (Tap& tap : taps) {
    if (outside == Outside::kZeros)
      tap.weight = Select(IsInside(tap.position, size), tap.weight, 0);
    tap.position = ClampedIndex(tap.position, size);
  }
  return taps;
}

}  // namespace

Value GridSample(Value x, Value grid, Interpolation interpolation, Outside outside,
                 bool align_corners) {
  Builder& b = x.builder();
  const Value image = Transpose(x, {0, 2, 3, 1});
  b.Assume(grid, OfRank(4));
  if (!x.is_float() || !grid.is_float()) {
    return b.Fail(Unimplemented("its image is ", x.type(), " and its grid ", grid.type(),
                                ", but both must be floats"));
  }
  const Value height = Dim(image, 1);
  const Value width = Dim(image, 2);
  const Value pixels = Reshape(image, {Dim(image, 0), height * width, Dim(image, 3)});
  const std::vector<Value> xy = Split(Cast(grid, DataType::kFloat32), 3, b.Indices({1, 1}), 2);
  const std::vector<Tap> columns = GridTaps(xy[0], width, interpolation, outside, align_corners);

  Value result;
  for (const Tap& row : GridTaps(xy[1], height, interpolation, outside, align_corners)) {
    const Value start = row.position * Cast(width, DataType::kInt32);
    for (const Tap& column : columns) {
      const Value picked = b.Emit(Op::kGather, {pixels, Squeeze(start + column.position, {3})},
                                  GatherAttributes{.axis = 1, .batch_axes = 1});
      result = Accumulate(result, picked * Cast(row.weight * column.weight, x.type()));
    }
  }
  return Transpose(result, {0, 3, 1, 2});
}

}  // namespace baton::ir
