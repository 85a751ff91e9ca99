#include "graph/ops/rearranging.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/errors.h"
#include "kernels/reference/copy.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"

namespace baton::reference {
namespace {

Status Transpose(const Operands& node) {
  Copy(node.output().shape, {node.input(0), TransposedStrides(node)}, {node.output()});
  return {};
}

// Makes `view` run backwards over its first `size` elements along `axis`.
void Flip(Strided& view, int axis, int64_t size) {
  view.offset += (size - 1) * view.strides[axis];
  view.strides[axis] *= -1;
}

Status Reverse(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const Shape axes, ListedAxes(node));
  const Shape& shape = node.output().shape;
  Strided from = {node.input(0)};
  for (int i = 0; i < axes.rank(); ++i) {
    const auto axis = static_cast<int>(axes[i]);
    Flip(from, axis, shape[axis]);
  }
  Copy(shape, from, {node.output()});
  return {};
}

Status ReverseSequence(const Operands& node) {
  const auto& options = node.attributes<ReverseSequenceAttributes>();
  const TensorView& input = node.input(0);
  const int sequence = *ResolveAxis(options.sequence_axis, input.rank());
  const int batch = *ResolveAxis(options.batch_axis, input.rank());
  const Shape strides = input.shape.Strides();
  CopyAll(input, node.output());
  Shape reversed = input.shape;
  reversed[batch] = 1;
  for (int64_t i = 0; i < input.shape[batch]; ++i) {
    const int64_t length = reversed[sequence] = node.input(1).index(i);
    if (length < 0 || length > input.shape[sequence]) {
      return InvalidArgument("the length ", length, " is not from 0 to ", input.shape[sequence]);
    }
    Strided from = {input, strides, i * strides[batch]};
    Flip(from, sequence, length);
    Copy(reversed, from, {node.output(), strides, i * strides[batch]});
  }
  return {};
}

// Copies the input to one corner, and doubles what is there until each axis is full.
Status Tile(const Operands& node) {
  const Strided corner = {node.output()};
  const Shape& whole = node.output().shape;
  Shape written = node.input(0).shape;
  Copy(written, {node.input(0)}, corner);
  for (int axis = whole.rank() - 1; axis >= 0; --axis) {
    while (written[axis] < whole[axis]) {
      Shape more = written;
      more[axis] = std::min(written[axis], whole[axis] - written[axis]);
      Copy(more, corner, {node.output(), corner.strides, written[axis] * corner.strides[axis]});
      written[axis] += more[axis];
    }
  }
  return {};
}

Status BroadcastTo(const Operands& node) {
  const TensorView& output = node.output();
  Copy(output.shape, {node.input(0), BroadcastStrides(node.input(0).shape, output.rank())},
       {output});
  return {};
}

Status SwapDepthAndSpace(const Operands& node) {
  const auto [shape, strides] = DepthSpaceSwap(node);
  Copy(shape, {node.input(0), strides}, {node.output(), shape.Strides()});
  return {};
}

// Each position in a block has its own batch of images, made of that position in every block.
Status SwapBatchAndSpace(const Operands& node) {
  const bool to_space = node.op() == Op::kBatchToSpaceNd;
  const TensorView& space = to_space ? node.output() : node.input(0);
  const TensorView& batches = to_space ? node.input(0) : node.output();
  const auto [block, margins] = *ReadSpaceBlocks(node);
  if (!to_space && space.elements() < batches.elements()) FillWithZero(batches);
  const int64_t positions = space.elements() > 0 ? block.elements() : 0;
  const Shape block_strides = block.Strides();
  for (int64_t position = 0; position < positions; ++position) {
    Shape shape = space.shape;
    Strided in_space = {space};
    Strided in_batches = {.tensor = batches, .offset = position * (batches.elements() / positions)};
    for (int i = 0; i < block.rank(); ++i) {
      const int axis = i + 1;
      // Where the position falls in the first block, and how many blocks have it in the margin.
      const int64_t origin = position / block_strides[i] % block[i] - margins.before[i];
      const int64_t skipped = CeilDiv(std::max<int64_t>(-origin, 0), block[i]);
      const int64_t first = std::min(origin + skipped * block[i], space.shape[axis]);
      shape[axis] = CeilDiv(space.shape[axis] - first, block[i]);
      in_batches.offset += skipped * in_batches.strides[axis];
      in_space.offset += first * in_space.strides[axis];
      in_space.strides[axis] *= block[i];
    }
    Copy(shape, to_space ? in_batches : in_space, to_space ? in_space : in_batches);
  }
  return {};
}

constexpr Kernel kRearrangingKernels[] = {
    {Op::kBatchToSpaceNd, SwapBatchAndSpace},
    {Op::kBroadcastTo, BroadcastTo},
    {Op::kDepthToSpace, SwapDepthAndSpace},
    {Op::kReverseSequence, ReverseSequence},
    {Op::kReverseV2, Reverse},
    {Op::kSpaceToBatchNd, SwapBatchAndSpace},
    {Op::kSpaceToDepth, SwapDepthAndSpace},
    {Op::kTile, Tile},
    {Op::kTranspose, Transpose},
};

}  // namespace

std::span<const Kernel> RearrangingKernels() { return kRearrangingKernels; }

}  // namespace baton::reference
