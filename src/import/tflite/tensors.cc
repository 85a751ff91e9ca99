#include "import/tflite/tensors.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "graph/types.h"
#include "graph/verifier.h"
#include "import/tflite/sparse.h"
#include "kernels/reference/elements.h"

namespace baton::tflite {
namespace {

constexpr TypeSet kKnownTypes = kPlainTypes | TypeSet{DataType::kInt4};

// DataType has TFLite's codes.
Result<DataType> ReadType(wire::TensorType code) {
  const std::string_view name = EnumNameTensorType(code);
  if (name.empty()) return Unimplemented("its type has the unknown code ", static_cast<int>(code));
  const auto type = static_cast<DataType>(code);
  if (!kKnownTypes.contains(type)) return Unimplemented("Baton lacks the type ", name);
  return type;
}

Status CheckFeatures(const wire::Tensor& stored) {
  if (stored.external_buffer() != 0) return Unimplemented("Baton lacks weights in another file");
  if (stored.quantization() == nullptr) return {};
  switch (stored.quantization()->details_type()) {
    case wire::QuantizationDetails::NONE:
    case wire::QuantizationDetails::BlockwiseQuantization:
      return {};
    case wire::QuantizationDetails::MultiAxisQuantization:
      return Unimplemented("Baton lacks quantization along several axes");
    default:
      return Unimplemented("Baton lacks custom quantization");
  }
}

// The file has a count, the offset of each string and of the end, and then the characters.
Result<SharedBytes> ReadStrings(File& file, const SharedBytes& packed) {
  const std::span words(reinterpret_cast<const uint32_t*>(packed.data()), packed.size() / 4);
  if (words.size() < 2 || words[0] > words.size() - 2) {
    return InvalidArgument("its table of strings is truncated");
  }
  const std::span offsets = words.subspan(1, words[0] + 1);
  if (!std::ranges::is_sorted(offsets) || offsets.back() > packed.size()) {
    return InvalidArgument("one of its strings lies outside its buffer");
  }
  BATON_RETURN_IF_ERROR(file.CountCopy(StorageBytes(DataType::kString, words[0])));

  struct Strings {
    SharedBytes characters;
    std::vector<std::string_view> views;
  };
  const auto strings = std::make_shared<Strings>(Strings{packed, {}});
  strings->views.reserve(offsets.size());  // Which gives even an empty list an address.
  for (size_t i = 0; i < words[0]; ++i) {
    strings->views.emplace_back(reinterpret_cast<const char*>(packed.data()) + offsets[i],
                                offsets[i + 1] - offsets[i]);
  }
  return SharedBytes(std::as_bytes(std::span(strings->views)), strings);
}

Status ReadConstant(File& file, uint32_t buffer, Source source, TensorInfo& tensor) {
  const int alignment =
      tensor.type == DataType::kString ? 4 : std::clamp(ElementBytes(tensor.type), 1, 8);
  BATON_ASSIGN_OR_RETURN(SharedBytes bytes, file.ReadBuffer(buffer, alignment));
  if (tensor.is_variable) {
    BATON_RETURN_IF_ERROR(file.CountCopy(bytes.size()));
    const auto is_zero = [](std::byte b) { return b == std::byte{0}; };
    if (std::ranges::all_of(bytes.span(), is_zero)) return {};
    return Unimplemented("Baton lacks variable tensors that do not start as zeros");
  }
  if (bytes.size() > 0 && tensor.type == DataType::kString) {
    BATON_ASSIGN_OR_RETURN(tensor.constant, ReadStrings(file, bytes));
  } else if (bytes.size() > 0) {
    tensor.constant = std::move(bytes);
  } else if (source == Source::kNone && std::ranges::count(tensor.shape, 0) > 0) {
    // The buffer of a constant without elements looks like no buffer.
    BATON_ASSIGN_OR_RETURN(tensor.constant, SharedBytes::CopyOf({}));
  }
  return {};
}

// Four int2 elements share a byte, the first in its low bits. Baton holds them as int4.
Status WidenInt2(File& file, const wire::Tensor& stored, TensorInfo& tensor) {
  if (!tensor.constant || stored.sparsity() != nullptr) {
    return Unimplemented("Baton lacks the type INT2, except in dense constants");
  }
  const SharedBytes narrow = *tensor.constant;
  BATON_RETURN_IF_ERROR(file.CountCopy(2 * narrow.size()));
  BATON_ASSIGN_OR_RETURN(Buffer wide, Buffer::Allocate(2 * narrow.size()));
  for (int64_t i = 0; i < 4 * narrow.size(); ++i) {
    const int bits = std::to_integer<int>(narrow.data()[i / 4]) >> (i % 4 * 2) & 3;
    wide.data()[i / 2] |= static_cast<std::byte>((((bits ^ 2) - 2) & 0xF) << (i % 2 * 4));
  }
  tensor.constant = SharedBytes(std::move(wide));
  return {};
}

// Shape inference replaces a computed tensor's shape, so nothing in it is worth an error.
Shape UsableShape(Shape declared) {
  for (int axis = 0; axis < declared.rank(); ++axis) {
    if (declared[axis] < 0) declared[axis] = 1;
  }
  return declared.Check().ok() ? declared : Shape();
}

Status ReadQuantization(File& file, const wire::QuantizationParameters& stored,
                        TensorInfo& tensor) {
  const std::span scales = Values(stored.scale());
  // Converters leave tables on float tensors, and write a scale of 0 for "not quantized".
  if (scales.empty() || !kScalableTypes.contains(tensor.type) ||
      (scales.size() == 1 && scales[0] == 0 && !tensor.constant)) {
    return {};
  }
  const int zero_points = Size(stored.zero_point());
  BATON_RETURN_IF_ERROR(
      file.CountCopy((std::ssize(scales) + zero_points) * int64_t{sizeof(float)}));

  Quantization& table = tensor.quantization;
  table.scales.assign(scales.begin(), scales.end());
  const auto* stored_zero_points = stored.zero_point();
  table.zero_points.resize(zero_points);
  for (int i = 0; i < zero_points; ++i) {
    const int64_t zero_point = WideElement(*stored_zero_points, i);
    if (!std::in_range<int32_t>(zero_point)) {
      return InvalidArgument("its zero point ", zero_point, " is out of range");
    }
    table.zero_points[i] = static_cast<int32_t>(zero_point);
  }
  if (zero_points <= 1) {
    table.zero_points.assign(scales.size(), zero_points == 1 ? int32_t{table.zero_points[0]} : 0);
  }
  // The bias of a depthwise convolution often has its filter's axis, 3.
  if (table.per_channel() && tensor.shape.rank() != 1) table.axis = stored.quantized_dimension();
  return {};
}

// Calls `append` with the view and the index of each element of another of the graph's constants.
template <typename Append>
Status ReadList(File& file, const wire::SubGraph& subgraph, TensorId id, std::string_view role,
                TypeSet types, Append append) {
  if (id < 0 || id >= Size(subgraph.tensors())) {
    return InvalidArgument("its ", role, " are in tensor ", id, ", which does not exist");
  }
  const wire::Tensor& stored = *subgraph.tensors()->Get(id);
  TensorInfo list = {.shape = ToShape(stored.shape())};
  BATON_ASSIGN_OR_RETURN(list.type, ReadType(stored.type()));
  BATON_RETURN_IF_ERROR(list.shape.Check());
  BATON_RETURN_IF_ERROR(ReadConstant(file, stored.buffer(), Source::kNone, list));
  const int64_t count = list.shape.elements();
  if (!types.contains(list.type) || !list.constant ||
      list.constant->size() < StorageBytes(list.type, count)) {
    return InvalidArgument("its ", role, " are in tensor ", id, ", which is not a constant of ",
                           types);
  }
  BATON_RETURN_IF_ERROR(file.CountCopy(count * int64_t{sizeof(float)}));
  const TensorView view = {&list, list.shape, const_cast<std::byte*>(list.constant->data())};
  for (int64_t i = 0; i < count; ++i) append(view, i);
  return {};
}

Status ReadBlocks(File& file, const wire::SubGraph& subgraph,
                  const wire::BlockwiseQuantization& stored, TensorInfo& tensor) {
  Quantization& table = tensor.quantization;
  const std::span block = Values(stored.block_shape());
  if (!block.empty() && (block.size() != 2 || block[0] != 1)) {
    return Unimplemented("Baton lacks blocks of the shape ", ToShape(stored.block_shape()));
  }
  table.block_size = block.empty() ? stored.block_size() : block[1];
  if (table.block_size <= 0 || !kScalableTypes.contains(tensor.type)) {
    return InvalidArgument(tensor.type, " cannot be quantized in blocks of ", table.block_size);
  }
  BATON_RETURN_IF_ERROR(ReadList(file, subgraph, stored.scales(), "scales",
                                 {DataType::kFloat32, DataType::kFloat16, DataType::kBfloat16},
                                 [&](const TensorView& list, int64_t i) {
                                   table.scales.push_back(reference::RealReader(list)[i]);
                                 }));
  // For "none", converters write -1 or leave the field at 0.
  if (stored.zero_points() <= 0) {
    table.zero_points.assign(table.scales.size(), 0);
    return {};
  }
  return ReadList(file, subgraph, stored.zero_points(), "zero points",
                  kQuantizedTypes | TypeSet{DataType::kInt4, DataType::kInt32},
                  [&](const TensorView& list, int64_t i) {
                    table.zero_points.push_back(reference::LoadInteger(list, i));
                  });
}

}  // namespace

Status ReadTensor(File& file, const wire::SubGraph& subgraph, TensorId id, Source source,
                  TensorInfo& tensor) {
  const wire::Tensor& stored = *subgraph.tensors()->Get(id);
  BATON_RETURN_IF_ERROR(CheckFeatures(stored));
  const bool is_int2 = stored.type() == wire::TensorType::INT2;
  BATON_ASSIGN_OR_RETURN(tensor.type, ReadType(is_int2 ? wire::TensorType::INT4 : stored.type()));
  tensor.shape = ToShape(stored.shape());
  tensor.has_open_dimensions = std::ranges::count(Values(stored.shape_signature()), -1) > 0;
  // The caller supplies an input, even if the file stores a value for it.
  if (source != Source::kGraphInput) {
    tensor.is_variable = stored.is_variable() && source == Source::kNone;
    BATON_RETURN_IF_ERROR(ReadConstant(file, stored.buffer(), source, tensor));
  }
  if (is_int2) BATON_RETURN_IF_ERROR(WidenInt2(file, stored, tensor));
  if (stored.sparsity() != nullptr) {
    if (source != Source::kNone || tensor.is_variable) {
      return Unimplemented("Baton lacks sparse tensors that are not constants");
    }
    BATON_RETURN_IF_ERROR(MakeDense(file, *stored.sparsity(), tensor));
  }
  if (source != Source::kGraphInput && !tensor.constant) tensor.shape = UsableShape(tensor.shape);
  if (stored.quantization() == nullptr) return {};
  if (const auto* blocks = stored.quantization()->details_as_BlockwiseQuantization()) {
    return ReadBlocks(file, subgraph, *blocks, tensor);
  }
  return ReadQuantization(file, *stored.quantization(), tensor);
}

}  // namespace baton::tflite
