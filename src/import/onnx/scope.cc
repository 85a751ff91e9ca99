#include "import/onnx/scope.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "graph/node_limit.h"
#include "graph/ops/elementwise.h"
#include "import/onnx/call.h"
#include "import/onnx/operators.h"
#include "import/onnx/tensors.h"

namespace baton::onnx {
namespace {

// Functions that each call the next twice would otherwise make a small file fill the memory.
constexpr int64_t kMaxNestedNodes = 1 << 17;

const AttributeMap& NoArguments() {
  static const AttributeMap kNone;
  return kNone;
}

}  // namespace

Scope::Scope(Source& source, ir::Builder& builder)
    : source_(source),
      builder_(builder),
      opsets_(&source.model.opsets),
      arguments_(&NoArguments()) {}

Scope::Scope(Scope& outer, ir::Builder& builder, Capture capture)
    : source_(outer.source_),
      builder_(builder),
      outer_(&outer),
      capture_(std::move(capture)),
      depth_(outer.depth_ + 1),
      opsets_(outer.opsets_),
      arguments_(outer.arguments_) {
  if (depth_ > kMaxNesting) {
    builder_.Fail(
        ResourceExhausted("graphs and functions nest over ", kMaxNesting, " deep, the limit"));
  }
}

void Scope::Define(std::string_view name, Binding binding) {
  if (const auto& sequence = binding.held.sequence) {
    const Status room = source_.allowance.Spend(std::ssize(*sequence) * int64_t{sizeof(Value)});
    builder_.Fail(Within("each version of a sequence is a copy", room));
  }
  if (!bindings_.emplace(name, std::move(binding)).second) {
    builder_.Fail(InvalidArgument(Quoted(name), " already has a value"));
  }
}

Held Scope::Find(std::string_view name) {
  if (name.empty()) return {};
  for (Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (scope->bindings_.contains(name)) break;
    if (scope->outer_ != nullptr) continue;
    return {builder_.Fail(
        InvalidArgument(Quoted(name), " is not an input, a constant or an earlier node's output"))};
  }
  if (const auto own = bindings_.find(name); own != bindings_.end()) {
    Value& tensor = own->second.held.tensor;
    if (tensor && kHalfTypes.contains(tensor.type())) tensor = Cast(tensor, DataType::kFloat32);
    return own->second.held;
  }
  Held held = outer_->Find(name);
  if (!capture_) return held;
  if (held.appended_to) {
    builder_.Fail(Unimplemented("Baton lacks inner graphs that use a loop's sequence"));
  }
  if (held.tensor) held.tensor = capture_(held.tensor);
  if (held.stack) held.stack = capture_(held.stack);
  if (held.sequence) std::ranges::transform(*held.sequence, held.sequence->begin(), capture_);
  return held;
}

const Scope::Binding* Scope::FindOwn(std::string_view name) const {
  const auto own = bindings_.find(name);
  return own != bindings_.end() ? &own->second : nullptr;
}

std::vector<Held> Scope::FindAll(const std::vector<ValueInfoProto>& names) {
  std::vector<Held> found;
  for (const ValueInfoProto& info : names) found.push_back(Find(info.name));
  return found;
}

Held Scope::Load(const TensorProto& stored) {
  Result<TensorInfo> tensor = ReadTensor(stored, source_.file, source_.side_files);
  if (!tensor.ok())
    return {builder_.Fail(Within(Text("tensor ", Quoted(stored.name)), tensor.status()))};
  return {.tensor = builder_.Add(*std::move(tensor)), .is_uint4 = stored.type == kUint4Code};
}

void Scope::Lower(const NodeProto& node, int position) {
  if (depth_ > 0 && ++source_.nested_nodes > kMaxNestedNodes) {
    builder_.Fail(ResourceExhausted("subgraphs and functions expand to over ", kMaxNestedNodes,
                                    " nodes, the limit"));
  }
  if (Status status = AdmitNodes(depth_ > 0 ? 1 : 0); !status.ok()) builder_.Fail(status);
  if (!builder_.ok()) return;

  // CheckOperators has seen that a node is one or the other.
  std::vector<Held> results;
  if (const Result<const Operator*> op = FindOperator(node.op, *opsets_); op.ok()) {
    Call call(*this, node, position, opsets_->at(node.op.domain));
    results = call.Finish((*op)->lower(call));
  } else {
    results = Expand(source_.model.functions.at(node.op), node);
  }
  results.resize(node.outputs.size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    if (!results[i]) builder_.Fail(Unimplemented("Baton lacks its output ", i));
    Define(node.outputs[i], {std::move(results[i]), &node, position});
  }
}

std::vector<Held> Scope::Inline(const GraphProto& graph) {
  builder_.Fail(source_.allowance.Spend(graph.bytes));
  for (const TensorProto& stored : graph.initializers) Define(stored.name, {Load(stored)});
  for (int i = 0; i < std::ssize(graph.nodes) && builder_.ok(); ++i) {
    const NodeProto& node = graph.nodes[i];
    Lower(node, i);
    if (!builder_.ok() && source_.failed_inside.empty()) {
      source_.failed_inside = Text(Printable(node.op.name), " ", Quoted(NameOf(node)));
    }
  }
  return FindAll(graph.outputs);
}

std::vector<Held> Scope::Expand(const FunctionProto& function, const NodeProto& call) {
  const GraphProto& body = function.body;
  if (call.inputs.size() > body.inputs.size() || call.outputs.size() > body.outputs.size()) {
    builder_.Fail(InvalidArgument("it has more operands than the function, which takes ",
                                  Counted(std::ssize(body.inputs), "input"), " and gives ",
                                  Counted(std::ssize(body.outputs), "output")));
  }
  AttributeMap given = ResolveAttributes(call, *this);
  std::set<std::string_view> declared;
  for (const AttributeProto& attribute : function.attributes) {
    declared.insert(attribute.name);
    if (attribute.type != 0) given.emplace(attribute.name, &attribute);
  }
  for (const auto& [name, attribute] : given) {
    if (!declared.contains(name))
      builder_.Fail(InvalidArgument("the function has no attribute ", Quoted(name)));
  }
  // A function sees none of its caller's names.
  Scope inner(*this, builder_, {});
  inner.outer_ = nullptr;
  inner.opsets_ = &function.opsets;
  inner.arguments_ = &given;
  for (size_t i = 0; i < body.inputs.size(); ++i) {
    inner.Define(body.inputs[i].name, {i < call.inputs.size() ? Find(call.inputs[i]) : Held()});
  }
  return inner.Inline(body);
}

AttributeMap ResolveAttributes(const NodeProto& node, const Scope& scope) {
  AttributeMap resolved;
  for (const AttributeProto& attribute : node.attributes) {
    const AttributeProto* value = &attribute;
    if (!attribute.reference.empty()) {
      const auto argument = scope.arguments().find(attribute.reference);
      if (argument == scope.arguments().end()) continue;
      value = argument->second;
      scope.builder().Fail(scope.source().allowance.Spend(value->bytes));
      if (value->graph != nullptr) {
        scope.builder().Fail(Unimplemented("Baton lacks graphs as the attributes of a function"));
      }
    }
    if (!resolved.emplace(attribute.name, value).second) {
      scope.builder().Fail(
          InvalidArgument("it has the attribute ", Quoted(attribute.name), " twice"));
    }
  }
  return resolved;
}

std::string_view NameOf(const NodeProto& node) {
  return node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name;
}

}  // namespace baton::onnx
