#include "delegates/htp/compiler/islands/rewrites.h"

#include <optional>
#include <utility>

#include "base/errors.h"
#include "delegates/htp/compiler/islands/integer_passes.h"
#include "delegates/htp/compiler/islands/islands.h"
#include "passes/passes.h"

namespace baton::htp {
namespace {

// Puts rewritten islands in the place of their nodes.
class Splicer {
 public:
  explicit Splicer(const Graph& graph)
      : graph_(graph), result_(graph), writers_(FindProducers(graph)) {
    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
      Node& node = *waiting_.emplace_back(graph.nodes[index]);
      node.origins = {index};
    }
    result_.nodes.clear();
  }

  void Replace(const Island& island, Graph part) {
    for (int index : island.nodes) waiting_[index].reset();
    std::vector<TensorId> ids(part.tensors.size(), kNoTensor);
    for (TensorId id : part.inputs) ids[id] = island.sources[id];
    for (TensorId id : part.outputs) ids[id] = island.sources[id];
    const auto renumber = [&](TensorId& id) {
      if (id == kNoTensor) return;
      if (ids[id] == kNoTensor) {
        ids[id] = static_cast<TensorId>(result_.tensors.size());
        result_.tensors.push_back(part.tensors[id]);
        writers_.push_back(kNoNode);
      }
      id = ids[id];
    };
    for (TensorId id : part.outputs) result_.tensors[ids[id]].constant = part.tensors[id].constant;
    for (Node& node : part.nodes) {
      for (TensorId& id : node.inputs) renumber(id);
      for (TensorId& id : node.outputs) {
        renumber(id);
        writers_[id] = static_cast<int>(waiting_.size());
      }
      waiting_.emplace_back(std::move(node));
    }
  }

  // Other nodes may run in the middle of an island, so each tensor is written when it was before.
  Graph Finish() && {
    for (const Node& node : graph_.nodes) {
      for (TensorId id : node.outputs) Write(id);
    }
    return std::move(result_);
  }

 private:
  void Write(TensorId id) {
    if (id == kNoTensor || writers_[id] == kNoNode) return;
    std::optional<Node> node = std::exchange(waiting_[writers_[id]], std::nullopt);
    if (!node) return;
    for (TensorId input : node->inputs) Write(input);
    result_.nodes.push_back(*std::move(node));
  }

  const Graph& graph_;
  Graph result_;
  // The graph's nodes and then the islands', until each is placed or replaced.
  std::vector<std::optional<Node>> waiting_;
  std::vector<int> writers_;  // By tensor, an index into those.
};

}  // namespace

Result<Graph> KeepWhole(const Graph& graph) {
  Splicer splicer(graph);
  for (const Island& island : FindIslands(graph)) {
    BATON_ASSIGN_OR_RETURN(std::optional<Graph> part, InIntegers(island));
    if (part) splicer.Replace(island, *std::move(part));
  }
  Graph result = std::move(splicer).Finish();
  BATON_RETURN_IF_ERROR(RemoveUnusedNodes(result));  // The dequantizes that only islands read.
  return result;
}

}  // namespace baton::htp
