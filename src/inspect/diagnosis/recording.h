#pragma once

#include <vector>

#include "base/bytes.h"
#include "baton/diagnosis.h"
#include "graph/excerpt.h"
#include "runtime/interpreter_impl.h"

namespace baton {

// Every tensor of one graph, as a trusted backend computed it in the graph's last call.
class Recording {
 public:
  explicit Recording(const Graph& graph);

  ShapedGraph whole() const { return {*graph_, tensors_, uses_}; }
  const Graph& graph() const { return *graph_; }
  const TensorTable& tensors() const { return tensors_; }
  // Whether the node ran, so that its operands are here.
  bool has(int node) const { return has_[node]; }

  // What the recorder calls.
  void Start();
  Status Keep(TensorId id, const TensorView& tensor);
  void MarkRecorded(const Node& node);

 private:
  const Graph* graph_;
  std::vector<int> uses_;
  TensorTable tensors_;
  std::vector<Buffer> memory_;
  std::vector<bool> has_;
};

// One for each graph of the model. A branch that the sample does not take is run on seeded data.
Result<std::vector<Recording>> Record(Interpreter::Impl& original, const Delegate& oracle,
                                      Sample sample);

}  // namespace baton
