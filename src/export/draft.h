#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "export/translation.h"

namespace baton::tflite {

// One node on its way into a Translation. It starts as the operator with the node's own code and
// operands, and a rule changes what differs.
class Draft {
 public:
  // `node` is the graph's node at `index`, or one of those that it was decomposed into.
  Draft(const Node& node, std::span<const TensorInfo> tensors, int index, Translation& translation);

  const Node& node() const { return node_; }
  template <typename T>
  const T& attributes() const {
    return node_.attributes<T>();
  }
  // The node's operands, whatever has become of the operator's.
  bool has_input(int position) const;
  const TensorInfo& input(int position) const { return tensors_[node_.inputs[position]]; }
  const TensorInfo& output(int position = 0) const { return tensors_[node_.outputs[position]]; }

  Operator& op() { return op_; }
  void Become(Op op);
  void BecomeCustom(std::string_view name);

  void Set(std::string_view name, std::string_view text);
  template <typename T>
    requires std::is_arithmetic_v<T>
  void Set(std::string_view name, T number) {
    SetNumbers(name, {static_cast<double>(number)});
  }
  template <typename Range>
  void SetList(std::string_view name, const Range& numbers) {
    SetNumbers(name, std::vector<double>(numbers.begin(), numbers.end()));
  }

  TensorId AddTensor(TensorInfo tensor);
  // `bytes` may be fewer than the tensor takes, and zeros follow them.
  TensorId AddConstant(TensorInfo tensor, std::span<const std::byte> bytes);
  // A constant int32 vector.
  TensorId AddIndices(const Shape& values);
  // Returns the index of the subgraph.
  int AddBody(const Body& body);

  // Replaces an input with what `op` makes of it.
  void Precede(Op op, int position, TensorInfo result);
  // Passes the first output through `op`, whose second input is `operand`.
  void Follow(Op op, TensorId operand);

  // Only the first failure is kept.
  void Fail(const Status& status);

  // Adds the operators to the translation, unless something failed.
  Status Finish();

 private:
  Operator Builtin(Op op, std::vector<TensorId> inputs, std::vector<TensorId> outputs) const;
  void SetNumbers(std::string_view name, std::vector<double> numbers);

  const Node& node_;
  std::span<const TensorInfo> tensors_;
  int index_;
  Translation& translation_;
  std::vector<Operator> before_;
  Operator op_;
  std::vector<Operator> after_;
  Status status_;
};

}  // namespace baton::tflite
