#include "graph/graph.h"

#include <algorithm>

#include "base/errors.h"
#include "graph/op_definition.h"

namespace baton {

std::string DescribeNode(const Graph& graph, const Node& node) {
  if (node.origins.empty()) return Text("an added ", Name(node.op), " node");
  const int index = node.origins.front();
  const FileNode& origin = graph.file->nodes[index];
  std::string text = Text("node ", index, " ", Printable(origin.op));
  return origin.name.empty() ? text : Text(text, " ", Quoted(origin.name));
}

std::string DescribeTensor(const Graph& graph, TensorId id) {
  const std::string& name = graph.tensors[id].name;
  return name.empty() ? Text("tensor ", id) : Text("tensor ", id, " ", Quoted(name));
}

Status WithinGraph(int index, const Status& status) {
  return index == 0 || status.ok() ? status : Within(Text("subgraph ", index), status);
}

bool HasState(const Module& module) {
  const auto writes_resource = [](const Node& node) {
    return node.op == Op::kAssignVariable || node.op == Op::kHashtableImport;
  };
  return std::ranges::any_of(module.graphs, [&](const Graph& graph) {
    return std::ranges::any_of(graph.tensors, &TensorInfo::is_variable) ||
           std::ranges::any_of(graph.nodes, writes_resource);
  });
}

std::vector<int> CountUses(const Graph& graph) {
  std::vector<int> uses(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (TensorId id : node.inputs) {
      if (id != kNoTensor) ++uses[id];
    }
  }
  for (TensorId id : graph.outputs) ++uses[id];
  return uses;
}

std::vector<int> FindProducers(const Graph& graph) {
  std::vector<int> producers(graph.tensors.size(), kNoNode);
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    for (TensorId id : graph.nodes[index].outputs) producers[id] = index;
  }
  return producers;
}

}  // namespace baton
