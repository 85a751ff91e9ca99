// Operators that put the elements of one tensor in another order, or repeat them.

#include "graph/ops/rearranging.h"

#include <algorithm>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"
#include "graph/ops/movement.h"

namespace baton {
namespace {

// (input, permutation)
Status Transpose(const Operands& node) {
  const Shape& input = node.input(0).shape;
  BATON_RETURN_IF_ERROR(CheckShape(node, 1, {input.rank()}));
  BATON_ASSIGN_OR_RETURN(const Shape axes, ListedAxes(node));
  node.output().shape = Permuted(input, axes);
  return CheckLikeOutput(node, 0);
}

// (input, lengths)
Status ReverseSequence(const Operands& node) {
  const auto& options = node.attributes<ReverseSequenceAttributes>();
  const Shape& input = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const int sequence, ResolveAxis(options.sequence_axis, input.rank()));
  BATON_ASSIGN_OR_RETURN(const int batch, ResolveAxis(options.batch_axis, input.rank()));
  if (sequence == batch)
    return InvalidArgument("axis ", batch, " is both the batch and the sequence");
  BATON_RETURN_IF_ERROR(CheckType(node, 1, kIndexTypes));
  BATON_RETURN_IF_ERROR(CheckShape(node, 1, {input[batch]}));
  return SameAsInput(node);
}

// (input, multiples)
Status Tile(const Operands& node) {
  Shape output = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const Shape multiples, ReadIndices(node, 1));
  BATON_RETURN_IF_ERROR(CheckShape(node, 1, {output.rank()}));
  BATON_RETURN_IF_ERROR(multiples.Check());
  for (int axis = 0; axis < output.rank(); ++axis) output[axis] *= multiples[axis];
  node.output().shape = output;
  return CheckLikeOutput(node, 0);
}

// (input, shape)
Status BroadcastTo(const Operands& node) {
  const Shape& input = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const Shape output, ReadIndices(node, 1));
  if (const Result<Shape> both = Broadcast(input, output); !both.ok() || *both != output) {
    return InvalidArgument(input, " cannot be broadcast to ", output);
  }
  node.output().shape = output;
  return CheckLikeOutput(node, 0);
}

Result<int64_t> DepthBlockSize(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 4));
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 0));
  const int size = node.attributes<DepthBlockAttributes>().block_size;
  BATON_RETURN_IF_ERROR(CheckPositive({size, size}, "block"));
  BATON_RETURN_IF_ERROR(Shape{int64_t{size} * size}.Check());
  return size;
}

Status DepthToSpace(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const int64_t size, DepthBlockSize(node));
  const Shape& input = node.input(0).shape;
  if (input[3] % (size * size) != 0) {
    return InvalidArgument("the channels of ", input, " do not fill blocks of ", size, "x", size);
  }
  node.output().shape = {input[0], input[1] * size, input[2] * size, input[3] / (size * size)};
  return {};
}

Status SpaceToDepth(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const int64_t size, DepthBlockSize(node));
  const Shape& input = node.input(0).shape;
  if (input[1] % size != 0 || input[2] % size != 0) {
    return InvalidArgument("the pixels of ", input, " do not fill blocks of ", size, "x", size);
  }
  node.output().shape = {input[0], input[1] / size, input[2] / size, input[3] * size * size};
  return {};
}

// (input, block, padding)
Status SpaceToBatch(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const SpaceBlocks blocks, ReadSpaceBlocks(node));
  Shape output = node.input(0).shape;
  output[0] *= blocks.block.elements();
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const int64_t padded = output[i + 1] + blocks.margins.before[i] + blocks.margins.after[i];
    if (padded % blocks.block[i] != 0) {
      return InvalidArgument("axis ", i + 1, " is padded to ", padded, ", which is no multiple of ",
                             blocks.block[i]);
    }
    output[i + 1] = padded / blocks.block[i];
  }
  node.output().shape = output;
  return CheckLikeOutput(node, 0);
}

// (input, block, crops)
Status BatchToSpace(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const SpaceBlocks blocks, ReadSpaceBlocks(node));
  Shape output = node.input(0).shape;
  if (output[0] % blocks.block.elements() != 0) {
    return InvalidArgument("a batch of ", output[0], " does not fill blocks of ", blocks.block);
  }
  output[0] /= blocks.block.elements();
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const int64_t size = output[i + 1] * blocks.block[i];
    const int64_t cropped = blocks.margins.before[i] + blocks.margins.after[i];
    if (cropped > size) {
      return InvalidArgument("axis ", i + 1, " has ", size, " elements, and cannot lose ", cropped);
    }
    output[i + 1] = size - cropped;
  }
  node.output().shape = output;
  return CheckLikeOutput(node, 0);
}

constexpr OpDefinition kRearrangingOps[] = {
    {Op::kBatchToSpaceNd, "BATCH_TO_SPACE_ND", {3}, kMovableTypes, BatchToSpace, {1, 2}},
    {Op::kBroadcastTo, "BROADCAST_TO", {2}, kMovableTypes, BroadcastTo, {1}},
    {Op::kDepthToSpace, "DEPTH_TO_SPACE", {1}, kMovableTypes, DepthToSpace},
    {Op::kReverseSequence, "REVERSE_SEQUENCE", {2}, kMovableTypes, ReverseSequence},
    // The axes do not bear on the shape, so the kernel checks them.
    {Op::kReverseV2, "REVERSE_V2", {2}, kMovableTypes, SameAsInput},
    {Op::kSpaceToBatchNd, "SPACE_TO_BATCH_ND", {3}, kMovableTypes, SpaceToBatch, {1, 2}},
    {Op::kSpaceToDepth, "SPACE_TO_DEPTH", {1}, kMovableTypes, SpaceToDepth},
    {Op::kTile, "TILE", {2}, kMovableTypes, Tile, {1}},
    {Op::kTranspose, "TRANSPOSE", {2}, kMovableTypes, Transpose, {1}},
};

}  // namespace

Shape Permuted(const Shape& shape, const Shape& axes) {
  Shape permuted;
  for (int64_t axis : axes) permuted.push_back(shape[static_cast<int>(axis)]);
  return permuted;
}

Result<Shape> ListedAxes(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const Shape listed, ReadIndices(node, 1));
  Shape axes;
  for (int64_t entry : listed) {
    BATON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(entry, node.input(0).rank()));
    if (std::ranges::count(axes, axis) > 0)
      return InvalidArgument(listed, " lists axis ", axis, " twice");
    axes.push_back(axis);
  }
  return axes;
}

Shape TransposedStrides(const Operands& node) {
  return Permuted(node.input(0).shape.Strides(), *ListedAxes(node));
}

// Both swap the middle two axes of
// [block rows, blocks in a row, rows in a block, elements in a row of a block].
Traversal DepthSpaceSwap(const Operands& node) {
  const bool to_space = node.op() == Op::kDepthToSpace;
  const Shape& deep = (to_space ? node.input(0) : node.output()).shape;
  const int64_t size = node.attributes<DepthBlockAttributes>().block_size;
  const Shape shape = {deep[0] * deep[1], to_space ? size : deep[2], to_space ? deep[2] : size,
                       deep[3] / size};
  return {shape, {shape.Product(1, 4), shape[3], shape[1] * shape[3], 1}};
}

Result<SpaceBlocks> ReadSpaceBlocks(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const Shape block, ReadIndices(node, 1));
  BATON_RETURN_IF_ERROR(CheckMinRank(node, 0, block.rank() + 1));
  if (!block.Check().ok() || block.elements() == 0 || block.elements() > kMaxDimension) {
    return InvalidArgument("the block ", block, " must have from 1 to ", kMaxDimension,
                           " elements");
  }
  BATON_ASSIGN_OR_RETURN(const Margins margins, ReadMargins(node, 2, block.rank()));
  return SpaceBlocks{block, margins};
}

std::span<const OpDefinition> RearrangingOps() { return kRearrangingOps; }

}  // namespace baton
