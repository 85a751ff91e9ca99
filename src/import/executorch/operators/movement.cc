// Operators that rearrange elements by their positions alone.

#include "builder/movement.h"

#include <algorithm>

#include "base/errors.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/indexing.h"

namespace baton::executorch {
namespace {

Value View(Call& call, Value x, const std::vector<Value>& sizes) {
  return AssumeSizes(Reshape(x, ListOfSizes(call.builder(), sizes)), sizes);
}

Value Permute(Call& call, Value x, const Shape& order) {
  if (!x.is_constant() || order != Shape{1, 0} || call.output_count() != 1) {
    return Transpose(x, order);
  }
  call.frame().WriteTransposed(call.step().outputs.front(), x);
  return {};
}

Value SwapAxes(Call& call, Value x, int64_t first, int64_t second) {
  if (x.rank() == 0) return x;
  Shape order = ir::AllAxes(x.rank());
  std::swap(order[x.Axis(first)], order[x.Axis(second)]);
  return Permute(call, x, order);
}

Value SwapMatrixAxes(Call& call, Value x) { return SwapAxes(call, x, 0, -1); }

// Export decides once which axes have size 1.
Value SqueezeAxes(Call& call, Value x, const Shape& axes) {
  if (x.rank() == 0) return x;
  const Shape declared = call.DeclaredShape(0);
  Shape ones;
  for (int64_t axis : axes) {
    if (declared[x.Axis(axis)] == 1) ones.push_back(x.Axis(axis));
  }
  return Squeeze(x, ones);
}

Value SqueezeAxis(Call& call, Value x, int64_t axis) { return SqueezeAxes(call, x, {axis}); }
Value AddAxis(Value x, int64_t axis) { return Unsqueeze(x, {axis}); }

Value ExpandTo(Call& call, Value x, std::vector<Value> sizes, Unused /*implicit*/) {
  for (Value& size : sizes) {
    // -1 keeps an axis as it is, and to broadcast against 1 does too.
    if (size.Scalar() == -1) size = -size;
  }
  return Expand(x, ListOfSizes(call.builder(), sizes));
}

Value Repeat(Call& call, Value x, const std::vector<Value>& counts) {
  for (int rank = x.rank(); rank < std::ssize(counts); ++rank) x = Unsqueeze(x, {0});
  return call.builder().Emit(Op::kTile, {x, ListOfSizes(call.builder(), counts)});
}

Value Cat(Call& call, const std::vector<Promoted>& tensors, int64_t axis) {
  if (tensors.empty()) return call.Fail(InvalidArgument("it has no tensor to join"));
  // An empty vector goes with any shape.
  std::vector<Value> parts(tensors.begin(), tensors.end());
  std::erase_if(parts, [](Value part) { return part.outline() == Shape{0}; });
  if (parts.empty()) parts.push_back(tensors.front());
  return Concat(parts, axis);
}

Value StackUp(Call& call, const std::vector<Promoted>& tensors, int64_t axis) {
  if (tensors.empty()) return call.Fail(InvalidArgument("it has no tensor to stack"));
  return ir::Stack({tensors.begin(), tensors.end()}, axis);
}

std::vector<Value> SplitBySizes(Call& call, Value x, const std::vector<Value>& sizes,
                                int64_t axis) {
  return Split(x, axis, ListOfSizes(call.builder(), sizes), std::ssize(sizes));
}

std::vector<Value> SplitEvenly(Call& call, Value x, Value size, int64_t axis) {
  std::vector<Value> sizes(call.output_count(), size);
  if (!sizes.empty()) sizes.back() = call.builder().Indices({-1});
  return SplitBySizes(call, x, sizes, axis);
}

std::vector<Value> Unbind(Call& call, Value x, int64_t axis) {
  std::vector<Value> slabs = SplitEvenly(call, x, call.builder().Indices({1}), axis);
  for (Value& slab : slabs) slab = Squeeze(slab, {axis});
  return slabs;
}

Value SliceAxis(Value x, int64_t axis, MaybeValue start, MaybeValue end, Value step) {
  return Slice(x, {{axis, start ? ir::Term(*start) : 0, end ? ir::Term(*end) : INT64_MAX, step}});
}

// A decoder narrows its tables at a position that it reads from a tensor. As a slice, that would
// make each later shape depend on data. Export wants proof that such a window lies inside.
Value SliceOrTake(Call& call, Value x, int64_t axis, MaybeValue start, MaybeValue end, Value step) {
  const bool is_window = SourceOf(call, 2, kItem) && end && end->made_by(Op::kAdd) &&
                         end->operand(0) == start && step.Scalar() == 1;
  return is_window ? Take(x, Iota(end->operand(1)) + *start, axis)
                   : SliceAxis(x, axis, start, end, step);
}

Value Narrow(Value x, int64_t axis, Value start, Value length) {
  if (!(start.Scalar() >= 0)) start = FromFront(start, SizeOf(x, axis));
  return Slice(x, {{axis, start, start + length}});
}

Value SelectSlab(Call& call, Value x, int64_t axis, Value index) {
  if (!index.is_constant()) return Take(x, index, axis);
  return Squeeze(Narrow(x, axis, index, call.builder().Constant<int64_t>({}, {1})), {axis});
}

Value SliceScatter(Call& call, Value x, Promoted part, int64_t axis, MaybeValue start,
                   MaybeValue end, Value step) {
  if (step.Scalar() != 1) {
    const Value positions = SliceAxis(Iota(Dim(x, axis)), 0, start, end, step);
    const Value moved =
        ScatterNd(MoveAxis(x, axis, 0), Unsqueeze(positions, {1}), MoveAxis(part, axis, 0));
    return MoveAxis(moved, 0, axis);
  }
  const Value head = Slice(x, {{axis, 0, start ? ir::Term(*start) : 0}});
  std::vector<Value> parts = {head, part, Slice(x, {{axis, Dim(head, axis) + Dim(part, axis)}})};
  std::erase_if(parts, [&](Value piece) { return piece != part && piece.size(axis) == 0; });
  return call.builder().ok() ? Concat(parts, axis) : x;
}

Value SelectScatter(Call& call, Value x, Promoted slab, int64_t axis, Value index) {
  return SliceScatter(call, x, {Unsqueeze(slab, {axis})}, axis, index, {},
                      call.builder().Constant<int64_t>({}, {1}));
}

Value Flip(Call& call, Value x, const Shape& axes) {
  if (x.rank() == 0) return x;
  for (int64_t axis : axes) {
    x = call.builder().Emit(Op::kReverseV2, {x, call.builder().Indices({x.Axis(axis)})});
  }
  return x;
}

Value Roll(Call& call, Value x, const std::vector<Value>& shifts, const Shape& axes) {
  if (axes.rank() == 0) return ReshapeLike(Roll(call, Flat(x), shifts, {0}), x);
  if (std::ssize(shifts) != axes.rank()) {
    return call.Fail(InvalidArgument("it needs one shift for each of the axes ", axes));
  }
  for (int i = 0; i < axes.rank(); ++i) {
    const Value cut = Combine(Op::kFloorMod, -shifts[i], Maximum(Dim(x, axes[i]), 1));
    x = ir::Concat({Slice(x, {{axes[i], cut}}), Slice(x, {{axes[i], 0, cut}})}, axes[i]);
  }
  return x;
}

Value Diagonal(Call& call, Value x, int64_t offset, int64_t rows, int64_t columns) {
  Shape order = {x.Axis(rows), x.Axis(columns)};
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis != order[0] && axis != order[1]) order.push_back(axis);
  }
  const Value corner =
      call.builder().Indices({std::max<int64_t>(-offset, 0), std::max<int64_t>(offset, 0)});
  const Value matrices = Transpose(x, order);
  const Value length = Reduce(Op::kReduceMin, Dims(matrices, 0, 2) - corner, Shape{0}, false);
  return MoveAxis(GatherNd(matrices, Unsqueeze(Iota(Maximum(length, 0)), {1}) + corner), 0, -1);
}

Value AsStrided(Call& call, Value x, const std::vector<Value>& sizes,
                const std::vector<Value>& strides, MaybeValue offset) {
  if (sizes.size() != strides.size()) {
    return call.Fail(InvalidArgument("it needs one stride for each size"));
  }
  Value positions = offset.value_or(call.builder().Constant<int64_t>({}, {0}));
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    positions = Unsqueeze(positions, {-1}) + Iota(sizes[axis]) * strides[axis];
  }
  const Value storage = Transpose(x, call.DeclaredOrder(0));
  const Value elements = Flat(storage);
  // Export restrides the result of a global pool, which moves nothing.
  const std::optional<std::vector<int64_t>> known = positions.Integers();
  if (known && known == Iota(Dim(elements, 0)).Integers()) {
    return ReshapeLike(storage, positions);
  }
  return Gather(elements, positions, 0);
}

Value Unfold(Value x, int64_t axis, int64_t size, int64_t step) {
  const Value starts = Iota((Dim(x, axis) - size) / step + 1) * step;
  const Value positions = Unsqueeze(starts, {1}) + Iota(x.builder().Indices({size}));
  return MoveAxis(Gather(x, positions, axis), x.Axis(axis) + 1, -1);
}

// The idioms take exactly one axis before the channels.
template <Value (*kShuffle)(Value, int64_t, bool)>
Value ShufflePixels(Value x, int64_t block) {
  if (x.rank() == 4) return kShuffle(x, block, true);
  const Value images = kShuffle(ir::Reshape(x, {-1, Dims(x, -3)}), block, true);
  return ir::Reshape(images, {Dims(x, 0, -3), Dims(images, 1)});
}

// The `margins` go before and after the last axis, then the one before it, and so on.
Value PadFromBack(Value x, const std::vector<Value>& margins, ir::PadMode mode, Value filler) {
  ir::Builder& b = x.builder();
  const int count = static_cast<int>(margins.size());
  if (count % 2 != 0 || count / 2 > x.rank()) {
    return b.Fail(
        InvalidArgument("it has ", Counted(count, "margin"), " for a tensor of rank ", x.rank()));
  }
  std::vector<ir::Term> before(x.rank(), 0);
  std::vector<ir::Term> after(x.rank(), 0);
  for (int i = 0; i < count; ++i) (i % 2 == 0 ? before : after)[x.rank() - 1 - i / 2] = margins[i];
  return Pad(x, List(b, before), List(b, after), mode, filler);
}

Value PadWithConstant(Value x, const std::vector<Value>& margins, Promoted filler) {
  return PadFromBack(x, margins, ir::PadMode::kConstant, filler.Scalar() == 0 ? Value() : filler);
}

template <ir::PadMode kMode>
Value PadWithEdges(Value x, const std::vector<Value>& margins) {
  return PadFromBack(x, margins, kMode, {});
}

constexpr Operator kMovementOperators[] = {
    Row<View>(kStaticView, Effect::kViews),
    Row<View>(kDynamicView, Effect::kViews),

    Row<AsStrided>("aten.as_strided_copy.out"),
    Row<Cat>("aten.cat.out"),
    Row<PadWithConstant>("aten.constant_pad_nd.out"),
    Row<Diagonal>("aten.diagonal_copy.out"),
    Row<ExpandTo>("aten.expand_copy.out"),
    Row<Flip>("aten.flip.out"),
    Row<Narrow>("aten.narrow_copy.out"),
    Row<Permute>("aten.permute_copy.out"),
    Row<ShufflePixels<ir::DepthToSpace>>("aten.pixel_shuffle.out"),
    Row<ShufflePixels<ir::SpaceToDepth>>("aten.pixel_unshuffle.out"),
    Row<PadWithEdges<ir::PadMode::kReflect>>("aten.reflection_pad1d.out"),
    Row<PadWithEdges<ir::PadMode::kReflect>>("aten.reflection_pad2d.out"),
    Row<PadWithEdges<ir::PadMode::kReflect>>("aten.reflection_pad3d.out"),
    Row<Repeat>("aten.repeat.out"),
    Row<PadWithEdges<ir::PadMode::kEdge>>("aten.replication_pad1d.out"),
    Row<PadWithEdges<ir::PadMode::kEdge>>("aten.replication_pad2d.out"),
    Row<PadWithEdges<ir::PadMode::kEdge>>("aten.replication_pad3d.out"),
    Row<Roll>("aten.roll.out"),
    Row<SelectSlab>("aten.select_copy.int_out"),
    Row<SelectScatter>("aten.select_scatter.out"),
    Row<SliceOrTake>("aten.slice_copy.Tensor_out"),
    Row<SliceScatter>("aten.slice_scatter.out"),
    Row<SplitEvenly>("aten.split_copy.Tensor_out"),
    Row<SplitBySizes>("aten.split_with_sizes_copy.out"),
    Row<SqueezeAxis>("aten.squeeze_copy.dim_out"),
    Row<SqueezeAxes>("aten.squeeze_copy.dims_out"),
    Row<StackUp>("aten.stack.out"),
    Row<SwapMatrixAxes>("aten.t_copy.out"),
    Row<SwapAxes>("aten.transpose_copy.int_out"),
    Row<Unbind>("aten.unbind_copy.int_out"),
    Row<Unfold>("aten.unfold_copy.out"),
    Row<AddAxis>("aten.unsqueeze_copy.out"),
    Row<View>("aten.view_copy.out"),
};

}  // namespace

std::span<const Operator> MovementOperators() { return kMovementOperators; }

}  // namespace baton::executorch
