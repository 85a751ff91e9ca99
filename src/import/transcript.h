// What the importers of traced graphs share: each of the file's nodes becomes any number of the
// IR's, and the file's own tables stay for the dump and for messages.
#pragma once

#include <functional>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "graph/graph.h"

namespace baton {

class Transcript {
 public:
  // `graph` has the file's tensors, inputs and outputs. Constants have their elements, and inputs
  // their limits. Any other tensor needs only a name, and an output also its type if that is a
  // half.
  Transcript(Graph graph, std::vector<FileNode> nodes);

  ir::Builder& builder() { return builder_; }

  // What a tensor of the file holds, which is absent for kNoTensor. Halves come as float32, in
  // which Baton computes, and are rounded again only at the outputs and where the file casts.
  ir::Value Read(TensorId id);
  void Write(TensorId id, ir::Value value) { builder_.Assign(id, value); }

  // Calls `lower` to emit the nodes that stand for one of the file's. An error names that node.
  Status Lower(int node, const std::function<void()>& lower);

  // For what the file's graph lacks, such as a loop's own operands.
  ir::Value AddInput(const ir::Encoding& encoding, const ir::Outline& outline);
  // They replace the file's.
  void SetInputs(const std::vector<ir::Value>& inputs);
  void SetOutputs(const std::vector<ir::Value>& outputs);

  Result<Graph> Finish() &&;

 private:
  Graph graph_;
  ir::Builder builder_;
  std::vector<ir::Value> widened_;
};

}  // namespace baton
