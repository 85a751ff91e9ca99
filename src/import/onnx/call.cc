#include "import/onnx/call.h"

#include <algorithm>

#include "import/onnx/tensors.h"

namespace baton::onnx {
namespace {

bool FitsInt32(int64_t number) { return std::in_range<int32_t>(number); }

// A writer that follows proto3 leaves out a value that is zero or empty.
template <typename T>
T Single(const std::vector<T>& list) {
  return list.empty() ? T() : list.back();
}

}  // namespace

// AttributeProto.AttributeType
enum class Call::Kind { kFloat = 1, kInt, kString, kTensor, kGraph, kFloats, kInts, kStrings };

Call::Call(Scope& scope, const NodeProto& node, int position, int64_t opset)
    : scope_(scope),
      node_(node),
      position_(position),
      opset_(opset),
      attributes_(ResolveAttributes(node, scope)),
      read_inputs_(node.inputs.size()),
      outputs_(node.outputs.size()) {}

Held Call::held(int index) {
  if (index >= input_count()) return {};
  read_inputs_[index] = true;
  return scope_.Find(node_.inputs[index]);
}

Value Call::optional(int index) {
  const Held operand = held(index);
  if (operand.is_sequence())
    return Invalid("input ", index, " is a sequence, but must be a tensor");
  return operand.is_uint4 ? builder().Fail(ReadType(kUint4Code).status()) : operand.tensor;
}

Value Call::input(int index) {
  const Value tensor = optional(index);
  return tensor ? tensor : Invalid("input ", index, " is missing");
}

Value Call::input(int index, int rank) {
  const Value tensor = input(index);
  if (tensor.outline() && tensor.rank() != rank) {
    return Invalid("input ", index, " has rank ", tensor.rank(), ", but must have rank ", rank);
  }
  builder().Assume(tensor, ir::OfRank(rank));
  return tensor;
}

std::vector<Value> Call::inputs(int first) {
  std::vector<Value> tensors;
  for (int i = first; i < std::max(input_count(), 1); ++i) tensors.push_back(input(i));
  return tensors;
}

std::vector<Value> Call::sequence(int index) {
  const Held operand = held(index);
  if (operand.stack || operand.appended_to)
    Lacks("this use of a sequence whose length varies by run");
  if (!operand.sequence) Invalid("input ", index, " must be a sequence");
  return operand.sequence.value_or(std::vector<Value>());
}

Shape Call::ConstantInput(int index, std::string_view what) {
  const std::optional<std::vector<int64_t>> elements = input(index).Integers();
  if (!elements) Lacks("this operator unless the input with its ", what, " is a constant");
  return elements ? Bounded(*elements, what) : Shape();
}

void Call::Set(int index, Held held) {
  if (index < output_count()) outputs_[index] = std::move(held);
}

Value Call::SetAll(const std::vector<Value>& tensors) {
  for (int i = 0; i < std::ssize(tensors); ++i) Set(i, tensors[i]);
  return {};
}

const AttributeProto* Call::Find(std::string_view name, Kind kind, bool required) {
  constexpr std::string_view kKinds[] = {
      "a float", "an integer",       "a string",           "a tensor",
      "a graph", "a list of floats", "a list of integers", "a list of strings"};
  const auto found = attributes_.find(name);
  if (found == attributes_.end()) {
    if (required) Invalid("its attribute ", Quoted(name), " is missing");
    return nullptr;
  }
  read_attributes_.insert(found->first);
  const AttributeProto& attribute = *found->second;
  const bool fits = kind == Kind::kTensor  ? attribute.tensor != nullptr
                    : kind == Kind::kGraph ? attribute.graph != nullptr
                                           : attribute.type == static_cast<int>(kind);
  if (fits) return &attribute;
  Invalid("its attribute ", Quoted(name), " must be ", kKinds[static_cast<int>(kind) - 1]);
  return nullptr;
}

Shape Call::Bounded(const std::vector<int64_t>& list, std::string_view what) {
  if (std::ssize(list) <= kMaxRank && std::ranges::all_of(list, FitsInt32)) return Shape(list);
  Invalid("its ", what, " must be at most ", kMaxRank, " numbers of 32 bits");
  return {};
}

int64_t Call::WideInt(std::string_view name, std::optional<int64_t> fallback) {
  const AttributeProto* attribute = Find(name, Kind::kInt, !fallback);
  return attribute != nullptr ? Single(attribute->integers) : fallback.value_or(1);
}

int64_t Call::Int(std::string_view name, std::optional<int64_t> fallback) {
  const int64_t number = WideInt(name, fallback);
  if (FitsInt32(number)) return number;
  Invalid("its attribute ", Quoted(name), " is ", number, ", which is out of range");
  return 1;
}

float Call::Float(std::string_view name, std::optional<float> fallback) {
  const AttributeProto* attribute = Find(name, Kind::kFloat, !fallback);
  return attribute != nullptr ? Single(attribute->floats) : fallback.value_or(0);
}

std::string_view Call::String(std::string_view name, std::optional<std::string_view> fallback) {
  const AttributeProto* attribute = Find(name, Kind::kString, !fallback);
  return attribute != nullptr ? Single(attribute->strings) : fallback.value_or("");
}

const std::vector<int64_t>& Call::Ints(std::string_view name) {
  static const std::vector<int64_t> kNoIntegers;
  const AttributeProto* attribute = Find(name, Kind::kInts, false);
  return attribute != nullptr ? attribute->integers : kNoIntegers;
}

Shape Call::PerAxis(std::string_view name) { return Bounded(Ints(name), name); }

std::vector<float> Call::Floats(std::string_view name) {
  const AttributeProto* attribute = Find(name, Kind::kFloats, false);
  return attribute != nullptr ? attribute->floats : std::vector<float>();
}

std::vector<std::string_view> Call::Strings(std::string_view name) {
  const AttributeProto* attribute = Find(name, Kind::kStrings, false);
  return attribute != nullptr ? attribute->strings : std::vector<std::string_view>();
}

Held Call::Tensor(std::string_view name) {
  const AttributeProto* attribute = Find(name, Kind::kTensor, true);
  return attribute != nullptr ? scope_.Load(*attribute->tensor) : Held{builder().Fail({})};
}

const GraphProto& Call::Subgraph(std::string_view name) {
  static const GraphProto kEmpty;
  const AttributeProto* attribute = Find(name, Kind::kGraph, true);
  return attribute != nullptr ? *attribute->graph : kEmpty;
}

DataType Call::Type(std::string_view name, std::optional<DataType> fallback) {
  const int64_t code = Int(name, fallback ? std::optional(0) : std::nullopt);
  if (code == 0 && fallback) return *fallback;
  const Result<DataType> type = ReadType(code);
  if (!type.ok()) builder().Fail(type.status());
  return type.ok() ? *type : DataType::kFloat32;
}

std::vector<Held> Call::Finish(Value first) {
  if (first) Set(0, first);
  for (const auto& [name, attribute] : attributes_) {
    if (!read_attributes_.contains(name))
      Lacks("its attribute ", Quoted(name), " in opset ", opset_);
  }
  for (int i = 0; i < input_count(); ++i) {
    if (!read_inputs_[i] && !node_.inputs[i].empty()) Lacks("its input ", i, " in opset ", opset_);
  }
  return std::move(outputs_);
}

}  // namespace baton::onnx
