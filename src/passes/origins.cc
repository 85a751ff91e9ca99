#include <algorithm>
#include <vector>

#include "passes/passes.h"

namespace baton {
namespace {

// For each of the file's nodes, whether its results are known at load.
std::vector<bool> FindConstantNodes(const Graph& graph) {
  std::vector<bool> known = graph.file->stored;
  const auto is_known = [&](TensorId id) -> bool {
    return id == kNoTensor || known[id] || graph.tensors[id].constant;
  };
  std::vector<bool> constant;
  for (const FileNode& node : graph.file->nodes) {
    constant.push_back(std::ranges::all_of(node.inputs, is_known) ||
                       std::ranges::all_of(node.outputs, is_known));
    for (TensorId id : node.outputs) {
      if (id != kNoTensor) known[id] = constant.back();
    }
  }
  return constant;
}

}  // namespace

Status AccountForFileNodes(Graph& graph) {
  const std::vector<FileNode>& file_nodes = graph.file->nodes;
  const std::vector<bool> constant = FindConstantNodes(graph);
  std::vector<Node*> holders(file_nodes.size());
  for (Node& node : graph.nodes) {
    for (int origin : node.origins) holders[origin] = &node;
  }
  // By tensor of the file, a node that stands for one of those that read it.
  std::vector<Node*> readers(graph.file->stored.size());
  const std::vector<int> producers = FindProducers(graph);
  for (TensorId id : graph.outputs) {
    if (id < std::ssize(readers) && producers[id] != kNoNode)
      readers[id] = &graph.nodes[producers[id]];
  }
  for (auto index = static_cast<int>(file_nodes.size()) - 1; index >= 0; --index) {
    Node*& holder = holders[index];
    for (TensorId id : file_nodes[index].outputs) {
      if (holder != nullptr || constant[index] || id == kNoTensor || readers[id] == nullptr)
        continue;
      holder = readers[id];
      holder->origins.push_back(index);
    }
    for (TensorId id : file_nodes[index].inputs) {
      if (id != kNoTensor && holder != nullptr) readers[id] = holder;
    }
  }
  return {};
}

}  // namespace baton
