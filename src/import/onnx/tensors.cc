#include "import/onnx/tensors.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "graph/types.h"

namespace baton::onnx {
namespace {

Result<int64_t> ExternalNumber(const TensorProto& stored, std::string_view key, int64_t fallback) {
  const auto entry = stored.external.find(key);
  if (entry == stored.external.end()) return fallback;
  const std::string_view text = entry->second;
  int64_t number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (number >= 0 && end == text.data() + text.size()) return number;
  return InvalidArgument("the ", key, " of its external data is ", Quoted(text));
}

Result<SharedBytes> ReadExternal(const TensorProto& stored, int64_t size, SideFiles& side_files) {
  const auto location = stored.external.find("location");
  if (location == stored.external.end())
    return InvalidArgument("its external data has no location");
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, side_files.Open(location->second));
  BATON_ASSIGN_OR_RETURN(const int64_t offset, ExternalNumber(stored, "offset", 0));
  BATON_ASSIGN_OR_RETURN(int64_t length, ExternalNumber(stored, "length", 0));
  if (length == 0) length = size;  // Which is how ONNX's own loader takes it.
  if (length <= file.size() - offset) return file.Slice(offset, length);
  return InvalidArgument("it takes ", Counted(length, "byte"), " at offset ", offset, " of ",
                         Quoted(location->second), ", which has only ", file.size());
}

Result<SharedBytes> JoinRuns(const std::vector<std::string_view>& runs, const SharedBytes& file) {
  if (runs.size() == 1 && !runs.front().empty()) {
    const auto* first = reinterpret_cast<const std::byte*>(runs.front().data());
    return file.Slice(first - file.data(), std::ssize(runs.front()));
  }
  int64_t size = 0;
  for (std::string_view run : runs) size += std::ssize(run);
  BATON_ASSIGN_OR_RETURN(Buffer joined, Buffer::Allocate(size));
  char* next = joined.as<char>();
  for (std::string_view run : runs) next = std::ranges::copy(run, next).out;
  return SharedBytes(std::move(joined));
}

// Each integer has the bits of one element, or of a byte with two of 4 bits.
Result<SharedBytes> PackIntegers(const std::vector<int64_t>& integers, int64_t width) {
  if (width > 8) return InvalidArgument("its complex numbers are stored as integers");
  BATON_ASSIGN_OR_RETURN(Buffer packed, Buffer::Allocate(std::ssize(integers) * width));
  for (int64_t i = 0; i < std::ssize(integers); ++i) {
    std::memcpy(packed.data() + i * width, &integers[i], width);
  }
  return SharedBytes(std::move(packed));
}

SharedBytes HoldStrings(const std::vector<std::string_view>& views, const SharedBytes& file) {
  const auto held =
      std::make_shared<std::pair<std::vector<std::string_view>, SharedBytes>>(views, file);
  held->first.reserve(1);  // Which gives even an empty list an address.
  return {std::as_bytes(std::span(held->first)), held};
}

template <typename Function>
Result<SharedBytes> MapBytes(const SharedBytes& bytes, Function function) {
  BATON_ASSIGN_OR_RETURN(Buffer mapped, Buffer::Allocate(bytes.size()));
  std::ranges::transform(bytes.span(), mapped.data(), function);
  return SharedBytes(std::move(mapped));
}

Result<SharedBytes> ReadElements(const TensorProto& stored, const TensorInfo& tensor,
                                 const SharedBytes& file, SideFiles& side_files) {
  const int64_t count = tensor.shape.elements();
  if (tensor.type == DataType::kString) {
    if (std::ssize(stored.strings) == count) return HoldStrings(stored.strings, file);
    return InvalidArgument("it is ", tensor.shape, ", but has ",
                           Counted(std::ssize(stored.strings), "string"));
  }
  const int64_t size = StorageBytes(tensor.type, count);
  const int width = ElementBytes(tensor.type);
  BATON_ASSIGN_OR_RETURN(const SharedBytes bytes,
                         stored.is_external        ? ReadExternal(stored, size, side_files)
                         : stored.integers.empty() ? JoinRuns(stored.runs, file)
                                                   : PackIntegers(stored.integers, width));
  if (bytes.size() != size) {
    return InvalidArgument(tensor.type, " ", tensor.shape, " takes ", Counted(size, "byte"),
                           ", but ", bytes.size(), " are stored");
  }
  if (size == 0) return SharedBytes::CopyOf({});
  if (tensor.type == DataType::kBool) {
    return MapBytes(bytes, [](std::byte b) { return static_cast<std::byte>(b != std::byte{0}); });
  }
  if (stored.type == kUint4Code)
    return MapBytes(bytes, [](std::byte b) { return b ^ std::byte{0x88}; });
  return bytes.Aligned(std::min(width, 8));
}

// The indices are either positions in row-major order, or a row of coordinates for each value.
Result<TensorInfo> Densify(TensorInfo values, const TensorInfo& indices, const Shape& shape) {
  BATON_RETURN_IF_ERROR(shape.Check());
  if (values.type == DataType::kString || values.type == DataType::kInt4) {
    return Unimplemented("Baton lacks sparse tensors of ", values.type);
  }
  const int64_t count = values.shape.elements();
  const bool flat = indices.shape == Shape{count};
  if (indices.type != DataType::kInt64 || (!flat && indices.shape != Shape{count, shape.rank()})) {
    return InvalidArgument("its indices are ", indices.type, " ", indices.shape, ", but it has ",
                           Counted(count, "value"), " in ", shape);
  }
  const int64_t width = ElementBytes(values.type);
  BATON_ASSIGN_OR_RETURN(Buffer dense, Buffer::Allocate(shape.elements() * width));
  const auto* index = reinterpret_cast<const int64_t*>(indices.constant->data());
  for (int64_t i = 0; i < count; ++i) {
    int64_t position = 0;
    for (int axis = 0; axis < (flat ? 1 : shape.rank()); ++axis, ++index) {
      const int64_t bound = flat ? shape.elements() : shape[axis];
      if (*index < 0 || *index >= bound) {
        return InvalidArgument("its index ", *index, " lies outside ", shape);
      }
      position = position * bound + *index;
    }
    std::memcpy(dense.data() + position * width, values.constant->data() + i * width, width);
  }
  values.shape = shape;
  values.constant = SharedBytes(std::move(dense));
  return values;
}

}  // namespace

Result<DataType> ReadType(int64_t code) {
  using enum DataType;
  constexpr DataType kFromCode1[] = {kFloat32, kUint8,     kInt8,       kUint16,  kInt16,   kInt32,
                                     kInt64,   kString,    kBool,       kFloat16, kFloat64, kUint32,
                                     kUint64,  kComplex64, kComplex128, kBfloat16};
  constexpr std::string_view kFromCode17[] = {
      "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4",      "int4",
      "float4e2m1",   "float8e8m0",     "uint2",      "int2",           "float6e2m3", "float6e3m2"};
  if (code <= 0) return InvalidArgument("its type is missing");
  if (code <= std::ssize(kFromCode1)) return kFromCode1[code - 1];
  if (code - 17 >= std::ssize(kFromCode17))
    return Unimplemented("its type has the unknown code ", code);
  const std::string_view name = kFromCode17[code - 17];
  if (name == Name(kInt4)) return kInt4;
  return Unimplemented("Baton lacks the type ", name,
                       code == kUint4Code ? ", except between quantize and dequantize nodes" : "");
}

Result<TensorInfo> ReadTensor(const TensorProto& stored, const SharedBytes& file,
                              SideFiles& side_files) {
  if (stored.is_segment) return Unimplemented("Baton lacks tensors that are stored in segments");
  TensorInfo tensor = {
      .name = std::string(stored.name), .type = DataType::kInt4, .shape = Shape(stored.dims)};
  if (stored.type != kUint4Code) {
    BATON_ASSIGN_OR_RETURN(tensor.type, ReadType(stored.type));
  }
  BATON_RETURN_IF_ERROR(tensor.shape.Check());
  BATON_ASSIGN_OR_RETURN(tensor.constant, ReadElements(stored, tensor, file, side_files));
  if (stored.sparsity == nullptr) return tensor;
  BATON_ASSIGN_OR_RETURN(const TensorInfo indices,
                         ReadTensor(stored.sparsity->indices, file, side_files));
  return Densify(std::move(tensor), indices, Shape(stored.sparsity->dims));
}

}  // namespace baton::onnx
