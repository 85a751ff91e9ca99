#pragma once

#include <vector>

#include "kernels/cpu/lowering.h"

namespace baton::cpu {

// Puts each node in one chain, and returns the chains in an order in which they can run. A fusion
// keeps every rounding and clamp that it spans, so it never changes a quantized result.
std::vector<Chain> FuseChains(std::span<const Node* const> nodes, const PrepareContext& context);

}  // namespace baton::cpu
