#include "import/idioms/indexing.h"

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/stablehlo.h"
#include "import/idioms/functions.h"

namespace baton::ir {
namespace {

// For each element of a tensor of `sizes`, its coordinate along the axis.
Value Coordinate(Value sizes, int rank, int axis, DataType type) {
  Shape line = Shape::Filled(rank, 1);
  line[axis] = -1;
  const Value positions = Cast(Iota(Slice(sizes, {{0, axis, axis + 1}})), type);
  return Expand(Reshape(positions, sizes.builder().Indices(line)), sizes);
}

// The coordinates in x that each of GatherElements' indices stands for, along a new last axis.
Value ElementCoordinates(Value x, Value indices, int64_t axis) {
  x.builder().Assume(indices, OfRank(x.rank()));
  const Value own = FromFront(indices, Dim(x, axis));
  std::vector<Value> coordinates;
  for (int other = 0; other < x.rank(); ++other) {
    coordinates.push_back(
        other == x.Axis(axis) ? own : Coordinate(ShapeOf(indices), x.rank(), other, own.type()));
  }
  return x.builder().ok() ? Stack(coordinates, -1) : x;
}

// How many axes of x, from `first` on, the vectors in the indices address.
int AddressedAxes(Value x, Value indices, int64_t first) {
  const int64_t count = indices.FixedSize(-1);
  if (first >= 0 && first < indices.rank() && count <= x.rank() - first) {
    return static_cast<int>(count);
  }
  x.builder().Fail(InvalidArgument("indices of ", Counted(count, "coordinate"),
                                   " do not fit a tensor of rank ", x.rank(), " from axis ",
                                   first));
  return 0;
}

// The coordinates count from the front.
Value Scatter(Value x, Value coordinates, Value updates, std::optional<Combiner> combiner) {
  Builder& b = x.builder();
  const int addressed = AddressedAxes(x, coordinates, 0);
  SliceStackAttributes stack = {.dropped_axes = AllAxes(addressed),
                                .indexed_axes = AllAxes(addressed),
                                .vector_axis = coordinates.rank() - 1,
                                .function = combiner,
                                .checks_indices = true};
  b.Assume(updates, OfRank(coordinates.rank() - 1 + x.rank() - addressed));
  for (int axis = addressed; axis < x.rank() && b.ok(); ++axis) {
    stack.slice_axes.push_back(stack.vector_axis + axis - addressed);
    const int64_t size = updates.size(stack.slice_axes.back());
    if (size == x.size(axis) || size == kOpen || x.size(axis) == kOpen) continue;
    return b.Fail(InvalidArgument("its updates have ", Counted(size, "element"), " along axis ",
                                  axis, " of its input, which has ", x.size(axis)));
  }
  return b.Emit(Op::kStablehloScatter, {x, coordinates, updates}, stack);
}

// Reads the last axis as matrices of `rows` by `columns`, and transposes them. One may be -1.
Value ShuffleChannels(Value image, int64_t rows, int64_t columns) {
  const Value matrices = Reshape(image, {Dims(image, 0, -1), rows, columns});
  return ReshapeLike(MoveAxis(matrices, -1, -2), image);
}

// The IR's operators have a block's pixels outermost.
Value SwapDepthAndSpace(Op op, Value x, int64_t block, bool channels_outermost) {
  constexpr int64_t kMaxBlock = 1 << 15;
  if (block < 1 || block > kMaxBlock) {
    return x.builder().Fail(
        InvalidArgument("its block size is ", block, ", but must be from 1 to ", kMaxBlock));
  }
  const int64_t area = block * block;
  Value image = Transpose(x, {0, 2, 3, 1});
  if (channels_outermost && op == Op::kDepthToSpace) image = ShuffleChannels(image, -1, area);
  image = Apply(op, image, DepthBlockAttributes{static_cast<int>(block)});
  if (channels_outermost && op == Op::kSpaceToDepth) image = ShuffleChannels(image, area, -1);
  return Transpose(image, {0, 3, 1, 2});
}

}  // namespace

Value FromFront(Value indices, Value size) {
  Builder& b = indices.builder();
  if (indices.is_float() || indices.type() == DataType::kBool) {
    return b.Fail(InvalidArgument("its indices are ", indices.type(), ", but must be integers"));
  }
  if (!kIndexTypes.contains(indices.type())) indices = Cast(indices, DataType::kInt64);
  const std::optional<std::vector<int64_t>> known = indices.Integers();
  if (known && std::ranges::all_of(*known, [](int64_t index) { return index >= 0; }))
    return indices;
  // A scalar index has to stay one.
  if (size.outline() == Shape{1}) size = Squeeze(size, {0});
  return Select(Less(indices, 0), indices + Cast(size, indices.type()), indices);
}

Value Take(Value x, Value indices, int64_t axis) {
  return Gather(x, FromFront(indices, Dim(x, axis)), axis);
}

Value GatherElements(Value x, Value indices, int64_t axis) {
  return x.builder().Emit(Op::kGatherNd, {x, ElementCoordinates(x, indices, axis)});
}

Value GatherNd(Value x, Value indices, int64_t batch_axes) {
  Builder& b = x.builder();
  const int addressed = AddressedAxes(x, indices, batch_axes);
  if (!b.ok()) return x;
  const Value own = FromFront(indices, Dims(x, batch_axes, batch_axes + addressed));
  std::vector<Value> coordinates;
  for (int axis = 0; axis < batch_axes; ++axis) {
    const Value batch = Coordinate(Dims(own, 0, -1), indices.rank() - 1, axis, own.type());
    coordinates.push_back(Unsqueeze(batch, {-1}));
  }
  coordinates.push_back(own);
  return b.Emit(Op::kGatherNd, {x, Concat(coordinates, -1)});
}

Value ScatterElements(Value x, Value indices, Value updates, int64_t axis,
                      std::optional<Combiner> combiner) {
  Builder& b = x.builder();
  const Value coordinates = ElementCoordinates(x, indices, axis);
  if (!IsFixed(indices.outline()) || updates.outline() != indices.outline()) {
    updates =
        b.Emit(Op::kSlice, {updates, b.Indices(Shape::Filled(x.rank(), 0)), ShapeOf(indices)});
  }
  return Scatter(x, coordinates, updates, combiner);
}

Value ScatterNd(Value x, Value indices, Value updates, std::optional<Combiner> combiner) {
  const Value sizes = Dims(x, 0, AddressedAxes(x, indices, 0));
  return Scatter(x, FromFront(indices, sizes), updates, combiner);
}

Value ArgExtreme(Op op, Value x, int64_t axis, bool keep_dims, bool last) {
  Builder& b = x.builder();
  const int resolved = x.Axis(axis);
  const Value named = b.Constant<int32_t>({1}, {resolved});
  const Value searched = last ? b.Emit(Op::kReverseV2, {x, named}) : x;
  Value position = b.Emit(op, {searched, named}, {}, {DataType::kInt64});
  if (last) position = Squeeze(Dim(x, resolved), {0}) - 1 - position;
  return keep_dims ? Unsqueeze(position, {resolved}) : position;
}

std::pair<Value, Value> TopK(Value x, Value k, int64_t axis, bool largest) {
  Builder& b = x.builder();
  // Unlike negation, BitwiseNot reverses the order of all integers.
  const auto ordered = [&](Value y) { return largest ? y : y.is_float() ? -y : BitwiseNot(y); };
  const Value count = AsScalar(Cast(k, DataType::kInt64));
  const std::vector<Value> found = b.EmitAll(Op::kTopKV2, {ordered(MoveAxis(x, axis, -1)), count},
                                             {}, {{x.type()}, {DataType::kInt32}});
  return {MoveAxis(ordered(found[0]), -1, axis),
          MoveAxis(Cast(found[1], DataType::kInt64), -1, axis)};
}

Value Triangle(Value x, Value shift, bool upper) {
  const Value diagonals = Iota(Dim(x, -1)) - Unsqueeze(Iota(Dim(x, -2)), {1});
  const Value kept = Combine(upper ? Op::kGreaterEqual : Op::kLessEqual, diagonals,
                             AsScalar(Cast(shift, DataType::kInt64)));
  return Select(kept, x, 0);
}

Value DepthToSpace(Value x, int64_t block, bool channels_outermost) {
  return SwapDepthAndSpace(Op::kDepthToSpace, x, block, channels_outermost);
}

Value SpaceToDepth(Value x, int64_t block, bool channels_outermost) {
  return SwapDepthAndSpace(Op::kSpaceToDepth, x, block, channels_outermost);
}

}  // namespace baton::ir
