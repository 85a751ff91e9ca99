// Tells the user of work that is not where they asked for it.
#pragma once

#include <span>

#include "baton/log.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "runtime/delegation/backends.h"
#include "runtime/delegation/placement.h"

namespace baton {

// An error that lists each node that is left to the host, or was moved after a failure.
Status ForbidFallback(const Graph& graph, std::span<const NodePlacement> nodes,
                      const Backends& backends);

// Warns of failures, and of an accelerator that takes nothing. Ordinary refusals are for Explain.
void WarnOfFallback(const Graph& graph, int graph_index, std::span<const NodePlacement> nodes,
                    const Backends& backends, const Logger& log);

}  // namespace baton
