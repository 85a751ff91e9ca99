#pragma once

#include <deque>
#include <vector>

#include "baton/plugin.h"
#include "baton/status.h"
#include "export/translation.h"
#include "graph/graph.h"

namespace baton::plugin {

// For each of the graph's nodes, why a plugin cannot be shown it, if so.
std::vector<Status> CheckShowable(const Graph& graph);

// A graph as a plugin sees it. It does not need the original to live.
class GraphView {
 public:
  // Every node must be showable.
  explicit GraphView(const Graph& graph);
  GraphView(const GraphView&) = delete;
  GraphView& operator=(const GraphView&) = delete;

  const BatonPluginGraph& get() const { return graph_; }

  // The original's node that one of the view's stands for, alone or with its neighbours.
  int OriginalOf(int node) const { return translation_.operators[node].node; }

 private:
  // Structs that stay where they are, and the list of pointers to them.
  template <typename T>
  struct Listed {
    void Add(const T& item) { pointers.push_back(&items.emplace_back(item)); }

    std::deque<T> items;
    std::vector<const T*> pointers;
  };

  tflite::Translation translation_;
  std::vector<TensorId> inputs_;
  std::vector<TensorId> outputs_;
  Listed<BatonPluginTensor> tensors_;
  Listed<BatonPluginOption> options_;  // Those of each node in turn.
  Listed<BatonPluginNode> nodes_;
  BatonPluginGraph graph_ = {};
};

}  // namespace baton::plugin
