// A method in single-assignment form: each write of a slot, or of the memory behind it, makes a new
// tensor. Numbers that are computed, such as sizes, are tensors of rank 0.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"
#include "import/executorch/method.h"

namespace baton::executorch {

// A literal, a tensor of the trace, or a list of those.
struct Argument {
  Literal literal = {};
  TensorId tensor = kNoTensor;
  bool is_list = false;
  std::vector<Argument> items = {};

  bool is_none() const { return tensor == kNoTensor && !is_list && literal == Literal(); }
};

struct Trace;

struct Step {
  enum class Kind { kKernel, kDelegate, kBranch, kInitialize, kLoad, kStore };

  Kind kind = Kind::kKernel;
  std::vector<Argument> arguments = {};
  std::vector<TensorId> outputs = {};
  const Operator* op = nullptr;  // Of a kernel.
  // A delegate has a step for each node of its payload.
  const xnnpack::Payload* payload = nullptr;
  const xnnpack::Node* node = nullptr;
  // For a true and a false first argument. They take the other arguments.
  std::vector<std::shared_ptr<const Trace>> branches = {};
  int buffer = 0;  // Of a load or a store.
};

struct Trace {
  // The tensors, inputs and outputs, as a Transcript takes them.
  Graph graph = {};
  // For each tensor, the slot that declares it. It is null for a number.
  std::vector<const TensorSlot*> declarations = {};
  std::vector<Step> steps = {};

  TensorId Add(TensorInfo tensor, const TensorSlot* declaration = nullptr);
};

// The mutable buffers of a program, each with the slot that has its first value.
class Buffers {
 public:
  // The number of the buffer in `slot`. Methods that share it get the same.
  int Find(const Method& method, const TensorSlot& slot);

  bool empty() const { return slots_.empty(); }
  // Stores the first value of each: its elements, or else zeros.
  Result<Trace> TraceInitializer() const;

 private:
  std::map<std::string, int> numbers_;
  std::vector<const TensorSlot*> slots_;
};

// Both the trace and the buffers point into `method`.
Result<Trace> TraceMethod(const Method& method, Buffers& buffers);

}  // namespace baton::executorch
