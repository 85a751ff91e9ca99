// Operators that join tensors, and cut them up.

#include "graph/ops/movement.h"

#include <bit>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

Status Pack(const Operands& node) {
  const Shape& first = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const int axis,
                         ResolveAxis(node.attributes<AxisAttributes>().axis, first.rank() + 1));
  for (int i = 0; i < node.input_count(); ++i) {
    BATON_RETURN_IF_ERROR(CheckLikeOutput(node, i));
    BATON_RETURN_IF_ERROR(CheckShape(node, i, first));
  }
  node.output().shape = WithAxis(first, axis, node.input_count());
  return {};
}

// Scalars are joined into a vector.
Status Concatenation(const Operands& node) {
  if (node.input(0).rank() == 0) return Pack(node);
  const Shape& first = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const int axis,
                         ResolveAxis(node.attributes<AxisAttributes>().axis, first.rank()));
  Shape output = first;
  output[axis] = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    BATON_RETURN_IF_ERROR(CheckLikeOutput(node, i));
    const Shape& shape = node.input(i).shape;
    Shape expected = first;
    expected[axis] = shape[axis];
    if (shape != expected) {
      return InvalidArgument("input ", i, " is ", shape, " but input 0 is ", first,
                             "; they may differ only along axis ", axis);
    }
    output[axis] += shape[axis];
  }
  node.output().shape = output;
  return {};
}

// Makes output `i` a piece of `whole`.
Status SetPiece(const Operands& node, int i, const TensorView& whole, const Shape& shape) {
  node.output(i).shape = shape;
  BATON_RETURN_IF_ERROR(CheckOutputType(node, {whole.type()}, i));
  BATON_RETURN_IF_ERROR(CheckPerTensor(whole, "the input"));
  return CheckPerTensor(node.output(i), "an output");
}

Status Unpack(const Operands& node) {
  const TensorView& whole = node.input(0);
  BATON_ASSIGN_OR_RETURN(const int axis,
                         ResolveAxis(node.attributes<AxisAttributes>().axis, whole.rank()));
  if (whole.shape[axis] != node.output_count()) {
    return InvalidArgument("axis ", axis, " of ", whole.shape, " cannot be unpacked into ",
                           Counted(node.output_count(), "output"));
  }
  const Shape piece = Joined(whole.shape.dims().first(axis), whole.shape.dims().subspan(axis + 1));
  for (int i = 0; i < node.output_count(); ++i)
    BATON_RETURN_IF_ERROR(SetPiece(node, i, whole, piece));
  return {};
}

// (axis, input)
Status Split(const Operands& node) {
  const TensorView& whole = node.input(1);
  BATON_ASSIGN_OR_RETURN(const int64_t given_axis, ReadOneIndex(node, 0));
  BATON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(given_axis, whole.rank()));
  if (whole.shape[axis] % node.output_count() != 0) {
    return InvalidArgument("axis ", axis, " of ", whole.shape, " cannot be split into ",
                           node.output_count(), " equal parts");
  }
  Shape piece = whole.shape;
  piece[axis] /= node.output_count();
  for (int i = 0; i < node.output_count(); ++i)
    BATON_RETURN_IF_ERROR(SetPiece(node, i, whole, piece));
  return {};
}

// (input, sizes, axis). One size may be -1, and takes what the others leave.
Status SplitV(const Operands& node) {
  const TensorView& whole = node.input(0);
  const TensorView& sizes = node.input(1);
  BATON_RETURN_IF_ERROR(CheckType(node, 1, kIndexTypes));
  BATON_RETURN_IF_ERROR(CheckShape(node, 1, {node.output_count()}));
  BATON_ASSIGN_OR_RETURN(const int64_t given_axis, ReadOneIndex(node, 2));
  BATON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(given_axis, whole.rank()));
  int64_t left = whole.shape[axis];
  Shape* open = nullptr;
  for (int i = 0; i < node.output_count(); ++i) {
    BATON_RETURN_IF_ERROR(SetPiece(node, i, whole, whole.shape));
    const int64_t size = sizes.index(i);
    if (size == -1 && open == nullptr) {
      open = &node.output(i).shape;
    } else if (size < 0 || size > left) {
      return InvalidArgument("part ", i, " cannot take ", size, " of the ", left,
                             " left along axis ", axis, " of ", whole.shape);
    } else {
      node.output(i).shape[axis] = size;
      left -= size;
    }
  }
  if (open != nullptr) (*open)[axis] = std::exchange(left, 0);
  if (left == 0) return {};
  return InvalidArgument("the parts leave ", left, " along axis ", axis, " of ", whole.shape);
}

// (input, begin, size) or (input, begin, end, strides)
template <auto kSelect>
Status Slice(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const Selection selection, kSelect(node));
  node.output().shape = selection.output;
  return CheckLikeOutput(node, 0);
}

// One entry of a slice, as Python writes it between commas. A bound that is absent is open.
struct SliceEntry {
  std::optional<int64_t> begin = {};
  std::optional<int64_t> end = {};
  int64_t step = 1;
  bool end_is_offset = false;  // From the first index taken.
};

void SelectRange(int64_t size, const SliceEntry& entry, Selection& selection) {
  const bool forward = entry.step > 0;
  const int64_t low = forward ? 0 : -1;
  const int64_t high = forward ? size : size - 1;
  const auto resolve = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, low, high);
  };
  const int64_t first = entry.begin ? resolve(*entry.begin) : (forward ? low : high);
  int64_t last = forward ? high : low;
  if (entry.end) {
    last = entry.end_is_offset ? first + std::clamp(*entry.end, low - first, high - first)
                               : resolve(*entry.end);
  }
  // Any longer step takes one element too, and this one cannot overflow an offset.
  const int64_t step = std::clamp(entry.step, -size - 1, size + 1);
  const int64_t distance = forward ? last - first : first - last;
  selection.first.push_back(first);
  selection.step.push_back(step);
  selection.count.push_back(CeilDiv(std::max<int64_t>(distance, 0), std::abs(step)));
  selection.output.push_back(selection.count.back());
}

Status SelectOne(int64_t size, int64_t index, Selection& selection) {
  if (index < -size || index >= size) {
    return InvalidArgument("index ", index, " is outside an axis of size ", size);
  }
  selection.first.push_back(index < 0 ? index + size : index);
  selection.step.push_back(1);
  selection.count.push_back(1);
  return {};
}

constexpr Arity kOneOrMore = {1, Arity::kAny};

constexpr OpDefinition kMovementOps[] = {
    {Op::kConcatenation, "CONCATENATION", kOneOrMore, kMovableTypes, Concatenation},
    {Op::kPack, "PACK", kOneOrMore, kMovableTypes, Pack},
    {Op::kSlice, "SLICE", {3}, kMovableTypes, Slice<SliceSelection>, {1, 2}},
    {Op::kSplit, "SPLIT", {2}, kMovableTypes, Split, {0}, kOneOrMore, 1},
    {Op::kSplitV, "SPLIT_V", {3}, kMovableTypes, SplitV, {1, 2}, kOneOrMore},
    {Op::kStridedSlice,
     "STRIDED_SLICE",
     {4},
     kMovableTypes,
     Slice<StridedSliceSelection>,
     {1, 2, 3}},
    {Op::kUnpack, "UNPACK", {1}, kMovableTypes, Unpack, {}, kOneOrMore},
};

}  // namespace

Shape WithAxis(const Shape& shape, int axis, int64_t size) {
  Shape longer(shape.dims().first(axis));
  longer.push_back(size);
  for (int64_t dim : shape.dims().subspan(axis)) longer.push_back(dim);
  return longer;
}

Shape Joined(std::span<const int64_t> outer, std::span<const int64_t> inner) {
  Shape shape(outer);
  for (int64_t dim : inner) shape.push_back(dim);
  return shape;
}

Result<Selection> SliceSelection(const Operands& node) {
  const Shape& input = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const Shape begin, ReadIndices(node, 1));
  BATON_ASSIGN_OR_RETURN(const Shape size, ReadIndices(node, 2));
  bool fits = begin.rank() == input.rank() && size.rank() == input.rank();
  Shape count = size;
  for (int axis = 0; fits && axis < input.rank(); ++axis) {
    fits = begin[axis] >= 0 && begin[axis] <= input[axis] && size[axis] >= -1 &&
           size[axis] <= input[axis] - begin[axis];
    if (fits && size[axis] == -1) count[axis] = input[axis] - begin[axis];
  }
  if (!fits)
    return InvalidArgument("a slice of size ", size, " at ", begin, " does not fit in ", input);
  return Selection{begin, Shape::Filled(input.rank(), 1), count, count};
}

Result<Selection> StridedSliceSelection(const Operands& node) {
  const auto& masks = node.attributes<StridedSliceAttributes>();
  const Shape& input = node.input(0).shape;
  BATON_ASSIGN_OR_RETURN(const Shape begin, ReadIndices(node, 1));
  BATON_ASSIGN_OR_RETURN(const Shape end, ReadIndices(node, 2));
  BATON_ASSIGN_OR_RETURN(const Shape steps, ReadIndices(node, 3));
  const int entries = begin.rank();
  if (end.rank() != entries || steps.rank() != entries) {
    return InvalidArgument("begin ", begin, ", end ", end, " and strides ", steps,
                           " differ in length");
  }
  const uint32_t used = (1U << entries) - 1;
  if (std::popcount(masks.ellipsis_mask & used) > 1) {
    return InvalidArgument("the slice has more than one ellipsis");
  }
  const int indexed_axes = std::popcount(used & ~masks.ellipsis_mask & ~masks.new_axis_mask);
  if (indexed_axes > input.rank()) {
    return InvalidArgument("the slice indexes ", indexed_axes, " axes of ", input);
  }

  Selection selection;
  const auto next_size = [&] { return input[selection.count.rank()]; };
  for (int i = 0; i < entries; ++i) {
    const auto is_set = [i](uint32_t mask) { return (mask >> i & 1U) != 0; };
    if (is_set(masks.ellipsis_mask)) {
      for (int k = indexed_axes; k < input.rank(); ++k) SelectRange(next_size(), {}, selection);
    } else if (is_set(masks.new_axis_mask)) {
      selection.output.push_back(1);
    } else if (steps[i] == 0) {
      return InvalidArgument("the strides ", steps, " hold a 0");
    } else if (is_set(masks.shrink_axis_mask)) {
      const int64_t index = is_set(masks.begin_mask) ? 0 : begin[i];
      BATON_RETURN_IF_ERROR(SelectOne(next_size(), index, selection));
    } else {
      SliceEntry entry = {.step = steps[i], .end_is_offset = masks.end_is_offset};
      if (!is_set(masks.begin_mask)) entry.begin = begin[i];
      if (!is_set(masks.end_mask)) entry.end = end[i];
      SelectRange(next_size(), entry, selection);
    }
  }
  while (selection.count.rank() < input.rank()) SelectRange(next_size(), {}, selection);
  return selection;
}

std::span<const OpDefinition> MovementOps() { return kMovementOps; }

}  // namespace baton
