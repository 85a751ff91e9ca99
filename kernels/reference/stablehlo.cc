#include "graph/ops/stablehlo.h"

#include <algorithm>

#include "base/errors.h"
#include "kernels/reference/combine.h"
#include "kernels/reference/copy.h"
#include "kernels/reference/families.h"
#include "kernels/reference/walk.h"

namespace baton::reference {
namespace {

Status StablehloPad(const Operands& node) {
  const auto& [before, after, between] = node.attributes<StablehloPadAttributes>();
  const TensorView& output = node.output();
  Fill(output.shape, &node.input(1), {output});
  Strided from = {node.input(0)};
  Strided to = {output};
  Shape kept = node.input(0).shape;
  for (int axis = 0; axis < kept.rank(); ++axis) {
    const int64_t step = between[axis] + 1;
    const auto elements_before = [&](int64_t place) {
      return std::min(CeilDiv(std::max<int64_t>(place - before[axis], 0), step), kept[axis]);
    };
    const int64_t first = elements_before(0);
    kept[axis] = elements_before(output.shape[axis]) - first;
    if (kept[axis] == 0) return {};
    from.offset += first * from.strides[axis];
    to.offset += (before[axis] + first * step) * to.strides[axis];
    to.strides[axis] *= kept[axis] > 1 ? step : 0;
  }
  Copy(kept, from, to);
  return {};
}

// Calls `visit(start, shape, slice)` with each slice's position and shape in the operand, and its
// elements in `stack`. The position is as the indices have it, and may lie outside.
template <typename Visit>
void ForEachSlice(const Operands& node, const TensorView& stack, Visit visit) {
  if (stack.elements() == 0) return;
  const auto& attributes = node.attributes<SliceStackAttributes>();
  const SliceStack axes = *ReadSliceStack(node);
  const TensorView& indices = node.input(1);
  const Shape index_strides = indices.shape.Strides();
  const Shape stack_strides = stack.shape.Strides();
  const int rank = node.input(0).rank();

  Walk<2> slices;
  Shape shape = Shape::Filled(rank, 1);
  Shape strides = Shape::Filled(rank, 0);
  for (int axis = 0; axis < stack.rank(); ++axis) {
    if (const auto along = static_cast<int>(axes.operand_axes[axis]);
        along != SliceStack::kAbsent) {
      shape[along] = stack.shape[axis];
      strides[along] = stack_strides[axis];
    } else {
      const auto across = static_cast<int>(axes.index_axes[axis]);
      slices.Append({stack.shape[axis], {index_strides[across], stack_strides[axis]}});
    }
  }
  const auto vector_axis = static_cast<int>(attributes.vector_axis);
  const int64_t vector_stride = vector_axis < indices.rank() ? index_strides[vector_axis] : 0;
  slices.ForEach([&](const Walk<2>::Offsets& at) {
    Shape start = Shape::Filled(rank, 0);
    for (int i = 0; i < attributes.indexed_axes.rank(); ++i) {
      start[static_cast<int>(attributes.indexed_axes[i])] =
          indices.index(at[0] + i * vector_stride);
    }
    visit(start, shape, Strided{stack, strides, at[1]});
  });
}

// By the operator's definition, a slice that would stick out is moved back inside.
Status StablehloGather(const Operands& node) {
  const Strided operand = {node.input(0)};
  ForEachSlice(node, node.output(), [&](Shape start, const Shape& shape, const Strided& slice) {
    for (int axis = 0; axis < start.rank(); ++axis) {
      start[axis] = std::clamp<int64_t>(start[axis], 0, operand.tensor.shape[axis] - shape[axis]);
    }
    Copy(shape, operand.At(start), slice);
  });
  return {};
}

void CombineInto(Combiner function, const Shape& shape, const Strided& from, const Strided& to) {
  if (to.tensor.type() == DataType::kBool && function == Combiner::kAdd) function = Combiner::kAny;
  WithCombinableType(to.tensor.type(), [&]<typename T>(T) {
    const auto combine = [&](const Walk<2>::Offsets& at) {
      T& element = to.tensor.as<T>()[at[1]];
      element = Combine(function, element, from.tensor.as<T>()[at[0]]);
    };
    Walk<2>{shape, {from.strides, to.strides}}.ForEach(combine, {from.offset, to.offset});
  });
}

Status CheckSlicesFit(const Operands& node) {
  const Shape& sizes = node.input(0).shape;
  Status status;
  ForEachSlice(node, node.input(2), [&](const Shape& start, const Shape& shape, const Strided&) {
    for (int axis = 0; axis < start.rank() && status.ok(); ++axis) {
      if (start[axis] >= 0 && start[axis] <= sizes[axis] - shape[axis]) continue;
      status = InvalidArgument("index ", start[axis], " is out of range for an axis of size ",
                               sizes[axis]);
    }
  });
  return status;
}

// By the operator's definition, the updates that fall outside are dropped.
Status StablehloScatter(const Operands& node) {
  const std::optional<Combiner> function = node.attributes<SliceStackAttributes>().function;
  if (node.attributes<SliceStackAttributes>().checks_indices) {
    BATON_RETURN_IF_ERROR(CheckSlicesFit(node));
  }
  const Strided output = {node.output()};
  CopyAll(node.input(0), node.output());
  ForEachSlice(node, node.input(2), [&](Shape start, Shape shape, Strided slice) {
    for (int axis = 0; axis < start.rank(); ++axis) {
      const int64_t size = output.tensor.shape[axis];
      if (start[axis] >= size || start[axis] <= -shape[axis]) return;
      const int64_t first = std::max<int64_t>(start[axis], 0);
      slice.offset += (first - start[axis]) * slice.strides[axis];
      shape[axis] = std::min(start[axis] + shape[axis], size) - first;
      start[axis] = first;
    }
    if (function) {
      CombineInto(*function, shape, slice, output.At(start));
    } else {
      Copy(shape, slice, output.At(start));
    }
  });
  return {};
}

constexpr Kernel kStablehloKernels[] = {
    {Op::kStablehloGather, StablehloGather},
    {Op::kStablehloPad, StablehloPad},
    {Op::kStablehloScatter, StablehloScatter},
};

}  // namespace

std::span<const Kernel> StablehloKernels() { return kStablehloKernels; }

}  // namespace baton::reference
