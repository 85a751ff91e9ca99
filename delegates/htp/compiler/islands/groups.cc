#include "delegates/htp/compiler/islands/groups.h"

#include <algorithm>
#include <numeric>

namespace baton::htp {
namespace {

using Edges = std::vector<std::vector<int>>;

// Appends each vertex that is newly reached from `start`, after those that it leads to. It uses up
// the edges that it follows.
void Explore(Edges& edges, int start, std::vector<bool>& seen, std::vector<int>& finished) {
  std::vector<int> path;
  const auto enter = [&](int vertex) {
    if (!seen[vertex]) path.push_back(vertex);
    seen[vertex] = true;
  };
  enter(start);
  while (!path.empty()) {
    if (std::vector<int>& next = edges[path.back()]; next.empty()) {
      finished.push_back(path.back());
      path.pop_back();
    } else {
      enter(next.back());
      next.pop_back();
    }
  }
}

}  // namespace

Groups::Groups(const Graph& graph) : graph_(graph), parents_(graph.nodes.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
}

int Groups::First(int node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

void Groups::Join(int a, int b) {
  a = First(a);
  b = First(b);
  parents_[std::max(a, b)] = std::min(a, b);
}

// Kosaraju's search for strongly connected components.
void Groups::JoinCycles(const std::vector<bool>& eligible) {
  const auto count = static_cast<int>(parents_.size());
  const std::vector<int> producers = FindProducers(graph_);
  Edges forward(count);
  Edges backward(count);
  for (int node = 0; node < count; ++node) {
    for (TensorId id : graph_.nodes[node].inputs) {
      const int producer = id != kNoTensor ? producers[id] : kNoNode;
      if (producer == kNoNode || !eligible[producer] || !eligible[node]) continue;
      forward[First(producer)].push_back(First(node));
      backward[First(node)].push_back(First(producer));
    }
  }
  std::vector<int> order;
  std::vector<bool> seen(count);
  for (int node = 0; node < count; ++node) Explore(forward, node, seen, order);
  seen.assign(count, false);
  for (auto root = order.rbegin(); root != order.rend(); ++root) {
    std::vector<int> component;
    Explore(backward, *root, seen, component);
    for (int node : component) Join(*root, node);
  }
}

}  // namespace baton::htp
