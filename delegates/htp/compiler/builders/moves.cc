#include "delegates/htp/compiler/builders/moves.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>

#include "delegates/htp/executor/kernels/movement.h"
#include "graph/ops/rearranging.h"

namespace baton::htp {
namespace {

constexpr int kWidth = kChannels - 1;

// Pixels of fewer bytes are fetched whole, which is quicker than fetching a part of each.
constexpr int64_t kShortPixelBytes = 32;

Value Rearrange(Builder& builder, const Value& value, const Dims& axes, const Dims& first,
                const Dims& step, const Dims& count) {
  RearrangeParameters parameters = {};
  Read read = {value};
  for (int axis = 0; axis < kRank; ++axis) {
    parameters.courses[axis] = {static_cast<int32_t>(axes[axis]), static_cast<int32_t>(first[axis]),
                                static_cast<int32_t>(step[axis])};
    read.axes[axes[axis]] = {.follows = axis, .offset = first[axis], .stride = step[axis]};
  }
  const Element element = builder.element(value);
  if (value.shape[kChannels] * static_cast<int64_t>(element) < kShortPixelBytes) {
    read.axes[kChannels] = Access::Whole(value.shape[kChannels]);
  }
  return builder.Add(
      {Opcode::kRearrange, Parameters::Of(parameters), {read}, builder.Temporary(element, count)});
}

// The same transposition with the fewest axes: none of size 1, and no two that stay neighbours.
std::pair<Shape, Shape> FewestAxes(const Shape& shape, const Shape& axes) {
  Shape leaders;  // In the result's order, the first axis of each group.
  Shape sizes = Shape::Filled(shape.rank(), 1);
  int previous = shape.rank();
  for (int axis : axes) {
    if (shape[axis] == 1) continue;
    if (axis < previous || shape.Product(previous + 1, axis) > 1) leaders.push_back(axis);
    sizes[leaders.back()] *= shape[axis];
    previous = axis;
  }
  Shape merged;
  for (int64_t size : sizes) {
    if (size > 1) merged.push_back(size);
  }
  Shape order;
  for (int64_t leader : leaders) {
    order.push_back(std::ranges::count_if(leaders, [&](int64_t other) { return other < leader; }));
  }
  return {merged, order};
}

Value Permute(Builder& builder, const Value& value, const Shape& given, const Shape& given_axes) {
  const auto [shape, axes] = FewestAxes(given, given_axes);
  const int rank = shape.rank();
  if (rank <= 1) return value;
  if (rank <= kRank) {
    Dims all = {0, 1, 2, 3};
    for (int i = 0; i < rank; ++i) all[kRank - rank + i] = kRank - rank + axes[i];
    return Rearrange(builder, value.As(DimsOf(shape)), all, {}, {1, 1, 1, 1},
                     DimsOf(Permuted(shape, axes)));
  }
  // Bringing one axis forward takes four, and leaves fewer out of place.
  const int place = axes[0] == 0 ? 1 : 0;
  const int moved = static_cast<int>(axes[place]);
  const Shape parts = {shape.Product(0, place), shape.Product(place, moved), shape[moved],
                       shape.Product(moved + 1, rank)};
  Shape next = shape;
  Shape rest = axes;
  for (int i = place; i < rank; ++i) {
    rest[i] = i == place ? place : axes[i] + (axes[i] < moved ? 1 : 0);
    next[rest[i]] = shape[axes[i]];
  }
  return Permute(builder, Permute(builder, value, parts, {0, 2, 1, 3}), next, rest);
}

// For each of an operation's axes, the shape's axis that it works along, if any.
using AxisMap = std::array<int, kRank>;
constexpr int kUntouched = -1;

// For work that treats each axis by itself. `apply(value, map)` adds one operation, and may work
// along the axes from `first_free` on. It sees the natural shape, except for axes that this merges.
template <typename Apply>
Value AlongEachAxis(Value value, Shape shape, int first_free, Apply apply) {
  const int rank = shape.rank();
  if (rank > kRank) first_free = 1;
  for (int axis = 0; axis < rank - kRank + first_free; ++axis) {
    value = apply(value.As(Around(shape, axis)), AxisMap{kUntouched, kUntouched, axis, kUntouched});
    shape[axis] = value.shape[kWidth];
  }
  AxisMap map;
  for (int i = 0; i < kRank; ++i) {
    map[i] = i < first_free ? kUntouched : std::max(rank - kRank + i, kUntouched);
  }
  return apply(value.As(DimsOf(shape)), map);
}

// A slice. With `padding` it may overhang the value, and its steps are 1.
Value Select(Builder& builder, const Value& value, const Shape& shape, const Shape& first,
             const Shape& count, const Shape& step, std::optional<int32_t> padding = {}) {
  return AlongEachAxis(value, shape, 0, [&](const Value& from, const AxisMap& map) {
    constexpr Dims kOnes = {1, 1, 1, 1};
    Box box = {.size = from.shape};
    Dims steps = kOnes;
    for (int i = 0; i < kRank; ++i) {
      if (map[i] == kUntouched) continue;
      box.begin[i] = first[map[i]];
      box.size[i] = count[map[i]];
      if (step.rank() > 0 && box.size[i] > 1) steps[i] = step[map[i]];
    }
    if (steps == kOnes && box == Box{.size = from.shape}) return from;
    // A transfer would move one channel of several an element at a time.
    const bool picks_channel = !padding && box.size[kChannels] == 1 && from.shape[kChannels] > 1;
    if (steps != kOnes || picks_channel) {
      return Rearrange(builder, from, {0, 1, 2, 3}, box.begin, steps, box.size);
    }
    const Read read = {.value = from, .padding = padding.value_or(0), .shift = box.begin};
    return builder.Add(
        {Opcode::kCopy, {}, {read}, builder.Temporary(builder.element(from), box.size)});
  });
}

Value GatherAtOnce(Builder& builder, const Value& value, const Shape& shape,
                   const std::vector<std::vector<int32_t>>& indices) {
  return AlongEachAxis(value, shape, 1, [&](const Value& from, const AxisMap& map) {
    std::vector<Read> reads(kRank);
    reads[0].value = from;
    Dims size = from.shape;
    for (int i = 1; i < kRank; ++i) {
      if (map[i] == kUntouched || indices[map[i]].empty()) continue;
      const std::vector<int32_t>& picks = indices[map[i]];
      size[i] = std::ssize(picks);
      const auto picked = [&](int64_t out) { return Range{picks[out], picks[out] + int64_t{1}}; };
      reads[0].axes[i].spans = std::make_shared<Spans>(size[i], picked);
      reads[i] = Read::Whole(builder.Table({1, 1, 1, size[i]}, picks));
      reads[i].axes[kChannels] = Access::Along(i);
    }
    if (reads[0].axes == kSamePosition) return from;
    return builder.Add(
        {Opcode::kGather, {}, std::move(reads), builder.Temporary(builder.element(from), size)});
  });
}

// Lists of picks that amount to `picks` when they are made in turn. A tile fetches all the rows
// between those that it picks, so a list that leaps about a large value would fetch it again and
// again. Such a list becomes three: one picks within chunks of the value, one moves runs to their
// chunks of the result, and one orders each of those.
std::vector<std::vector<int32_t>> LocalPasses(const std::vector<int32_t>& picks, int64_t rows,
                                              int64_t row_bytes) {
  constexpr int64_t kChunkBytes = 32 << 10;
  constexpr int64_t kFewCrossings = 16;
  const int64_t chunk = kChunkBytes / row_bytes;
  int64_t travel = 0;
  for (size_t i = 1; i < picks.size(); ++i) travel += std::abs(picks[i] - picks[i - 1]);
  if (chunk < 2 || rows <= 2 * chunk || travel <= kFewCrossings * rows) return {picks};

  // Each lists the result's positions in the order in which a pass leaves them.
  std::vector<int32_t> last(picks.size());
  std::iota(last.begin(), last.end(), 0);
  std::vector<int32_t> first = last;
  std::ranges::stable_sort(first, {}, [&](int32_t at) { return picks[at] / chunk; });
  std::vector<int32_t> second = first;
  std::ranges::stable_sort(second, {}, [&](int32_t at) { return at / chunk; });

  std::vector<std::vector<int32_t>> passes;
  std::vector<int32_t> where = picks;  // By position in the result.
  for (const std::vector<int32_t>* order : {&first, &second, &last}) {
    std::vector<int32_t>& pass = passes.emplace_back();
    for (int32_t at : *order)
      pass.push_back(std::exchange(where[at], static_cast<int32_t>(pass.size())));
  }
  return passes;
}

}  // namespace

Value Transpose(Builder& builder, const Value& value, const Shape& shape, const Shape& axes) {
  return Permute(builder, value, shape, axes).As(DimsOf(Permuted(shape, axes)));
}

Value Broadcast(Builder& builder, const Value& value, const Shape& shape, const Shape& to) {
  const Shape from = shape.Extended(to.rank());
  Shape step;
  for (int64_t size : from) step.push_back(size > 1 ? 1 : 0);
  return Select(builder, value, from, Shape::Filled(to.rank(), 0), to, step);
}

Value Slice(Builder& builder, const Value& value, const Shape& shape, const Shape& first,
            const Shape& count, const Shape& step) {
  return Select(builder, value, shape, first, count, step);
}

Value Pad(Builder& builder, const Value& value, const Shape& shape, const Shape& before,
          const Shape& to, int32_t padding) {
  Shape first;
  for (int64_t margin : before) first.push_back(-margin);
  return Select(builder, value, shape, first, to, {}, padding);
}

Value Gather(Builder& builder, const Value& value, const Shape& shape,
             const std::vector<std::vector<int32_t>>& indices) {
  const auto lists = [](const std::vector<int32_t>& picks) { return !picks.empty(); };
  if (std::ranges::count_if(indices, lists) != 1)
    return GatherAtOnce(builder, value, shape, indices);
  const auto axis = static_cast<int>(std::ranges::find_if(indices, lists) - indices.begin());
  const int64_t row_bytes =
      shape.Product(axis + 1, shape.rank()) * static_cast<int64_t>(builder.element(value));
  Value result = value;
  Shape from = shape;
  std::vector<std::vector<int32_t>> pass(indices.size());
  for (std::vector<int32_t>& picks : LocalPasses(indices[axis], shape[axis], row_bytes)) {
    pass[axis] = std::move(picks);
    result = GatherAtOnce(builder, result, from, pass);
    from[axis] = std::ssize(pass[axis]);
  }
  return result;
}

}  // namespace baton::htp
