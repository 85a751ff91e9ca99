// Spells out, in operators that TFLite has, the operators and options that it lacks.
#pragma once

#include <vector>

#include "baton/status.h"
#include "graph/graph.h"

namespace baton::tflite {

// The nodes that together compute `node`, which is most often the node alone. The tensors between
// them are added to `tensors`.
Result<std::vector<Node>> Decompose(const Node& node, std::vector<TensorInfo>& tensors);

}  // namespace baton::tflite
