#pragma once

#include <algorithm>
#include <cstdint>

#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// Of the operators that multiply by weights. The work of the others is small beside theirs.
// Shapes that no run has borne out can be huge, so this and AddWork stop at INT64_MAX.
int64_t MultiplyAccumulates(const Node& node, const TensorTable& tensors);

inline void AddWork(int64_t& total, int64_t work) { total += std::min(work, INT64_MAX - total); }

}  // namespace baton
