#include "graph/ops/movement.h"

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/compiler/builders/elementwise_unary.h"
#include "delegates/htp/compiler/builders/moves.h"
#include "delegates/htp/compiler/lowering.h"
#include "graph/ops/gathering.h"
#include "graph/ops/rearranging.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/pixels.h"
#include "kernels/reference/positions.h"

namespace baton::htp {
namespace {

Status Give(Builder& builder, const Value& value) {
  builder.SetOutput(0, value);
  return {};
}

Status LowerReshape(Builder& builder) { return Give(builder, builder.Input(0)); }

Status LowerBitcast(Builder& builder) {
  const DataType from = builder.node().input(0).type();
  const DataType to = builder.node().output().type();
  if (from == to) return LowerReshape(builder);
  if (!kByteTypes.contains(from) || !kByteTypes.contains(to)) {
    return Unimplemented("input 0 is ", from, " and the output is ", to,
                         "; htp reinterprets only between types of one size");
  }
  // One of the two types is held with its top bit flipped.
  const Value flipped = builder.Constant<uint8_t>({1, 1, 1, 256}, [](std::span<uint8_t> table) {
    for (size_t i = 0; i < table.size(); ++i) table[i] = i ^ OffsetOf(DataType::kInt8);
  });
  builder.Add(
      {Opcode::kLookup, {}, {Read{builder.Input(0)}, Read::Whole(flipped)}, builder.Output()});
  return {};
}

// Joining and cutting.

Status LowerJoin(Builder& builder) {
  const Operands node = builder.node();
  const TensorView& output = node.output();
  const int axis = *ResolveAxis(node.attributes<AxisAttributes>().axis, output.rank());
  // The natural shape, unless that merges the axis with others.
  const int natural = axis + kRank - output.rank();
  const bool is_natural = natural > 0 || output.rank() == kRank;
  const int along = is_natural ? natural : kChannels - 1;
  const Value whole =
      builder.Output().As(is_natural ? DimsOf(output.shape) : Around(output.shape, axis));
  Box part = {.size = whole.shape};
  for (int i = 0; i < node.input_count(); ++i) {
    const TensorView& input = node.input(i);
    if (input.elements() == 0) continue;
    part.size[along] = input.elements() / (output.elements() / output.shape[axis]);
    BATON_RETURN_IF_ERROR(
        Recode(builder, builder.Input(i).As(part.size), input, whole, output, part));
    part.begin[along] += part.size[along];
  }
  return {};
}

Status Cut(Builder& builder, int input, int64_t given_axis) {
  const Operands node = builder.node();
  const Shape& whole = node.input(input).shape;
  const int axis = *ResolveAxis(given_axis, whole.rank());
  Shape first = Shape::Filled(whole.rank(), 0);
  Shape count = whole;
  for (int i = 0; i < node.output_count(); ++i) {
    count[axis] = node.output(i).elements() / (whole.elements() / whole[axis]);
    builder.SetOutput(i, Slice(builder, builder.Input(input), whole, first, count));
    first[axis] += count[axis];
  }
  return {};
}

Status LowerSplit(Builder& builder) { return Cut(builder, 1, builder.node().input(0).index(0)); }
Status LowerSplitV(Builder& builder) { return Cut(builder, 0, builder.node().input(2).index(0)); }
Status LowerUnpack(Builder& builder) {
  return Cut(builder, 0, builder.node().attributes<AxisAttributes>().axis);
}

template <auto kSelect>
Status LowerSlice(Builder& builder) {
  BATON_ASSIGN_OR_RETURN(const Selection selection, kSelect(builder.node()));
  return Give(builder, Slice(builder, builder.Input(0), builder.node().input(0).shape,
                             selection.first, selection.count, selection.step));
}

// Padding.

// Input 2 as an element, or else the one that stands for 0.
Result<int32_t> Filler(const Builder& builder) {
  const Operands node = builder.node();
  if (!node.has_input(2)) return ZeroPointOf(node.output());
  BATON_RETURN_IF_ERROR(builder.RequireConstant(2, "the filler"));
  return reference::LoadInteger(node.input(2), 0) + OffsetOf(node.output().type());
}

Status LowerPad(Builder& builder) {
  const Operands node = builder.node();
  BATON_ASSIGN_OR_RETURN(const Margins margins, PadMargins(node));
  BATON_ASSIGN_OR_RETURN(const int32_t filler, Filler(builder));
  return Give(builder, Pad(builder, builder.Input(0), node.input(0).shape, margins.before,
                           node.output().shape, filler));
}

// Along each axis, every element gets its gap behind it, and the last one loses it again.
Status LowerDilate(Builder& builder) {
  const Operands node = builder.node();
  BATON_ASSIGN_OR_RETURN(const int32_t filler, Filler(builder));
  Value value = builder.Input(0);
  Shape shape = node.input(0).shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == node.output().shape[axis]) continue;
    const int64_t dilation = node.input(1).index(axis);
    const int64_t outer = shape.Product(0, axis + 1);
    const int64_t inner = shape.Product(axis + 1, shape.rank());
    value = Pad(builder, value, {outer, 1, inner}, {0, 0, 0}, {outer, dilation, inner}, filler);
    shape[axis] *= dilation;
    const Shape spread = shape;
    shape[axis] = node.output().shape[axis];
    value = Slice(builder, value, spread, Shape::Filled(shape.rank(), 0), shape);
  }
  return Give(builder, value);
}

// Rearranging.

Status LowerTranspose(Builder& builder) {
  BATON_ASSIGN_OR_RETURN(const Shape axes, ListedAxes(builder.node()));
  return Give(builder, Transpose(builder, builder.Input(0), builder.node().input(0).shape, axes));
}

Status LowerReverse(Builder& builder) {
  BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the axes"));
  BATON_ASSIGN_OR_RETURN(const Shape axes, ListedAxes(builder.node()));
  const Shape& shape = builder.node().input(0).shape;
  Shape first = Shape::Filled(shape.rank(), 0);
  Shape step = Shape::Filled(shape.rank(), 1);
  for (int axis : axes) {
    first[axis] = shape[axis] - 1;
    step[axis] = -1;
  }
  return Give(builder, Slice(builder, builder.Input(0), shape, first, shape, step));
}

Status LowerBroadcast(Builder& builder) {
  const Operands node = builder.node();
  return Give(builder,
              Broadcast(builder, builder.Input(0), node.input(0).shape, node.output().shape));
}

Status LowerTile(Builder& builder) {
  const Shape& from = builder.node().input(0).shape;
  const Shape& to = builder.node().output().shape;
  Value value = builder.Input(0);
  for (int axis = from.rank() - 1; axis >= 0; --axis) {
    const int64_t outer = from.Product(0, axis);
    const int64_t inner = from[axis] * to.Product(axis + 1, to.rank());
    value = Broadcast(builder, value, {outer, 1, inner}, {outer, to[axis] / from[axis], inner});
  }
  return Give(builder, value);
}

Status LowerDepthAndSpace(Builder& builder) {
  const Shape swap = {0, 2, 1, 3};
  const Shape shape = Permuted(DepthSpaceSwap(builder.node()).shape, swap);
  return Give(builder, Transpose(builder, builder.Input(0), shape, swap));
}

// A shape's worth of numbers: those of the blocked axes, and zeros.
Shape OnSpace(const Shape& numbers, int rank) {
  Shape all = Shape::Filled(rank, 0);
  for (int i = 0; i < numbers.rank(); ++i) all[i + 1] = numbers[i];
  return all;
}

// The image whose blocks fill `batches`.
Shape SpaceOf(const Shape& batches, const Shape& block) {
  Shape space = batches;
  space[0] /= block.elements();
  for (int i = 0; i < block.rank(); ++i) space[i + 1] *= block[i];
  return space;
}

// From the last blocked axis to the first, the position within a block moves to the front.
Status LowerSpaceToBatch(Builder& builder) {
  const Operands node = builder.node();
  BATON_ASSIGN_OR_RETURN(const SpaceBlocks blocks, ReadSpaceBlocks(node));
  const Shape& batches = node.output().shape;
  const int rank = batches.rank();
  Value value =
      Pad(builder, builder.Input(0), node.input(0).shape, OnSpace(blocks.margins.before, rank),
          SpaceOf(batches, blocks.block), ZeroPointOf(node.output()));
  for (int i = blocks.block.rank() - 1; i >= 0; --i) {
    const int64_t inner = batches.Product(i + 2, rank);
    const int64_t outer = batches.elements() / blocks.block[i] / inner;
    value = Transpose(builder, value, {outer, blocks.block[i], inner}, {1, 0, 2});
  }
  return Give(builder, value);
}

Status LowerBatchToSpace(Builder& builder) {
  const Operands node = builder.node();
  BATON_ASSIGN_OR_RETURN(const SpaceBlocks blocks, ReadSpaceBlocks(node));
  const Shape& batches = node.input(0).shape;
  const int rank = batches.rank();
  Value value = builder.Input(0);
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const int64_t inner = batches.Product(i + 2, rank);
    const int64_t outer = batches.elements() / blocks.block[i] / inner;
    value = Transpose(builder, value, {blocks.block[i], outer, inner}, {1, 0, 2});
  }
  return Give(builder, Slice(builder, value, SpaceOf(batches, blocks.block),
                             OnSpace(blocks.margins.before, rank), node.output().shape));
}

// Picking by index.

// Output position i along each axis of `to` that `is_picked` takes position source(axis, i).
template <typename IsPicked, typename Source>
Status PickEach(Builder& builder, const Shape& from, const Shape& to, IsPicked is_picked,
                Source source) {
  std::vector<std::vector<int32_t>> indices(to.rank());
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (!is_picked(axis)) continue;
    BATON_RETURN_IF_ERROR(CheckSpanCount(to[axis]));
    for (int64_t i = 0; i < to[axis]; ++i) indices[axis].push_back(source(axis, i));
  }
  return Give(builder, Gather(builder, builder.Input(0), from, indices));
}

Status LowerMirrorPad(Builder& builder) {
  const Operands node = builder.node();
  const Shape& from = node.input(0).shape;
  const Shape& to = node.output().shape;
  BATON_ASSIGN_OR_RETURN(const Margins margins, PadMargins(node));
  const int repeated = node.attributes<MirrorPadAttributes>().repeats_edge ? 1 : 0;
  return PickEach(
      builder, from, to, [&](int axis) { return from[axis] != to[axis]; },
      [&](int axis, int64_t i) {
        const int64_t last = from[axis] - 1;
        const int64_t at = i - margins.before[axis];
        return at < 0 ? -at - repeated : at > last ? 2 * last - at + repeated : at;
      });
}

Status LowerNearestNeighbor(Builder& builder) {
  const Operands node = builder.node();
  const Shape& from = node.input(0).shape;
  const Shape& to = node.output().shape;
  const auto& resize = node.attributes<ResizeAttributes>();
  // With both of its options, a resize moves the pixels even of an axis that keeps its size.
  return PickEach(
      builder, from, to, [](int axis) { return axis == 1 || axis == 2; },
      [&](int axis, int64_t i) {
        return reference::NearestNeighbours(from[axis], to[axis], resize)(i);
      });
}

// Input 1 indexes the `axes` of input 0. The axes before them are divided among `batches` equal
// parts of the indices.
Status GatherRows(Builder& builder, Range axes, int64_t batches) {
  BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the indices"));
  const Operands node = builder.node();
  const Shape& table = node.input(0).shape;
  const reference::Positions rows(node.input(1), table.dims().subspan(axes.begin, axes.size()));
  BATON_RETURN_IF_ERROR(rows.Check());
  const int64_t slabs = table.Product(0, axes.begin);
  const int64_t length = table.Product(axes.begin, axes.end);
  const int64_t inner = table.Product(axes.end, table.rank());
  const int64_t count = node.output().elements() / slabs / inner;
  // Slabs with indices of their own are laid end to end.
  const int64_t joined = batches > 1 ? slabs : 1;
  return PickEach(
      builder, {slabs / joined, joined * length, inner}, {slabs / joined, joined * count, inner},
      [](int axis) { return axis == 1; },
      [&](int /*axis*/, int64_t i) {
        const int64_t slab = i / count;
        return slab * length + rows[slab / (slabs / batches) * count + i % count];
      });
}

Status LowerGather(Builder& builder) {
  BATON_ASSIGN_OR_RETURN(const GatherAttributes gather, ResolveGather(builder.node()));
  return GatherRows(builder, {gather.axis, gather.axis + 1},
                    builder.node().input(0).shape.Product(0, gather.batch_axes));
}

Status LowerGatherNd(Builder& builder) {
  return GatherRows(builder, {0, builder.node().input(1).shape.back()}, 1);
}

constexpr Lowering kMovement[] = {
    {Op::kBatchToSpaceNd, LowerBatchToSpace},
    {Op::kBitcast, LowerBitcast},
    {Op::kBroadcastTo, LowerBroadcast},
    {.op = Op::kConcatenation, .lower = LowerJoin, .skips_empty_inputs = true},
    {Op::kDepthToSpace, LowerDepthAndSpace},
    {Op::kDilate, LowerDilate},
    {Op::kExpandDims, LowerReshape},
    {Op::kGather, LowerGather, kIndexTypes},
    {Op::kGatherNd, LowerGatherNd, kIndexTypes},
    {Op::kIdentity, LowerReshape},
    {Op::kMirrorPad, LowerMirrorPad},
    {Op::kPack, LowerJoin},
    {Op::kPad, LowerPad},
    {Op::kPadv2, LowerPad},
    {Op::kReshape, LowerReshape},
    {Op::kResizeNearestNeighbor, LowerNearestNeighbor},
    {Op::kReverseV2, LowerReverse},
    {Op::kSlice, LowerSlice<SliceSelection>},
    {Op::kSpaceToBatchNd, LowerSpaceToBatch},
    {Op::kSpaceToDepth, LowerDepthAndSpace},
    {Op::kSplit, LowerSplit},
    {Op::kSplitV, LowerSplitV},
    {Op::kSqueeze, LowerReshape},
    {Op::kStridedSlice, LowerSlice<StridedSliceSelection>},
    {Op::kTile, LowerTile},
    {Op::kTranspose, LowerTranspose},
    {Op::kUnpack, LowerUnpack},
};

}  // namespace

std::span<const Lowering> MovementLowerings() { return kMovement; }

}  // namespace baton::htp
