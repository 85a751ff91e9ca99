#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "builder/outline.h"
#include "graph/graph.h"

namespace baton::ir {

class Builder;

// A tensor of a graph that is being built. It is cheap to copy, and lasts as long as its Builder.
//
// An accessor that cannot answer fails the builder and gives something harmless.
class Value {
 public:
  // An optional operand that was left out. It can only be tested, compared and passed on.
  Value() = default;
  Value(Builder& builder, TensorId id) : builder_(&builder), id_(id) {}

  explicit operator bool() const { return id_ != kNoTensor; }
  Builder& builder() const { return *builder_; }
  TensorId id() const { return id_; }

  const TensorInfo& info() const;
  DataType type() const { return info().type; }
  bool is_float() const;

  const Outline& outline() const;
  int rank() const;
  // Counted from the front. Only a negative one needs the rank.
  int Axis(int64_t axis) const;
  // kOpen unless it is the same in every run.
  int64_t size(int64_t axis) const;
  int64_t FixedSize(int64_t axis) const;

  // Whether its elements are known at load. They may still lie behind a DEQUANTIZE.
  bool is_constant() const;
  // The elements of a constant of any real type. There are none once the builder has failed, or
  // for a large constant once the FoldingAllowance is spent.
  std::optional<std::vector<int64_t>> Integers() const;
  std::optional<std::vector<double>> Reals() const;
  // The one element of a constant.
  std::optional<double> Scalar() const;

  // False only for one of the graph's own tensors whose node has not come yet.
  bool is_written() const;
  // Null for an input or a constant.
  const Node* producer() const;
  bool made_by(Op op) const { return producer() != nullptr && producer()->op == op; }
  // An input of its producer.
  Value operand(int index) const;

  // Whether they are one tensor. `Equal` compares elements.
  friend bool operator==(const Value&, const Value&) = default;

 private:
  Builder* builder_ = nullptr;
  TensorId id_ = kNoTensor;
};

// A value, or a number that becomes a constant of whatever type it meets.
class Term {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Term(Value value) : held_(value) {}
  Term(std::floating_point auto number) : held_(static_cast<double>(number)) {}
  Term(std::integral auto number) : held_(static_cast<int64_t>(number)) {}
  // NOLINTEND(google-explicit-constructor)

  // Null for a number.
  const Value* value() const { return std::get_if<Value>(&held_); }
  // A value as it is, or a number as a scalar of `type`.
  Value Lift(Builder& builder, DataType type) const;

 private:
  std::variant<Value, double, int64_t> held_;
};

}  // namespace baton::ir
