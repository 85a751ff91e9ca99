#include "inspect/quantization/float_graph.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "export/decompositions.h"
#include "export/translation.h"
#include "graph/op_definition.h"
#include "passes/passes.h"
#include "passes/quantization/quantize.h"
#include "passes/rewrite.h"

namespace baton::quantization {
namespace {

// What follows from the shapes becomes constant.
Result<Graph> WithFixedShapes(const Subgraph& entry) {
  Graph graph = entry.graph();
  for (size_t id = 0; id < graph.tensors.size(); ++id) {
    const TensorView& current = entry.tensors()[id];
    TensorInfo& tensor = graph.tensors[id];
    tensor.shape = current.shape;
    tensor.has_open_dimensions = false;
    if (current.storage != Storage::kPrepared) continue;
    BATON_ASSIGN_OR_RETURN(
        tensor.constant, SharedBytes::CopyOf({current.data, static_cast<size_t>(current.bytes())}));
  }
  std::erase_if(graph.nodes, [&](const Node& node) {
    return !node.outputs.empty() && graph.tensors[node.outputs.front()].constant;
  });
  BATON_RETURN_IF_ERROR(RemoveUnusedNodes(graph));
  return graph;
}

Status DecomposeAll(Graph& graph) {
  for (const Node& node : std::exchange(graph.nodes, {})) {
    BATON_ASSIGN_OR_RETURN(std::vector<Node> parts, tflite::Decompose(node, graph.tensors));
    for (Node& part : parts) {
      part.origins = node.origins;
      graph.nodes.push_back(std::move(part));
    }
  }
  return {};
}

}  // namespace

Result<Graph> MakeFloatGraph(const Subgraph& entry, DataType activations) {
  BATON_ASSIGN_OR_RETURN(Graph graph, WithFixedShapes(entry));
  // Simplifying spares some nodes a decomposition, and then applies to the parts of the others.
  BATON_RETURN_IF_ERROR(SimplifyForIntegers(graph, activations));
  BATON_RETURN_IF_ERROR(DecomposeAll(graph));
  BATON_RETURN_IF_ERROR(SimplifyForIntegers(graph, activations));
  const std::vector<Status> statuses = tflite::Translate(graph).statuses;
  for (size_t index = 0; index < statuses.size(); ++index) {
    BATON_RETURN_IF_ERROR(Within(DescribeNode(graph, graph.nodes[index]), statuses[index]));
  }
  return graph;
}

Status CheckQuantizable(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (FindDefinition(node.op)->kind == OpKind::kInterpreted) {
      return Unimplemented(
          DescribeNode(graph, node),
          ": Baton cannot quantize a model with control flow, resource variables or an "
          "app's own operators");
    }
    if (!OutputAxisOfWeights(node.op)) continue;
    if (const DataType type = graph.tensors[node.inputs[0]].type; type != DataType::kFloat32) {
      return InvalidArgument("the model is already quantized: ", DescribeNode(graph, node),
                             " computes in ", type, "; give its float version");
    }
  }
  return {};
}

}  // namespace baton::quantization
