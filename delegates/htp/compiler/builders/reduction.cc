#include "graph/ops/reduction.h"

#include <algorithm>
#include <bitset>

#include "base/errors.h"
#include "delegates/htp/compiler/lowering.h"
#include "delegates/htp/executor/kernels/reduction.h"
#include "graph/ops/checks.h"
#include "kernels/reference/rounding.h"

namespace baton::htp {
namespace {

constexpr int kFolded = kChannels - 1;

// Short enough that a small tile holds a window of a whole vector of channels.
int64_t WindowFor(const Builder& builder, const Value& value) {
  constexpr int64_t kWindowBytes = 64 << 10;
  const int64_t pixel_bytes = value.shape[kChannels] * static_cast<int64_t>(builder.element(value));
  return std::min<int64_t>({value.shape[kFolded], 1 << kWindowBits,
                            kWindowBytes / std::min<int64_t>(pixel_bytes, kVectorBytes)});
}

// One stage. If the windows do not fill the width, a shorter one takes what is left.
Value FoldWindows(Builder& builder, const Value& value, int64_t window,
                  const ReduceParameters& parameters) {
  const int64_t length = value.shape[kFolded];
  Box all = {.size = value.shape};
  all.size[kFolded] = CeilDiv(length, window);
  const Value result = parameters.is_last != 0 ? builder.Output().As(all.size)
                                               : builder.Temporary(Element::kS64, all.size);
  const auto add = [&](Range windows, int64_t extent) {
    if (windows.empty()) return;
    Read read = {value};
    read.axes[kFolded] = {kFolded, windows.begin * window, extent, window};
    builder.Add(
        {Opcode::kReduce, Parameters::Of(parameters), {read}, result, all.With(kFolded, windows)});
  };
  add({0, length / window}, window);
  add({length / window, all.size[kFolded]}, length % window);
  return result;
}

// Folds each group of neighbouring axes, from the last group to the first.
void FoldAxes(Builder& builder, std::bitset<kMaxRank> axes, ReduceParameters parameters) {
  const Shape& input = builder.node().input(0).shape;
  const int64_t outputs = builder.node().output().elements();
  Value value = builder.Input(0);
  int64_t inner = 1;
  for (int axis = input.rank(); parameters.is_last == 0;) {
    int64_t length = 1;
    for (; axis > 0 && (!axes[axis - 1] || input[axis - 1] == 1); --axis) inner *= input[axis - 1];
    for (; axis > 0 && (axes[axis - 1] || input[axis - 1] == 1); --axis) length *= input[axis - 1];
    value = value.As({1, input.Product(0, axis), length, inner});
    do {
      const int64_t window = WindowFor(builder, value);
      parameters.is_last = Volume(value.shape) == outputs * window ? 1 : 0;
      value = FoldWindows(builder, value, window, parameters);
    } while (value.shape[kFolded] > 1);
  }
}

template <Fold kFold, int32_t kFlip = 0>
Status LowerReduction(Builder& builder) {
  const Operands node = builder.node();
  const TensorView& input = node.input(0);
  const TensorView& output = node.output();
  BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the axes"));
  BATON_ASSIGN_OR_RETURN(const std::bitset axes, ReducedAxes(node));
  const int64_t count = input.elements() / output.elements();
  const int64_t divisor = node.op() == Op::kMean ? count : 1;
  BATON_ASSIGN_OR_RETURN(const Scale scale,
                         MakeScale(reference::MeanMultiplier(input, divisor, output),
                                   "input 0's scale over the output's"));
  const int64_t zero = ZeroPointOf(input) * (kFold == Fold::kSum ? count : 1);
  FoldAxes(builder, axes, {zero, scale, RoundingOf(output), 0, kFold, kFlip});
  return {};
}

template <int32_t kFlip>
Status LowerArgExtreme(Builder& builder) {
  // A constant may have any type.
  BATON_RETURN_IF_ERROR(CheckType(builder.node(), 0, kQuantizedTypes));
  BATON_ASSIGN_OR_RETURN(const int axis, NamedAxis(builder.node()));
  FoldAxes(builder, 1U << axis, {0, {}, {}, 0, Fold::kArgMax, kFlip});
  return {};
}

constexpr int32_t kLeast = -1;

constexpr Lowering kReductions[] = {
    {Op::kArgMax, LowerArgExtreme<0>, {}, kIndexTypes},
    {Op::kArgMin, LowerArgExtreme<kLeast>, {}, kIndexTypes},
    {Op::kMean, LowerReduction<Fold::kSum>},
    {Op::kReduceMax, LowerReduction<Fold::kMax>},
    {Op::kReduceMin, LowerReduction<Fold::kMax, kLeast>},
    {Op::kSum, LowerReduction<Fold::kSum>},
};

}  // namespace

std::span<const Lowering> ReductionLowerings() { return kReductions; }

}  // namespace baton::htp
