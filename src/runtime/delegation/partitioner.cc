#include "runtime/delegation/partitioner.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace baton {
namespace {

// For each node, the most stages of accelerators that follow its own on any path.
std::vector<int> CountLaterStages(const Dependencies& dependencies, std::span<const Claim> claims) {
  std::vector<int> later(claims.size());
  for (int node = dependencies.size() - 1; node >= 0; --node) {
    const int backend = claims[node].backend;
    for (int earlier : dependencies.of(node)) {
      const bool opens_stage = backend != kHost && backend != claims[earlier].backend;
      later[earlier] = std::max(later[earlier], later[node] + (opens_stage ? 1 : 0));
    }
  }
  return later;
}

// A topological sort that stays with one backend for as long as it has a node ready. Running a node
// early never holds up another, which is why that is optimal. A group counts as its first node.
class Stager {
 public:
  Stager(const Dependencies& dependencies, std::span<const Claim> claims)
      : claims_(claims),
        later_stages_(CountLaterStages(dependencies, claims)),
        next_member_(claims.size(), kNoNode),
        waiting_(claims.size()),
        follower_starts_(claims.size() + 1) {
    const auto for_each_edge = [&](auto visit) {
      for (int node = 0; node < dependencies.size(); ++node) {
        for (int earlier : dependencies.of(node)) {
          if (Leader(earlier) != Leader(node)) visit(Leader(earlier), Leader(node));
        }
      }
    };
    for_each_edge([&](int from, int to) {
      ++follower_starts_[from];
      ++waiting_[to];
    });
    std::partial_sum(follower_starts_.begin(), follower_starts_.end(), follower_starts_.begin());
    followers_.resize(follower_starts_.back());
    for_each_edge([&](int from, int to) { followers_[--follower_starts_[from]] = to; });

    for (int node = dependencies.size() - 1; node >= 0; --node) {
      if (std::cmp_less_equal(ready_.size(), claims[node].backend - kHost)) {
        ready_.resize(claims[node].backend - kHost + 1);
      }
      if (Leader(node) != node) {
        next_member_[node] = std::exchange(next_member_[Leader(node)], node);
      } else if (waiting_[node] == 0) {
        MarkReady(node);
      }
    }
  }

  Staging Run() && {
    Staging staging;
    while (Queue* queue = ChooseQueue()) staging.stages.push_back(Drain(*queue));
    // Only a group can wait for a later node, so the first that still waits is one.
    const auto stuck = std::ranges::find_if(waiting_, [](int count) { return count > 0; });
    if (stuck == waiting_.end()) return staging;
    return {.tangled_group = static_cast<int>(stuck - waiting_.begin())};
  }

 private:
  // One backend's nodes that can run now. The earliest goes first, to keep the file's order.
  struct Queue {
    std::priority_queue<int, std::vector<int>, std::greater<>> nodes;
    int urgency = -1;  // The most stages that follow one of them.
  };

  int Leader(int node) const { return claims_[node].group != kNoNode ? claims_[node].group : node; }

  void MarkReady(int node) {
    Queue& queue = ready_[claims_[node].backend - kHost];
    queue.nodes.push(node);
    queue.urgency = std::max(queue.urgency, later_stages_[node]);
  }

  // The host's stages cost nothing, so it goes whenever it can.
  Queue* ChooseQueue() {
    if (ready_.empty()) return nullptr;
    if (!ready_.front().nodes.empty()) return &ready_.front();
    Queue& best = *std::ranges::max_element(ready_, {}, &Queue::urgency);
    return best.nodes.empty() ? nullptr : &best;
  }

  Stage Drain(Queue& queue) {
    Stage stage = {.backend = claims_[queue.nodes.top()].backend};
    while (!queue.nodes.empty()) {
      const int leader = queue.nodes.top();
      queue.nodes.pop();
      for (int node = leader; node != kNoNode; node = next_member_[node]) {
        stage.nodes.push_back(node);
      }
      for (int i = follower_starts_[leader]; i < follower_starts_[leader + 1]; ++i) {
        if (--waiting_[followers_[i]] == 0) MarkReady(followers_[i]);
      }
    }
    queue.urgency = -1;
    return stage;
  }

  std::span<const Claim> claims_;
  std::vector<int> later_stages_;
  std::vector<int> next_member_;
  // By leader: how many edges into it come from nodes that have not run, and the edges out of it.
  std::vector<int> waiting_;
  std::vector<int> follower_starts_;
  std::vector<int> followers_;
  std::vector<Queue> ready_;  // The host's first.
};

}  // namespace

Staging FormStages(const Dependencies& dependencies, std::span<const Claim> claims) {
  return Stager(dependencies, claims).Run();
}

}  // namespace baton
