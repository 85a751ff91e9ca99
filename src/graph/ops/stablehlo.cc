// StableHLO's general forms of padding, gathering and scattering. Converters leave one in a file
// when no simpler operator does the same.

#include "graph/ops/stablehlo.h"

#include <algorithm>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

// (input, filler)
Status StablehloPad(const Operands& node) {
  const auto& [before, after, between] = node.attributes<StablehloPadAttributes>();
  Shape shape = node.input(0).shape;
  const auto fits = [&](const Shape& list, int64_t least) {
    return list.rank() == shape.rank() &&
           std::ranges::all_of(list, [=](int64_t n) { return n >= least && n <= kMaxDimension; });
  };
  if (!fits(before, -kMaxDimension) || !fits(after, -kMaxDimension) || !fits(between, 0)) {
    return InvalidArgument(shape, " cannot be padded by ", before, " before, ", after,
                           " after and ", between, " between its elements");
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t gaps = std::max<int64_t>(shape[axis] - 1, 0);
    // As in TFLite, cropping more than there is leaves nothing.
    shape[axis] =
        std::max<int64_t>(before[axis] + shape[axis] + gaps * between[axis] + after[axis], 0);
  }
  node.output().shape = shape;
  BATON_RETURN_IF_ERROR(CheckFiller(node, 1));
  return CheckLikeOutput(node, 0);
}

// (operand, indices)
Status StablehloGather(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const SliceStack stack, ReadSliceStack(node));
  const auto& attributes = node.attributes<SliceStackAttributes>();
  const Shape& slice = attributes.slice_shape;
  const auto fits = [](int64_t size, int64_t whole) { return size >= 0 && size <= whole; };
  if (!std::ranges::equal(slice, node.input(0).shape, fits) ||
      !std::ranges::all_of(attributes.dropped_axes,
                           [&](int64_t axis) { return slice[static_cast<int>(axis)] == 1; })) {
    return InvalidArgument(node.input(0).shape, " has no slice of shape ", slice,
                           " that can drop the axes ", attributes.dropped_axes);
  }
  Shape shape;
  for (int axis = 0; axis < stack.operand_axes.rank(); ++axis) {
    const auto along = static_cast<int>(stack.operand_axes[axis]);
    const auto across = static_cast<int>(stack.index_axes[axis]);
    shape.push_back(along != SliceStack::kAbsent ? slice[along] : node.input(1).shape[across]);
  }
  node.output().shape = shape;
  return CheckLikeOutput(node, 0);
}

// (operand, indices, updates)
Status StablehloScatter(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const SliceStack stack, ReadSliceStack(node));
  BATON_RETURN_IF_ERROR(CheckRank(node, 2, stack.index_axes.rank()));
  const Shape& updates = node.input(2).shape;
  for (int axis = 0; axis < updates.rank(); ++axis) {
    const auto across = static_cast<int>(stack.index_axes[axis]);
    if (across != SliceStack::kAbsent && updates[axis] != node.input(1).shape[across]) {
      return InvalidArgument("axis ", axis, " of the updates ", updates, " must match axis ",
                             across, " of the indices ", node.input(1).shape);
    }
  }
  if (node.attributes<SliceStackAttributes>().function) {
    BATON_RETURN_IF_ERROR(CheckType(node, 0, kCombinableTypes));
  }
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 2));
  return SameAsInput(node);
}

Status CheckDistinctAxes(const Shape& axes, std::string_view name, int rank) {
  const auto is_valid = [&](int64_t axis) {
    return axis >= 0 && axis < rank && std::ranges::count(axes, axis) == 1;
  };
  if (std::ranges::all_of(axes, is_valid)) return {};
  return InvalidArgument("its ", name, " axes ", axes, " must be distinct and below ", rank);
}

constexpr OpDefinition kStablehloOps[] = {
    {Op::kStablehloGather, "STABLEHLO_GATHER", {2}, kNumberTypes, StablehloGather},
    {Op::kStablehloPad, "STABLEHLO_PAD", {2}, kNumberTypes, StablehloPad},
    {Op::kStablehloScatter, "STABLEHLO_SCATTER", {3}, kNumberTypes, StablehloScatter},
};

}  // namespace

Result<SliceStack> ReadSliceStack(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckType(node, 1, kIndexTypes));
  const auto& [slice_axes, dropped_axes, indexed_axes, vector_axis, slice_shape, function,
               checks_indices] = node.attributes<SliceStackAttributes>();
  const int rank = node.input(0).rank();
  const Shape& indices = node.input(1).shape;
  const bool has_vectors = vector_axis < indices.rank();
  if (vector_axis < 0 || vector_axis > indices.rank() ||
      (has_vectors ? indices[static_cast<int>(vector_axis)] : 1) != indexed_axes.rank()) {
    return InvalidArgument("axis ", vector_axis, " of the indices ", indices,
                           " does not hold an index for each of the axes ", indexed_axes);
  }
  const int stack_rank = slice_axes.rank() + indices.rank() - (has_vectors ? 1 : 0);
  if (stack_rank > kMaxRank) {
    return ResourceExhausted("its slices take ", stack_rank, " axes; the limit is ", kMaxRank);
  }
  BATON_RETURN_IF_ERROR(CheckDistinctAxes(slice_axes, "slice", stack_rank));
  BATON_RETURN_IF_ERROR(CheckDistinctAxes(dropped_axes, "dropped", rank));
  BATON_RETURN_IF_ERROR(CheckDistinctAxes(indexed_axes, "indexed", rank));
  if (slice_axes.rank() + dropped_axes.rank() != rank || !std::ranges::is_sorted(slice_axes)) {
    return InvalidArgument("its slice axes ", slice_axes,
                           " must ascend, and with the dropped axes ", dropped_axes, " number ",
                           rank);
  }

  SliceStack stack;
  for (int axis = 0, along = 0, across = 0; axis < stack_rank; ++axis) {
    while (std::ranges::count(dropped_axes, along) > 0) ++along;
    if (across == vector_axis) ++across;
    const bool in_slice = std::ranges::count(slice_axes, axis) > 0;
    stack.operand_axes.push_back(in_slice ? along++ : SliceStack::kAbsent);
    stack.index_axes.push_back(in_slice ? SliceStack::kAbsent : across++);
  }
  return stack;
}

std::span<const OpDefinition> StablehloOps() { return kStablehloOps; }

}  // namespace baton
