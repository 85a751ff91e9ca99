// From a trace to the IR.
#pragma once

#include <vector>

#include "baton/status.h"
#include "graph/graph.h"
#include "import/executorch/trace.h"

namespace baton::executorch {

// What the graphs of one program share.
struct Linkage {
  std::vector<Graph>& graphs;  // Branches are added to these.
  int initializer;             // The graph that gives the buffers their first values.
};

Result<Graph> LowerTrace(const Trace& trace, const Linkage& linkage);

}  // namespace baton::executorch
