#pragma once

#include "graph/excerpt.h"
#include "runtime/delegation/partitioner.h"

namespace baton {

// Each node follows those whose outputs it reads during a run, and those before it that use the
// same state. `calls_have_effects` says whether a graph that this one calls may use any.
Dependencies FindDependencies(const ShapedGraph& whole, bool calls_have_effects);

// Whether any of its graphs writes state or runs an app's own operator.
bool HasEffects(const Module& module);

}  // namespace baton
