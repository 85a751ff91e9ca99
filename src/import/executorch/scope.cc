#include "import/executorch/scope.h"

#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "base/errors.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

// A constant of rank 0. It owns even the characters of a string.
template <typename T>
Result<TensorInfo> ScalarOf(const T& value) {
  if constexpr (std::is_same_v<T, std::monostate>) {
    return InvalidArgument("it is None where a tensor or a number is needed");
  } else {
    const auto owner = std::make_shared<std::pair<T, std::string>>(value, "");
    if constexpr (std::is_same_v<T, std::string_view>) owner->first = owner->second = value;
    return TensorInfo{.type = DataTypeOf<T>(),
                      .constant = SharedBytes(std::as_bytes(std::span(&owner->first, 1)), owner)};
  }
}

}  // namespace

Scope::Scope(const Method& method, Buffers& buffers) : method_(method), buffers_(buffers) {
  for (SlotId id = 0; id < std::ssize(method.slots); ++id) {
    const TensorSlot* slot = TensorIn(id);
    if (slot != nullptr && slot->place) first_slots_.emplace(*slot->place, id);
  }
}

Scope::Scope(Scope& outer, std::set<TensorId>& captures)
    : method_(outer.method_), buffers_(outer.buffers_), outer_(&outer), captures_(&captures) {}

const TensorSlot* Scope::TensorIn(SlotId id) const {
  return std::get_if<TensorSlot>(&method_.slots[id]);
}

const Scope::Occupant* Scope::OccupantOf(SlotId id) const {
  const TensorSlot* slot = TensorIn(id);
  const auto found =
      slot != nullptr && slot->place ? occupants_.find(*slot->place) : occupants_.end();
  return found != occupants_.end() ? &found->second : nullptr;
}

auto Scope::Overlapping(const TensorSlot& slot) const {
  const auto end = [](const TensorSlot& of) {
    return Place{of.place->arena, of.place->offset + of.bytes()};
  };
  auto first = occupants_.lower_bound(*slot.place);
  if (first != occupants_.begin() && end(*std::prev(first)->second.slot) > *slot.place) --first;
  return std::pair(first, occupants_.lower_bound(end(slot)));
}

Result<Argument> Scope::Read(SlotId id) {
  Argument argument;
  if (id == kNoSlot) return argument;
  if (const auto* list = std::get_if<std::vector<SlotId>>(&method_.slots[id])) {
    argument.is_list = true;
    for (SlotId item : *list) {
      BATON_ASSIGN_OR_RETURN(argument.items.emplace_back(), Read(item));
    }
    return argument;
  }
  const Occupant* occupant = OccupantOf(id);
  const auto bound = bindings_.find(id);
  if (bound != bindings_.end() &&
      bound->second.occupant == (occupant != nullptr ? occupant->tensor : kNoTensor)) {
    argument.tensor = bound->second.tensor;
  } else if (outer_ != nullptr && occupant == nullptr) {
    BATON_ASSIGN_OR_RETURN(argument, outer_->Read(id));
    if (argument.tensor != kNoTensor) argument.tensor = Capture(argument.tensor);
  } else if (const TensorSlot* slot = TensorIn(id)) {
    BATON_ASSIGN_OR_RETURN(argument.tensor, Resolve(id, *slot));
    Alias(id, argument.tensor);
  } else {
    argument.literal = std::get<Literal>(method_.slots[id]);
  }
  return argument;
}

Result<TensorId> Scope::ReadTensor(SlotId id) {
  BATON_ASSIGN_OR_RETURN(const Argument argument, Read(id));
  if (argument.tensor != kNoTensor) return argument.tensor;
  BATON_ASSIGN_OR_RETURN(TensorInfo scalar,
                         std::visit([](auto value) { return ScalarOf(value); }, argument.literal));
  return trace_.Add(std::move(scalar));
}

Result<TensorId> Scope::Resolve(SlotId id, const TensorSlot& slot) {
  if (slot.place) {
    const auto [first, last] = Overlapping(slot);
    if (first != last) return View(id, slot, first->second);
    return LoadBuffer(id, slot);
  }
  if (slot.info.constant || slot.bytes() == 0) {
    const TensorId constant = Declare(id);
    TensorInfo& info = trace_.graph.tensors[constant];
    info.shape = slot.info.shape;
    BATON_ASSIGN_OR_RETURN(const SharedBytes nothing, SharedBytes::CopyOf({}));
    info.constant = slot.info.constant.value_or(nothing);
    return constant;
  }
  // ExecuTorch leaves the memory of this buffer to the app, which knows it by its name.
  if (!slot.info.name.empty()) return LoadBuffer(id, slot);
  return InvalidArgument("value ", id, " is read before it is written");
}

Result<TensorId> Scope::View(SlotId id, const TensorSlot& slot, const Occupant& base) {
  const TensorSlot& whole = *base.slot;
  if (whole.place == slot.place && whole.info.type == slot.info.type) {
    if (whole.info.shape == slot.info.shape) return base.tensor;
    if (whole.bytes() == slot.bytes() && slot.extent == TensorSlot::Extent::kStatic) {
      Argument sizes = {.is_list = true};
      for (int64_t size : slot.info.shape) sizes.items.push_back({size});
      trace_.steps.push_back({.arguments = {{.tensor = base.tensor}, sizes},
                              .outputs = {Declare(id)},
                              .op = FindOperator(kStaticView)});
      return trace_.steps.back().outputs.front();
    }
  }
  return Unimplemented("value ", id, " shares its memory with ",
                       DescribeTensor(trace_.graph, base.tensor),
                       ", but is no view of all of that");
}

Result<TensorId> Scope::LoadBuffer(SlotId id, const TensorSlot& slot) {
  // A buffer has its place to itself and to its views, and is declared before them.
  const SlotId owner = slot.place ? first_slots_[*slot.place] : id;
  const Load load = {owner, buffers_.Find(method_, *TensorIn(owner)), Declare(owner)};
  if (loads_.empty()) trace_.steps.push_back({Step::Kind::kInitialize});
  loads_.push_back(load);
  trace_.steps.push_back(
      {.kind = Step::Kind::kLoad, .outputs = {load.tensor}, .buffer = load.buffer});
  Write(owner, load.tensor);
  return ReadTensor(id);
}

Status Scope::StoreBuffers() {
  for (const Load& load : std::vector(loads_)) {
    BATON_ASSIGN_OR_RETURN(const Argument last, Read(load.slot));
    if (last.tensor == load.tensor) continue;
    trace_.steps.push_back(
        {.kind = Step::Kind::kStore, .arguments = {last}, .buffer = load.buffer});
  }
  return {};
}

TensorId Scope::Declare(SlotId id) {
  TensorInfo tensor = {.name = Text("value_", id), .type = DataType::kInt64};
  const TensorSlot* slot = TensorIn(id);
  if (slot != nullptr) {
    tensor.type = slot->info.type;
    if (!slot->info.name.empty()) tensor.name = slot->info.name;
  }
  return trace_.Add(std::move(tensor), slot);
}

void Scope::Write(SlotId id, TensorId tensor) {
  if (const TensorSlot* slot = TensorIn(id); slot != nullptr && slot->place) {
    const auto [first, last] = Overlapping(*slot);
    occupants_.erase(first, last);
    occupants_[*slot->place] = {tensor, slot};
  }
  Alias(id, tensor);
}

void Scope::Alias(SlotId id, TensorId tensor) {
  const Occupant* occupant = OccupantOf(id);
  bindings_[id] = {tensor, occupant != nullptr ? occupant->tensor : kNoTensor};
}

TensorId Scope::Capture(TensorId outer) {
  if (const auto known = captured_.find(outer); known != captured_.end()) return known->second;
  const TensorInfo& tensor = outer_->trace_.graph.tensors[outer];
  if (!tensor.constant) captures_->insert(outer);
  const TensorId inner = trace_.Add(tensor, outer_->trace_.declarations[outer]);
  stand_ins_.insert(inner);
  return captured_[outer] = inner;
}

}  // namespace baton::executorch
