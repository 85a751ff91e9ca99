#include "import/executorch/method.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <utility>

#include "import/executorch/file.h"
#include "import/executorch/operators/operator.h"
#include "import/executorch/slots.h"

namespace baton::executorch {
namespace {

constexpr std::string_view kXnnpackBackend = "XnnpackBackend";
// Where `share_mutable_buffers` puts the buffers, and by default nothing else goes.
constexpr int64_t kSharedArena = 2;
// No operator or backend has a name this long.
constexpr size_t kLongestName = 128;

// As Python spells it: "aten.addmm.out".
std::string NameOf(const wire::Operator& op) {
  const std::string_view stored = TextOf(op.name()).substr(0, kLongestName);
  const size_t colons = stored.find("::");
  const std::string name = colons == std::string_view::npos
                               ? std::string(stored)
                               : Text(stored.substr(0, colons), ".", stored.substr(colons + 2));
  const std::string_view overload = TextOf(op.overload()).substr(0, kLongestName);
  return Text(name, ".", overload.empty() ? "default" : overload);
}

Status CheckBackends(const wire::Program& program) {
  std::set<std::string_view> backends;
  for (const wire::Method* method : ItemsOf(program.methods())) {
    for (const wire::Delegate* delegate : ItemsOf(method->delegates())) {
      backends.insert(TextOf(delegate->backend()).substr(0, kLongestName));
    }
  }
  backends.erase(kXnnpackBackend);
  if (backends.empty()) return {};
  std::string list;
  for (std::string_view name : backends) list += Text(list.empty() ? "" : " and ", Printable(name));
  return Unimplemented("the program is lowered to ", list,
                       ", whose code only that backend can run; export it again with "
                       "to_edge(program).to_executorch(), or with no partitioner but "
                       "XnnpackPartitioner, and choose the device with a delegate of Baton's");
}

Status CheckInstructions(const wire::Method& method, std::map<std::string, int>& lacking) {
  for (const wire::Chain* chain : ItemsOf(method.chains())) {
    for (int index = 0; index < CountOf(chain->instructions()); ++index) {
      const wire::Instruction& instruction = *ItemOf(*chain->instructions(), index);
      const wire::JumpIfFalse* jump = instruction.action_as_JumpIfFalse();
      if (jump != nullptr && jump->destination() <= index) {
        return Unimplemented(
            "Baton lacks a program's loops; export it without map and scan, or with a Python loop "
            "in their place");
      }
      if (const wire::KernelCall* call = instruction.action_as_KernelCall()) {
        BATON_ASSIGN_OR_RETURN(const wire::Operator* op,
                               FindItem(method.operators(), call->operator_index(), "operator"));
        if (FindOperator(NameOf(*op)) == nullptr) ++lacking[NameOf(*op)];
      }
    }
  }
  return {};
}

Status CheckOperators(const wire::Program& program) {
  std::map<std::string, int> lacking;
  for (const wire::Method* method : ItemsOf(program.methods())) {
    BATON_RETURN_IF_ERROR(CheckInstructions(*method, lacking));
  }
  if (lacking.empty()) return {};
  std::string list;
  for (const auto& [name, count] : lacking) {
    list += Text(list.empty() ? "" : ", ", Printable(name), " (", Counted(count, "node"), ")");
  }
  return Unimplemented("the model uses ", Counted(std::ssize(lacking), "operator"),
                       " that Baton lacks: ", list);
}

class InstructionReader {
 public:
  InstructionReader(File& file, const wire::Method& method, const std::vector<Slot>& slots)
      : file_(file), method_(method), slots_(slots) {}

  Result<Instruction> Read(const wire::Instruction& source) {
    if (const wire::KernelCall* call = source.action_as_KernelCall()) return ReadKernel(*call);
    if (const wire::DelegateCall* call = source.action_as_DelegateCall()) {
      return ReadDelegate(*call);
    }
    if (const wire::Move* move = source.action_as_Move()) {
      return Connect({Instruction::Kind::kMove}, {move->from(), move->to()}, 1);
    }
    if (const wire::JumpIfFalse* jump = source.action_as_JumpIfFalse()) {
      return Connect({.kind = Instruction::Kind::kJumpIfFalse, .destination = jump->destination()},
                     {jump->condition()}, 1);
    }
    if (source.action_type() == wire::Action::Free) return Instruction();
    return InvalidArgument("it is of no kind that Baton knows");
  }

  // Checks that the slots exist, and counts them against the file's allowance.
  Status Check(const std::vector<SlotId>& ids) {
    for (SlotId id : ids) {
      BATON_RETURN_IF_ERROR(FindItem(method_.slots(), id, "value").status());
      BATON_RETURN_IF_ERROR(file_.Spend(BytesOfUse(id)));
    }
    return {};
  }

 private:
  // What tracing copies each time that it meets the slot.
  int64_t BytesOfUse(SlotId id) const {
    int64_t bytes = sizeof(Slot);
    if (id == kNoSlot) return bytes;
    if (const auto* list = std::get_if<std::vector<SlotId>>(&slots_[id])) {
      for (SlotId item : *list) bytes += BytesOfUse(item);
    } else if (const auto* tensor = std::get_if<TensorSlot>(&slots_[id])) {
      bytes += std::ssize(tensor->info.name);
    } else if (const auto* text = std::get_if<std::string_view>(&std::get<Literal>(slots_[id]))) {
      bytes += std::ssize(*text);
    }
    return bytes;
  }

  // A call lists the operator's arguments, then any `out` arguments, and last what it returns.
  Result<Instruction> ReadKernel(const wire::KernelCall& call) {
    const Operator* op = FindOperator(NameOf(*ItemOf(*method_.operators(), call.operator_index())));
    std::vector<SlotId> ids = ItemsOf(call.slots());
    if (std::ssize(ids) > op->arguments + 1) ids.pop_back();
    return Connect({.kind = Instruction::Kind::kKernel, .op = op}, ids, op->arguments);
  }

  Result<Instruction> ReadDelegate(const wire::DelegateCall& call) {
    BATON_ASSIGN_OR_RETURN(const wire::Delegate* delegate,
                           FindItem(method_.delegates(), call.delegate_index(), "delegate"));
    BATON_ASSIGN_OR_RETURN(const SharedBytes bytes, file_.FindPayload(*delegate));
    const auto spend = [&](int64_t size) { return file_.Spend(size); };
    BATON_ASSIGN_OR_RETURN(xnnpack::Payload payload,
                           xnnpack::ReadPayload(bytes, file_.named_data(), spend));
    const int inputs = payload.input_count;
    return Connect({.kind = Instruction::Kind::kDelegate,
                    .payload = std::make_shared<xnnpack::Payload>(std::move(payload))},
                   ItemsOf(call.slots()), inputs);
  }

  // The first `inputs` of `ids` are read, and the rest are written.
  Result<Instruction> Connect(Instruction instruction, const std::vector<SlotId>& ids, int inputs) {
    BATON_RETURN_IF_ERROR(Check(ids));
    if (std::ssize(ids) < inputs) {
      return InvalidArgument("it has ", Counted(std::ssize(ids), "argument"), ", but takes ",
                             Counted(inputs, "input"));
    }
    instruction.inputs.assign(ids.begin(), ids.begin() + inputs);
    for (SlotId id : std::span(ids).subspan(inputs)) {
      const auto* list = std::get_if<std::vector<SlotId>>(&slots_[id]);
      for (SlotId item : list != nullptr ? *list : std::vector{id}) {
        if (item == kNoSlot) return InvalidArgument("one of its outputs is None");
        instruction.outputs.push_back(item);
      }
    }
    return instruction;
  }

  File& file_;
  const wire::Method& method_;
  const std::vector<Slot>& slots_;
};

// Export writes an integer input that may vary as None. No instruction reads one that really is.
void TypeIntegerInputs(Method& method) {
  std::set<SlotId> read(method.outputs.begin(), method.outputs.end());
  for (const Instruction& instruction : method.instructions) {
    read.insert(instruction.inputs.begin(), instruction.inputs.end());
  }
  for (const Slot& slot : method.slots) {
    if (const auto* list = std::get_if<std::vector<SlotId>>(&slot)) {
      read.insert(list->begin(), list->end());
    }
  }
  for (SlotId id : method.inputs) {
    Literal* literal = std::get_if<Literal>(&method.slots[id]);
    if (literal != nullptr && *literal == Literal() && read.contains(id)) *literal = int64_t{0};
  }
}

}  // namespace

Status CheckSupport(const File& file) {
  BATON_RETURN_IF_ERROR(CheckBackends(file.program()));
  return CheckOperators(file.program());
}

Result<Method> ReadMethod(File& file, const wire::Method& source) {
  Method method = {.name = std::string(TextOf(source.name())),
                   .inputs = ItemsOf(source.inputs()),
                   .outputs = ItemsOf(source.outputs())};
  BATON_RETURN_IF_ERROR(file.Spend(std::ssize(method.name)));
  if (CountOf(source.arena_sizes()) == kSharedArena + 1) method.shared_arena = kSharedArena;
  BATON_ASSIGN_OR_RETURN(method.slots, ReadSlots(file, source));
  InstructionReader reader(file, source, method.slots);
  BATON_RETURN_IF_ERROR(Within("its inputs", reader.Check(method.inputs)));
  BATON_RETURN_IF_ERROR(Within("its outputs", reader.Check(method.outputs)));
  if (CountOf(source.chains()) != 1) {
    return Unimplemented("it has ", Counted(CountOf(source.chains()), "chain"),
                         " of instructions, but Baton runs one");
  }
  for (const wire::Instruction* entry : ItemsOf(ItemOf(*source.chains(), 0)->instructions())) {
    Result<Instruction> instruction = reader.Read(*entry);
    if (!instruction.ok()) {
      return Within(Text("instruction ", method.instructions.size()), instruction.status());
    }
    method.instructions.push_back(*std::move(instruction));
  }
  TypeIntegerInputs(method);
  return method;
}

}  // namespace baton::executorch
