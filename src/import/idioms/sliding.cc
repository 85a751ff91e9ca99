#include "import/idioms/sliding.h"

#include <algorithm>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/window.h"
#include "import/idioms/indexing.h"

namespace baton::ir {

Value ToImage(Value x) {
  if (x.rank() < 3 || x.rank() > 5) {
    return x.builder().Fail(Unimplemented(
        "its input has rank ", x.rank(), ", but must have a batch, channels and 1 to 3 more axes"));
  }
  const Value moved = MoveAxis(x, 1, -1);
  return x.rank() == 3 ? Unsqueeze(moved, {1}) : moved;
}

Value FromImage(Value image, int rank) {
  return MoveAxis(rank == 3 ? Squeeze(image, {1}) : image, -1, 1);
}

Shape ForImage(Value x, const Shape& list, std::string_view name, int64_t neutral, int64_t least) {
  const int axes = x.rank() - 2;
  Shape result = Shape::Filled(std::max(axes, 2), neutral);
  if (list.rank() == 0) return result;
  const auto fits = [=](int64_t entry) { return entry >= least && entry <= kMaxDimension; };
  if (list.rank() != axes || !std::ranges::all_of(list, fits)) {
    x.builder().Fail(InvalidArgument("its ", name, " must be ", Counted(axes, "number"), " from ",
                                     least, " to ", kMaxDimension, ", not ", list));
    return result;
  }
  for (int axis = 0; axis < axes; ++axis) result[result.rank() - axes + axis] = list[axis];
  return result;
}

Value PadImage(Value image, const Rim& rim, Value filler) {
  Builder& b = image.builder();
  return Pad(image, List(b, {0, rim.before, 0}), List(b, {0, rim.after, 0}), PadMode::kConstant,
             filler);
}

Sliding::Sliding(Value x, Value taps, const Windows& windows)
    : image_(ToImage(x)),
      windows_{ForImage(x, windows.strides, "strides", 1, 1),
               ForImage(x, windows.dilations, "dilations", 1, 1),
               ForImage(x, windows.before, "padding", 0, 0),
               ForImage(x, windows.after, "padding", 0, 0), windows.fit} {
  Builder& b = x.builder();
  if (x.rank() == 3) taps = List(b, {1, taps});
  extents_ = (taps - 1) * b.Indices(windows_.dilations) + 1;
}

Value Sliding::sizes() const { return Dims(image_, 1, -1); }

Rim Sliding::Divide(Value total) const {
  const Value half = total / 2;
  return windows_.fit == Windows::Fit::kSameAfter ? Rim{half, total - half}
                                                  : Rim{total - half, half};
}

Rim Sliding::Margins() const {
  Builder& b = image_.builder();
  if (windows_.fit == Windows::Fit::kGiven) {
    return {b.Indices(windows_.before), b.Indices(windows_.after)};
  }
  if (std::ranges::max(windows_.strides) == 1) return Divide(extents_ - 1);
  const Value beyond_last_start = Combine(Op::kFloorMod, sizes() - 1, strides());
  return Divide(Maximum(extents_ - 1 - beyond_last_start, 0));
}

std::optional<Padding> Sliding::NamedPadding() const {
  if (windows_.fit == Windows::Fit::kSameAfter) return Padding::kSame;
  const Rim rim = Margins();
  const std::optional<Shape> before = KnownList(rim.before);
  const std::optional<Shape> after = KnownList(rim.after);
  const std::optional<Shape> extents = KnownList(extents_);
  if (!before || !after) return {};
  if (*before == Shape::Filled(axes(), 0) && *after == *before) return Padding::kValid;
  if (!extents) return {};
  for (int axis = 0; axis < axes(); ++axis) {
    WindowAxis window = {image_.size(axis + 1), 0, (*extents)[axis], windows_.strides[axis]};
    // Without a stride, the padding is the same for every size.
    if (window.input == kOpen && window.stride == 1) window.input = window.taps;
    if (window.input == kOpen) return {};
    const WindowAxis same = PlaceWindow(Padding::kSame, window);
    window.input += (*before)[axis] + (*after)[axis];
    if (same.pad_before != (*before)[axis] ||
        same.output != PlaceWindow(Padding::kValid, window).output) {
      return {};
    }
  }
  return Padding::kSame;
}

std::optional<Shape> KnownList(Value list) {
  const std::optional<std::vector<int64_t>> entries = list.Integers();
  return entries ? std::optional(Shape(*entries)) : std::nullopt;
}

}  // namespace baton::ir
