// Decides which backend runs each node, and compiles the accelerators' partitions.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/step.h"
#include "baton/status.h"
#include "graph/excerpt.h"
#include "runtime/delegation/partitioner.h"

namespace baton {

class Subgraph;

// How a node stands before any accelerator is asked.
enum class Standing {
  kFree,
  kPrepared,     // It is computed already, and needs no backend.
  kInterpreted,  // From here on, it stays on the host.
  kDynamic,
  kUnforeseen,  // Its graph is prepared during a run, when there is no time to compile.
  kStateful,
};

struct NodePlacement {
  Standing standing = Standing::kFree;
  int backend = kHost;
  // Why each accelerator before `backend` does not have it.
  std::vector<std::string> refusals = {};
  // One of them accepted it, and then failed.
  bool after_failure = false;
};

struct PlacedStage {
  std::vector<int> nodes;                // In ascending order.
  std::unique_ptr<Step> partition = {};  // Null on the host.
};

// Fills in the rest of `nodes` from their standings, and returns the stages in the order in which
// they run. Whatever an accelerator fails to compile goes to the next backend.
Result<std::vector<PlacedStage>> Place(Subgraph& subgraph, const ShapedGraph& whole,
                                       std::span<NodePlacement> nodes);

}  // namespace baton
