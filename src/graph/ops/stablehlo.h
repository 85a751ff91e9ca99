#pragma once

#include <cstdint>
#include <optional>

#include "baton/status.h"
#include "graph/operands.h"
#include "graph/ops/combiner.h"

namespace baton {

// How many elements go before, after and between those of each axis. A negative margin crops.
struct StablehloPadAttributes {
  Shape before = {};
  Shape after = {};
  Shape between = {};
};

// STABLEHLO_GATHER and STABLEHLO_SCATTER move slices between an operand and a stack of them. Each
// vector in the indices says where one slice starts.
struct SliceStackAttributes {
  // The stack's axes that run along a slice. The others are those of the indices.
  Shape slice_axes = {};
  // The operand's axes that the stack lacks. A slice has one element along each.
  Shape dropped_axes = {};
  // The operand's axis for each element of a vector. Along others, slices start at 0.
  Shape indexed_axes = {};
  // The axis of the indices that vectors lie along. Their rank stands for vectors of one element.
  int64_t vector_axis = 0;
  // Gather only.
  Shape slice_shape = {};
  // Scatter only. Without one, an update replaces the element.
  std::optional<Combiner> function = {};
  // Scatter only. A slice that does not lie wholly inside is an error. Otherwise what falls outside
  // is dropped.
  bool checks_indices = false;
};

// Which axes of the operand and the indices those of the stack stand for.
struct SliceStack {
  static constexpr int kAbsent = -1;

  Shape operand_axes;  // For each of the stack's axes, or kAbsent.
  Shape index_axes;    // Likewise. Each axis is absent from one of the two.
};

Result<SliceStack> ReadSliceStack(const Operands& node);

}  // namespace baton
