// Operators that add margins, and those that trade space for batches, which have margins too.

#include "graph/ops/padding.h"

#include <span>

#include "base/errors.h"
#include "delegates/gpu/common/lowering.h"
#include "delegates/gpu/common/lowering/movement.h"
#include "graph/ops/rearranging.h"

namespace baton::gpu {
namespace {

struct Border {
  Value filler;
  bool mirrors = false;  // In place of the filler.
  bool repeats_edge = false;
};

Value ZeroIn(Builder& b, const Units& units) {
  return b.Constant({}, [](std::span<float> /*zero*/) {}).In(units);
}

// `x` at `corner` in a value of `shape`.
Value Surround(Builder& b, const Value& x, const Shape& corner, const Shape& shape,
               const Border& border) {
  if (shape == x.shape) return x;
  const int last = shape.rank() - 1;
  int first = 0;
  while (shape[first] == x.shape[first] && first < last) ++first;
  const bool whole_slices = border.mirrors ? shape[last] == x.channels() : corner[last] % 4 == 0;
  Call call = {.shader = "pad",
               .inputs = {x, border.filler},
               .shape = shape,
               .units = x.units,
               .options = {whole_slices ? 1 : 0},
               .arguments = {Ints(x.pixels(), last - first, border.mirrors ? 1 : 0,
                                  border.repeats_edge ? 0 : 1)}};
  for (int axis = last; axis >= first; --axis) {
    call.arguments.push_back(Ints(x.shape[axis], corner[axis], shape[axis]));
  }
  return b.Run(call);
}

Status LowerPad(Builder& b) {
  const Operands& node = b.node();
  const Shape& shape = node.output().shape;
  Border border = {ZeroIn(b, Units::Of(node.output())), node.op() == Op::kMirrorPad,
                   node.attributes<MirrorPadAttributes>().repeats_edge};
  if (node.has_input(2)) {
    BATON_ASSIGN_OR_RETURN(border.filler, b.Input(2));
  }
  if (node.input(0).elements() == 0) {
    return b.SetOutput(b.BroadcastTo(b.Reshape(border.filler, {}), shape));
  }
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  return b.SetOutput(Surround(b, x, PadMargins(node)->before, shape, border));
}

// The space of SPACE_TO_BATCH_ND or BATCH_TO_SPACE_ND with its margins, which whole blocks fill.
struct BlockedSpace {
  Shape shape;
  Shape corner;  // Of the space without them.
  // The same elements as [batch, blocks along an axis, its block's size, ..., all the rest].
  Shape divided;
  // The axes of `divided` in the order in which the batches have them.
  Shape order;
};

Result<BlockedSpace> DivideSpace(const Operands& node, const Shape& space) {
  constexpr int kMostAxes = (kMaxRank - 2) / 2;
  const auto [block, margins] = *ReadSpaceBlocks(node);
  const int axes = block.rank();
  if (axes > kMostAxes) {
    return Unimplemented("its blocks have ", axes, " axes; the GPU takes up to ", kMostAxes);
  }
  BlockedSpace blocked = {space, Shape::Filled(space.rank(), 0), {space[0]}, {}};
  for (int i = 0; i < axes; ++i) {
    blocked.corner[i + 1] = margins.before[i];
    blocked.shape[i + 1] += margins.before[i] + margins.after[i];
    blocked.divided.push_back(blocked.shape[i + 1] / block[i]);
    blocked.divided.push_back(block[i]);
    blocked.order.push_back(2 * i + 2);
  }
  blocked.divided.push_back(space.Product(axes + 1, space.rank()));
  blocked.order.push_back(0);
  for (int i = 0; i <= axes; ++i) blocked.order.push_back(2 * i + 1);
  return blocked;
}

Status LowerSpaceToBatch(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  BATON_ASSIGN_OR_RETURN(const BlockedSpace space, DivideSpace(b.node(), x.shape));
  const Value padded = Surround(b, x, space.corner, space.shape, {ZeroIn(b, x.units)});
  return b.SetOutput(b.Rearrange(padded, b.node().output().shape,
                                 Permuted(space.divided, space.order),
                                 Permuted(space.divided.Strides(), space.order)));
}

Status LowerBatchToSpace(Builder& b) {
  const Shape& shape = b.node().output().shape;
  BATON_ASSIGN_OR_RETURN(const Value x, CopiedInput(b));
  BATON_ASSIGN_OR_RETURN(const BlockedSpace space, DivideSpace(b.node(), shape));
  const Shape in_batches = Permuted(space.divided, space.order).Strides();
  Shape strides = in_batches;
  for (int i = 0; i < strides.rank(); ++i)
    strides[static_cast<int>(space.order[i])] = in_batches[i];
  const Value padded = b.Rearrange(x, space.shape, space.divided, strides);
  return b.SetOutput(Crop(b, padded, space.corner, shape));
}

constexpr Lowering kPaddingLowerings[] = {
    {Op::kBatchToSpaceNd, kMovableTypes, LowerBatchToSpace},
    {Op::kMirrorPad, kMovableTypes, LowerPad},
    {Op::kPad, kMovableTypes, LowerPad},
    {Op::kPadv2, kMovableTypes, LowerPad},
    {Op::kSpaceToBatchNd, kMovableTypes, LowerSpaceToBatch},
};

}  // namespace

std::span<const Lowering> PaddingLowerings() { return kPaddingLowerings; }

}  // namespace baton::gpu
