// What the names of a graph or a function stand for while its nodes are lowered.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "builder/builder.h"
#include "import/expansion_allowance.h"
#include "import/onnx/messages.h"
#include "import/side_files.h"

namespace baton::onnx {

using ir::Value;

// What a name holds: a tensor, a sequence, or nothing for an operand that was left out.
struct Held {
  Value tensor = {};
  // The tensors of a sequence whose length is known at load.
  std::optional<std::vector<Value>> sequence = {};
  // If present, `sequence` has only what a round has appended to this input of its loop.
  std::optional<int> appended_to = {};
  // A sequence whose length varies by run. Its tensors have one shape, and lie along the first
  // axis.
  Value stack = {};
  bool is_uint4 = false;  // See kUint4Code.

  bool is_sequence() const { return sequence || stack; }
  explicit operator bool() const { return tensor || is_sequence(); }
};

// What all the scopes of a model share.
struct Source {
  const ModelProto& model;
  const SharedBytes& file;
  SideFiles& side_files;
  ExpansionAllowance allowance;

  std::vector<Graph> graphs = {};  // Those of the module so far.
  int64_t nested_nodes = 0;        // How many were lowered outside the main graph.
  std::string failed_inside = {};  // The inlined node at which lowering failed, if it did.
};

using AttributeMap = std::map<std::string_view, const AttributeProto*>;

class Scope {
 public:
  // Turns a value of the outer scope's graph into one of this scope's.
  using Capture = std::function<Value(Value)>;

  struct Binding {
    Held held;
    // The node of this scope that wrote it, and that node's position.
    const NodeProto* producer = nullptr;
    int position = 0;
  };

  // That of the main graph.
  Scope(Source& source, ir::Builder& builder);
  // That of a subgraph, which sees the names of `outer`. Without `capture` it is inlined.
  Scope(Scope& outer, ir::Builder& builder, Capture capture);

  Source& source() const { return source_; }
  ir::Builder& builder() const { return builder_; }
  bool is_inlined() const { return depth_ > 0 && !capture_; }
  // Those of the call, if this is a function or lies in one.
  const AttributeMap& arguments() const { return *arguments_; }

  void Define(std::string_view name, Binding binding);
  // Halves come as float32, in which Baton computes.
  Held Find(std::string_view name);
  // Null unless this very scope defines the name.
  const Binding* FindOwn(std::string_view name) const;
  std::vector<Held> FindAll(const std::vector<ValueInfoProto>& names);

  Held Load(const TensorProto& stored);
  // Emits what the node computes, and defines its outputs.
  void Lower(const NodeProto& node, int position);
  // Lowers a whole graph as part of the current node, and gives its outputs.
  std::vector<Held> Inline(const GraphProto& graph);

 private:
  std::vector<Held> Expand(const FunctionProto& function, const NodeProto& call);

  Source& source_;
  ir::Builder& builder_;
  Scope* outer_ = nullptr;
  Capture capture_;
  int depth_ = 0;
  const Opsets* opsets_;
  const AttributeMap* arguments_;
  std::map<std::string_view, Binding> bindings_;
};

// A node's attributes by name, with each reference replaced by the function's argument. One that
// refers to an argument that was not given is left out.
AttributeMap ResolveAttributes(const NodeProto& node, const Scope& scope);

// Its own name, or else that of its first output.
std::string_view NameOf(const NodeProto& node);

}  // namespace baton::onnx
