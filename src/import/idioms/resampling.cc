#include "import/idioms/resampling.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/lists.h"
#include "builder/movement.h"
#include "graph/ops/image.h"
#include "import/idioms/sliding.h"
#include "import/idioms/taps.h"

namespace baton::ir {
namespace {

using Coordinates = Resizing::Coordinates;
using Rounding = Resizing::Rounding;

Value Real(Value x) { return Cast(x, DataType::kFloat32); }

// What happens to one axis. Each value is a vector of one element.
struct Stretch {
  int axis;
  Value from;
  Value to;
  Value scale = {};       // Absent if it is the ratio of the sizes in every run.
  bool is_whole = false;  // That ratio is an integer.
  Value region_start = {};
  Value region_end = {};
};

// Absent if the axis stays as it is.
std::optional<Stretch> ReadStretch(Value x, const Shape& axes, int index, Value sizes, Value scales,
                                   const Resizing& resizing) {
  const int axis = x.Axis(axes[index]);
  Stretch stretch = {axis, Dim(x, axis), {}};
  if (scales) stretch.scale = Real(Slice(scales, {{0, index, index + 1}}));
  const std::optional<double> scale = scales ? stretch.scale.Scalar() : std::nullopt;
  if (scale && !(*scale > 0)) {
    x.builder().Fail(InvalidArgument("a scale is ", *scale, ", but must be positive"));
  }
  stretch.to =
      sizes ? Entry(sizes, index) : Cast(Real(stretch.from) * stretch.scale, DataType::kInt64);

  const std::optional<double> from = stretch.from.Scalar();
  const std::optional<double> to = stretch.to.Scalar();
  std::optional<double> ratio;
  if (from > 0 && to) {
    ratio = *to / *from;
  } else if (sizes && IsSizeOf(sizes, index, x, axis)) {
    ratio = 1;
  } else if (!sizes && scale && *scale == std::floor(*scale)) {
    ratio = scale;
  }
  if (ratio && scale == static_cast<float>(*ratio)) stretch.scale = {};
  stretch.is_whole = !stretch.scale && ratio && *ratio == std::floor(*ratio);

  if (resizing.coordinates == Coordinates::kTfCropAndResize) {
    const auto edge = [&](int i) { return Real(Slice(resizing.region, {{0, i, i + 1}})); };
    stretch.region_start = edge(index);
    stretch.region_end = edge(axes.rank() + index);
    if (stretch.region_start.Scalar() != 0 || stretch.region_end.Scalar() != 1) return stretch;
  }
  if (stretch.is_whole && ratio == 1) return {};
  return stretch;
}

// Where on the input each output lies.
Value SamplePositions(const Stretch& stretch, Coordinates coordinates) {
  const Value outputs = Real(Iota(stretch.to));
  const Value from = Real(stretch.from);
  const Value to = Real(stretch.to);
  // Dividing last keeps a position exact if it lies on a pixel, or halfway between two.
  const auto shrink = [&](Value y) { return stretch.scale ? y / stretch.scale : y * from / to; };
  const Value centres = shrink(outputs + 0.5) - 0.5;
  switch (coordinates) {
    case Coordinates::kHalfPixel:
      break;
    case Coordinates::kHalfPixelSymmetric:
      return shrink(outputs + 0.5 - to / 2) + (from - 1) / 2;
    case Coordinates::kPytorchHalfPixel:
      return Select(Greater(to, 1), centres, 0);
    case Coordinates::kAlignCorners:
      return outputs * (from - 1) / Maximum(to - 1, 1);
    case Coordinates::kAsymmetric:
      return shrink(outputs);
    case Coordinates::kTfHalfPixelForNearest:
      return shrink(outputs + 0.5);
    case Coordinates::kTfCropAndResize: {
      const Value length = (stretch.region_end - stretch.region_start) * (from - 1);
      return stretch.region_start * (from - 1) +
             Select(Greater(to, 1), outputs * length / (to - 1), length / 2);
    }
  }
  return centres;
}

Value RoundPositions(Value positions, Rounding rounding) {
  if (rounding == Rounding::kHalfDown) return Apply(Op::kCeil, positions - 0.5);
  if (rounding == Rounding::kHalfUp) return Apply(Op::kFloor, positions + 0.5);
  return Apply(rounding == Rounding::kFloor ? Op::kFloor : Op::kCeil, positions);
}

Value ResizeAlong(Value x, const Stretch& stretch, const Resizing& resizing) {
  Builder& b = x.builder();
  Shape line = Shape::Filled(x.rank() - stretch.axis, 1);
  line[0] = -1;
  const auto along_axis = [&](Value vector) { return Reshape(vector, b.Indices(line)); };
  const auto pick = [&](Value at) {
    return Gather(x, ClampedIndex(at, stretch.from), stretch.axis);
  };
  const Value positions = SamplePositions(stretch, resizing.coordinates);

  Value result;
  if (resizing.interpolation == Interpolation::kNearest) {
    result = pick(RoundPositions(positions, resizing.rounding));
  } else {
    std::vector<Tap> taps = FindTaps(positions, resizing.interpolation, resizing.cubic_coefficient);
    Value total;
    if (resizing.exclude_outside) {
      for (Tap& tap : taps) {
        tap.weight = Select(IsInside(tap.position, stretch.from), tap.weight, 0);
        total = Accumulate(total, tap.weight);
      }
    }
    for (const Tap& tap : taps) {
      const Value weight = Cast(total ? tap.weight / total : tap.weight, x.type());
      result = Accumulate(result, pick(tap.position) * along_axis(weight));
    }
  }
  if (resizing.coordinates != Coordinates::kTfCropAndResize) return result;
  return Select(along_axis(IsInside(positions, stretch.from)), result, resizing.extrapolation);
}

// The attributes with which one of the IR's resizes samples the same, if there are any.
std::optional<ResizeAttributes> PlainResize(const std::vector<Stretch>& stretches,
                                            const Resizing& resizing) {
  using enum Coordinates;
  constexpr ResizeAttributes kCorners = {.align_corners = true};
  constexpr ResizeAttributes kCentres = {.half_pixel_centers = true};
  const Coordinates coordinates = resizing.coordinates;
  const bool has_scale =
      std::ranges::any_of(stretches, [](const Stretch& s) { return static_cast<bool>(s.scale); });
  if (has_scale && coordinates != kAlignCorners) return {};
  const bool centred = coordinates == kHalfPixel || coordinates == kHalfPixelSymmetric ||
                       coordinates == kPytorchHalfPixel;
  if (resizing.interpolation == Interpolation::kLinear) {
    if (centred) return kCentres;
    if (coordinates == kAlignCorners) return kCorners;
    if (coordinates == kAsymmetric) return ResizeAttributes();
  } else if (resizing.interpolation == Interpolation::kNearest) {
    // A whole ratio repeats each pixel. No centre lies on an edge then, so no rounding can err.
    const bool repeats = std::ranges::all_of(stretches, &Stretch::is_whole);
    const bool floors = resizing.rounding == Rounding::kFloor;
    const bool half_up = resizing.rounding == Rounding::kHalfUp;
    if (centred && (half_up || (repeats && resizing.rounding == Rounding::kHalfDown)))
      return kCentres;
    if (coordinates == kTfHalfPixelForNearest && floors) return kCentres;
    if (coordinates == kAsymmetric && floors) return repeats ? kCentres : ResizeAttributes();
    if (coordinates == kAlignCorners && half_up) return kCorners;
  }
  return {};
}

// The stretches are of the last axes of x, or else of those before its last.
Value ResizeImage(Value x, const std::vector<Stretch>& stretches, bool channels_last,
                  const Resizing& resizing, const ResizeAttributes& attributes) {
  Builder& b = x.builder();
  Value image = channels_last ? x : ToImage(x);
  std::vector<Term> sizes = {Dim(image, 1), Dim(image, 2)};
  std::vector<Cut> cuts;
  for (const Stretch& stretch : stretches) {
    const int axis = channels_last ? stretch.axis : stretch.axis + 3 - x.rank();
    sizes[axis - 1] = stretch.to;
    // In this mode a lone output is the first input, not the middle one.
    if (resizing.coordinates == Coordinates::kPytorchHalfPixel && !stretch.is_whole &&
        !(stretch.to.Scalar() > 1)) {
      cuts.push_back({axis, 0, Select(Greater(stretch.to, 1), stretch.from, 1)});
    }
  }
  const bool nearest = resizing.interpolation == Interpolation::kNearest;
  image = b.Emit(nearest ? Op::kResizeNearestNeighbor : Op::kResizeBilinear,
                 {Slice(image, cuts), List(b, sizes)}, attributes);
  return channels_last ? image : FromImage(image, x.rank());
}

Status CheckLength(Value list, std::string_view name, int64_t length) {
  if (!list) return {};
  list.builder().Assume(list, OfRank(1));
  if (list.size(0) == kOpen || list.size(0) == length) return {};
  return InvalidArgument("it has ", list.size(0), " ", name, ", but needs ", length);
}

Status CheckResize(Value x, const Shape& axes, Value sizes, Value scales,
                   const Resizing& resizing) {
  if (!sizes && !scales) return InvalidArgument("it has neither sizes nor scales");
  Shape seen;
  for (int64_t axis : axes) {
    if (std::ranges::count(seen, x.Axis(axis)) > 0) {
      return InvalidArgument("the axes ", axes, " name one twice");
    }
    seen.push_back(x.Axis(axis));
  }
  if (resizing.coordinates == Coordinates::kTfCropAndResize) {
    if (!resizing.region) return InvalidArgument("it has no region to crop");
    BATON_RETURN_IF_ERROR(CheckLength(resizing.region, "edges of a region", 2 * axes.rank()));
  }
  BATON_RETURN_IF_ERROR(CheckLength(sizes, "sizes", axes.rank()));
  return CheckLength(scales, "scales", axes.rank());
}

}  // namespace

Value Resize(Value x, const Shape& axes, Value sizes, Value scales, const Resizing& resizing) {
  Builder& b = x.builder();
  if (const Status status = CheckResize(x, axes, sizes, scales, resizing); !status.ok()) {
    return b.Fail(status);
  }
  std::vector<Stretch> stretches;
  for (int i = 0; i < axes.rank(); ++i) {
    const std::optional<Stretch> stretch = ReadStretch(x, axes, i, sizes, scales, resizing);
    if (stretch) stretches.push_back(*stretch);
  }
  const int rank = x.rank();
  if (!b.ok() || stretches.empty()) return x;

  const auto changes = [&](int axis) {
    return std::ranges::count(stretches, axis, &Stretch::axis) > 0;
  };
  const bool channels_last = rank == 4 && changes(1) && !changes(3);
  std::vector<Stretch> of_image;
  for (const Stretch& stretch : stretches) {
    if (rank <= 4 && stretch.axis >= (channels_last ? 1 : 2)) of_image.push_back(stretch);
  }
  const std::optional<ResizeAttributes> plain =
      of_image.empty() ? std::nullopt : PlainResize(of_image, resizing);

  const DataType type = x.type();
  const bool rounds = !x.is_float() && resizing.interpolation != Interpolation::kNearest;
  if (rounds) x = Real(x);
  for (const Stretch& stretch : stretches) {
    if (plain && std::ranges::count(of_image, stretch.axis, &Stretch::axis) > 0) continue;
    x = ResizeAlong(x, stretch, resizing);
  }
  if (plain && b.ok()) x = ResizeImage(x, of_image, channels_last, resizing, *plain);
  return rounds ? Cast(Apply(Op::kRound, x), type) : x;
}

}  // namespace baton::ir
