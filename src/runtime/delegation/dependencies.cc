#include "runtime/delegation/dependencies.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "graph/op_definition.h"
#include "graph/ops/interpreted.h"

namespace baton {
namespace {

// Keeps the uses of each piece of state in their order, and lets those of different pieces pass
// each other. Otherwise a streaming model would break at each layer's variable.
class StateOrder {
 public:
  explicit StateOrder(Dependencies& dependencies) : dependencies_(dependencies) {}

  void UseVariableTensor(int node, TensorId id) { Use(node, {false, id}); }
  void UseResource(int node, int32_t handle) { Use(node, {true, handle}); }

  void UseAnything(int node) {
    for (const auto& [piece, user] : std::exchange(last_users_, {})) Follow(node, user);
    Follow(node, std::exchange(last_user_of_anything_, node));
  }

 private:
  using Piece = std::pair<bool, int32_t>;

  void Use(int node, Piece piece) {
    int& last = last_users_.emplace(piece, last_user_of_anything_).first->second;
    Follow(node, std::exchange(last, node));
  }

  void Follow(int node, int earlier) {
    if (earlier != kNoNode && earlier != node) dependencies_.Require(earlier);
  }

  Dependencies& dependencies_;
  std::map<Piece, int> last_users_;
  int last_user_of_anything_ = kNoNode;
};

}  // namespace

Dependencies FindDependencies(const ShapedGraph& whole, bool calls_have_effects) {
  const std::vector<int> producers = FindProducers(whole.graph);
  Dependencies dependencies;
  StateOrder state(dependencies);
  for (int index = 0; index < std::ssize(whole.graph.nodes); ++index) {
    const Node& node = whole.graph.nodes[index];
    dependencies.AddNode();
    // Such a node may read the shape of a tensor, but it has done so already.
    if (!node.outputs.empty() && whole.tensors[node.outputs.front()].is_known()) continue;
    for (TensorId id : node.inputs) {
      if (id == kNoTensor || whole.tensors[id].is_known()) continue;
      if (producers[id] != kNoNode) dependencies.Require(producers[id]);
      if (whole.tensors[id].storage == Storage::kVariable) state.UseVariableTensor(index, id);
    }
    if (FindDefinition(node.op)->kind != OpKind::kInterpreted) continue;
    if (node.options.find<CallAttributes>() != nullptr) {
      if (calls_have_effects) state.UseAnything(index);
      continue;
    }
    const TensorView* handle = node.op == Op::kCustom ? nullptr : &whole.tensors[node.inputs[0]];
    if (handle != nullptr && handle->is_known() && handle->elements() == 1) {
      state.UseResource(index, *handle->as<int32_t>());
    } else {
      state.UseAnything(index);
    }
  }
  return dependencies;
}

bool HasEffects(const Module& module) {
  return HasState(module) || std::ranges::any_of(module.graphs, [](const Graph& graph) {
           return std::ranges::count(graph.nodes, Op::kCustom, &Node::op) > 0;
         });
}

}  // namespace baton
