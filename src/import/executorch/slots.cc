#include "import/executorch/slots.h"

#include <algorithm>
#include <utility>

#include "builder/movement.h"
#include "graph/types.h"
#include "graph/verifier.h"

namespace baton::executorch {
namespace {

// By the numbers of PyTorch's ScalarType.
constexpr std::pair<int, DataType> kScalarTypes[] = {
    {0, DataType::kUint8},       {1, DataType::kInt8},    {2, DataType::kInt16},
    {3, DataType::kInt32},       {4, DataType::kInt64},   {5, DataType::kFloat16},
    {6, DataType::kFloat32},     {7, DataType::kFloat64}, {9, DataType::kComplex64},
    {10, DataType::kComplex128}, {11, DataType::kBool},   {12, DataType::kInt8},
    {13, DataType::kUint8},      {14, DataType::kInt32},  {15, DataType::kBfloat16},
    {27, DataType::kUint16},     {28, DataType::kUint32}, {29, DataType::kUint64},
};

Result<DataType> TypeOf(const wire::Tensor& tensor) {
  for (const auto& [code, type] : kScalarTypes) {
    if (code == tensor.type()) return type;
  }
  return Unimplemented("Baton lacks its type, which is PyTorch's ScalarType ", int{tensor.type()});
}

Result<Place> PlaceOf(const wire::Allocation& allocation, int64_t bytes,
                      const wire::Method& method) {
  const Place place = {
      allocation.arena(),
      static_cast<int64_t>(uint64_t{allocation.offset_high()} << 32 | allocation.offset_low())};
  BATON_ASSIGN_OR_RETURN(const int64_t size, FindItem(method.arena_sizes(), place.arena, "arena"));
  if (place.offset >= 0 && size >= place.offset && bytes <= size - place.offset) return place;
  return InvalidArgument("its ", bytes, " bytes at offset ", place.offset,
                         " do not fit its arena of ", size);
}

// Puts elements that are stored in the slot's order of axes into row-major order.
Status SetElements(File& file, const SharedBytes& stored, TensorSlot& slot) {
  TensorInfo info = {.type = slot.info.type, .constant = stored};
  for (int64_t axis : slot.order) info.shape.push_back(slot.info.shape[static_cast<int>(axis)]);
  BATON_RETURN_IF_ERROR(VerifyTensor(info, false));
  BATON_ASSIGN_OR_RETURN(info.constant,
                         stored.Slice(0, slot.bytes()).Aligned(ElementBytes(info.type)));
  ir::Builder b({});
  slot.info.constant = Transpose(b.Add(info), ir::Inverse(slot.order)).info().constant;
  BATON_RETURN_IF_ERROR(b.status());
  if (!slot.info.constant) return ResourceExhausted("it is too large to reorder");
  return file.Spend(slot.info.constant->data() != stored.data() ? slot.bytes() : 0);
}

Result<TensorSlot> ReadTensor(File& file, const wire::Tensor& tensor, const wire::Method& method) {
  if (tensor.storage_offset() != 0 || tensor.layout() != 0) {
    return Unimplemented("Baton reads only dense tensors that start where their storage does");
  }
  TensorSlot slot = {.order = ToShape(tensor.dim_order())};
  BATON_ASSIGN_OR_RETURN(slot.info.type, TypeOf(tensor));
  if (tensor.extras() != nullptr) slot.info.name = TextOf(tensor.extras()->name());
  BATON_RETURN_IF_ERROR(file.Spend(std::ssize(slot.info.name)));
  if (tensor.dynamism() != wire::Dynamism::STATIC) {
    slot.extent = tensor.dynamism() == wire::Dynamism::BOUNDED ? TensorSlot::Extent::kBounded
                                                               : TensorSlot::Extent::kUnbounded;
  }
  slot.info.shape = ToShape(tensor.sizes());
  BATON_RETURN_IF_ERROR(slot.info.shape.Check());
  if (!std::ranges::is_permutation(slot.order, ir::AllAxes(slot.info.shape.rank()))) {
    return InvalidArgument(slot.order, " is no order for the axes of ", slot.info.shape);
  }
  // An empty tensor is put wherever another starts, and has nothing to share with it.
  if (tensor.allocation() != nullptr && slot.bytes() > 0) {
    BATON_ASSIGN_OR_RETURN(slot.place, PlaceOf(*tensor.allocation(), slot.bytes(), method));
  }
  BATON_ASSIGN_OR_RETURN(const std::optional<SharedBytes> stored, file.FindElements(tensor));
  if (stored && slot.bytes() > 0) BATON_RETURN_IF_ERROR(SetElements(file, *stored, slot));
  return slot;
}

class SlotReader {
 public:
  SlotReader(File& file, const wire::Method& method)
      : file_(file), method_(method), slots_(CountOf(method.slots())) {}

  Result<std::vector<Slot>> ReadAll() && {
    for (SlotId id = 0; id < CountOf(method_.slots()); ++id) {
      Result<Slot> slot = Read(*ItemOf(*method_.slots(), id));
      if (!slot.ok()) return Within(Text("value ", id), slot.status());
      slots_[id] = *std::move(slot);
    }
    return std::move(slots_);
  }

 private:
  Result<Slot> Read(const wire::Slot& slot) {
    using enum wire::Content;
    if (slot.content_type() == Null) return Slot();
    switch (slot.content() != nullptr ? slot.content_type() : NONE) {
      case Int:
        return Slot(Literal(slot.content_as_Int()->value()));
      case Bool:
        return Slot(Literal(slot.content_as_Bool()->value()));
      case Double:
        return Slot(Literal(slot.content_as_Double()->value()));
      case String:
        return Slot(Literal(TextOf(slot.content_as_String()->value())));
      case Tensor: {
        BATON_ASSIGN_OR_RETURN(TensorSlot tensor,
                               ReadTensor(file_, *slot.content_as_Tensor(), method_));
        return Slot(std::move(tensor));
      }
      case IntList:
        return ListOfSlots(slot.content_as_IntList()->slots());
      case TensorList:
      case OptionalTensorList:
        return ListOfSlots(static_cast<const wire::TensorList*>(slot.content())->slots());
      case DoubleList:
        return ListOfLiterals<double>(slot.content_as_DoubleList()->values());
      case BoolList:
        return ListOfLiterals<bool>(slot.content_as_BoolList()->values());
      default:
        return InvalidArgument("it is of no kind that Baton knows");
    }
  }

  template <typename T>
  Result<Slot> ListOfSlots(const flatbuffers::Vector<T>* items) {
    BATON_RETURN_IF_ERROR(file_.Spend(CountOf(items) * int64_t{sizeof(SlotId)}));
    std::vector<SlotId> list;
    for (const int64_t id : ItemsOf(items)) {
      list.push_back(static_cast<SlotId>(id));
      if (id == kNoSlot) continue;
      BATON_ASSIGN_OR_RETURN(const wire::Slot* item, FindItem(method_.slots(), id, "value"));
      if (item->content_type() >= wire::Content::IntList) {
        return InvalidArgument("it is a list that holds a list");
      }
    }
    return Slot(std::move(list));
  }

  template <typename Held, typename T>
  Result<Slot> ListOfLiterals(const flatbuffers::Vector<T>* items) {
    BATON_RETURN_IF_ERROR(file_.Spend(CountOf(items) * int64_t{sizeof(Slot)}));
    std::vector<SlotId> list;
    for (const T item : ItemsOf(items)) {
      list.push_back(static_cast<SlotId>(slots_.size()));
      slots_.emplace_back(Literal(static_cast<Held>(item)));
    }
    return Slot(std::move(list));
  }

  File& file_;
  const wire::Method& method_;
  std::vector<Slot> slots_;
};

}  // namespace

int64_t TensorSlot::bytes() const { return StorageBytes(info.type, info.shape.elements()); }

Result<std::vector<Slot>> ReadSlots(File& file, const wire::Method& method) {
  return SlotReader(file, method).ReadAll();
}

}  // namespace baton::executorch
