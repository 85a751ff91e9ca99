#pragma once

#include "baton/status.h"
#include "graph/operands.h"
#include "graph/ops/padding.h"

namespace baton {

// Of DEPTH_TO_SPACE and SPACE_TO_DEPTH.
struct DepthBlockAttributes {
  int block_size = 0;
};

struct ReverseSequenceAttributes {
  int sequence_axis = 0;
  int batch_axis = 0;
};

// Axis i of the result is axis `axes[i]` of `shape`.
Shape Permuted(const Shape& shape, const Shape& axes);

// The distinct axes of input 0 that input 1 lists, counted from the front.
Result<Shape> ListedAxes(const Operands& node);

// For each axis of the output of a TRANSPOSE, its stride in the input.
Shape TransposedStrides(const Operands& node);

// The output's elements seen with another shape, and the stride of each of its axes in the input.
struct Traversal {
  Shape shape;
  Shape strides;
};

// Of DEPTH_TO_SPACE or SPACE_TO_DEPTH.
Traversal DepthSpaceSwap(const Operands& node);

// How SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND cut the axes after the first into blocks.
struct SpaceBlocks {
  Shape block;
  Margins margins;  // By which the blocks overhang the space.
};

Result<SpaceBlocks> ReadSpaceBlocks(const Operands& node);

}  // namespace baton
