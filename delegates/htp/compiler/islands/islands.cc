#include "delegates/htp/compiler/islands/islands.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "builder/outline.h"
#include "delegates/htp/compiler/islands/groups.h"
#include "graph/ops/reshape.h"
#include "graph/types.h"

namespace baton::htp {
namespace {

// Bools are there for a choice between floats, such as x > 0 ? x : exp(x) - 1.
constexpr TypeSet kIslandTypes = {DataType::kFloat32, DataType::kBool};

class IslandFinder {
 public:
  explicit IslandFinder(const Graph& graph)
      : graph_(graph), producers_(FindProducers(graph)), is_output_(graph.tensors.size()) {
    for (TensorId id : graph.outputs) is_output_[id] = true;
  }

  std::vector<Island> Run() const {
    std::vector<Island> islands;
    for (Island& island : Components()) {
      if (!NeedsRewriting(island)) continue;
      std::vector<int>& shared = island.dequantizes;
      std::ranges::sort(shared);
      shared.erase(std::unique(shared.begin(), shared.end()), shared.end());
      CutOut(island);
      islands.push_back(std::move(island));
    }
    return islands;
  }

 private:
  bool IsInner(TensorId id) const {
    return id != kNoTensor && producers_[id] != kNoNode &&
           kIslandTypes.contains(graph_.tensors[id].type);
  }
  bool IsShared(TensorId id) const {
    return IsInner(id) && DequantizesActivations(graph_, graph_.nodes[producers_[id]]);
  }

  // By their first nodes. The others are empty.
  std::vector<Island> Components() const {
    const auto count = static_cast<int>(graph_.nodes.size());
    Groups groups(graph_);
    for (int node = 0; node < count; ++node) {
      for (TensorId id : graph_.nodes[node].inputs) {
        if (IsInner(id) && !IsShared(id)) groups.Join(producers_[id], node);
      }
    }
    std::vector<Island> components(count);
    for (int node = 0; node < count; ++node) {
      Island& island = components[groups.First(node)];
      island.nodes.push_back(node);
      for (TensorId id : graph_.nodes[node].inputs) {
        if (IsShared(id)) island.dequantizes.push_back(producers_[id]);
      }
    }
    return components;
  }

  bool NeedsRewriting(const Island& island) const {
    return !island.dequantizes.empty() || std::ranges::any_of(island.nodes, [&](int index) {
      const Node& node = graph_.nodes[index];
      if (node.op == Op::kQuantize) return island.nodes.size() > 1;
      const bool masks = node.op == Op::kSelectV2 && graph_.tensors[node.inputs.front()].constant;
      return (masks || node.op == Op::kReciprocal) &&
             kQuantizedTypes.contains(graph_.tensors[node.outputs.front()].type);
    });
  }

  void CutOut(Island& island) const {
    Graph& part = island.graph;
    const auto add = [&](TensorId source) {
      island.sources.push_back(source);
      part.tensors.push_back(graph_.tensors[source]);
      return static_cast<TensorId>(part.tensors.size() - 1);
    };
    std::map<TensorId, TensorId> readable;
    const auto read = [&](TensorId source) {
      if (source == kNoTensor) return source;
      if (const auto found = readable.find(source); found != readable.end()) return found->second;
      const TensorId id = readable[source] = add(source);
      if (TensorInfo& tensor = part.tensors[id]; !tensor.constant) {
        ir::Declare(tensor.shape, tensor);
        part.inputs.push_back(id);
      }
      return id;
    };
    const auto write = [&](TensorId source) {
      const TensorId id = add(source);
      if (IsInner(source)) readable[source] = id;
      if (!IsInner(source) || (is_output_[source] && !IsShared(source))) part.outputs.push_back(id);
      return id;
    };
    for (const std::vector<int>* list : {&island.dequantizes, &island.nodes}) {
      for (int index : *list) {
        Node& node = part.nodes.emplace_back(graph_.nodes[index]);
        node.origins = {index};
        // It may rely on the declared shape of its output, which a rewritten one does not have.
        if (node.op == Op::kReshape) {
          node.options = ReshapeAttributes{graph_.tensors[node.outputs.front()].shape};
          node.inputs.resize(1);
        }
        for (TensorId& id : node.inputs) id = read(id);
        for (TensorId& id : node.outputs) id = write(id);
      }
    }
    // The passes keep the ids of a file's tensors, and so `sources` stays true.
    part.file =
        std::make_shared<FileGraph>(FileGraph{{}, std::vector<bool>(island.sources.size())});
  }

  const Graph& graph_;
  std::vector<int> producers_;
  std::vector<bool> is_output_;
};

}  // namespace

bool DequantizesActivations(const Graph& graph, const Node& node) {
  if (node.op != Op::kDequantize) return false;
  const TensorInfo& input = graph.tensors[node.inputs.front()];
  return kQuantizedTypes.contains(input.type) && !input.constant;
}

std::vector<Island> FindIslands(const Graph& graph) { return IslandFinder(graph).Run(); }

}  // namespace baton::htp
