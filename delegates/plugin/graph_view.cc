#include "delegates/plugin/graph_view.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/errors.h"
#include "graph/types.h"

namespace baton::plugin {
namespace {

template <typename List>
int32_t CountOf(const List& list) {
  return static_cast<int32_t>(list.size());
}

// The names of types, operators and options are literals, so each ends in a null character.
const char* Literal(std::string_view name) { return name.empty() ? "" : &name.front(); }

Status CheckOperator(const tflite::Operator& op, const std::vector<TensorInfo>& tensors) {
  for (const std::vector<TensorId>* operands : {&op.inputs, &op.outputs}) {
    for (TensorId id : *operands) {
      if (id == kNoTensor) continue;
      if (const DataType type = tensors[id].type;
          type == DataType::kString || type == DataType::kResource) {
        return Unimplemented("it has a ", type, " tensor; a plugin is given only numbers");
      }
    }
  }
  for (const tflite::Option& option : op.options) {
    if (option.name.ends_with("subgraph_index")) {
      return Unimplemented("its options name a subgraph; a plugin is given only one graph");
    }
  }
  return {};
}

const void* ConstantData(const TensorInfo& tensor) {
  // An empty constant must still be told from a tensor that is not one.
  static constexpr std::max_align_t kNothing = {};
  if (!tensor.constant) return nullptr;
  return tensor.constant->size() > 0 ? static_cast<const void*>(tensor.constant->data())
                                     : &kNothing;
}

BatonPluginTensor ViewOf(const TensorInfo& tensor) {
  const Quantization& quantization = tensor.quantization;
  return {.struct_size = sizeof(BatonPluginTensor),
          .name = tensor.name.c_str(),
          .type = static_cast<BatonPluginType>(tensor.type),
          .type_name = Literal(Name(tensor.type)),
          .rank = tensor.shape.rank(),
          .dims = tensor.shape.begin(),
          .bytes = static_cast<size_t>(StorageBytes(tensor.type, tensor.shape.elements())),
          .data = ConstantData(tensor),
          .scale_count = CountOf(quantization.scales),
          .quantized_axis = quantization.axis,
          .block_size = quantization.block_size,
          .scales = quantization.scales.data(),
          .zero_points = quantization.zero_points.data()};
}

BatonPluginOption ViewOf(const tflite::Option& option) {
  return {.struct_size = sizeof(BatonPluginOption),
          .name = Literal(option.name),
          .text = Literal(option.text),
          .number_count = CountOf(option.numbers),
          .numbers = option.numbers.data()};
}

BatonPluginNode ViewOf(const tflite::Operator& op, const Node& node,
                       const BatonPluginOption* const* options) {
  return {.struct_size = sizeof(BatonPluginNode),
          .op = Literal(op.name),
          .file_index = node.origins.empty() ? -1 : node.origins.front(),
          .input_count = CountOf(op.inputs),
          .inputs = op.inputs.data(),
          .output_count = CountOf(op.outputs),
          .outputs = op.outputs.data(),
          .intermediate_count = CountOf(op.intermediates),
          .intermediates = op.intermediates.data(),
          .option_count = CountOf(op.options),
          .options = options};
}

}  // namespace

std::vector<Status> CheckShowable(const Graph& graph) {
  tflite::Translation translation = tflite::Translate(graph);
  for (const tflite::Operator& op : translation.operators) {
    Status& status = translation.statuses[op.node];
    if (status.ok()) status = CheckOperator(op, translation.tensors);
  }
  return translation.statuses;
}

GraphView::GraphView(const Graph& graph)
    : translation_(tflite::Translate(graph)), inputs_(graph.inputs), outputs_(graph.outputs) {
  for (const TensorInfo& tensor : translation_.tensors) tensors_.Add(ViewOf(tensor));
  for (const tflite::Operator& op : translation_.operators) {
    for (const tflite::Option& option : op.options) options_.Add(ViewOf(option));
  }
  const BatonPluginOption* const* options = options_.pointers.data();
  for (const tflite::Operator& op : translation_.operators) {
    nodes_.Add(ViewOf(op, graph.nodes[op.node], options));
    options += op.options.size();
  }
  graph_ = {.struct_size = sizeof(BatonPluginGraph),
            .tensor_count = CountOf(tensors_.pointers),
            .tensors = tensors_.pointers.data(),
            .node_count = CountOf(nodes_.pointers),
            .nodes = nodes_.pointers.data(),
            .input_count = CountOf(inputs_),
            .inputs = inputs_.data(),
            .output_count = CountOf(outputs_),
            .outputs = outputs_.data()};
}

}  // namespace baton::plugin
