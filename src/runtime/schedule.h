#pragma once

#include <vector>

#include "backend/step.h"
#include "base/bytes.h"
#include "baton/status.h"
#include "graph/operands.h"
#include "runtime/delegation/placement.h"

namespace baton {

class Subgraph;

// What a graph comes to for one set of input shapes.
struct Schedule {
  Steps steps = {};
  std::vector<NodePlacement> nodes = {};
  // The elements of the tensors whose storage is kPrepared.
  std::vector<Buffer> values = {};
};

// Decides for each node when it is computed: now, by a step of a backend, or by one that finds its
// shapes during the run. It sets the shape and storage of the node's outputs in `tensors` to match.
Result<Schedule> MakeSchedule(Subgraph& subgraph, TensorTable& tensors);

}  // namespace baton
