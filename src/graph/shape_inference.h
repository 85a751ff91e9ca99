#pragma once

#include "baton/status.h"
#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// Whether a node's output shapes can be worked out before a run, given how its inputs are stored.
bool HasStaticShapes(const Operands& node);

// Whether its outputs' elements can be too.
bool HasKnownOutputs(const Operands& node);

// Applies the shape rule of one node of a verified graph, whose shape inputs must have their
// elements. An error does not name the node.
Status InferShapes(const Operands& node);

// Whether the outputs of a node whose shapes are inferred are small enough to compute at load. A
// few bytes of a file can ask for a FILL of any size, and merely opening it should not pay for
// that.
bool IsWorthFolding(const Operands& node);

}  // namespace baton
