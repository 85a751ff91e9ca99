// What the tensors of a trace hold, while its steps are lowered in order.
#pragma once

#include <map>
#include <vector>

#include "builder/builder.h"
#include "import/executorch/trace.h"
#include "import/transcript.h"

namespace baton::executorch {

// Baton computes halves in float32.
DataType ComputedType(DataType declared);

class Frame {
 public:
  // `graph` is the trace's, with its inputs declared.
  Frame(const Trace& trace, Graph graph);

  Transcript& transcript() { return transcript_; }
  ir::Builder& builder() { return transcript_.builder(); }
  const Trace& trace() const { return trace_; }

  ir::Value Read(TensorId id);
  // Gives the value the type that the program declares, and holds it to the declared shape.
  void Write(TensorId id, ir::Value value);

  // Export transposes the weights of each linear layer, and Baton wants them as they were. So the
  // transpose of a constant is computed only if it is read as such.
  void WriteTransposed(TensorId id, ir::Value matrix) { transposes_[id] = matrix; }
  ir::Value ReadTransposed(TensorId id);

  // Whether a step reads it, or it is an output.
  bool IsUsed(TensorId id) const { return used_[id]; }
  // The index of the step that writes it, or kNoNode.
  int ProducerOf(TensorId id) const { return id != kNoTensor ? producers_[id] : kNoNode; }

 private:
  const Trace& trace_;
  Transcript transcript_;
  std::vector<bool> used_;
  std::vector<int> producers_;
  std::map<TensorId, ir::Value> transposes_;
};

}  // namespace baton::executorch
