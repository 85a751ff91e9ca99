// The parts of a program that were lowered to XNNPACK. Each is a graph of XNNPACK's nodes, which
// become the IR's like any others.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "baton/status.h"
#include "builder/builder.h"

namespace baton::executorch::xnnpack {

// Weights that lie outside the payload: in the program's named data, or in a .ptd file.
using NamedData = std::map<std::string, SharedBytes, std::less<>>;

// How many of a call's arguments are inputs, which the program itself does not say.
Result<int> CountInputs(const SharedBytes& payload);

// Emits one call of the delegate, and gives its outputs. A call's arguments are these inputs and
// then those outputs. Halves go in and come out as float32, and integers without a table.
// XNNPACK sees memory: axes are in their dim order, and a scalar may come out as a vector of one.
//
// A failure goes to the builder and names XNNPACK's node. There are then no outputs.
std::vector<ir::Value> Lower(ir::Builder& b, const SharedBytes& payload,
                             const std::vector<ir::Value>& inputs, const NamedData& data);

}  // namespace baton::executorch::xnnpack
