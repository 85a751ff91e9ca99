#include "import/executorch/frame.h"

#include <string_view>
#include <utility>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/elementwise.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

std::string_view NameOfStep(const Step& step) {
  switch (step.kind) {
    case Step::Kind::kKernel:
      return step.op->name;
    case Step::Kind::kDelegate:
      return step.node->name;
    case Step::Kind::kBranch:
      return "higher_order.cond";
    case Step::Kind::kInitialize:
      return "buffer.initialize";
    case Step::Kind::kLoad:
      return "buffer.load";
    case Step::Kind::kStore:
      break;
  }
  return "buffer.store";
}

std::vector<TensorId> TensorsAmong(const std::vector<Argument>& arguments) {
  std::vector<TensorId> tensors;
  for (const Argument& argument : arguments) {
    if (argument.tensor != kNoTensor) tensors.push_back(argument.tensor);
    for (TensorId item : TensorsAmong(argument.items)) tensors.push_back(item);
  }
  return tensors;
}

std::vector<FileNode> FileNodesOf(const Trace& trace) {
  std::vector<FileNode> nodes;
  for (const Step& step : trace.steps) {
    nodes.push_back({std::string(NameOfStep(step)), FileNode::kCustomCode,
                     step.outputs.empty() ? "" : trace.graph.tensors[step.outputs.front()].name,
                     TensorsAmong(step.arguments), step.outputs});
  }
  return nodes;
}

}  // namespace

DataType ComputedType(DataType declared) {
  return kHalfTypes.contains(declared) ? DataType::kFloat32 : declared;
}

Frame::Frame(const Trace& trace, Graph graph)
    : trace_(trace),
      transcript_(std::move(graph), FileNodesOf(trace)),
      used_(trace.graph.tensors.size()),
      producers_(trace.graph.tensors.size(), kNoNode) {
  for (int index = 0; index < std::ssize(trace.steps); ++index) {
    for (TensorId id : TensorsAmong(trace.steps[index].arguments)) used_[id] = true;
    for (TensorId id : trace.steps[index].outputs) producers_[id] = index;
  }
  for (TensorId id : trace.graph.outputs) used_[id] = true;
}

ir::Value Frame::Read(TensorId id) {
  // Only a literal is one, and a folded copy of it would not keep its characters alive.
  if (builder()[id].type() == DataType::kString) {
    return builder().Fail(
        InvalidArgument("an operand is a string, but must be a tensor or a number"));
  }
  if (transposes_.contains(id) && !builder()[id].is_written()) {
    Write(id, Transpose(transposes_[id], {1, 0}));
  }
  return transcript_.Read(id);
}

ir::Value Frame::ReadTransposed(TensorId id) {
  return transposes_.contains(id) ? transposes_[id] : Transpose(Read(id), {1, 0});
}

void Frame::Write(TensorId id, ir::Value value) {
  if (const TensorSlot* slot = trace_.declarations[id]) {
    if (value.type() != slot->info.type) value = Cast(value, ComputedType(slot->info.type));
    const Shape& declared = slot->info.shape;
    const bool is_static = slot->extent == TensorSlot::Extent::kStatic;
    builder().Assume(value, is_static ? declared : ir::OfRank(declared.rank()));
    if (is_static && builder().ok() && value.outline() != declared) {
      builder().Fail(InvalidArgument("its result is ", *value.outline(),
                                     ", but the program declares ", declared));
    }
  }
  transcript_.Write(id, value);
}

}  // namespace baton::executorch
