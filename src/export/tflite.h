#pragma once

#include "base/bytes.h"
#include "baton/status.h"
#include "graph/graph.h"

namespace baton {

// A .tflite file that computes what the graph does, with its inputs and outputs in the same order.
// Tensors that nothing uses are left out. The graph must be verified, and its tensors must declare
// the shapes that they will have.
Result<SharedBytes> ExportTflite(const Graph& graph);

}  // namespace baton
