#pragma once

#include <vector>

#include "tests/support/sketch.h"

namespace baton::test {

// Adds an input and `nodes` operators on images, with branches and residual sums, and returns the
// tensors that are to be the outputs. One of those may also be read by a node.
std::vector<TensorId> GrowRandomGraph(Sketch& sketch, int nodes);

}  // namespace baton::test
