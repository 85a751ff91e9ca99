#pragma once

#include "baton/status.h"
#include "graph/graph.h"

namespace baton::htp {

// Puts a quantize to 16 bits and a dequantize on the floats that pass from one operator to the next
// on the way to a quantize, so that each operator has an integer form. It does so only where all of
// those roundings together cannot move that quantize's input by more than a quarter of a step.
Status RoundIntermediates(Graph& island);

}  // namespace baton::htp
