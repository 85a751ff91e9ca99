// The parts of a program that were lowered to XNNPACK. Each is a graph of XNNPACK's nodes, which
// become the IR's like any others.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "baton/status.h"
#include "builder/builder.h"
#include "graph/graph.h"

namespace baton::executorch::xnnpack {

namespace wire {
struct Node;
}

// Weights that lie outside the payload: in the program's named data, or in a .ptd file.
using NamedData = std::map<std::string, SharedBytes, std::less<>>;

struct Tensor {
  TensorInfo info;  // Only a constant has a shape.
  // Its place among the arguments of a call, which are the inputs and then the outputs. XNNPACK
  // sees their memory: axes are in their dim order, and a scalar may come out as a vector of one.
  std::optional<int> argument = {};
  // Unless 0, a node that reads these floats rounds them to 8 bits, with one scale for this many of
  // the last axes.
  int rounded_axes = 0;
};

struct Node {
  std::string name;  // Of its kind: "XNNConv2d".
  // Indices into Payload::tensors.
  std::vector<int> inputs;
  std::vector<int> outputs;
  const wire::Node* source;
};

// Each tensor is written at most once and before it is read, and each output has one that is.
struct Payload {
  SharedBytes owner = {};
  std::vector<Tensor> tensors = {};
  std::vector<Node> nodes = {};
  int input_count = 0;
  int argument_count = 0;
};

// Whether it names weights that `data` does not have. A damaged one names none.
bool LacksWeights(const SharedBytes& bytes, const NamedData& data);

// `spend` hears how many bytes are made from the file, and may refuse them.
Result<Payload> ReadPayload(const SharedBytes& bytes, const NamedData& data,
                            const std::function<Status(int64_t)>& spend);

// Emits one node, given a value for each of its inputs. Halves go in and come out as float32.
std::vector<ir::Value> Lower(ir::Builder& b, const Payload& payload, const Node& node,
                             const std::vector<ir::Value>& inputs);

}  // namespace baton::executorch::xnnpack
