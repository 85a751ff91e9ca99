#include <algorithm>
#include <functional>
#include <limits>
#include <optional>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/image.h"
#include "graph/ops/movement.h"
#include "graph/ops/reduce_window.h"
#include "import/idioms/products.h"
#include "import/idioms/sliding.h"
#include "import/idioms/windows.h"

namespace baton::ir {
namespace {

// 0, 1, ..., up to a size that an option gives. It is computed at load, and so has a limit.
Value CountTo(Builder& b, int64_t size) {
  constexpr int64_t kLongest = 1 << 16;
  if (size <= kLongest) return Iota(b.Indices({size}));
  return b.Fail(ResourceExhausted("it has a size of ", size, ", and the limit is ", kLongest));
}

// Each method gives an image.
class Pool {
 public:
  Pool(Value x, const Pooling& pooling)
      : b_(x.builder()),
        size_(ForImage(x, pooling.size, "window", 1, 1)),
        sliding_(x, b_.Indices(pooling.size), pooling.windows),
        round_up_(pooling.round_up && pooling.windows.fit == Windows::Fit::kGiven),
        counts_padding_(pooling.counts_padding) {}

  Value Largest() const {
    const std::optional<PoolAttributes> plain = Plain();
    if (plain && !kIndexTypes.contains(image().type()))
      return Apply(Op::kMaxPool2D, image(), *plain);
    return Fold(image(), Reached(), Combiner::kMaximum, -std::numeric_limits<double>::infinity());
  }

  Value Sum() const { return Fold(image(), Reached(), Combiner::kAdd, 0); }

  Value Average() const {
    if (!counts_padding_) {
      if (const std::optional<PoolAttributes> plain = Plain()) {
        return Apply(Op::kAveragePool2D, image(), *plain);
      }
    }
    const Rim reached = Reached();
    const Value none = b_.Indices(Shape::Filled(sliding_.axes(), 0));
    const Rim counted = counts_padding_
                            ? Rim{reached.before, Minimum(reached.after, sliding_.Margins().after)}
                            : Rim{none, none};
    if (counts_padding_ && IsDense()) {
      return Apply(Op::kAveragePool2D, PadImage(image(), counted),
                   WithBorder({.round_up = round_up_}));
    }
    const Value area = sliding_.sizes() + counted.before + counted.after;
    const Value ones = Fill(List(b_, {1, area, 1}), 1, image().type());
    const Rim rest = {reached.before - counted.before, reached.after - counted.after};
    return Sum() / Fold(ones, rest, Combiner::kAdd, 0);
  }

  Value PositionsOfLargest() const {
    const Value largest = Largest();
    const Value pixels = Reduce(Op::kReduceProd, sliding_.sizes(), Shape{0}, false);
    // Padding has a position beyond every pixel's, so it is never the first.
    Value positions = PadImage(Reshape(Iota(pixels), {1, sliding_.sizes(), 1}), Reached(), pixels);
    Shape tap_axes;
    for (int axis = 0; axis < sliding_.axes(); ++axis) {
      const Value starts = Iota(Dim(largest, axis + 1)) * sliding_.windows().strides[axis];
      const Value taps = CountTo(b_, size_[axis]) * sliding_.windows().dilations[axis];
      positions = Gather(positions, Unsqueeze(starts, {1}) + taps, 2 * axis + 1);
      tap_axes.push_back(2 * axis + 2);
    }
    const Value rows = Reshape(image(), {Dim(image(), 0), pixels, Dim(image(), -1)});
    const Value windows = Gather(rows, Minimum(Squeeze(positions, {0, -1}), pixels - 1), 1);
    const Value found = Select(Equal(windows, Unsqueeze(largest, tap_axes)), positions, pixels);
    return Reduce(Op::kReduceMin, found, tap_axes, false);
  }

 private:
  Value image() const { return sliding_.image(); }

  bool IsDense() const { return sliding_.windows().dilations == Shape{1, 1}; }

  PoolAttributes WithBorder(const Border& border, Padding padding = Padding::kValid) const {
    return {padding, AsSize2D(size_), AsSize2D(sliding_.windows().strides), {}, border};
  }

  // If one of the IR's pools has these windows.
  std::optional<PoolAttributes> Plain() const {
    if (!IsDense()) return {};
    const Rim margins = sliding_.Margins();
    const bool overhangs =
        round_up_ && KnownList(Maximum(Reached().after, margins.after)) != KnownList(margins.after);
    const std::optional<Padding> named = sliding_.NamedPadding();
    if (named && !overhangs) return WithBorder({}, *named);
    const std::optional<Shape> before = KnownList(margins.before);
    const std::optional<Shape> after = KnownList(margins.after);
    const auto is_narrow = [&](const std::optional<Shape>& side) {
      return side && std::ranges::equal(*side, size_, std::less());
    };
    if (!is_narrow(before) || !is_narrow(after)) return {};
    return WithBorder({AsSize2D(*before), AsSize2D(*after), overhangs});
  }

  // The padding that gives just these windows, without rounding up.
  Rim Reached() const {
    const Rim rim = sliding_.Margins();
    if (!round_up_ || std::ranges::max(sliding_.windows().strides) == 1) return rim;
    const Value end = rim.before + sliding_.sizes();
    const Value strides = sliding_.strides();
    const Value last_start = Minimum(end + rim.after - sliding_.extents() + strides, end) - 1;
    const Value reach = Combine(Op::kFloorDiv, last_start, strides) * strides + sliding_.extents();
    return {rim.before, Maximum(reach - end, 0)};
  }

  Value Fold(Value x, const Rim& rim, Combiner function, double initial) const {
    const auto whole = [](const Shape& list) {
      return WithAxis(WithAxis(list, list.rank(), 1), 0, 1);
    };
    const Value filler = Term(initial).Lift(b_, x.type());
    return b_.Emit(Op::kStablehloReduceWindow, {PadImage(x, rim, filler), filler},
                   ReduceWindowAttributes{function, whole(size_), whole(sliding_.windows().strides),
                                          whole(sliding_.windows().dilations)});
  }

  Builder& b_;
  Shape size_;
  Sliding sliding_;
  bool round_up_;
  bool counts_padding_;
};

Value RunPool(Value x, const Pooling& pooling, Value (Pool::*method)() const) {
  Builder& b = x.builder();
  if (pooling.size.rank() == 0) return b.Fail(InvalidArgument("it has no window"));
  if (!x.outline()) b.Assume(x, OfRank(pooling.size.rank() + 2));
  const Pool pool(x, pooling);
  return b.ok() ? FromImage((pool.*method)(), x.rank()) : x;
}

// Output i is the mean of the inputs from floor(i * n / size) up to ceil((i + 1) * n / size).
Value AverageAlong(Value x, int axis, int64_t size) {
  const Value n = Dim(x, axis);
  const Value outputs = Unsqueeze(CountTo(x.builder(), size), {1});
  const Value first = outputs * n / size;
  const Value end = ((outputs + 1) * n + (size - 1)) / size;
  const Value inputs = Iota(n);
  const Value inside =
      Combine(Op::kLogicalAnd, Combine(Op::kGreaterEqual, inputs, first), Less(inputs, end));
  const Value weights = Cast(inside, x.type()) / Cast(end - first, x.type());
  return MoveAxis(Linear(MoveAxis(x, axis, -1), weights, {}), -1, axis);
}

}  // namespace

Value MaxPool(Value x, const Pooling& pooling) { return RunPool(x, pooling, &Pool::Largest); }

Value MaxPoolIndices(Value x, const Pooling& pooling) {
  return RunPool(x, pooling, &Pool::PositionsOfLargest);
}

Value AveragePool(Value x, const Pooling& pooling) { return RunPool(x, pooling, &Pool::Average); }
Value SumPool(Value x, const Pooling& pooling) { return RunPool(x, pooling, &Pool::Sum); }

Value AdaptiveAveragePool(Value x, const Shape& sizes) {
  const int first = x.rank() - sizes.rank();
  if (sizes.rank() == 0 || first < 1 || !sizes.Check().ok() || sizes.elements() == 0) {
    return x.builder().Fail(
        InvalidArgument("an input of rank ", x.rank(), " cannot be pooled to ", sizes));
  }
  if (sizes.elements() == 1)
    return Reduce(Op::kMean, x, AllAxes(x.rank()).dims().subspan(first), true);
  Shape window;
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    const int64_t size = x.size(first + axis);
    if (size > 0 && size % sizes[axis] == 0) window.push_back(size / sizes[axis]);
  }
  if (window.rank() == sizes.rank() && first == 2) {
    return window.elements() == 1 ? x : AveragePool(x, {window, {.strides = window}});
  }
  for (int axis = 0; axis < sizes.rank(); ++axis) {
    if (x.size(first + axis) != sizes[axis]) x = AverageAlong(x, first + axis, sizes[axis]);
  }
  return x;
}

}  // namespace baton::ir
