#include "export/draft.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "graph/op_definition.h"
#include "graph/types.h"

namespace baton::tflite {

Draft::Draft(const Node& node, std::span<const TensorInfo> tensors, int index,
             Translation& translation)
    : node_(node),
      tensors_(tensors),
      index_(index),
      translation_(translation),
      op_(Builtin(node_.op, node_.inputs, node_.outputs)) {}

Operator Draft::Builtin(Op op, std::vector<TensorId> inputs, std::vector<TensorId> outputs) const {
  return {index_, Name(op), static_cast<int>(op), std::move(inputs), std::move(outputs)};
}

bool Draft::has_input(int position) const {
  return position < std::ssize(node_.inputs) && node_.inputs[position] != kNoTensor;
}

void Draft::Become(Op op) {
  op_.name = Name(op);
  op_.code = static_cast<int>(op);
}

void Draft::BecomeCustom(std::string_view name) {
  op_.name = name;
  op_.code = FileNode::kCustomCode;
}

void Draft::Set(std::string_view name, std::string_view text) {
  op_.options.push_back({.name = name, .text = text});
}

void Draft::SetNumbers(std::string_view name, std::vector<double> numbers) {
  op_.options.push_back({.name = name, .numbers = std::move(numbers)});
}

TensorId Draft::AddTensor(TensorInfo tensor) {
  translation_.tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(translation_.tensors.size() - 1);
}

TensorId Draft::AddConstant(TensorInfo tensor, std::span<const std::byte> bytes) {
  Result<Buffer> buffer = Buffer::Allocate(StorageBytes(tensor.type, tensor.shape.elements()));
  if (buffer.ok()) {
    std::ranges::copy(bytes, buffer->data());
    tensor.constant = SharedBytes(*std::move(buffer));
  } else {
    Fail(buffer.status());
  }
  return AddTensor(std::move(tensor));
}

TensorId Draft::AddIndices(const Shape& values) {
  const std::vector<int32_t> narrow(values.begin(), values.end());
  return AddConstant({.type = DataType::kInt32, .shape = {values.rank()}},
                     std::as_bytes(std::span(narrow)));
}

int Draft::AddBody(const Body& body) {
  translation_.bodies.push_back(body);
  return static_cast<int>(translation_.bodies.size());
}

void Draft::Precede(Op op, int position, TensorInfo result) {
  const TensorId source = std::exchange(op_.inputs[position], AddTensor(std::move(result)));
  before_.push_back(Builtin(op, {source}, {op_.inputs[position]}));
}

void Draft::Follow(Op op, TensorId operand) {
  const TensorId between = AddTensor(
      {.type = output().type, .shape = output().shape, .quantization = output().quantization});
  (after_.empty() ? op_ : after_.back()).outputs[0] = between;
  after_.push_back(Builtin(op, {between, operand}, {node_.outputs[0]}));
}

void Draft::Fail(const Status& status) {
  if (status_.ok()) status_ = status;
}

Status Draft::Finish() {
  if (!status_.ok()) return status_;
  for (std::span group : {std::span(before_), std::span(&op_, size_t{1}), std::span(after_)}) {
    for (Operator& op : group) translation_.operators.push_back(std::move(op));
  }
  return {};
}

}  // namespace baton::tflite
