#include "import/executorch/xnnpack/tensors.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "base/arithmetic.h"
#include "base/errors.h"
#include "base/little_endian.h"
#include "graph/types.h"
#include "import/flat_buffer.h"

namespace baton::executorch::xnnpack {
namespace {

using wire::Datatype;
using wire::Scaling;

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

Result<Quantization> ReadTable(const wire::QuantizedTensor& tensor, const Container& container,
                               const NamedData& data) {
  if (const wire::ByTensor* one = tensor.scaling_as_ByTensor()) {
    return Quantization{{one->scale()}, {one->zero_point()}};
  }
  const auto read = [&](const auto& scaling, int stored_width) -> Result<Quantization> {
    if (scaling.extent() == 0) return SymmetricTable(BytesOf(scaling.scales()), sizeof(float));
    BATON_ASSIGN_OR_RETURN(const SharedBytes scales, container.Extent(scaling.extent(), data));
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

Result<SharedBytes> FitElements(const SharedBytes& bytes, DataType type, const Shape& shape) {
  BATON_RETURN_IF_ERROR(shape.Check());
  const int64_t columns = shape.rank() != 0 ? shape.back() : 1;
  const int64_t rows = columns != 0 ? shape.elements() / columns : 0;
  if (const int64_t size = rows * StorageBytes(type, columns); bytes.size() != size) {
    return InvalidArgument("it has ", Counted(bytes.size(), "byte"), ", but ", type, " ", shape,
                           " takes ", size);
  }
  return type == DataType::kInt4 ? RepackInt4(bytes, rows, columns)
                                 : bytes.Aligned(ElementBytes(type));
}

}  // namespace

const wire::Tensor* TensorIn(const wire::Value& value) {
  const wire::QuantizedTensor* quantized = value.tensor_as_QuantizedTensor();
  return quantized != nullptr ? quantized->tensor() : value.tensor_as_Tensor();
}

Result<Tensor> ReadTensor(const wire::Value& value, const Container& container,
                          const NamedData& data) {
  const wire::Tensor& source = *TensorIn(value);
  const auto* row = std::ranges::find(kTypes, source.datatype(), &TypeRow::datatype);
  if (row == std::end(kTypes)) {
    return Unimplemented("Baton lacks its data type, number ", static_cast<int>(source.datatype()));
  }
  const wire::QuantizedTensor* quantized = value.tensor_as_QuantizedTensor();
  if (row->scaling != (quantized != nullptr ? quantized->scaling_type() : Scaling::NONE)) {
    return InvalidArgument("its scales are not of the kind that ", EnumNameDatatype(row->datatype),
                           " has");
  }

  Tensor tensor = {{.name = Text("xnnpack_", source.id()), .type = row->type}};
  if (row->scaling == Scaling::DuringRun) {
    tensor.rounded_axes = std::max(quantized->scaling_as_DuringRun()->shared_axes(), 1);
  } else if (quantized != nullptr) {
    BATON_ASSIGN_OR_RETURN(tensor.info.quantization, ReadTable(*quantized, container, data));
  }
  if (source.extent() != 0) {
    tensor.info.shape = ToShape(source.dims());
    BATON_ASSIGN_OR_RETURN(const SharedBytes bytes, container.Extent(source.extent(), data));
    BATON_ASSIGN_OR_RETURN(tensor.info.constant, FitElements(bytes, row->type, tensor.info.shape));
  }
  return tensor;
}

}  // namespace baton::executorch::xnnpack
