// Orders the nodes of a graph so that each accelerator's fall into as few runs as possible.
#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace baton {

// In place of an accelerator's position in the user's list.
inline constexpr int kHost = -1;

// For each node, the earlier ones that have to run before it.
class Dependencies {
 public:
  void AddNode() { ends_.push_back(static_cast<int>(earlier_.size())); }
  // For the node that was added last. Repeats do no harm.
  void Require(int earlier) {
    earlier_.push_back(earlier);
    ++ends_.back();
  }

  int size() const { return static_cast<int>(ends_.size()) - 1; }
  std::span<const int> of(int node) const {
    return std::span(earlier_).subspan(ends_[node], ends_[node + 1] - ends_[node]);
  }

 private:
  std::vector<int> earlier_;
  std::vector<int> ends_ = {0};
};

struct Claim {
  int backend = kHost;
  // The first node of those that must share a stage with this one, which may be itself.
  int group = kNoNode;
};

// Nodes of one backend that can run with no other between them.
struct Stage {
  int backend = kHost;
  // In an order in which they can run, with the nodes of a group side by side.
  std::vector<int> nodes = {};
};

struct Staging {
  std::vector<Stage> stages = {};
  // If not kNoNode, another node has to run in the middle of this group, and there are no stages.
  int tangled_group = kNoNode;
};

// With one accelerator, no order has fewer of its stages. With several the problem is NP-hard, and
// this takes first the one that has the longest chain of stages behind it.
Staging FormStages(const Dependencies& dependencies, std::span<const Claim> claims);

}  // namespace baton
