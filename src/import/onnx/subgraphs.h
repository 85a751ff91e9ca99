// Branches and loops, as IF and WHILE nodes and the graphs that those call.
#pragma once

#include <functional>
#include <vector>

#include "import/onnx/call.h"
#include "import/onnx/translation.h"

namespace baton::onnx {

std::vector<Value> Branch(Call& n, Value condition, const GraphProto& if_true,
                          const GraphProto& if_false);

// What passes from one round of a loop to the next.
struct LoopState {
  Value goes_on = {};  // One bool. Absent means true.
  std::vector<Value> carried = {};
  // Only a round's result has these, and the loop stacks those of all its rounds.
  std::vector<Value> scanned = {};
};

// Writes one round into `body`. It may be called again, with less known of the state's shapes.
using Round = std::function<LoopState(Translation& body, Value index, const LoopState& state)>;

// Runs rounds while the state goes on, and at most `trips` of them unless that is absent. It gives
// the last carried values, and then the stacks. `graph` is what a round lowers, if anything.
std::vector<Value> Repeat(Call& n, Value trips, const LoopState& start, const Round& round,
                          const GraphProto& graph = {});

}  // namespace baton::onnx
