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

// For each of the file's nodes, the one that does its work, if any does. That is the last that
// stands for it, not counting those that then only put its result back in shape.
std::vector<Node*> FindHolders(Graph& graph, const std::vector<int>& producers) {
  constexpr Op kFinishing[] = {Op::kBitcast, Op::kExpandDims, Op::kReshape, Op::kSqueeze,
                               Op::kTranspose};
  std::vector<Node*> holders(graph.file->nodes.size());
  for (Node& node : graph.nodes) {
    const int before =
        std::ranges::count(kFinishing, node.op) > 0 ? producers[node.inputs.front()] : kNoNode;
    for (int origin : node.origins) {
      if (before == kNoNode || std::ranges::count(graph.nodes[before].origins, origin) == 0) {
        holders[origin] = &node;
      }
    }
  }
  return holders;
}

}  // namespace

Status AccountForFileNodes(Graph& graph) {
  const std::vector<FileNode>& file_nodes = graph.file->nodes;
  const std::vector<bool> constant = FindConstantNodes(graph);
  const std::vector<int> producers = FindProducers(graph);
  std::vector<Node*> holders = FindHolders(graph, producers);
  // By tensor of the file, a node that stands for one of those that read it.
  std::vector<Node*> readers(graph.file->stored.size());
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
