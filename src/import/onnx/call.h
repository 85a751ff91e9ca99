#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "builder/builder.h"
#include "import/onnx/messages.h"
#include "import/onnx/scope.h"

namespace baton::onnx {

// One node of the file, as its lowering sees it.
//
// It notes which inputs and attributes are read, and refuses a node with any that were not, so no
// option is ever ignored. Like the builder, it gives something harmless when it fails.
class Call {
 public:
  Call(Scope& scope, const NodeProto& node, int position, int64_t opset);

  Scope& scope() const { return scope_; }
  ir::Builder& builder() const { return scope_.builder(); }
  const NodeProto& node() const { return node_; }
  int position() const { return position_; }
  int64_t opset() const { return opset_; }
  bool ok() const { return builder().ok(); }

  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  Value input(int index);
  // It fails unless the input has, or may have, this rank.
  Value input(int index, int rank);
  Value optional(int index);
  std::vector<Value> inputs(int first = 0);
  std::vector<Value> sequence(int index);
  Held held(int index);
  // The elements of an input that must be constant, with no more of them than a tensor has axes.
  Shape ConstantInput(int index, std::string_view what);

  int output_count() const { return static_cast<int>(node_.outputs.size()); }
  bool wants(int index) const { return index < output_count() && !node_.outputs[index].empty(); }
  void Set(int index, Held held);
  void Set(int index, Value tensor) { Set(index, Held{tensor}); }
  // Sets the outputs in order, and gives nothing for a lowering to return.
  Value SetAll(const std::vector<Value>& tensors);

  // An attribute without a fallback is required. A missing list is empty.
  bool has(std::string_view name) const { return attributes_.contains(name); }
  // It fits in 32 bits, so arithmetic on it is safe.
  int64_t Int(std::string_view name, std::optional<int64_t> fallback = {});
  int64_t WideInt(std::string_view name, std::optional<int64_t> fallback = {});
  bool Flag(std::string_view name, bool fallback = false) { return Int(name, fallback) != 0; }
  float Float(std::string_view name, std::optional<float> fallback = {});
  std::string_view String(std::string_view name, std::optional<std::string_view> fallback = {});
  const std::vector<int64_t>& Ints(std::string_view name);
  // At most one number for each axis of a tensor, and each of 32 bits.
  Shape PerAxis(std::string_view name);
  std::vector<float> Floats(std::string_view name);
  std::vector<std::string_view> Strings(std::string_view name);
  Held Tensor(std::string_view name);
  const GraphProto& Subgraph(std::string_view name);
  DataType Type(std::string_view name, std::optional<DataType> fallback = {});
  // What a string stands for. The first choice is the default.
  template <typename T>
  T Choice(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> choices) {
    const std::string_view chosen = String(name, choices.begin()->first);
    for (const auto& [spelling, meaning] : choices) {
      if (spelling == chosen) return meaning;
    }
    Lacks("the ", name, " ", Quoted(chosen));
    return choices.begin()->second;
  }
  // For attributes that cannot change the result.
  void Ignore(std::initializer_list<std::string_view> names) { read_attributes_.insert(names); }

  template <typename... Parts>
  Value Invalid(const Parts&... parts) {
    return builder().Fail(InvalidArgument(parts...));
  }
  template <typename... Parts>
  Value Lacks(const Parts&... parts) {
    return builder().Fail(Unimplemented("Baton lacks ", parts...));
  }

  // Gives the outputs, of which `first` is the first unless it is absent.
  std::vector<Held> Finish(Value first);

 private:
  enum class Kind;
  const AttributeProto* Find(std::string_view name, Kind kind, bool required);
  Shape Bounded(const std::vector<int64_t>& list, std::string_view what);

  Scope& scope_;
  const NodeProto& node_;
  int position_;
  int64_t opset_;
  AttributeMap attributes_;
  std::set<std::string_view> read_attributes_;
  std::vector<bool> read_inputs_;
  std::vector<Held> outputs_;
};

}  // namespace baton::onnx
