// Sequences leave no trace: a name just stands for a list of tensors, or for one stack of them.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "import/idioms/indexing.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// Each entry is a tensor of the graph, however few bytes of the file ask for it.
constexpr int64_t kLongestSequence = 4096;

Value RefuseLength(Call& n) { return n.Lacks("sequences of over ", kLongestSequence, " tensors"); }

Value GiveSequence(Call& n, std::vector<Value> tensors) {
  if (std::ssize(tensors) > kLongestSequence) return RefuseLength(n);
  n.Set(0, {.sequence = std::move(tensors)});
  return {};
}

// The position that an input names in a sequence, which must lie below `bound`.
std::optional<int64_t> ReadPosition(Call& n, int index, int64_t length, int64_t bound) {
  const Shape given = n.optional(index) ? n.ConstantInput(index, "position") : Shape{bound - 1};
  const int64_t position = given[0] < 0 ? given[0] + length : given[0];
  if (given.rank() == 1 && position >= 0 && position < bound) return position;
  n.Invalid("its position is ", given, ", in a sequence of ", Counted(length, "tensor"));
  return {};
}

Value SequenceEmpty(Call& n) {
  n.Ignore({"dtype"});  // Each tensor has its own.
  return GiveSequence(n, {});
}

Value SequenceLength(Call& n) {
  const Value stack = n.held(0).stack;
  return stack ? AsScalar(Dim(stack, 0)) : Scalar(n.builder(), n.sequence(0).size());
}

Value SequenceAt(Call& n) {
  if (const Value stack = n.held(0).stack) return Take(stack, AsScalar(n.input(1)), 0);
  const std::vector<Value> list = n.sequence(0);
  const std::optional<int64_t> position = ReadPosition(n, 1, std::ssize(list), std::ssize(list));
  return position ? list[*position] : Value();
}

Value SequenceInsert(Call& n) {
  if (Held carried = n.held(0);
      carried.appended_to && carried.sequence->empty() && !n.optional(2)) {
    carried.sequence->push_back(n.input(1));
    n.Set(0, std::move(carried));
    return {};
  }
  std::vector<Value> list = n.sequence(0);

  if (const std::optional<int64_t> position =
          ReadPosition(n, 2, std::ssize(list), std::ssize(list) + 1)) {
    list.insert(list.begin() + *position, n.input(1));
  }
  return GiveSequence(n, std::move(list));
}

Value SequenceErase(Call& n) {
  std::vector<Value> list = n.sequence(0);
  if (const std::optional<int64_t> position =
          ReadPosition(n, 1, std::ssize(list), std::ssize(list))) {
    list.erase(list.begin() + *position);
  }
  return GiveSequence(n, std::move(list));
}

// As Concat does with the tensors of a stack.
Value Join(Value stack, int64_t given) {
  const int axis = stack.Axis(given < 0 ? given : given + 1);
  if (axis == 0) return stack.builder().Fail(InvalidArgument("its tensors have no axis ", given));
  return Reshape(MoveAxis(stack, 0, axis - 1),
                 {Dims(stack, 1, axis), Dim(stack, 0) * Dim(stack, axis), Dims(stack, axis + 1)});
}

Value ConcatFromSequence(Call& n) {
  if (const Value stack = n.held(0).stack) {
    return n.Flag("new_axis") ? MoveAxis(stack, 0, n.Int("axis")) : Join(stack, n.Int("axis"));
  }
  const std::vector<Value> list = n.sequence(0);
  if (list.empty()) return n.Invalid("its sequence is empty");
  return n.Flag("new_axis") ? Stack(list, n.Int("axis")) : Concat(list, n.Int("axis"));
}

Value SplitToSequence(Call& n) {
  const Value x = n.input(0);
  const int64_t axis = n.Int("axis", 0);
  Value sizes = n.optional(1);
  const bool squeezes = !n.Flag("keepdims", true) && !sizes;
  if (!sizes && x.size(axis) == ir::kOpen) {
    const Value stack = MoveAxis(x, axis, 0);
    n.Set(0, {.stack = squeezes ? stack : Unsqueeze(stack, {x.Axis(axis) + 1})});
    return {};
  }
  if (!sizes || sizes.rank() == 0) {
    const int64_t piece = sizes ? n.ConstantInput(1, "size")[0] : 1;
    if (piece <= 0) return n.Invalid("it splits into pieces of ", piece);
    const int64_t whole = x.FixedSize(axis);
    std::vector<int64_t> pieces;
    for (int64_t start = 0; start < whole && std::ssize(pieces) <= kLongestSequence;
         start += piece) {
      pieces.push_back(std::min(piece, whole - start));
    }
    sizes = n.builder().Indices(pieces);
  }
  const int64_t count = sizes.FixedSize(0);
  if (count > kLongestSequence) return RefuseLength(n);
  std::vector<Value> list = count > 0 ? Split(x, axis, sizes, count) : std::vector<Value>();
  for (Value& piece : list) piece = squeezes ? Squeeze(piece, {axis}) : piece;
  return GiveSequence(n, std::move(list));
}

constexpr Operator kSequenceOperators[] = {
    {"ConcatFromSequence", ConcatFromSequence},
    {"SequenceAt", SequenceAt},
    {"SequenceConstruct", [](Call& n) { return GiveSequence(n, n.inputs()); }},
    {"SequenceEmpty", SequenceEmpty},
    {"SequenceErase", SequenceErase},
    {"SequenceInsert", SequenceInsert},
    {"SequenceLength", SequenceLength},
    {"SplitToSequence", SplitToSequence},
};

}  // namespace

std::span<const Operator> SequenceOperators() { return kSequenceOperators; }

}  // namespace baton::onnx
