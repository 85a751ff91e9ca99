#include "import/onnx/translation.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "builder/quantization.h"
#include "graph/ops/elementwise.h"
#include "import/onnx/tensors.h"

namespace baton::onnx {

Translation::Tables::Tables(const GraphProto& stored, Source& source, bool is_main) {
  const auto note = [&](std::string_view kind, std::string_view name, const Status& result) {
    if (status.ok()) status = Within(Text(kind, " ", Quoted(name)), result);
  };
  for (const ValueInfoProto& input : stored.inputs) Id(input.name);
  for (const TensorProto& initializer : stored.initializers) {
    Result<TensorInfo> tensor = ReadTensor(initializer, source.file, source.side_files);
    note("tensor", initializer.name, tensor.status());
    if (!status.ok()) return;
    const TensorId id = Id(initializer.name);
    if (id != kNoTensor) graph.tensors[id] = *std::move(tensor);
  }
  for (const NodeProto& node : stored.nodes) {
    FileNode& row = nodes.emplace_back(FileNode{
        std::string(node.op.name), FileNode::kCustomCode, std::string(NameOf(node)), {}, {}});
    for (std::string_view name : node.inputs) row.inputs.push_back(Id(name));
    for (std::string_view name : node.outputs) {
      if (!name.empty()) row.outputs.push_back(Id(name));
    }
  }
  if (!is_main) return;
  for (const ValueInfoProto& input : stored.inputs) note("input", input.name, Declare(input, true));
  for (const ValueInfoProto& output : stored.outputs)
    note("output", output.name, Declare(output, false));
}

TensorId Translation::Tables::Id(std::string_view name) {
  if (name.empty()) return kNoTensor;
  const auto [entry, is_new] = ids.emplace(name, static_cast<TensorId>(graph.tensors.size()));
  if (is_new) graph.tensors.push_back({.name = std::string(name)});
  return entry->second;
}

Status Translation::Tables::Declare(const ValueInfoProto& info, bool is_input) {
  if (info.name.empty()) return InvalidArgument("it has no name");
  if (!info.container.empty()) {
    return Unimplemented("it is ", info.container, ", but Baton takes and gives only tensors");
  }
  const TensorId id = Id(info.name);
  TensorInfo& tensor = graph.tensors[id];
  // Older writers list every initializer among the inputs.
  if (is_input && tensor.constant) return {};
  (is_input ? graph.inputs : graph.outputs).push_back(id);
  if (!is_input && info.type == 0) return {};
  BATON_ASSIGN_OR_RETURN(const DataType type, ReadType(info.type));
  if (is_input) {
    if (info.dims && std::ssize(*info.dims) > kMaxRank) {
      return ResourceExhausted("it has ", info.dims->size(), " axes, and the limit is ", kMaxRank);
    }
    ir::Declare(info.dims ? ir::Outline(Shape(*info.dims)) : std::nullopt, tensor);
  }
  if (!tensor.constant) tensor.type = type;
  return {};
}

Translation::Translation(Source& source)
    : graph_(*source.model.graph),
      tables_(graph_, source, true),
      transcript_(tables_.graph, tables_.nodes),
      scope_(source, builder()) {
  Start();
  for (TensorId id : tables_.graph.inputs) {
    scope_.Define(tables_.graph.tensors[id].name, {{builder()[id]}});
  }
  LowerNodes();
  for (const ValueInfoProto& output : graph_.outputs) CheckOutput(output);
}

Translation::Translation(const GraphProto& graph, Scope& caller)
    : graph_(graph),
      tables_(graph, caller.source(), false),
      transcript_(tables_.graph, tables_.nodes),
      scope_(caller, builder(), [this](Value outer) { return Capture(outer); }) {
  // CheckOperators may not have seen the graph of a node that has failed.
  builder().Fail(caller.builder().status());
  builder().Fail(caller.source().allowance.Spend(graph.bytes));
  Start();
}

void Translation::Start() {
  builder().Fail(tables_.status);
  if (!builder().ok()) return;
  for (const TensorProto& stored : graph_.initializers) {
    scope_.Define(stored.name, {{.tensor = builder()[tables_.Id(stored.name)],
                                 .is_uint4 = stored.type == kUint4Code}});
  }
  // Declared sizes are often those of the example that was traced, and some writers declare a
  // scalar when they do not know.
  for (const auto* infos : {&graph_.value_info, &graph_.outputs}) {
    for (const ValueInfoProto& info : *infos) {
      const int64_t rank = info.dims ? std::ssize(*info.dims) : 0;
      if (rank > 0 && rank <= kMaxRank) ranks_[info.name] = static_cast<int>(rank);
    }
  }
}

Value Translation::Capture(Value outer) {
  Value& inner = captures_[outer.id()];
  if (inner) return inner;
  if (outer.info().constant) return inner = builder().Add(outer.info());
  if (outer.is_constant()) {
    const Value stored = Capture(outer.operand(0));
    return inner = Dequantize(stored, stored.info().quantization);
  }
  captured_.push_back(outer);
  return inner = transcript_.AddInput(ir::Encoding::Of(outer), outer.outline());
}

std::vector<Value> Translation::Lower(const std::vector<Value>& arguments) {
  std::vector<Held> held;
  for (const Value& tensor : arguments) held.push_back({tensor});
  std::vector<Value> results;
  for (const Held& result : LowerWithSequences(held)) results.push_back(AsTensor(result));
  return results;
}

Value Translation::AsTensor(const Held& result) {
  if (result.tensor && !result.is_uint4) return result.tensor;
  return builder().Fail(
      Unimplemented("Baton lacks outputs of a branch or a loop that are not plain tensors"));
}

std::vector<Held> Translation::LowerWithSequences(const std::vector<Held>& arguments) {
  std::vector<std::string_view> names;
  for (const ValueInfoProto& input : graph_.inputs) {
    if (scope_.FindOwn(input.name) == nullptr) names.push_back(input.name);
  }
  if (names.size() != arguments.size()) {
    builder().Fail(InvalidArgument("it takes ", Counted(std::ssize(names), "input"),
                                   ", but is given ", arguments.size()));
  }
  for (size_t i = 0; i < names.size() && builder().ok(); ++i) {
    scope_.Define(names[i], {arguments[i]});
    const Value tensor = arguments[i].tensor;
    if (tensor && !names[i].empty()) transcript_.Write(tables_.Id(names[i]), tensor);
  }
  LowerNodes();
  return scope_.FindAll(graph_.outputs);
}

void Translation::LowerNodes() {
  for (int i = 0; i < std::ssize(graph_.nodes) && builder().ok(); ++i) {
    status_ = transcript_.Lower(i, [&] { LowerNode(i); });
  }
  if (const std::string inside = std::exchange(scope_.source().failed_inside, {});
      !inside.empty()) {
    status_ = Status(status_.code(), Text(status_.message(), " (at its inner node ", inside, ")"));
  }
}

void Translation::LowerNode(int position) {
  const NodeProto& node = graph_.nodes[position];
  scope_.Lower(node, position);
  for (std::string_view name : node.outputs) {
    if (name.empty() || !builder().ok()) continue;
    const Value tensor = scope_.FindOwn(name)->held.tensor;
    if (!tensor) continue;
    if (!tensor.outline() && ranks_.contains(name))
      builder().Assume(tensor, ir::OfRank(ranks_[name]));
    transcript_.Write(tables_.Id(name), tensor);
  }
}

void Translation::CheckOutput(const ValueInfoProto& declared) {
  if (!builder().ok()) return;
  const auto fail = [&](const Status& status) {
    builder().Fail(Within(Text("output ", Quoted(declared.name)), status));
  };
  const Scope::Binding* binding = scope_.FindOwn(declared.name);
  if (binding == nullptr) return fail(InvalidArgument("no node writes it"));
  if (!binding->held.tensor || binding->held.is_uint4) {
    return fail(Unimplemented("Baton gives only tensors, and none of uint4"));
  }
  if (declared.type == 0) return;
  const auto computed_as = [](DataType type) {
    return kHalfTypes.contains(type) ? DataType::kFloat32 : type;
  };
  const DataType type = *ReadType(declared.type);
  const DataType found = builder()[tables_.Id(declared.name)].type();
  if (found != type && found != computed_as(type)) {
    fail(InvalidArgument("it is declared as ", type, ", but its node gives ", found));
  }
}

Result<Graph> Translation::Finish() && {
  BATON_RETURN_IF_ERROR(status_);
  BATON_RETURN_IF_ERROR(builder().status());
  return std::move(transcript_).Finish();
}

}  // namespace baton::onnx
