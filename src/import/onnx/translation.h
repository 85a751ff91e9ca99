#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "baton/status.h"
#include "builder/builder.h"
#include "import/onnx/messages.h"
#include "import/onnx/scope.h"
#include "import/transcript.h"

namespace baton::onnx {

// One graph of the file on its way to being one of the module. Errors stick, as in its builder.
class Translation {
 public:
  // Of the main graph, with the inputs and outputs that it declares.
  explicit Translation(Source& source);
  // Of a graph that a node of `caller` calls. It has no inputs or outputs until it is given some.
  Translation(const GraphProto& graph, Scope& caller);

  ir::Builder& builder() { return transcript_.builder(); }
  Transcript& transcript() { return transcript_; }

  // A value of the caller's graph, for use in this one. Unless it is constant it becomes an input.
  Value Capture(Value outer);
  // The caller's values that have become inputs.
  const std::vector<Value>& captured() const { return captured_; }

  // Lowers the nodes, with `arguments` for the file's inputs, and gives the file's outputs.
  std::vector<Value> Lower(const std::vector<Value>& arguments);
  std::vector<Held> LowerWithSequences(const std::vector<Held>& arguments);
  // It fails unless the result is one that can leave a graph.
  Value AsTensor(const Held& result);

  Result<Graph> Finish() &&;

 private:
  // The file's own tensors and nodes.
  struct Tables {
    Graph graph = {};
    std::vector<FileNode> nodes = {};
    std::map<std::string_view, TensorId> ids = {};
    Status status = {};

    Tables(const GraphProto& stored, Source& source, bool is_main);
    TensorId Id(std::string_view name);
    Status Declare(const ValueInfoProto& info, bool is_input);
  };

  void Start();
  void LowerNodes();
  void LowerNode(int position);
  void CheckOutput(const ValueInfoProto& declared);

  const GraphProto& graph_;
  Tables tables_;
  Transcript transcript_;
  Scope scope_;
  Status status_;
  std::map<std::string_view, int> ranks_;
  std::vector<Value> captured_;
  std::map<TensorId, Value> captures_;
};

}  // namespace baton::onnx
