// Operators that combine the elements along some axes.

#include "delegates/gpu/common/lowering/reduction.h"

#include <cmath>
#include <limits>
#include <span>

#include "base/errors.h"
#include "delegates/gpu/common/lowering.h"
#include "graph/ops/reduction.h"
#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

// A line is cut into parts if it is so long that its items are too few to fill a GPU, or in any
// case so long that one float32 sum of it would lose accuracy.
constexpr int64_t kLongestOfFewLines = 256;
constexpr int64_t kLongestLine = 2048;
constexpr int64_t kLinesToFillAGpu = 4096;

// Each slice of a surface as [outer, length, inner], or all of it as [1, slices, pixels].
struct Lines {
  int64_t outer;
  int64_t length;
  int64_t inner;
  bool along_channels = false;
  int64_t part_length = length;

  int64_t parts() const { return CeilDiv(length, part_length); }
  Argument argument() const { return Ints(length, inner, parts(), part_length); }
};

// Into about as many parts as each has texels, if at all.
Lines InParts(Lines lines, const Value& x) {
  const bool are_few = x.pixels() * x.slices() / lines.length < kLinesToFillAGpu;
  if (lines.length > (are_few ? kLongestOfFewLines : kLongestLine)) {
    lines.part_length = std::llround(std::sqrt(static_cast<double>(lines.length)));
  }
  return lines;
}

Lines AlongPixels(const Shape& shape, int first, int end) {
  return {shape.Product(0, first), shape.Product(first, end), shape.Product(end, shape.rank() - 1)};
}

Value FoldParts(Builder& b, const Value& x, const Lines& lines, const Folding& folding) {
  Call call = {
      .shader = "reduce",
      .inputs = {x},
      .shape = {lines.outer, lines.parts(), lines.inner, lines.along_channels ? 1 : x.channels()},
      .options = {lines.along_channels ? 1 : 0, folding.term},
      .arguments = {lines.argument(), Ints(x.channels(), folding.kind), Floats(folding.factor)},
      .steps_per_item = lines.part_length};
  if (folding.peaks.surface != kNoSurface) call.inputs.push_back(folding.peaks);
  return b.Run(call);
}

// Axes from `first` up to `end`, which are either the last alone or all before it.
Value FoldRun(Builder& b, const Value& x, int first, int end, const Folding& folding) {
  const Lines whole = end == x.shape.rank() ? Lines{1, x.slices(), x.pixels(), true}
                                            : AlongPixels(x.shape, first, end);
  const Lines lines = SumsInOrder(b.node()) ? whole : InParts(whole, x);
  Value total = FoldParts(b, x, lines, folding);
  if (lines.parts() > 1)
    total = FoldParts(b, total, AlongPixels(total.shape, 1, 2), {folding.kind});
  Shape shape = x.shape;
  for (int axis = first; axis < end; ++axis) shape[axis] = 1;
  return b.Reshape(total, shape);
}

Value FoldOfNothing(Builder& b, Folding::Kind kind) {
  using Limits = std::numeric_limits<float>;
  constexpr float kOfEachKind[] = {0, 1, Limits::lowest(), Limits::max()};
  const TensorView& output = b.node().output();
  const bool divides_by_zero = b.node().op() == Op::kMean && output.type() == DataType::kFloat32;
  const float number = divides_by_zero ? Limits::quiet_NaN() : kOfEachKind[kind];
  return b.BroadcastTo(b.Constant({}, [number](std::span<float> one) { one[0] = number; }),
                       output.shape);
}

Status LowerFold(Builder& b, Folding::Kind kind) {
  if (b.node().input(0).elements() == 0) return b.SetOutput(FoldOfNothing(b, kind));
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  const std::bitset axes = *ReducedAxes(b.node());
  if (kind == Folding::kProduct) return b.SetOutput(FoldAxes(b, b.Convert(x, {}), axes, {kind}));
  const Value total = FoldAxes(b, x, axes, {kind});
  const bool averages = b.node().op() == Op::kMean;
  return b.SetOutput(MeanOf(b, total, averages ? x.shape.elements() / total.shape.elements() : 1));
}

template <Folding::Kind kKind>
Status LowerReduction(Builder& b) {
  return LowerFold(b, kKind);
}

template <Folding::Kind kKind>
Status LowerArgExtreme(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  const int axis = *NamedAxis(b.node());
  const Value peaks = FoldAxes(b, x, 1U << axis, {kKind});
  const Value first =
      FoldAxes(b, x, 1U << axis, {Folding::kSmallest, Folding::kPositionOfPeak, peaks});
  return b.SetOutput(first.In({.whole = Clamp{0, static_cast<float>(x.shape[axis])}}));
}

Status LowerCumsum(Builder& b) {
  BATON_ASSIGN_OR_RETURN(Value x, b.Input(0));
  int axis = *NamedAxis(b.node());
  if (axis == x.shape.rank() - 1) {
    x = b.Reshape(x, {x.pixels(), x.channels(), 1});
    axis = 1;
  }
  const auto& options = b.node().attributes<CumsumAttributes>();
  const Lines lines = InParts(AlongPixels(x.shape, axis, axis + 1), x);
  Call call = {
      .shader = "running_sum",
      .inputs = {x},
      .shape = x.shape,
      .arguments = {lines.argument(), Ints(options.exclusive ? 1 : 0, options.reverse ? 1 : 0)},
      .grid = Extent{lines.outer * lines.parts() * lines.inner, x.slices()},
      .steps_per_item = lines.part_length};
  if (lines.parts() > 1) call.inputs.push_back(FoldParts(b, x, lines, {Folding::kSum}));
  return b.SetOutput(b.Run(call));
}

constexpr Lowering kReductionLowerings[] = {
    {Op::kArgMax, kRealTypes | kBoolType, LowerArgExtreme<Folding::kLargest>},
    {Op::kArgMin, kRealTypes | kBoolType, LowerArgExtreme<Folding::kSmallest>},
    {Op::kCumsum, kFloatType, LowerCumsum},
    {Op::kMean, kRealTypes, LowerReduction<Folding::kSum>},
    {Op::kReduceAll, kBoolType, LowerReduction<Folding::kSmallest>},
    {Op::kReduceAny, kBoolType, LowerReduction<Folding::kLargest>},
    {Op::kReduceMax, kRealTypes, LowerReduction<Folding::kLargest>},
    {Op::kReduceMin, kRealTypes, LowerReduction<Folding::kSmallest>},
    {Op::kReduceProd, kRealTypes, LowerReduction<Folding::kProduct>},
    {Op::kSum, kRealTypes, LowerReduction<Folding::kSum>},
};

}  // namespace

// The channels come last, when the other axes have left the fewest texels to fold lane by lane.
Value FoldAxes(Builder& b, Value x, std::bitset<kMaxRank> axes, Folding folding) {
  const int rank = x.shape.rank();
  for (int first = 0, end = 1; first < rank; first = end++) {
    if (!axes[first]) continue;
    while (end < rank - 1 && (axes[end] || x.shape[end] == 1)) ++end;
    if (x.shape.Product(first, end) == 1 && folding.term == Folding::kItself) continue;
    x = FoldRun(b, x, first, end, folding);
    folding = {folding.kind};
  }
  return x.In({});
}

Value MeanOf(Builder& b, const Value& total, int64_t count) {
  const TensorView& output = b.node().output();
  const float multiplier = reference::MeanMultiplier(b.node().input(0), count, output);
  const Value mean = multiplier == 1 ? total : b.Apply(Function::kMul, total, multiplier);
  return mean.In({Units::Of(output).scale});
}

std::span<const Lowering> ReductionLowerings() { return kReductionLowerings; }

}  // namespace baton::gpu
