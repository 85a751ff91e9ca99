#include "import/executorch/xnnpack/tensors.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "base/arithmetic.h"
#include "base/errors.h"
#include "base/little_endian.h"
#include "builder/arithmetic.h"
#include "builder/quantization.h"
#include "graph/types.h"

namespace baton::executorch::xnnpack {
namespace {

using wire::Datatype;
using wire::Scaling;

constexpr uint32_t kIsInput = 1;
constexpr uint32_t kIsOutput = 2;

struct TypeRow {
  Datatype datatype;
  DataType type;
  Scaling scaling = Scaling::NONE;
};

constexpr TypeRow kTypes[] = {
    {Datatype::fp32, DataType::kFloat32},
    {Datatype::fp16, DataType::kFloat16},
    {Datatype::bf16, DataType::kBfloat16},
    {Datatype::int32, DataType::kInt32},
    {Datatype::qint8, DataType::kInt8, Scaling::ByTensor},
    {Datatype::quint8, DataType::kUint8, Scaling::ByTensor},
    {Datatype::qint32, DataType::kInt32, Scaling::ByTensor},
    {Datatype::qcint8, DataType::kInt8, Scaling::ByChannel},
    {Datatype::qcint32, DataType::kInt32, Scaling::ByChannel},
    {Datatype::qcint4, DataType::kInt4, Scaling::ByChannel},
    {Datatype::qbint4, DataType::kInt4, Scaling::ByBlock},
    // The IR's hybrid operators do the rounding themselves.
    {Datatype::qdint8, DataType::kFloat32, Scaling::DuringRun},
};

template <typename T>
std::span<const std::byte> BytesOf(const flatbuffers::Vector<T>* list) {
  if (list == nullptr) return {};
  return std::as_bytes(std::span(list->data(), list->size()));
}

// From float32, or with a `width` of 2 from bfloat16, which is its upper half.
Quantization SymmetricTable(std::span<const std::byte> scales, int width) {
  Quantization table;
  for (int64_t offset = 0; offset + width <= std::ssize(scales); offset += width) {
    const auto bits = static_cast<uint32_t>(LittleEndian(scales, offset, width));
    table.scales.push_back(std::bit_cast<float>(bits << (32 - 8 * width)));
  }
  table.zero_points.resize(table.scales.size());
  return table;
}

Result<Quantization> ReadTable(const wire::QuantizedTensor& tensor, const File& file,
                               const NamedData& data) {
  if (const wire::ByTensor* one = tensor.scaling_as_ByTensor()) {
    return Quantization{{one->scale()}, {one->zero_point()}};
  }
  const auto read = [&](const auto& scaling, int stored_width) -> Result<Quantization> {
    if (scaling.extent() == 0) return SymmetricTable(BytesOf(scaling.scales()), sizeof(float));
    BATON_ASSIGN_OR_RETURN(const SharedBytes scales, file.Extent(scaling.extent(), data));
    return SymmetricTable(scales.span(), stored_width);
  };
  Quantization table;
  if (const wire::ByChannel* channels = tensor.scaling_as_ByChannel()) {
    BATON_ASSIGN_OR_RETURN(table, read(*channels, sizeof(float)));
    table.axis = channels->axis();
  } else if (const wire::ByBlock* blocks = tensor.scaling_as_ByBlock()) {
    if (blocks->axis() != 0 || blocks->block_size() <= 0) {
      return InvalidArgument("it has blocks of ", blocks->block_size(), " for each index of axis ",
                             blocks->axis(), ", but they must have a size and cut rows");
    }
    BATON_ASSIGN_OR_RETURN(table, read(*blocks, 2));
    if (table.empty()) table = SymmetricTable(BytesOf(blocks->bfloat16_scales()), 2);
    table.block_size = blocks->block_size();
  }
  if (table.empty()) return InvalidArgument("it is quantized, but has no scales");
  return table;
}

// XNNPACK's int4 has 8 added, and starts each row on a new byte. The IR's does neither.
Result<SharedBytes> RepackInt4(const SharedBytes& stored, int64_t rows, int64_t columns) {
  BATON_ASSIGN_OR_RETURN(Buffer packed, Buffer::Allocate(CeilDiv(rows * columns, 2)));
  for (int64_t row = 0, to = 0; row < rows; ++row) {
    const std::byte* from = stored.data() + row * CeilDiv(columns, 2);
    for (int64_t i = 0; i < columns; ++i, ++to) {
      const std::byte nibble = (from[i / 2] >> (i % 2 * 4) & std::byte{15}) ^ std::byte{8};
      packed.data()[to / 2] |= nibble << (to % 2 * 4);
    }
  }
  return SharedBytes(std::move(packed));
}

ir::Value Widened(ir::Value x) { return x.is_float() ? Cast(x, DataType::kFloat32) : x; }

}  // namespace

ir::Value Operand::Real() const {
  if (!stored || stored.info().quantization.empty()) return stored;
  return Dequantize(stored, stored.info().quantization);
}

Status Tensors::Declare(const std::vector<ir::Value>& inputs) {
  for (const wire::Value* value : *file_.graph().values()) {
    const wire::QuantizedTensor* quantized = value->tensor_as_QuantizedTensor();
    const wire::Tensor* tensor =
        quantized != nullptr ? quantized->tensor() : value->tensor_as_Tensor();
    if (tensor == nullptr) return Unimplemented("XNNPACK's payload has a value that is no tensor");
    const auto [slot, is_new] = slots_.emplace(tensor->id(), Slot{tensor, quantized});
    if (!is_new) return InvalidArgument("XNNPACK tensor ", tensor->id(), " is declared twice");
    if ((tensor->flags() & kIsOutput) != 0) output_ids_[tensor->argument()] = tensor->id();
    BATON_RETURN_IF_ERROR(
        Within(Text("XNNPACK tensor ", tensor->id()), Feed(slot->second, inputs)));
  }
  const size_t count = file_.graph().argument_count();
  if (inputs.size() + output_ids_.size() == count &&
      (output_ids_.empty() ||
       (output_ids_.begin()->first == inputs.size() && output_ids_.rbegin()->first == count - 1))) {
    return {};
  }
  return InvalidArgument("XNNPACK's graph has ", Counted(std::ssize(output_ids_), "output"),
                         " among ", count, " arguments, which cannot follow the call's ",
                         Counted(std::ssize(inputs), "input"));
}

Status Tensors::Feed(Slot& slot, const std::vector<ir::Value>& inputs) {
  if (slot.tensor->flags() > (kIsInput | kIsOutput)) {
    return Unimplemented("Baton lacks its flags, ", slot.tensor->flags());
  }
  if ((slot.tensor->flags() & kIsInput) == 0) return {};
  const uint32_t argument = slot.tensor->argument();
  if (argument >= inputs.size() || !inputs[argument]) {
    return InvalidArgument("it is input ", argument, ", but the call has ",
                           Counted(std::ssize(inputs), "input"));
  }
  BATON_ASSIGN_OR_RETURN(const ir::Encoding encoding, EncodingOf(slot));
  const ir::Value input = inputs[argument];
  const bool takes_floats = encoding.quantization.empty() && encoding.type != DataType::kInt32;
  if (takes_floats ? !input.is_float() : input.type() != encoding.type) {
    return InvalidArgument("it is ", encoding.type, ", but input ", argument, " is ", input.type());
  }
  slot.held = Relabel(Widened(input), encoding.quantization);
  return b_.status();
}

Operand Tensors::Read(uint32_t id) {
  if (id == kLeftOut) return {};
  Slot* slot = Find(id);
  if (slot == nullptr) return {b_.Fail({})};
  if (!slot->held) {
    Result<TensorInfo> constant = LoadConstant(*slot);
    if (!constant.ok()) return {b_.Fail(Within(Text("tensor ", id), constant.status()))};
    slot->held = Widened(b_.Add(*std::move(constant)));
  }
  const wire::DuringRun* rounding =
      slot->quantized != nullptr ? slot->quantized->scaling_as_DuringRun() : nullptr;
  return {slot->held, rounding != nullptr ? std::max(rounding->shared_axes(), 1) : 0};
}

void Tensors::Write(uint32_t id, ir::Value real) {
  Slot* slot = Find(id);
  if (slot == nullptr) return;
  Result<ir::Encoding> encoding = EncodingOf(*slot);
  if (slot->held || slot->tensor->extent() != 0) {
    encoding = InvalidArgument("it already has a value");
  }
  if (!encoding.ok()) {
    b_.Fail(Within(Text("tensor ", id), encoding.status()));
    return;
  }
  slot->held =
      encoding->quantization.empty() ? real : b_.Emit(Op::kQuantize, {real}, {}, *encoding);
}

Result<std::vector<ir::Value>> Tensors::Outputs() {
  std::vector<ir::Value> outputs;
  for (const auto& [argument, id] : output_ids_) {
    const ir::Value held = slots_[id].held;
    if (!held) return InvalidArgument("XNNPACK tensor ", id, " is an output that no node writes");
    outputs.push_back(Relabel(held, {}));
  }
  return outputs;
}

Tensors::Slot* Tensors::Find(uint32_t id) {
  if (const auto found = slots_.find(id); found != slots_.end()) return &found->second;
  b_.Fail(InvalidArgument("tensor ", id, " does not exist"));
  return nullptr;
}

Result<ir::Encoding> Tensors::EncodingOf(const Slot& slot) const {
  const Datatype datatype = slot.tensor->datatype();
  const auto* row = std::ranges::find(kTypes, datatype, &TypeRow::datatype);
  if (row == std::end(kTypes)) {
    return Unimplemented("Baton lacks its data type, number ", static_cast<int>(datatype));
  }
  if (row->scaling !=
      (slot.quantized != nullptr ? slot.quantized->scaling_type() : Scaling::NONE)) {
    return InvalidArgument("its scales are not of the kind that ", EnumNameDatatype(datatype),
                           " has");
  }
  if (row->type == DataType::kFloat32 || slot.quantized == nullptr) return ir::Encoding{row->type};
  BATON_ASSIGN_OR_RETURN(Quantization table, ReadTable(*slot.quantized, file_, data_));
  return ir::Encoding{row->type, std::move(table)};
}

Result<TensorInfo> Tensors::LoadConstant(const Slot& slot) const {
  if (slot.tensor->extent() == 0) {
    return InvalidArgument("it is not an input, a constant or an earlier node's output");
  }
  const Shape shape = ListOf(*slot.tensor->dims());
  BATON_RETURN_IF_ERROR(shape.Check());
  BATON_ASSIGN_OR_RETURN(ir::Encoding encoding, EncodingOf(slot));
  BATON_ASSIGN_OR_RETURN(SharedBytes bytes, file_.Extent(slot.tensor->extent(), data_));

  const int64_t columns = shape.rank() != 0 ? shape.back() : 1;
  const int64_t rows = columns != 0 ? shape.elements() / columns : 0;
  const int64_t size = rows * StorageBytes(encoding.type, columns);
  if (bytes.size() != size) {
    return InvalidArgument("it has ", Counted(bytes.size(), "byte"), ", but ", encoding.type, " ",
                           shape, " takes ", size);
  }
  BATON_ASSIGN_OR_RETURN(bytes, encoding.type == DataType::kInt4
                                    ? RepackInt4(bytes, rows, columns)
                                    : bytes.Aligned(ElementBytes(encoding.type)));
  return TensorInfo{.type = encoding.type,
                    .shape = shape,
                    .quantization = std::move(encoding.quantization),
                    .constant = std::move(bytes)};
}

}  // namespace baton::executorch::xnnpack
