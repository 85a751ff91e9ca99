#include "graph/verifier.h"

#include <cmath>
#include <set>

#include "base/errors.h"
#include "graph/op_definition.h"

namespace baton {
namespace {

// The declared shape of a computed tensor may be wrong, so shape rules check its scales instead.
bool ScalesFitAxis(const TensorInfo& tensor, bool is_input) {
  const Quantization& table = tensor.quantization;
  if (table.axis < 0) return false;
  if (!is_input && !tensor.constant) return true;
  return table.axis < tensor.shape.rank() && tensor.shape[table.axis] == std::ssize(table.scales);
}

Status VerifyBlocks(const TensorInfo& tensor) {
  const Quantization& table = tensor.quantization;
  if (!tensor.constant || tensor.shape.rank() != 2) {
    return Unimplemented("Baton has blockwise quantization only for constant matrices");
  }
  if (table.block_size < 0 || tensor.shape[1] % table.block_size != 0 || table.empty() ||
      tensor.shape.elements() / table.block_size != std::ssize(table.scales)) {
    return InvalidArgument("it has ", Counted(std::ssize(table.scales), "scale"),
                           ", but the rows of ", tensor.shape, " are not that many blocks of ",
                           table.block_size);
  }
  return {};
}

Status VerifyQuantization(const TensorInfo& tensor, bool is_input) {
  const Quantization& table = tensor.quantization;
  if (table.scales.size() != table.zero_points.size()) {
    return InvalidArgument("it has ", Counted(std::ssize(table.scales), "scale"), " but ",
                           Counted(std::ssize(table.zero_points), "zero point"));
  }
  if (!table.empty() && !kScalableTypes.contains(tensor.type)) {
    return InvalidArgument("it has a scale, but ", tensor.type, " cannot be quantized");
  }
  if (table.block_size != 0) {
    BATON_RETURN_IF_ERROR(VerifyBlocks(tensor));
  } else if (table.per_channel() && !ScalesFitAxis(tensor, is_input)) {
    return InvalidArgument("its ", table.scales.size(), " scales do not match axis ", table.axis,
                           " of its shape ", tensor.shape);
  }
  for (float scale : table.scales) {
    // Converters give a scale of 0 to a channel whose weights are all 0.
    if (!std::isfinite(scale) || scale < 0 || (scale == 0 && !tensor.constant)) {
      return InvalidArgument("its scale is ", scale, ", but a scale must be positive and finite");
    }
  }
  const IntegerLimits limits = LimitsOf(tensor.type);
  for (int32_t zero_point : table.zero_points) {
    if (zero_point < limits.min || zero_point > limits.max) {
      return InvalidArgument("its zero point ", zero_point, " is out of range for ", tensor.type);
    }
  }
  return {};
}

Status VerifyCount(size_t count, Arity arity, std::string_view noun) {
  const auto signed_count = static_cast<int64_t>(count);
  if (signed_count >= arity.min && signed_count <= arity.max) return {};
  const std::string allowed = arity.max == arity.min     ? Text(arity.min)
                              : arity.max == Arity::kAny ? Text("at least ", arity.min)
                                                         : Text(arity.min, " to ", arity.max);
  return InvalidArgument("it has ", Counted(signed_count, noun), ", but takes ", allowed);
}

// Follows which tensors have a value as the nodes run in order.
class DataFlow {
 public:
  explicit DataFlow(const Graph& graph) : graph_(graph) {
    for (const TensorInfo& tensor : graph.tensors) {
      written_.push_back(tensor.constant || tensor.is_variable);
    }
  }

  Status Read(TensorId id) const {
    BATON_RETURN_IF_ERROR(CheckRange(id));
    if (written_[id]) return {};
    return InvalidArgument(DescribeTensor(graph_, id),
                           " is not an input, a constant or an earlier node's output");
  }

  Status Write(TensorId id) {
    BATON_RETURN_IF_ERROR(CheckRange(id));
    if (written_[id]) return InvalidArgument(DescribeTensor(graph_, id), " already has a value");
    written_[id] = true;
    return {};
  }

 private:
  Status CheckRange(TensorId id) const {
    if (id >= 0 && id < std::ssize(written_)) return {};
    return InvalidArgument("tensor ", id, " does not exist; the graph has ", written_.size());
  }

  const Graph& graph_;
  std::vector<bool> written_;
};

Status VerifyNode(const Graph& graph, const Node& node, DataFlow& flow) {
  BATON_RETURN_IF_ERROR(VerifyArity(node));
  for (TensorId id : node.inputs) {
    if (id != kNoTensor) BATON_RETURN_IF_ERROR(flow.Read(id));
  }
  for (TensorId id : node.outputs) BATON_RETURN_IF_ERROR(flow.Write(id));

  const OpDefinition* definition = FindDefinition(node.op);
  const bool by_output = definition->typed_operand == OpDefinition::kOutput;
  if (by_output && node.outputs.empty()) return {};
  const int index = by_output ? 0 : definition->typed_operand;
  const DataType type = graph.tensors[(by_output ? node.outputs : node.inputs)[index]].type;
  if (definition->types.contains(type)) return {};
  return Unimplemented(by_output ? "output " : "input ", index, " is ", type,
                       ", but Baton runs this operator on ", definition->types);
}

}  // namespace

Status VerifyTensor(const TensorInfo& tensor, bool is_input) {
  BATON_RETURN_IF_ERROR(tensor.shape.Check());
  const int64_t bytes = StorageBytes(tensor.type, tensor.shape.elements());
  if (tensor.constant && tensor.constant->size() < bytes) {
    return InvalidArgument(tensor.type, " ", tensor.shape, " takes ", bytes, " bytes, but only ",
                           tensor.constant->size(), " are stored");
  }
  if (tensor.constant && tensor.is_variable)
    return InvalidArgument("it is a variable and a constant");
  return VerifyQuantization(tensor, is_input);
}

Status VerifyArity(const Node& node) {
  const OpDefinition* definition = FindDefinition(node.op);
  if (definition == nullptr) return Unimplemented("Baton lacks this operator");
  BATON_RETURN_IF_ERROR(VerifyCount(node.inputs.size(), definition->inputs, "input"));
  BATON_RETURN_IF_ERROR(VerifyCount(node.outputs.size(), definition->outputs, "output"));
  const bool variadic = definition->inputs.max == Arity::kAny && node.op != Op::kCustom;
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    if (node.inputs[i] == kNoTensor && (i < definition->inputs.min || variadic)) {
      return InvalidArgument("input ", i, " is missing");
    }
  }
  return {};
}

Status Verify(const Graph& graph) {
  const std::set<TensorId> inputs(graph.inputs.begin(), graph.inputs.end());
  for (TensorId id = 0; id < std::ssize(graph.tensors); ++id) {
    if (Status status = VerifyTensor(graph.tensors[id], inputs.contains(id)); !status.ok()) {
      return Within(DescribeTensor(graph, id), status);
    }
  }
  DataFlow flow(graph);
  for (TensorId id : graph.inputs) {
    if (Status status = flow.Write(id); !status.ok()) return Within("the graph's inputs", status);
  }
  for (const Node& node : graph.nodes) {
    if (Status status = VerifyNode(graph, node, flow); !status.ok()) {
      return Within(DescribeNode(graph, node), status);
    }
  }
  for (TensorId id : graph.outputs) {
    if (Status status = flow.Read(id); !status.ok()) return Within("the graph's outputs", status);
  }
  return {};
}

}  // namespace baton
