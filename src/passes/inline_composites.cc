#include <utility>

#include "base/errors.h"
#include "graph/node_limit.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/interpreted.h"
#include "passes/passes.h"

namespace baton {
namespace {

// Composites can nest, so that a small file could otherwise expand without bound.
constexpr int64_t kMaxInlined = 1 << 20;

// In nodes and tensors. One with long lists counts as several.
int64_t SizeOfCopy(const Graph& body) {
  constexpr int64_t kEntriesPerItem = 256;
  int64_t entries = 0;
  for (const TensorInfo& tensor : body.tensors) {
    entries += std::ssize(tensor.name) + std::ssize(tensor.quantization.scales);
  }
  for (const Node& node : body.nodes) {
    entries += std::ssize(node.inputs) + std::ssize(node.attributes<CallAttributes>().graphs) +
               std::ssize(node.attributes<BucketizeAttributes>().boundaries);
  }
  return std::ssize(body.nodes) + std::ssize(body.tensors) + entries / kEntriesPerItem;
}

void Inline(const Node& composite, const Graph& body, Graph& graph, std::vector<Node>& nodes) {
  std::vector<TensorId> renamed(body.tensors.size(), kNoTensor);
  for (size_t i = 0; i < body.inputs.size(); ++i) renamed[body.inputs[i]] = composite.inputs[i];
  const std::vector<int> producers = FindProducers(body);
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    const TensorId id = body.outputs[i];
    if (producers[id] != kNoNode && renamed[id] == kNoTensor) renamed[id] = composite.outputs[i];
  }
  const auto rename = [&](TensorId id) {
    if (id != kNoTensor && renamed[id] == kNoTensor) {
      renamed[id] = static_cast<TensorId>(graph.tensors.size());
      graph.tensors.push_back(body.tensors[id]);
    }
    return id == kNoTensor ? id : renamed[id];
  };

  for (Node node : body.nodes) {
    for (TensorId& id : node.inputs) id = rename(id);
    for (TensorId& id : node.outputs) id = rename(id);
    node.origins = composite.origins;
    nodes.push_back(std::move(node));
  }
  // An output that is an input, a constant or another output.
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    if (const TensorId id = rename(body.outputs[i]); id != composite.outputs[i]) {
      nodes.push_back({Op::kIdentity, {id}, {composite.outputs[i]}, {}, composite.origins});
    }
  }
}

}  // namespace

Status InlineComposites(const Module& module, Graph& graph, int64_t& inlined) {
  std::vector<Node> nodes;
  for (Node& node : graph.nodes) {
    if (node.op != Op::kStablehloComposite) {
      nodes.push_back(std::move(node));
      continue;
    }
    const Graph& body = module.graphs[node.attributes<CallAttributes>().graphs.front()];
    inlined += SizeOfCopy(body);
    if (inlined > kMaxInlined) {
      return ResourceExhausted("its composites expand to over ", kMaxInlined,
                               " nodes and tensors, the limit");
    }
    BATON_RETURN_IF_ERROR(AdmitNodes(std::ssize(body.nodes)));
    Inline(node, body, graph, nodes);
  }
  graph.nodes = std::move(nodes);
  return {};
}

}  // namespace baton
