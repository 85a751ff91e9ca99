#pragma once

#include "baton/status.h"
#include "graph/graph.h"
#include "runtime/subgraph.h"

namespace baton::quantization {

// The graph to calibrate and quantize: that of `entry` with its current shapes fixed, and in only
// those operators that a .tflite file will hold. Its first tensors are the entry's.
Result<Graph> MakeFloatGraph(const Subgraph& entry, DataType activations);

// Fails for a graph that is quantized already, or has a node that no shapes would let Baton export.
Status CheckQuantizable(const Graph& graph);

}  // namespace baton::quantization
