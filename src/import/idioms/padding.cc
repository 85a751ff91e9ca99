#include "graph/ops/padding.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/lists.h"
#include "builder/movement.h"
#include "import/idioms/indexing.h"

namespace baton::ir {
namespace {

// What is added on each side of one axis. Each is a vector of one element.
struct Sides {
  Value before;
  Value after;

  // Unless one varies by run.
  std::optional<double> Widest() const {
    if (!before.Scalar() || !after.Scalar()) return {};
    return std::max(*before.Scalar(), *after.Scalar());
  }
};

// Takes off what the negative margins say.
Value Crop(Value x, const std::vector<Sides>& margins) {
  std::vector<Cut> cuts;
  for (int axis = 0; axis < std::ssize(margins); ++axis) {
    const Value begin = Maximum(-margins[axis].before, 0);
    const Value end = Select(Less(margins[axis].after, 0), margins[axis].after, INT32_MAX);
    if (begin.Scalar() != 0 || end.Scalar() != INT32_MAX) cuts.push_back({axis, begin, end});
  }
  return Slice(x, cuts);
}

// The operand of the IR's pads.
Value MarginTable(Builder& b, const std::vector<Sides>& margins) {
  std::vector<Term> entries;
  for (const Sides& sides : margins) entries.insert(entries.end(), {sides.before, sides.after});
  return Reshape(List(b, entries), b.Indices({std::ssize(margins), 2}));
}

// Whether MIRROR_PAD will do. An edge that is repeated once is a mirror image too.
bool CanMirror(Value x, const std::vector<Sides>& margins, PadMode mode) {
  if (mode == PadMode::kWrap) return false;
  for (int axis = 0; axis < std::ssize(margins); ++axis) {
    const std::optional<double> widest = margins[axis].Widest();
    if (!widest || (mode == PadMode::kEdge && *widest > 1)) return false;
    const auto size = static_cast<double>(x.size(axis));
    if (mode == PadMode::kReflect && size != kOpen && *widest >= size) return false;
  }
  return true;
}

// Pads one axis with its own elements.
Value Repeat(Value x, int axis, const Sides& sides, PadMode mode) {
  const Value size = Dim(x, axis);
  const Value positions = Iota(sides.before + size + sides.after) - sides.before;
  if (mode == PadMode::kEdge) return Gather(x, Minimum(Maximum(positions, 0), size - 1), axis);
  const Value period = Maximum(mode == PadMode::kWrap ? size : (size - 1) * 2, 1);
  const Value phase = Combine(Op::kFloorMod, positions, period);
  return Gather(x, mode == PadMode::kWrap ? phase : Minimum(phase, period - phase), axis);
}

// No margin is negative.
Value Widen(Value x, const std::vector<Sides>& margins, PadMode mode, Value filler) {
  Builder& b = x.builder();
  if (std::ranges::all_of(margins, [](const Sides& sides) { return sides.Widest() == 0; }))
    return x;
  if (mode == PadMode::kConstant) {
    if (!filler || filler.Scalar() == 0) return b.Emit(Op::kPad, {x, MarginTable(b, margins)});
    return b.Emit(Op::kPadv2, {x, MarginTable(b, margins), AsScalar(Cast(filler, x.type()))});
  }
  if (CanMirror(x, margins, mode)) {
    return b.Emit(Op::kMirrorPad, {x, MarginTable(b, margins)},
                  MirrorPadAttributes{.repeats_edge = mode == PadMode::kEdge});
  }
  for (int axis = 0; axis < std::ssize(margins); ++axis) {
    if (margins[axis].Widest() != 0) x = Repeat(x, axis, margins[axis], mode);
  }
  return x;
}

}  // namespace

Value Pad(Value x, Value before, Value after, PadMode mode, Value filler) {
  Builder& b = x.builder();
  for (const Value& list : {before, after}) {
    b.Assume(list, OfRank(1));
    const int64_t count = list.size(0);
    if (!x.outline() && count >= 0 && count <= kMaxRank)
      b.Assume(x, OfRank(static_cast<int>(count)));
    if (count == kOpen || count == x.rank()) continue;
    return b.Fail(
        InvalidArgument("it has padding for ", count, " axes, but its input has ", x.rank()));
  }
  std::vector<Sides> margins;
  std::vector<Sides> added;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Sides& sides = margins.emplace_back(Sides{Entry(before, axis), Entry(after, axis)});
    added.push_back({Maximum(sides.before, 0), Maximum(sides.after, 0)});
  }
  // A filler can itself be cropped, but what was cropped is not repeated.
  return mode == PadMode::kConstant ? Crop(Widen(x, added, mode, filler), margins)
                                    : Widen(Crop(x, margins), added, mode, filler);
}

}  // namespace baton::ir
