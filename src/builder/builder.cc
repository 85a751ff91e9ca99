#include "builder/builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.h"
#include "builder/outline_rules.h"
#include "graph/folding_allowance.h"
#include "graph/node_limit.h"
#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "graph/shape_inference.h"
#include "graph/verifier.h"
#include "kernels/reference/kernels.h"

namespace baton::ir {
namespace {

// The type that holds every `narrow` and that the operator takes, or `narrow` if there is none.
// float64 has to make do with float32.
DataType WiderType(DataType narrow, TypeSet types) {
  using enum DataType;
  const bool whole = (kWholeTypes | TypeSet{kBool, kInt4}).contains(narrow);
  if (whole && types.contains(kInt64)) return kInt64;
  const bool fits = (kHalfTypes | kQuantizedTypes | TypeSet{kFloat64, kUint16}).contains(narrow);
  return fits && types.contains(kFloat32) ? kFloat32 : narrow;
}

// Quantized weights stay as they are, for a kernel that can use them so.
bool DequantizesWeights(Op op, const std::vector<Value>& inputs) {
  return op == Op::kDequantize && !inputs.front().is_float();
}

}  // namespace

Builder::Builder(const Graph& graph) : own_count_(static_cast<TensorId>(graph.tensors.size())) {
  for (const TensorInfo& tensor : graph.tensors) {
    rows_.push_back({tensor, DeclaredOutline(tensor), tensor.constant || tensor.is_variable});
  }
  for (TensorId id : graph.inputs) rows_[id].is_source = true;
  for (TensorId id : graph.outputs) rows_[id].is_output = true;
  // It is needed most when no buffer can be allocated.
  static constexpr float kZero = 0;
  harmless_ = Add({.constant = SharedBytes(std::as_bytes(std::span(&kZero, 1)), nullptr)});
}

Value Builder::operator[](TensorId id) {
  if (id == kNoTensor) return {};
  return {*this, rows_[id].holds != kNoTensor ? rows_[id].holds : id};
}

void Builder::Assign(TensorId id, Value value) {
  if (!ok() || value.id() == id) return;
  rows_[id].holds = value.id();
  rows_[id].assigner = origins_;
  // The bytes are what the file has a name for, and their scale is worth showing with them.
  const bool relabels = value.made_by(Op::kBitcast) && value.operand(0).type() == value.type() &&
                        value.info().quantization.empty();
  const Value named = relabels ? value.operand(0) : value;
  Row& row = rows_[named.id()];
  const bool yields =
      row.place == kNoTensor || (rows_[id].is_output && !rows_[row.place].is_output);
  const bool is_free = named.id() >= own_count_ && yields;
  const bool is_computed = row.producer != nullptr || row.info.constant;
  if (is_free && is_computed && !rows_[id].is_source) row.place = id;
}

Value Builder::Add(TensorInfo tensor) {
  if (Status status = VerifyTensor(tensor, true); !status.ok()) return Fail(status);
  // It may be one of very many copies of a tensor of the file.
  constexpr size_t kLongestName = 1024;
  if (tensor.name.size() > kLongestName) tensor.name = tensor.name.substr(0, kLongestName);
  const Outline outline = DeclaredOutline(tensor);
  rows_.push_back({std::move(tensor), outline, true});
  return {*this, static_cast<TensorId>(rows_.size() - 1)};
}

Value Builder::Constant(const Encoding& encoding, const Shape& shape,
                        std::span<const std::byte> bytes) {
  Result<SharedBytes> copy = SharedBytes::CopyOf(bytes);
  if (!copy.ok()) return Fail(copy.status());
  return Add({.type = encoding.type,
              .shape = shape,
              .quantization = encoding.quantization,
              .constant = *std::move(copy)});
}

Value Builder::Indices(std::span<const int64_t> list) {
  return Constant({DataType::kInt64}, {std::ssize(list)}, std::as_bytes(list));
}

Value Builder::Emit(Op op, const std::vector<Value>& inputs, const Attributes& attributes) {
  const OpDefinition* definition = FindDefinition(op);
  const int main = definition != nullptr ? std::max(definition->typed_operand, 0) : 0;
  const bool has_main = main < std::ssize(inputs) && inputs[main];
  return Emit(op, inputs, attributes, has_main ? Encoding::Of(inputs[main]) : Encoding());
}

Value Builder::Emit(Op op, const std::vector<Value>& inputs, const Attributes& attributes,
                    const Encoding& output) {
  return EmitAll(op, inputs, attributes, {output}).front();
}

std::vector<Value> Builder::EmitAll(Op op, const std::vector<Value>& inputs,
                                    const Attributes& attributes,
                                    const std::vector<Encoding>& outputs) {
  const auto failed = [&](const Status& status) {
    return std::vector<Value>(outputs.size(), Fail(status));
  };
  if (!ok()) return failed(status_);
  if (Status status = CheckTensorCount(std::ssize(rows_)); !status.ok()) return failed(status);
  Node node = {.op = op, .options = attributes, .origins = origins_};
  for (const Value& input : inputs) node.inputs.push_back(input.id());
  node.outputs.resize(outputs.size());
  if (Status status = VerifyArity(node); !status.ok()) return failed(status);

  const OpDefinition& definition = *FindDefinition(op);
  if (const int main = definition.typed_operand; main != OpDefinition::kOutput) {
    const DataType type = inputs[main].type();
    if (!definition.types.contains(type)) {
      if (WiderType(type, definition.types) != type) {
        return EmitWidened(op, inputs, attributes, outputs, type);
      }
      return failed(Unimplemented("Baton lacks this operator on ", type));
    }
  }

  const bool may_compute =
      definition.kind == OpKind::kReadsShapes ||
      (!inputs.empty() && !DequantizesWeights(op, inputs) &&
       std::ranges::all_of(inputs, [](const Value& x) { return !x || x.is_constant(); }));
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (!inputs[i]) continue;
    if (may_compute && definition.kind != OpKind::kReadsShapes) {
      node.inputs[i] = Literal(inputs[i]).id();
    } else if (definition.shape_inputs.contains(i) && op != Op::kRange) {
      node.inputs[i] = Narrowed(inputs[i]).id();
    }
  }
  if (!ok()) return failed(status_);
  std::vector<Value> results;
  for (size_t i = 0; i < outputs.size(); ++i) {
    TensorInfo tensor = {.type = outputs[i].type, .quantization = outputs[i].quantization};
    if (Status status = VerifyTensor(tensor, false); !status.ok() && !may_compute) {
      return failed(status);
    }
    node.outputs[i] = static_cast<TensorId>(rows_.size());
    rows_.push_back({std::move(tensor)});
    results.emplace_back(*this, node.outputs[i]);
  }
  const Result<bool> computed = Examine(node, may_compute);
  if (!computed.ok()) return failed(computed.status());
  if (!*computed) Append(std::move(node));
  return results;
}

std::vector<Value> Builder::EmitWidened(Op op, std::vector<Value> inputs,
                                        const Attributes& attributes,
                                        const std::vector<Encoding>& outputs, DataType narrow) {
  const Encoding wide = {WiderType(narrow, FindDefinition(op)->types)};
  for (Value& input : inputs) {
    if (input && input.type() == narrow) input = Emit(Op::kCast, {input}, {}, wide);
  }
  std::vector<Encoding> widened = outputs;
  // A comparison gives bools whatever it compares.
  const bool compares = narrow == DataType::kBool && IsComparison(op);
  if (!compares) std::ranges::replace(widened, Encoding{narrow}, wide);
  std::vector<Value> results = EmitAll(op, inputs, attributes, widened);
  for (size_t i = 0; i < results.size(); ++i) {
    if (widened[i] != outputs[i]) results[i] = Emit(Op::kCast, {results[i]}, {}, outputs[i]);
  }
  return results;
}

std::vector<Value> Builder::Copy(Node node) {
  for (TensorId& id : node.inputs) id = (*this)[id].id();
  std::vector<Value> outputs;
  for (TensorId& id : node.outputs) {
    rows_.push_back({rows_[id].info});
    outputs.emplace_back(*this, id = static_cast<TensorId>(rows_.size() - 1));
  }
  // A shape that does not work is for an interpreter to report, since a branch may never run.
  if (const Result<bool> computed = Examine(node, false); !computed.ok()) {
    for (TensorId id : node.outputs) rows_[id].outline = {};
  }
  Append(std::move(node));
  return outputs;
}

Result<bool> Builder::Examine(const Node& node, bool may_compute) {
  Node local = {.op = node.op, .options = node.options};
  TensorTable table;
  std::vector<Outline> outlines;
  for (TensorId id : node.inputs) {
    local.inputs.push_back(id == kNoTensor ? id : static_cast<TensorId>(table.size()));
    outlines.push_back(id == kNoTensor ? Shape() : rows_[id].outline);
    if (id == kNoTensor) continue;
    const Row& row = rows_[id];
    TensorView& view = table.emplace_back(TensorView{&row.info, row.outline.value_or(Shape())});
    if (row.info.constant) view.data = const_cast<std::byte*>(row.info.constant->data());
    view.storage = row.info.constant      ? Storage::kConstant
                   : row.info.is_variable ? Storage::kVariable
                   : IsFixed(row.outline) ? Storage::kArena
                                          : Storage::kDynamic;
  }
  for (TensorId id : node.outputs) {
    local.outputs.push_back(static_cast<TensorId>(table.size()));
    table.push_back({&rows_[id].info});
  }

  const Operands operands(local, table);
  const auto sketch = [&] {
    const std::vector<Outline> inferred = InferOutlines(operands, outlines);
    for (size_t i = 0; i < inferred.size(); ++i) rows_[node.outputs[i]].outline = inferred[i];
    return false;
  };
  if (!HasStaticShapes(operands)) return sketch();
  BATON_RETURN_IF_ERROR(InferShapes(operands));
  // A node that fails on its elements is left to fail when it runs, as in FoldConstants.
  Result<std::vector<Buffer>> values = Unimplemented("it is not known at load");
  if (may_compute && HasKnownOutputs(operands) && IsWorthFolding(operands) &&
      FoldingAllowance::Spend(operands)) {
    values = reference::Evaluate(local, table);
    // Or an importer that needs the constant would blame the file.
    if (values.status().code() == StatusCode::kResourceExhausted) return values.status();
  }
  // Until its kernel has run, such a node's shapes are only bounds.
  if (!values.ok() && FindDefinition(node.op)->kind == OpKind::kShrinks) return sketch();
  for (int i = 0; i < operands.output_count(); ++i) {
    Row& row = rows_[node.outputs[i]];
    row.outline = row.info.shape = operands.output(i).shape;
    if (values.ok()) row.info.constant = SharedBytes(std::move((*values)[i]));
  }
  return values.ok();
}

void Builder::Append(Node node) {
  const Node& added = nodes_.emplace_back(std::move(node));
  for (TensorId id : added.outputs) rows_[id].producer = &added;
}

Value Builder::Literal(Value constant) {
  if (!constant.made_by(Op::kDequantize)) return constant;
  Node node = *constant.producer();
  node.outputs = {static_cast<TensorId>(rows_.size())};
  rows_.push_back({TensorInfo()});
  const Result<bool> computed = Examine(node, true);
  if (computed.status().code() == StatusCode::kResourceExhausted) return Fail(computed.status());
  return computed.ok() && *computed ? Value(*this, node.outputs.front()) : constant;
}

// TFLite, and so an exported graph, takes only int32 for most lists of sizes. No size is larger.
Value Builder::Narrowed(Value indices) {
  const auto wide = indices.type() == DataType::kInt64 ? indices.Integers() : std::nullopt;
  if (!wide) return indices;
  std::vector<int32_t> narrow;
  for (int64_t index : *wide) {
    narrow.push_back(static_cast<int32_t>(std::clamp<int64_t>(index, -INT32_MAX, INT32_MAX)));
  }
  return Constant(indices.info().shape, narrow);
}

void Builder::Assume(Value value, const Outline& outline) {
  if (!ok() || !outline) return;
  Shape merged = value.outline().value_or(*outline);
  if (merged.rank() != outline->rank()) {
    Fail(InvalidArgument("an operand has rank ", merged.rank(), ", but must have rank ",
                         outline->rank()));
    return;
  }
  for (int axis = 0; axis < merged.rank(); ++axis) {
    if (merged[axis] == kOpen) merged[axis] = (*outline)[axis];
  }
  Fail(Smallest(merged).Check());
  if (ok()) rows_[value.id()].outline = merged;
}

Value Builder::Fail(const Status& status) {
  if (ok()) status_ = status;
  return harmless_;
}

Status Builder::Finish(Graph& graph) {
  BATON_RETURN_IF_ERROR(status_);
  std::vector<TensorId> places(rows_.size());
  std::vector<bool> taken(own_count_);
  for (TensorId id = 0; id < std::ssize(rows_); ++id) {
    Row& row = rows_[id];
    const Outline& outline = row.holds != kNoTensor ? rows_[row.holds].outline : row.outline;
    if (outline && !row.is_source && !row.info.constant) {
      row.info.shape = Smallest(*outline);
    }
    if (row.holds != kNoTensor && !row.is_source) {
      row.info.type = rows_[row.holds].info.type;
    }
    places[id] = row.place != kNoTensor ? row.place : id;
    if (row.place == kNoTensor) continue;
    row.info.name = rows_[row.place].info.name;
    rows_[row.place].info = row.info;
    taken[row.place] = true;
  }
  // An output has to be the tensor that the graph names, even if another has the same elements.
  for (TensorId id : graph.outputs) {
    if (id >= own_count_ || rows_[id].holds == kNoTensor || taken[id]) continue;
    rows_[id].info.constant.reset();
    rows_[id].info.quantization = rows_[rows_[id].holds].info.quantization;
    nodes_.push_back({Op::kIdentity, {rows_[id].holds}, {id}, {}, rows_[id].assigner});
    taken[id] = true;
  }

  const auto file_count = static_cast<TensorId>(graph.file->stored.size());
  std::vector<TensorId> numbers(rows_.size(), kNoTensor);
  std::iota(numbers.begin(), numbers.begin() + file_count, 0);
  graph.tensors.clear();
  for (TensorId id = 0; id < file_count; ++id) graph.tensors.push_back(rows_[id].info);
  const auto renumber = [&](std::vector<TensorId>& ids) {
    for (TensorId& id : ids) {
      if (id == kNoTensor) continue;
      TensorId& number = numbers[places[id]];
      if (number == kNoTensor) {
        number = static_cast<TensorId>(graph.tensors.size());
        graph.tensors.push_back(rows_[places[id]].info);
      }
      id = number;
    }
  };
  renumber(graph.inputs);
  graph.nodes.assign(nodes_.begin(), nodes_.end());
  for (Node& node : graph.nodes) {
    renumber(node.inputs);
    renumber(node.outputs);
  }
  renumber(graph.outputs);
  return {};
}

}  // namespace baton::ir
