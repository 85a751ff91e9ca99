#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "graph/op_definition.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

bool MayChangeState(const Graph& graph, const Node& node) {
  const auto is_variable = [&](TensorId id) {
    return id != kNoTensor && graph.tensors[id].is_variable;
  };
  return FindDefinition(node.op)->kind == OpKind::kInterpreted ||
         std::ranges::any_of(node.inputs, is_variable);
}

}  // namespace

Status RemoveUnusedNodes(Graph& graph) {
  std::vector<bool> needed(graph.tensors.size());
  for (TensorId id : graph.outputs) needed[id] = true;

  std::vector<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const auto is_needed = [&](TensorId id) -> bool { return needed[id]; };
    if (std::ranges::none_of(node->outputs, is_needed) && !MayChangeState(graph, *node)) continue;
    for (TensorId id : node->inputs) {
      if (id != kNoTensor) needed[id] = true;
    }
    kept.push_back(std::move(*node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
  return {};
}

Status RemoveUnusedTensors(Graph& graph) {
  // A builder keeps only the file's tensors and those that are in use.
  BATON_RETURN_IF_ERROR(
      Rewriter::Apply([](const ir::Value&, Rewriter&) { return ir::Value(); }, graph));
  const std::vector<int> uses = CountUses(graph);
  for (size_t id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) graph.tensors[id].constant.reset();
  }
  return {};
}

}  // namespace baton
