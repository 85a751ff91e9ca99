#include "c_api/tflite/entry_point.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "c_api/tflite/arrays.h"
#include "c_api/tflite/guard.h"
#include "c_api/tflite/mirror.h"
#include "c_api/tflite/packed_strings.h"
#include "runtime/interpreter_impl.h"

namespace baton::tflite_api {
namespace {

Status CheckOpenDimensions(const TfLiteTensor& input, const Shape& shape) {
  // Other formats have limits of their own, which the runtime checks.
  if (input.dims_signature == nullptr) return {};
  const std::span pattern =
      Elements(input.dims_signature->size > 0 ? input.dims_signature : input.dims);
  const auto fits = [](int allowed, int64_t dim) { return allowed == -1 || allowed == dim; };
  if (std::ranges::equal(pattern, shape, fits)) return {};
  return InvalidArgument(Label(input), " cannot be ", shape, ": the signature takes ",
                         ShapeOf(pattern), ", where only a -1 may change");
}

}  // namespace

EntryPoint::EntryPoint(Interpreter& runtime, const Signature* signature, const TfLiteModel& model,
                       const Reporter& reporter)
    : runtime_(runtime),
      signature_(signature),
      index_(signature != nullptr ? signature->graph : 0),
      model_(model),
      reporter_(reporter) {
  for (const std::vector<TensorId>* ids : {&graph().inputs, &graph().outputs}) {
    for (TensorId id : *ids) AddMirror(id);
  }
}

const Graph& EntryPoint::graph() const { return subgraph().graph(); }

Result<TfLiteTensor*> EntryPoint::Tensor(TensorId id) {
  if (const auto found = mirrors_.find(id); found != mirrors_.end()) return &found->second;
  BATON_RETURN_IF_ERROR(CheckInRange(id, std::ssize(graph().file->stored), "tensor"));
  Mirror& mirror = AddMirror(id);
  BATON_RETURN_IF_ERROR(Update(id, mirror));
  return &mirror;
}

Status EntryPoint::Resize(TensorId input, const int* dims, int rank, bool strictly) {
  if (rank < 0) return InvalidArgument("a tensor cannot have ", rank, " dimensions");
  if (rank > 0) BATON_RETURN_IF_ERROR(CheckGiven(dims, "the list of dimensions"));
  TfLiteTensor& mirror = mirrors_.at(input);
  const Shape shape = ShapeOf({dims, static_cast<size_t>(rank)});
  if (Status status = shape.Check(); !status.ok()) return Within(Label(mirror), status);
  if (strictly) BATON_RETURN_IF_ERROR(CheckOpenDimensions(mirror, shape));
  if (std::ranges::equal(shape, Elements(mirror.dims))) return {};
  allocated_ = false;
  return Reflect({.info = row(input).info, .shape = shape}, mirror);
}

Status EntryPoint::UseMemory(TensorId id, const TfLiteCustomAllocation& memory) {
  BATON_RETURN_IF_ERROR(CheckGiven(memory.data, "the allocation's data"));
  if ((!IsInput(id) && !IsOutput(id)) || row(id).type() == DataType::kString) {
    return InvalidArgument("tensor ", id, " is not an input or an output of numbers");
  }
  custom_memory_[id] = memory;
  // Memory that does not fit may be meant for a shape to come. If not, Allocate says so.
  allocated_ = allocated_ && Bind(id, memory).ok();
  if (!allocated_) return {};
  Mirror& mirror = mirrors_.at(id);
  mirror.given = mirror.data.data;
  BATON_RETURN_IF_ERROR(Update(id, mirror));
  return UpdateAddresses();
}

Status EntryPoint::Allocate() {
  if (allocated_) return {};
  // As in TFLite, tensors now leave the buffers that the app has pointed them at.
  for (auto& [id, mirror] : mirrors_) mirror.given = mirror.data.data;
  BATON_RETURN_IF_ERROR(Prepare());
  subgraph().ResetVariables();
  return {};
}

Status EntryPoint::Invoke() {
  if (!allocated_) {
    return InvalidArgument("AllocateTensors must succeed first, and again after each resize");
  }
  BATON_RETURN_IF_ERROR(FollowStringShapes());
  BATON_RETURN_IF_ERROR(TakeInputs());
  has_results_ = false;
  Status status = Selected().Invoke();
  has_results_ = status.ok();
  BATON_RETURN_IF_ERROR(GiveResults());
  return status;
}

Status EntryPoint::Reattach() {
  has_results_ = false;
  for (auto& [id, mirror] : mirrors_) {
    if (!OwnsData(mirror) && !row(id).is_constant()) mirror.data.data = nullptr;
  }
  return std::exchange(allocated_, false) ? Prepare() : Status();
}

// What a mirror owns is a copy from the last run, whose source may be gone.
Status EntryPoint::UpdateAddresses() {
  for (auto& [id, mirror] : mirrors_) {
    if (!OwnsData(mirror) && mirror.data.data != nullptr) BATON_RETURN_IF_ERROR(Update(id, mirror));
  }
  return {};
}

Subgraph& EntryPoint::subgraph() const { return Interpreter::Impl::Of(runtime_).subgraphs[index_]; }

Interpreter& EntryPoint::Selected() {
  Interpreter::Impl::Of(runtime_).signature = signature_;
  return runtime_;
}

const TensorView& EntryPoint::row(TensorId id) const { return subgraph().tensors()[id]; }

bool EntryPoint::IsInput(TensorId id) const { return std::ranges::count(graph().inputs, id) > 0; }

bool EntryPoint::IsOutput(TensorId id) const { return std::ranges::count(graph().outputs, id) > 0; }

EntryPoint::Mirror& EntryPoint::AddMirror(TensorId id) {
  Mirror mirror = {MakeMirror(*row(id).info, reporter_)};
  if (const auto signature = model_.ShapeSignature(index_, id)) {
    mirror.dims_signature = NewArray<TfLiteIntArray>(*signature);
  }
  return mirrors_.try_emplace(id, std::move(mirror)).first->second;
}

Status EntryPoint::Prepare() {
  std::vector<InputShape> shapes;
  for (int i = 0; i < std::ssize(graph().inputs); ++i) {
    const std::span dims = Elements(mirrors_.at(graph().inputs[i]).dims);
    shapes.push_back({i, {dims.begin(), dims.end()}});
  }
  BATON_RETURN_IF_ERROR(Selected().Resize(shapes));
  allocated_ = has_results_ = false;
  // The old arena is gone, so whatever fails below, no tensor may be left pointing into it.
  for (auto& [id, mirror] : mirrors_) {
    if (!OwnsData(mirror) && mirror.data.data == mirror.given) {
      mirror.given = mirror.data.data = nullptr;
    }
  }
  Status bound;
  for (const auto& [id, memory] : custom_memory_) {
    if (bound.ok()) bound = Bind(id, memory);
  }
  for (auto& [id, mirror] : mirrors_) BATON_RETURN_IF_ERROR(Update(id, mirror));
  allocated_ = bound.ok();
  return bound;
}

Status EntryPoint::Bind(TensorId id, const TfLiteCustomAllocation& memory) {
  const int64_t bytes = row(id).bytes();
  if (std::cmp_less(memory.bytes, bytes)) {
    return InvalidArgument(Label(mirrors_.at(id)), " takes ", bytes, " bytes, but the buffer has ",
                           memory.bytes);
  }
  const std::span buffer(static_cast<std::byte*>(memory.data), bytes);
  const std::vector<TensorId>& ids = IsInput(id) ? graph().inputs : graph().outputs;
  const auto index = static_cast<int>(std::ranges::find(ids, id) - ids.begin());
  return IsInput(id) ? Selected().BindInput(index, buffer) : Selected().BindOutput(index, buffer);
}

// In TFLite, writing strings to an input gives it their shape, with no call to AllocateTensors.
Status EntryPoint::FollowStringShapes() {
  bool changed = false;
  for (TensorId id : graph().inputs) {
    if (row(id).type() != DataType::kString) continue;
    TfLiteTensor& mirror = mirrors_.at(id);
    BATON_ASSIGN_OR_RETURN(const int count, CountStrings(mirror));
    if (Elements(mirror.dims).size() == 1) mirror.dims->data[0] = count;
    changed = changed || !std::ranges::equal(row(id).shape, Elements(mirror.dims));
  }
  return changed ? Prepare() : Status();
}

Status EntryPoint::TakeInputs() {
  for (TensorId id : graph().inputs) {
    const TfLiteTensor& mirror = mirrors_.at(id);
    const TensorView& input = row(id);
    if (input.type() == DataType::kString) {
      BATON_RETURN_IF_ERROR(UnpackStrings(mirror, input.values<std::string_view>()));
    } else if (mirror.data.data != input.data && mirror.data.data != nullptr) {
      std::memcpy(input.data, mirror.data.data, input.bytes());
    }
  }
  return {};
}

Status EntryPoint::GiveResults() {
  for (auto& [id, mirror] : mirrors_) {
    if (IsInput(id)) continue;
    BATON_RETURN_IF_ERROR(Update(id, mirror));
    const bool is_elsewhere = mirror.data.data != row(id).data && mirror.data.data != nullptr;
    if (has_results_ && IsOutput(id) && !OwnsData(mirror) && is_elsewhere) {
      std::memmove(mirror.data.data, row(id).data, mirror.bytes);
    }
  }
  return {};
}

Status EntryPoint::Update(TensorId id, Mirror& mirror) const {
  TensorView current = row(id);
  if (current.type() == DataType::kString && !current.is_constant()) {
    if (IsInput(id)) return {};
    // The arena may hold anything in the place of other strings, which are pointers.
    if (!has_results_ || !IsOutput(id)) current.data = nullptr;
  }
  if (current.storage == Storage::kDynamic && !has_results_) current.data = nullptr;
  // Flutter's binding writes to outputs, and one that was folded may lie in the mapped file.
  if (current.is_constant() && IsOutput(id)) current.storage = Storage::kPrepared;
  void* const apps_buffer =
      !OwnsData(mirror) && mirror.data.data != mirror.given ? mirror.data.data : nullptr;
  const size_t bytes_before = mirror.bytes;
  BATON_RETURN_IF_ERROR(Reflect(current, mirror));
  if (const auto custom = custom_memory_.find(id); custom != custom_memory_.end()) {
    SetAllocationType(kTfLiteCustom, mirror);
    mirror.data.data = custom->second.bytes >= mirror.bytes ? custom->second.data : nullptr;
  }
  mirror.given = mirror.data.data;
  if (apps_buffer != nullptr && !OwnsData(mirror) && mirror.bytes == bytes_before) {
    mirror.data.data = apps_buffer;
  }
  return {};
}

}  // namespace baton::tflite_api
