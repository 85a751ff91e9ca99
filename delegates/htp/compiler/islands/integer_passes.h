#pragma once

#include <optional>

#include "baton/status.h"
#include "delegates/htp/compiler/islands/islands.h"
#include "graph/graph.h"

namespace baton::htp {

// The island's graph with no floats but those of the host: inputs that are only quantized, and
// outputs that are only dequantized. It is nothing if no sound rewrite gets that far. Its inputs
// and outputs keep their ids, its shapes are declared, and its origins cover all the island's.
//
// Each quantize keeps its rounding. The only others that can lose anything are those to 16 bits,
// and they are added only where their effect is proved to be less than a quarter of a step.
Result<std::optional<Graph>> InIntegers(const Island& island);

}  // namespace baton::htp
