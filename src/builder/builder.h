// Writes graphs as one writes formulas:
//
//   const Value y = (x - mean) * Apply(Op::kRsqrt, variance + epsilon);
//
// What follows from constants is computed on the spot. So code that works out a shape with `Dim`
// and arithmetic serves every model: it leaves nodes only where a size really varies.
//
// The first failure sticks. Every call after it gives a harmless scalar, so a caller checks once.
#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "baton/status.h"
#include "builder/outline.h"
#include "builder/value.h"
#include "graph/graph.h"

namespace baton::ir {

struct Encoding {
  DataType type = DataType::kFloat32;
  Quantization quantization = {};

  static Encoding Of(const Value& value) { return {value.type(), value.info().quantization}; }
  friend bool operator==(const Encoding&, const Encoding&) = default;
};

class Builder {
 public:
  // Starts from the graph's tensors and inputs, without its nodes.
  explicit Builder(const Graph& graph);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // What one of the graph's own tensors holds. It is absent for kNoTensor.
  Value operator[](TensorId id);
  // Makes `value` what one of them holds. Where it can, the value takes that tensor's place.
  void Assign(TensorId id, Value value);

  void Name(Value value, std::string name) { rows_[value.id()].info.name = std::move(name); }

  // A constant, a variable, or an input for the graph's list.
  Value Add(TensorInfo tensor);
  Value Constant(const Encoding& encoding, const Shape& shape, std::span<const std::byte> bytes);
  template <typename T>
  Value Constant(const Shape& shape, const std::vector<T>& elements) {
    return Constant({DataTypeOf<T>()}, shape, std::as_bytes(std::span(elements)));
  }
  // An int64 vector.
  Value Indices(std::span<const int64_t> list);
  Value Indices(const Shape& list) { return Indices(list.dims()); }
  Value Indices(std::initializer_list<int64_t> list) { return Indices(std::span(list)); }

  // Adds a node, or computes it. By default its output is encoded like its main input.
  //
  // An operator that lacks the type of that input runs on a wider one, or on float32.
  Value Emit(Op op, const std::vector<Value>& inputs, const Attributes& attributes = {});
  Value Emit(Op op, const std::vector<Value>& inputs, const Attributes& attributes,
             const Encoding& output);
  std::vector<Value> EmitAll(Op op, const std::vector<Value>& inputs, const Attributes& attributes,
                             const std::vector<Encoding>& outputs);
  // Adds a node of the graph as it is, on what its inputs now hold, and with new outputs.
  std::vector<Value> Copy(Node node);

  // Tells what no rule here can see, such as the outline of a branch's result. It adds to what is
  // known, within the limits of a shape. A file can make it false, so an outline is no bound for an
  // index into elements or scales: only a constant's shape is.
  void Assume(Value value, const Outline& outline);

  // The file's nodes that the next nodes stand for.
  void set_origins(std::vector<int> origins) { origins_ = std::move(origins); }

  // An ok status changes nothing.
  Value Fail(const Status& status);
  // Forgets a failure, and says whether there was one. What was made since is not to be used.
  bool Recover() { return !std::exchange(status_, {}).ok(); }
  const Status& status() const { return status_; }
  bool ok() const { return status_.ok(); }

  // Gives the graph that it started from its new nodes and tensors. Of those that are not the
  // file's, it drops the unused ones.
  Status Finish(Graph& graph);

 private:
  friend class Value;

  struct Row {
    TensorInfo info;
    Outline outline = {};
    bool is_source = false;  // No node writes it.
    bool is_output = false;
    const Node* producer = nullptr;
    TensorId holds = kNoTensor;  // Of one of the graph's own tensors: what it was assigned.
    TensorId place = kNoTensor;  // Of an added tensor: the graph's own that it becomes.
    std::vector<int> assigner = {};
  };

  std::vector<Value> EmitWidened(Op op, std::vector<Value> inputs, const Attributes& attributes,
                                 const std::vector<Encoding>& outputs, DataType narrow);
  // Outlines a node's outputs, and computes them if it may and can. Then it returns true.
  Result<bool> Examine(const Node& node, bool may_compute);
  void Append(Node node);
  Value Literal(Value constant);
  Value Narrowed(Value indices);

  // Deques, so that a reference outlasts later additions.
  std::deque<Row> rows_;
  std::deque<Node> nodes_;
  TensorId own_count_;
  std::vector<int> origins_;
  Status status_;
  Value harmless_;
};

}  // namespace baton::ir
