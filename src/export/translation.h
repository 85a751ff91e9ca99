// A graph in TFLite's terms: its operators' names, operand orders and options. Those are public and
// stable, which the IR's are not.
#pragma once

#include <string_view>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"

namespace baton::tflite {

// Every string_view below is of a static string that ends in a null character.

struct Option {
  // As in TFLite's schema: "stride_w".
  std::string_view name;
  // One for a scalar or a bool, any number for a list, and none for an enum.
  std::vector<double> numbers = {};
  // For an enum, the name of its value: "RELU6". Otherwise empty.
  std::string_view text = {};
};

struct Operator {
  // The index in Graph::nodes of the node that it stands for, alone or with its neighbours.
  int node = kNoNode;
  // "CONV_2D", or a custom operator's own name.
  std::string_view name = {};
  // TFLite's builtin code, or FileNode::kCustomCode.
  int code = 0;
  // Indices into Translation::tensors. An optional input may be kNoTensor.
  std::vector<TensorId> inputs = {};
  std::vector<TensorId> outputs = {};
  // Tensors that only carry the quantization of values inside the operator.
  std::vector<TensorId> intermediates = {};
  // All that it has, including those with their default values.
  std::vector<Option> options = {};
  // What holds them in a file: a table of the schema, or one of the two formats below.
  std::string_view options_format = {};

  static constexpr std::string_view kFlexBufferMap = "a FlexBuffer map";
  static constexpr std::string_view kMediaPipeStruct = "a MediaPipe struct";
};

// A subgraph that makes one scalar of two, which some StableHLO operators name in their options.
struct Body {
  DataType type;
  // The name of its one operator. Without one, the result is the second argument.
  std::string_view op;
};

struct Translation {
  // The graph's own, with the same ids, and then added ones. Constants share the graph's bytes.
  std::vector<TensorInfo> tensors = {};
  // In the order of their nodes. An added tensor is used only by the operators of one node.
  std::vector<Operator> operators = {};
  // For each of the graph's nodes, why it has no operators, if so. An error does not name the node.
  std::vector<Status> statuses = {};
  // Subgraphs 1, 2 and so on.
  std::vector<Body> bodies = {};
};

// The graph must be verified, and its tensors must declare the shapes that they will have.
Translation Translate(const Graph& graph);

}  // namespace baton::tflite
