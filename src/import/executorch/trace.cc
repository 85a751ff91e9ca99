#include "import/executorch/trace.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "base/errors.h"
#include "import/executorch/delegate.h"
#include "import/executorch/operators/operator.h"
#include "import/executorch/scope.h"

namespace baton::executorch {
namespace {

// The runtime lets calls nest no deeper.
constexpr int kMaxBranchDepth = 32;

class Tracer {
 public:
  Tracer(const Method& method, Scope& scope, int depth)
      : method_(method), scope_(scope), depth_(depth) {}

  // Traces the instructions from `first` up to, and not including, `last`.
  Status Run(int first, int last) {
    for (int index = first; index < last;) {
      const Result<int> next = Follow(index, last);
      if (!next.ok()) return Within(Text("instruction ", index), next.status());
      index = *next;
    }
    return {};
  }

 private:
  // Gives the index of the instruction to go on with.
  Result<int> Follow(int index, int last) {
    const Instruction& instruction = method_.instructions[index];
    switch (instruction.kind) {
      case Instruction::Kind::kKernel:
        BATON_RETURN_IF_ERROR(AddCall(instruction));
        break;
      case Instruction::Kind::kDelegate:
        BATON_RETURN_IF_ERROR(TraceDelegate(instruction, scope_));
        break;
      case Instruction::Kind::kMove:
        for (SlotId target : instruction.outputs) {
          BATON_ASSIGN_OR_RETURN(const TensorId moved, scope_.ReadTensor(instruction.inputs[0]));
          moves_[target] = moved;
          // In a branch, the slot belongs to the outer scope.
          if (depth_ == 0) scope_.Write(target, moved);
        }
        break;
      case Instruction::Kind::kJumpIfFalse:
        return AddBranches(index, last);
      case Instruction::Kind::kFree:
        break;
    }
    return index + 1;
  }

  Status AddCall(const Instruction& call) {
    Step step = {.op = call.op};
    for (SlotId id : call.inputs) {
      BATON_ASSIGN_OR_RETURN(step.arguments.emplace_back(), scope_.Read(id));
    }
    const Effect effect = call.op->effect;
    if (effect == Effect::kChangesSelf) BATON_RETURN_IF_ERROR(CheckChange(step.arguments.front()));
    for (SlotId id : call.outputs) {
      const TensorId result = step.outputs.emplace_back(scope_.Declare(id));
      if (effect == Effect::kChangesSelf) scope_.Write(call.inputs.front(), result);
      if (effect == Effect::kViews) {
        scope_.Alias(id, result);
      } else {
        scope_.Write(id, result);
      }
    }
    for (int i = 0; i < call.op->arguments; ++i) {
      if (!call.op->Changes(i)) continue;
      BATON_RETURN_IF_ERROR(CheckChange(step.arguments[i]));
      scope_.Write(call.inputs[i], step.outputs.emplace_back(scope_.Declare(call.inputs[i])));
    }
    scope_.trace().steps.push_back(std::move(step));
    return {};
  }

  Status CheckChange(const Argument& changed) const {
    if (!scope_.IsCaptured(changed.tensor)) return {};
    return Unimplemented("Baton lacks branches that change their operands in place");
  }

  // Where torch.cond's false branch ends. The true one ends with a jump on False, which skips it.
  std::optional<int> FindEndOfBranches(int index, int last) {
    const int middle = method_.instructions[index].destination;
    if (middle <= index + 1 || middle > last) return {};
    const Instruction& skip = method_.instructions[middle - 1];
    if (skip.kind != Instruction::Kind::kJumpIfFalse) return {};
    const Result<Argument> condition = scope_.Read(skip.inputs.front());
    const bool skips = condition.ok() && condition->literal == Literal(false) &&
                       skip.destination >= middle && skip.destination <= last;
    return skips ? std::optional(skip.destination) : std::nullopt;
  }

  Result<int> AddBranches(int index, int last) {
    const Instruction& jump = method_.instructions[index];
    const std::optional<int> end = FindEndOfBranches(index, last);
    if (!end) return InvalidArgument("it jumps, but not as torch.cond does");
    if (depth_ == kMaxBranchDepth) {
      return ResourceExhausted("branches nest deeper than the limit of ", kMaxBranchDepth);
    }
    BATON_ASSIGN_OR_RETURN(const TensorId condition, scope_.ReadTensor(jump.inputs.front()));
    std::set<TensorId> captures;
    Scope scopes[] = {{scope_, captures}, {scope_, captures}};
    Tracer branches[] = {{method_, scopes[0], depth_ + 1}, {method_, scopes[1], depth_ + 1}};
    BATON_RETURN_IF_ERROR(branches[0].Run(index + 1, jump.destination - 1));
    BATON_RETURN_IF_ERROR(branches[1].Run(jump.destination, *end));
    const auto slot_of = &Moves::value_type::first;
    if (!std::ranges::equal(branches[0].moves_, branches[1].moves_, {}, slot_of, slot_of)) {
      return InvalidArgument("its two branches give different values");
    }

    Step step = {.kind = Step::Kind::kBranch, .arguments = {{.tensor = condition}}};
    for (TensorId captured : captures) step.arguments.push_back({.tensor = captured});
    for (const auto& [slot, unused] : branches[0].moves_) {
      scope_.Write(slot, step.outputs.emplace_back(scope_.Declare(slot)));
    }
    for (Tracer& branch : branches) {
      step.branches.push_back(std::make_shared<Trace>(branch.FinishBranch(captures)));
    }
    scope_.trace().steps.push_back(std::move(step));
    return *end;
  }

  Trace FinishBranch(const std::set<TensorId>& captures) {
    Graph& graph = scope_.trace().graph;
    for (TensorId captured : captures) graph.inputs.push_back(scope_.Capture(captured));
    for (const auto& [slot, tensor] : moves_) graph.outputs.push_back(tensor);
    return std::move(scope_.trace());
  }

  using Moves = std::map<SlotId, TensorId>;

  const Method& method_;
  Scope& scope_;
  int depth_;
  Moves moves_;  // A branch gives its results by moving them.
};

// The file says whether a shape may change, but not along which axes. PyTorch fixes any axis of 1.
ShapeLimits LimitsOfInput(const TensorSlot& slot) {
  ShapeLimits limits = {slot.info.shape, slot.info.shape};
  for (int axis = 0; axis < limits.most.rank(); ++axis) {
    if (slot.extent == TensorSlot::Extent::kUnbounded) limits.most[axis] = kMaxDimension;
    if (slot.extent != TensorSlot::Extent::kStatic && limits.most[axis] > 1) limits.least[axis] = 0;
  }
  return limits;
}

// Only tensors and numbers are inputs. Export fixes strings and None.
void AddInput(Scope& scope, SlotId id, const Slot& slot) {
  TensorInfo input = {.name = Text("input_", scope.trace().graph.inputs.size())};
  ShapeLimits limits;
  const auto* tensor = std::get_if<TensorSlot>(&slot);
  const auto* literal = std::get_if<Literal>(&slot);
  if (tensor != nullptr) {
    input.type = tensor->info.type;
    input.shape = tensor->info.shape;
    limits = LimitsOfInput(*tensor);
  } else if (std::get_if<int64_t>(literal) != nullptr) {
    input.type = DataType::kInt64;
  } else if (std::get_if<double>(literal) != nullptr) {
    input.type = DataType::kFloat64;
  } else if (std::get_if<bool>(literal) != nullptr) {
    input.type = DataType::kBool;
  } else {
    return;
  }
  input.has_open_dimensions = limits.least != limits.most;
  input.limits = std::make_shared<ShapeLimits>(limits);
  const TensorId added = scope.trace().Add(std::move(input), tensor);
  scope.trace().graph.inputs.push_back(added);
  scope.Write(id, added);
}

// `named` has the inputs, and the outputs so far.
Status AddOutput(Scope& scope, SlotId id, std::set<TensorId>& named) {
  BATON_ASSIGN_OR_RETURN(const Argument value, scope.Read(id));
  if (value.is_none()) return {};
  BATON_ASSIGN_OR_RETURN(const TensorId output, scope.ReadTensor(id));
  Graph& graph = scope.trace().graph;
  if (named.insert(output).second)
    graph.tensors[output].name = Text("output_", graph.outputs.size());
  graph.outputs.push_back(output);
  return {};
}

}  // namespace

TensorId Trace::Add(TensorInfo tensor, const TensorSlot* declaration) {
  graph.tensors.push_back(std::move(tensor));
  declarations.push_back(declaration);
  return static_cast<TensorId>(declarations.size() - 1);
}

int Buffers::Find(const Method& method, const TensorSlot& slot) {
  std::string key = Text(slot.info.type, slot.info.shape, " ");
  if (!slot.place) {
    key += Text("named ", slot.info.name);
  } else {
    key += Text("at ", slot.place->arena, ":", slot.place->offset);
    if (slot.place->arena != method.shared_arena) key += Text(" of ", method.name);
  }
  const auto [entry, is_new] = numbers_.emplace(key, slots_.size());
  if (is_new) slots_.push_back(&slot);
  if (slot.info.constant) slots_[entry->second] = &slot;
  return entry->second;
}

Result<Trace> Buffers::TraceInitializer() const {
  Trace trace;
  for (int buffer = 0; buffer < std::ssize(slots_); ++buffer) {
    TensorInfo first = slots_[buffer]->info;
    if (!first.constant) {
      BATON_ASSIGN_OR_RETURN(Buffer zeros, Buffer::Allocate(slots_[buffer]->bytes()));
      first.constant = SharedBytes(std::move(zeros));
    }
    const Argument value = {.tensor = trace.Add(std::move(first), slots_[buffer])};
    trace.steps.push_back({.kind = Step::Kind::kStore, .arguments = {value}, .buffer = buffer});
  }
  return trace;
}

Result<Trace> TraceMethod(const Method& method, Buffers& buffers) {
  Scope scope(method, buffers);
  for (SlotId id : method.inputs) AddInput(scope, id, method.slots[id]);
  const int count = static_cast<int>(method.instructions.size());
  BATON_RETURN_IF_ERROR(Tracer(method, scope, 0).Run(0, count));
  const std::vector<TensorId>& inputs = scope.trace().graph.inputs;
  std::set<TensorId> named(inputs.begin(), inputs.end());
  for (SlotId id : method.outputs) {
    BATON_RETURN_IF_ERROR(Within("its outputs", AddOutput(scope, id, named)));
  }
  BATON_RETURN_IF_ERROR(scope.StoreBuffers());
  return std::move(scope.trace());
}

}  // namespace baton::executorch
