#pragma once

#include "graph/graph.h"
#include "tests/support/random.h"

namespace baton::test {

// A graph on images of int8, uint8, int16 or a mix, with branches, float inputs and outputs, float
// islands, and now and then a node that only floats can compute. Its shapes are declared.
Graph AnyQuantizedGraph(Random& random);

// The same graph, with the shape that each tensor is inferred to have as its declared one.
Graph WithDeclaredShapes(Graph graph);

}  // namespace baton::test
