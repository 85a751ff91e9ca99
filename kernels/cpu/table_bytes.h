#pragma once

#include <cstdint>

#include "graph/operands.h"

namespace baton::cpu {

// Steps keep tables in plain containers, with an entry for each channel, column or phase. A few
// bytes of a file can ask for any number of those, so they are counted before they are made.

// An estimate from above, for a node whose first input and output have elements.
int64_t EstimateTableBytes(const Operands& node);

// A node that would need more runs its reference kernel, which has no tables.
inline constexpr int64_t kMaxTableBytes = int64_t{1} << 28;

}  // namespace baton::cpu
