#include "delegates/htp/compiler/scheduling/sequencing.h"

#include <numeric>
#include <ranges>
#include <utility>

#include "base/errors.h"

namespace baton::htp {
namespace {

std::vector<int> LayerByLayer(const Tiling& tiling) {
  std::vector<int> order(tiling.pieces().size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// Each piece is made just before the first one that reads it, so that a band of rows passes through
// a chain of layers while it is still in VTCM. No row is computed twice: neighbours share pieces.
std::vector<int> OnDemand(const Network& network, const Tiling& tiling) {
  enum class State { kUnseen, kWaiting, kDone };
  std::vector<State> states(tiling.pieces().size());
  std::vector<int> order;
  std::vector<int> stack;
  const auto demand = [&](Range pieces) {
    for (int64_t id = pieces.end - 1; id >= pieces.begin; --id) {
      if (states[id] == State::kUnseen) stack.push_back(static_cast<int>(id));
    }
  };
  for (const Boundary& boundary : std::views::reverse(network.boundaries)) {
    demand(tiling.PiecesOf(boundary.array));
  }
  while (!stack.empty()) {
    const int id = stack.back();
    if (states[id] != State::kUnseen) {
      if (std::exchange(states[id], State::kDone) == State::kWaiting) order.push_back(id);
      stack.pop_back();
      continue;
    }
    states[id] = State::kWaiting;
    for (const Task& task : std::views::reverse(tiling.pieces()[id].tasks)) {
      for (const Read& read : std::views::reverse(task.operation->reads)) {
        demand(tiling.PiecesUnder(task, read));
      }
    }
  }
  return order;
}

}  // namespace

Result<std::vector<Sequence>> ProposeSequences(const Network& network, const Options& options) {
  const auto tile = [&](int64_t share) {
    return Tiling::Of(network, options.vtcm_bytes / share, options.vtcm_bytes);
  };
  std::vector<Sequence> sequences;
  BATON_ASSIGN_OR_RETURN(const Tiling large, tile(4));
  sequences.push_back({large, LayerByLayer(large)});
  if (options.level < Level::kChained) return sequences;
  sequences.push_back({large, OnDemand(network, large)});
  // Smaller tiles let a longer chain stay in VTCM, but fetch its weights more often.
  for (int64_t share : {8, 16}) {
    const Result<Tiling> tiling = tile(share);
    if (tiling.ok()) sequences.push_back({*tiling, OnDemand(network, *tiling)});
  }
  return sequences;
}

}  // namespace baton::htp
