// Operators that reshape, cut, reorder and join tensors.

#include "delegates/gpu/common/lowering/movement.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "base/errors.h"
#include "delegates/gpu/common/lowering.h"
#include "graph/ops/gathering.h"
#include "graph/ops/movement.h"
#include "graph/ops/rearranging.h"
#include "kernels/reference/positions.h"

namespace baton::gpu {
namespace {

// For an operand that does not bear on the output's shape, and so may be computed.
Status CheckConstant(const Operands& node, int index, std::string_view what) {
  if (node.input(index).is_constant()) return {};
  return Unimplemented("its ", what, " are computed; the GPU takes only constant ones, ",
                       "since it cannot report one that is out of range");
}

Value Selected(Builder& b, const Value& x, const Selection& selection) {
  Shape strides = x.shape.Strides();
  const int64_t start =
      std::inner_product(strides.begin(), strides.end(), selection.first.begin(), int64_t{0});
  for (int axis = 0; axis < strides.rank(); ++axis) strides[axis] *= selection.step[axis];
  return b.Rearrange(x, selection.output, selection.count, strides, start);
}

Selection AllOf(const Shape& shape) {
  return {Shape::Filled(shape.rank(), 0), Shape::Filled(shape.rank(), 1), shape, shape};
}

Status LowerReshape(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  return b.SetOutput(x);
}

template <int kInput>
Status LowerBroadcast(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b, kInput));
  const Shape& shape = b.node().output().shape;
  return b.SetOutput(b.BroadcastTo(x.shape.elements() == 1 ? b.Reshape(x, {}) : x, shape));
}

Status LowerTranspose(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  return b.SetOutput(b.Transpose(x, *ListedAxes(b.node())));
}

Status LowerDepthSpaceSwap(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  const auto [walk, strides] = DepthSpaceSwap(b.node());
  return b.SetOutput(b.Rearrange(x, b.node().output().shape, walk, strides));
}

// An axis at a time, since a walk over all of them could need twice the largest rank.
Status LowerTile(Builder& b) {
  BATON_ASSIGN_OR_RETURN(Value x, CopiedInput(b));
  for (int axis = x.shape.rank() - 1; axis >= 0; --axis) {
    Shape shape = x.shape;
    shape[axis] = b.node().output().shape[axis];
    const int64_t run = x.shape.Product(axis, shape.rank());
    x = b.Rearrange(x, shape, {shape.Product(0, axis), shape[axis] / x.shape[axis], run},
                    {run, 0, 1});
  }
  return b.SetOutput(x);
}

template <auto kSelect>
Status LowerSlice(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  return b.SetOutput(Selected(b, x, *kSelect(b.node())));
}

Status LowerReverse(Builder& b) {
  BATON_RETURN_IF_ERROR(CheckConstant(b.node(), 1, "axes"));
  BATON_ASSIGN_OR_RETURN(const Shape axes, ListedAxes(b.node()));
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  Selection selection = AllOf(x.shape);
  for (int i = 0; i < axes.rank(); ++i) {
    const auto axis = static_cast<int>(axes[i]);
    selection.first[axis] = x.shape[axis] - 1;
    selection.step[axis] = -1;
  }
  return b.SetOutput(Selected(b, x, selection));
}

Status LowerCuts(Builder& b, int input, int64_t given_axis) {
  const Shape& whole = b.node().input(input).shape;
  const int axis = *ResolveAxis(given_axis, whole.rank());
  Selection piece = AllOf(whole);
  for (int i = 0; i < b.node().output_count(); ++i) {
    piece.output = b.node().output(i).shape;
    piece.count[axis] = piece.output.elements() / (whole.elements() / whole[axis]);
    if (piece.count[axis] == 0) continue;
    BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b, input, i));
    BATON_RETURN_IF_ERROR(b.SetOutput(Selected(b, x, piece), {}, i));
    piece.first[axis] += piece.count[axis];
  }
  return {};
}

Status LowerSplit(Builder& b) { return LowerCuts(b, 1, b.node().input(0).index(0)); }
Status LowerSplitV(Builder& b) { return LowerCuts(b, 0, b.node().input(2).index(0)); }
Status LowerUnpack(Builder& b) {
  return LowerCuts(b, 0, b.node().attributes<AxisAttributes>().axis);
}

Value Concatenate(Builder& b, std::span<const Value> pieces, int axis) {
  if (pieces.size() == 1) return pieces.front();
  if (pieces.size() > kReadBindings) {
    std::vector<Value> groups;
    for (size_t i = 0; i < pieces.size(); i += kReadBindings) {
      const size_t count = std::min<size_t>(kReadBindings, pieces.size() - i);
      groups.push_back(Concatenate(b, pieces.subspan(i, count), axis));
    }
    return Concatenate(b, groups, axis);
  }

  enum Joins : int32_t { kPixels, kSlices, kChannels };
  Call call = {.shader = "concatenate",
               .inputs = {pieces.begin(), pieces.end()},
               .shape = pieces.front().shape,
               .units = pieces.front().units,
               .arguments = {Argument()}};
  const int last = call.shape.rank() - 1;
  const int64_t inner = call.shape.Product(axis + 1, last);
  Joins joins = axis < last ? kPixels : kSlices;
  int64_t length = 0;
  for (const Value& piece : pieces) {
    if (joins == kSlices && length % 4 != 0) joins = kChannels;
    call.arguments.push_back(Ints(length * inner, (length + piece.shape[axis]) * inner));
    length += piece.shape[axis];
  }
  call.shape[axis] = length;
  call.options = {joins};
  call.arguments.front() = Ints(length * inner, call.shape.Product(0, axis));
  return b.Run(call);
}

// Unlike the other ways to move elements, it keeps the numbers that they stand for.
Status LowerJoin(Builder& b) {
  const TensorView& output = b.node().output();
  const int axis = *ResolveAxis(b.node().attributes<AxisAttributes>().axis, output.rank());
  std::vector<Value> pieces;
  for (int i = 0; i < b.node().input_count(); ++i) {
    Shape shape = output.shape;
    shape[axis] = b.node().input(i).elements() / (output.elements() / output.shape[axis]);
    if (shape[axis] == 0) continue;
    BATON_ASSIGN_OR_RETURN(const Value piece, b.Input(i));
    pieces.push_back(b.Reshape(b.Convert(piece, Units::Of(output)), shape));
  }
  return b.SetOutput(Concatenate(b, pieces, axis));
}

Status LowerGather(Builder& b) {
  BATON_RETURN_IF_ERROR(CheckConstant(b.node(), 1, "indices"));
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  const GatherAttributes gather = *ResolveGather(b.node());
  const TensorView& indices = b.node().input(1);
  const Shape rows = {x.shape[gather.axis]};
  BATON_RETURN_IF_ERROR(CheckTabulable(rows[0]));
  BATON_RETURN_IF_ERROR(reference::Positions(indices, rows.dims()).Check());

  const Value list = b.Constant({indices.elements(), 1}, [indices, rows](std::span<float> numbers) {
    const reference::Positions positions(indices, rows.dims());
    for (int64_t i = 0; i < indices.elements(); ++i) numbers[i] = static_cast<float>(positions[i]);
  });
  const int last = x.shape.rank() - 1;
  return b.SetOutput(
      b.Run({.shader = "gather",
             .inputs = {x, list},
             .shape = b.node().output().shape,
             .units = x.units,
             .options = {gather.axis < last ? 1 : 0},
             .arguments = {Ints(x.pixels(), rows[0], x.shape.Product(gather.axis + 1, last)),
                           Ints(indices.shape.Product(gather.batch_axes, indices.rank()),
                                x.shape.Product(gather.batch_axes, gather.axis))}}));
}

constexpr Lowering kMovementLowerings[] = {
    {Op::kBroadcastTo, kMovableTypes, LowerBroadcast<0>},
    {Op::kConcatenation, kMovableTypes, LowerJoin},
    {Op::kDepthToSpace, kMovableTypes, LowerDepthSpaceSwap},
    {Op::kExpandDims, kMovableTypes, LowerReshape},
    {Op::kFill, kMovableTypes, LowerBroadcast<1>},
    {Op::kGather, kMovableTypes, LowerGather},
    {Op::kIdentity, kMovableTypes, LowerReshape},
    {Op::kPack, kMovableTypes, LowerJoin},
    {Op::kReshape, kMovableTypes, LowerReshape},
    {Op::kReverseV2, kMovableTypes, LowerReverse},
    {Op::kSlice, kMovableTypes, LowerSlice<SliceSelection>},
    {Op::kSpaceToDepth, kMovableTypes, LowerDepthSpaceSwap},
    {Op::kSplit, kMovableTypes, LowerSplit},
    {Op::kSplitV, kMovableTypes, LowerSplitV},
    {Op::kSqueeze, kMovableTypes, LowerReshape},
    {Op::kStridedSlice, kMovableTypes, LowerSlice<StridedSliceSelection>},
    {Op::kTile, kMovableTypes, LowerTile},
    {Op::kTranspose, kMovableTypes, LowerTranspose},
    {Op::kUnpack, kMovableTypes, LowerUnpack},
};

}  // namespace

Result<Value> CopiedInput(Builder& b, int index, int output) {
  BATON_ASSIGN_OR_RETURN(Value x, b.Input(index));
  const Units units = Units::Of(b.node().output(output));
  if (x.units.whole && units.whole && x.units.whole != units.whole) {
    x = b.Apply(Function::kAdd, x.In({}), units.whole->min - x.units.whole->min);
  }
  return x.In(units);
}

Value Crop(Builder& b, const Value& x, const Shape& first, const Shape& count) {
  return Selected(b, x, {first, Shape::Filled(count.rank(), 1), count, count});
}

Status CheckTabulable(int64_t length) {
  constexpr int64_t kLongest = 1 << 24;
  if (length <= kLongest) return {};
  return ResourceExhausted("it picks from an axis of ", length, " elements; the GPU's limit is ",
                           kLongest);
}

std::span<const Lowering> MovementLowerings() { return kMovementLowerings; }

}  // namespace baton::gpu
