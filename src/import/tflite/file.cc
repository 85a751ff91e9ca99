#include "import/tflite/file.h"

#include <bit>

#include "base/errors.h"

namespace baton::tflite {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are used in place");

constexpr uint32_t kSchemaVersion = 3;
// Far more than a converter's file needs, in which each name and list is copied at most thrice.
constexpr int64_t kCopiesAllowed = 16;

}  // namespace

File::File(SharedBytes bytes)
    : bytes_(std::move(bytes)), allowance_(bytes_.size(), kCopiesAllowed) {}

Result<File> File::Open(const SharedBytes& bytes) {
  BATON_ASSIGN_OR_RETURN(SharedBytes aligned, bytes.Aligned(sizeof(flatbuffers::uoffset_t)));
  if (!HoldsFlatBuffer<wire::Model>(aligned, wire::ModelIdentifier())) {
    return InvalidArgument("the file is truncated or damaged: its ", bytes.size(),
                           " bytes do not hold a whole TFLite model");
  }
  File file(std::move(aligned));
  if (file.model().version() != kSchemaVersion) {
    return Unimplemented("the file has schema version ", file.model().version(),
                         ", but Baton reads version ", kSchemaVersion);
  }
  return file;
}

Result<SharedBytes> File::FindBuffer(uint32_t index) const {
  if (index == 0) return SharedBytes();
  const int count = Size(model().buffers());
  if (std::cmp_greater_equal(index, count)) {
    return InvalidArgument("buffer ", index, " does not exist; the model has ", count);
  }
  const wire::Buffer& buffer = *model().buffers()->Get(index);
  return Locate(buffer.data(), WideField(buffer, wire::Buffer::VT_OFFSET),
                WideField(buffer, wire::Buffer::VT_SIZE), Text("buffer ", index));
}

Result<SharedBytes> File::ReadCustomOptions(const wire::Operator& node) const {
  return Locate(node.custom_options(),
                WideField(node, wire::Operator::VT_LARGE_CUSTOM_OPTIONS_OFFSET),
                WideField(node, wire::Operator::VT_LARGE_CUSTOM_OPTIONS_SIZE), "its options table");
}

Result<SharedBytes> File::Locate(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset,
                                 uint64_t size, std::string_view what) const {
  if (offset <= 1) {
    const std::span data = std::as_bytes(Values(inside));
    if (data.empty()) return SharedBytes();
    return bytes_.Slice(data.data() - bytes_.data(), std::ssize(data));
  }
  const uint64_t file_size = bytes_.size();
  if (offset > file_size || size > file_size - offset) {
    return InvalidArgument("the file is truncated: ", what, " takes ", size, " bytes at offset ",
                           offset, ", but the file has ", file_size);
  }
  return bytes_.Slice(static_cast<int64_t>(offset), static_cast<int64_t>(size));
}

Result<SharedBytes> File::ReadBuffer(uint32_t index, int alignment) {
  const std::pair key(index, alignment);
  if (const auto known = buffers_.find(key); known != buffers_.end()) return known->second;
  BATON_ASSIGN_OR_RETURN(const SharedBytes stored, FindBuffer(index));
  BATON_ASSIGN_OR_RETURN(const SharedBytes aligned, stored.Aligned(alignment));
  if (aligned.data() != stored.data()) BATON_RETURN_IF_ERROR(CountCopy(aligned.size()));
  return buffers_[key] = aligned;
}

}  // namespace baton::tflite
