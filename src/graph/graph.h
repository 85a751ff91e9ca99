// The IR: what every importer makes, every pass rewrites and every backend reads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "baton/data_type.h"
#include "graph/attributes.h"
#include "graph/op.h"
#include "graph/shape.h"

namespace baton {

// An index into Graph::tensors.
using TensorId = int;
// Stands for an optional input that was left out.
inline constexpr TensorId kNoTensor = -1;

// An element q stands for the real number (q - zero point) * scale.
struct Quantization {
  // None, one for the tensor, or one for each index along `axis`. There are as many of each.
  std::vector<float> scales = {};
  std::vector<int32_t> zero_points = {};
  int axis = 0;
  // Unless 0, the tensor is a constant matrix whose rows are cut into blocks of this many elements,
  // and the lists have an entry for each block instead, in row-major order.
  int block_size = 0;

  bool empty() const { return scales.empty(); }
  bool per_channel() const { return scales.size() > 1; }
  // Integers that are not quantized stand for themselves.
  float scale(int64_t channel = 0) const {
    return empty() ? 1 : scales[per_channel() ? channel : 0];
  }
  int32_t zero_point(int64_t channel = 0) const {
    return empty() ? 0 : zero_points[per_channel() ? channel : 0];
  }

  friend bool operator==(const Quantization&, const Quantization&) = default;
};

// The shapes that a tensor may have: those of this rank that lie between the two on every axis.
struct ShapeLimits {
  Shape least;
  Shape most;
};

struct TensorInfo {
  std::string name = {};
  DataType type = DataType::kFloat32;
  // As declared. It is trusted only for inputs and constants: the other shapes are inferred.
  Shape shape = {};
  Quantization quantization = {};
  // A constant's elements, in their stored type and aligned for it.
  std::optional<SharedBytes> constant = {};
  // State: it has the declared shape, starts as zeros, and nodes that read it may also change it.
  bool is_variable = false;
  // The file leaves some dimension to the caller, so the declared shape may not work.
  bool has_open_dimensions = false;
  // Of an input whose format sets them. The graph may rely on them, so no resize goes beyond.
  std::shared_ptr<const ShapeLimits> limits = {};
};

struct Node {
  Op op = {};
  std::vector<TensorId> inputs = {};
  std::vector<TensorId> outputs = {};
  Attributes options = {};
  // The file's nodes that this one stands for, the principal one first.
  std::vector<int> origins = {};

  template <typename T>
  const T& attributes() const {
    return options.as<T>();
  }
};

// A node as the file has it. Dumps and messages speak of these, whatever the passes did.
struct FileNode {
  std::string op;    // In the format's own words: "CONV_2D".
  int builtin_code;  // TFLite's code, or kCustomCode.
  std::string name;  // For a format without node names, that of the first output.
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;

  static constexpr int kCustomCode = 32;
};

// A graph as the file has it. The file's tensors are the first of Graph::tensors.
struct FileGraph {
  std::vector<FileNode> nodes;
  // For each of the file's tensors, whether the file stores its elements.
  std::vector<bool> stored;
};

struct Graph {
  // The file's come first, and their ids mean the same before and after every pass.
  std::vector<TensorInfo> tensors = {};
  // Each comes after the nodes whose outputs it reads.
  std::vector<Node> nodes = {};
  std::vector<TensorId> inputs = {};
  std::vector<TensorId> outputs = {};
  std::shared_ptr<const FileGraph> file = {};
};

// A named entry point, with its own names for the inputs and outputs of a graph.
struct Signature {
  struct Alias {
    std::string name;
    TensorId tensor;
  };

  std::string key;
  int graph = 0;
  std::vector<Alias> inputs = {};
  std::vector<Alias> outputs = {};
};

// Everything that a model file holds. The main graph is the first.
struct Module {
  std::vector<Graph> graphs = {};
  std::vector<Signature> signatures = {};
  // The graphs are as a framework traced them, and no converter has fused or laid them out.
  bool is_traced = false;
};

// In the file's terms: `node 41 CONCATENATION "mixed/cat"`.
std::string DescribeNode(const Graph& graph, const Node& node);
// `tensor 7 "input"`.
std::string DescribeTensor(const Graph& graph, TensorId id);

// The same error, saying which graph it is about unless that is the main one.
Status WithinGraph(int index, const Status& status);

// Whether it has variable tensors, or writes resource variables or hash tables.
bool HasState(const Module& module);

// For each tensor, how many node inputs and graph outputs name it.
std::vector<int> CountUses(const Graph& graph);

inline constexpr int kNoNode = -1;
// For each tensor, the index of the node that writes it, or kNoNode.
std::vector<int> FindProducers(const Graph& graph);

}  // namespace baton
