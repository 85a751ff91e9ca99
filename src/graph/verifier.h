#pragma once

#include "baton/status.h"
#include "graph/graph.h"
#include "graph/types.h"

namespace baton {

// The types of tensors that may have scales.
inline constexpr TypeSet kScalableTypes = kQuantizedTypes | kIndexTypes | TypeSet{DataType::kInt4};

// Checks what does not depend on shapes inferred later: that ids are in range, that constants have
// the right size, that quantization tables are usable, that each node has the operands that its
// operator takes, and that each tensor is written once, before it is read. Nothing else may be done
// with an imported graph until this has passed.
Status Verify(const Graph& graph);

// Two of its parts, for a graph that is still being built. An error names neither.
Status VerifyTensor(const TensorInfo& tensor, bool is_input);
Status VerifyArity(const Node& node);

}  // namespace baton
