#include "builder/axiswise.h"

#include <algorithm>
#include <cstdint>

#include "graph/op_definition.h"
#include "graph/ops/movement.h"
#include "graph/shape_inference.h"

namespace baton::ir {
namespace {

constexpr Op kAxiswiseOps[] = {
    Op::kAveragePool2D,   Op::kConv2D,
    Op::kConv3D,          Op::kDepthToSpace,
    Op::kDepthwiseConv2D, Op::kDilate,
    Op::kL2Pool2D,        Op::kMaxPool2D,
    Op::kSlice,           Op::kSpaceToDepth,
    Op::kSplit,           Op::kSplitV,
    Op::kStablehloPad,    Op::kStablehloReduceWindow,
    Op::kStridedSlice,    Op::kTile,
    Op::kTopKV2,
};

bool IsAxiswise(const Operands& node) {
  const auto& masks = node.attributes<StridedSliceAttributes>();
  return std::ranges::count(kAxiswiseOps, node.op()) > 0 &&
         (masks.ellipsis_mask | masks.new_axis_mask | masks.shrink_axis_mask) == 0;
}

}  // namespace

std::vector<Shape> InferAxiswise(const Operands& node, std::span<const Outline> inputs) {
  const int main = FindDefinition(node.op())->typed_operand;
  if (!IsAxiswise(node) || !inputs[main]) return {};
  const Shape& outline = *inputs[main];

  Node probe = {.op = node.op(), .options = node.node().options};
  TensorTable table;
  const auto add = [&](const TensorView& view) {
    table.push_back(view);
    return static_cast<TensorId>(table.size() - 1);
  };
  for (int i = 0; i < node.input_count(); ++i) {
    probe.inputs.push_back(node.has_input(i) ? add(node.input(i)) : kNoTensor);
  }
  for (int i = 0; i < node.output_count(); ++i) probe.outputs.push_back(add(node.output(i)));
  TensorView& stand_in = table[probe.inputs[main]];
  stand_in.storage = Storage::kArena;
  stand_in.shape = Smallest(outline);
  const Operands operands(probe, table);
  if (!HasStaticShapes(operands) || !InferShapes(operands).ok()) return {};

  std::vector<Shape> outputs;
  for (int i = 0; i < node.output_count(); ++i) {
    Shape& output = outputs.emplace_back(operands.output(i).shape);
    for (int axis = 0; axis < outline.rank(); ++axis) {
      if (outline[axis] == kOpen) output[axis] = kOpen;
    }
  }
  return outputs;
}

}  // namespace baton::ir
