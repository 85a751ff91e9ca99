// Passes that are one rule about a value and what made it.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "graph/graph.h"

namespace baton {

class Rewriter {
 public:
  // Gives a better way to compute `y`, or nothing. What it makes needless is dropped afterwards.
  using Rule = std::function<ir::Value(ir::Value y, Rewriter& rewriter)>;

  // Tries the rule on each node's outputs, in order, so it sees what it made of earlier ones.
  static Status Apply(const Rule& rule, Graph& graph);

  // The tensor of the graph that the rule is being tried on.
  TensorId subject() const { return subject_; }
  // Whether only one operand, or one output of the graph, is `x`.
  bool IsSole(const ir::Value& x) const;
  // The file's nodes that the rule's next nodes stand for. At first they are the subject's.
  const std::vector<int>& origins() const { return origins_; }
  void set_origins(const std::vector<int>& origins) { builder_.set_origins(origins_ = origins); }
  // Puts those of the producer of `x` before them.
  void Absorb(const ir::Value& x);

  // `y` from a node like its producer, with other inputs, and perhaps other attributes.
  ir::Value Redo(const ir::Value& y, const std::vector<ir::Value>& inputs,
                 const ir::Encoding& encoding, const Attributes* attributes = nullptr);

 private:
  explicit Rewriter(const Graph& graph) : builder_(graph) {}

  ir::Builder builder_;
  TensorId subject_ = kNoTensor;
  std::vector<int> origins_;
  std::map<TensorId, int> uses_;
  // What Redo last made of a node with several outputs, for the rule's turns on the others.
  std::pair<const Node*, std::vector<ir::Value>> redone_;
};

// All the inputs of its producer.
std::vector<ir::Value> OperandsOf(const ir::Value& y);
// The same with another first one.
std::vector<ir::Value> OperandsWith(const ir::Value& y, const ir::Value& first);

// Whether each element of `y` is one of its first operand's, so that it commutes with any rising
// function of them.
bool OnlyPicks(const ir::Value& y);
// Whether it has 8 or 16 bits, and is quantized as a whole.
bool HasOneScale(const ir::Value& x);

// The fused activation of a node, and its attributes with another. Nothing if it can have none.
std::optional<Clamp> ActivationOf(const Node& node);
Attributes WithActivation(const Node& node, Clamp activation);

// The axis of a node's weights that numbers its outputs, if it takes (input, weights, bias).
std::optional<int> OutputAxisOfWeights(Op op);

}  // namespace baton
