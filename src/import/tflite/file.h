// Safe access to the bytes of a .tflite file.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "baton/status.h"
#include "import/expansion_allowance.h"
#include "import/flat_buffer.h"
#include "schema/tflite_generated.h"

namespace baton::tflite {

// A file whose FlatBuffer has been verified: every table and vector lies inside it. Any of them
// may still be absent, and no index in them has been checked.
class File {
 public:
  static Result<File> Open(const SharedBytes& bytes);

  const wire::Model& model() const { return *wire::GetModel(bytes_.data()); }

  // The bytes of one of the model's buffers, which are copied only if they lack `alignment`.
  Result<SharedBytes> ReadBuffer(uint32_t index, int alignment);

  Result<SharedBytes> ReadCustomOptions(const wire::Operator& node) const;

  // Counts `bytes` bytes as copied out of the file, which has a limit.
  Status CountCopy(int64_t bytes) { return allowance_.Spend(bytes); }

 private:
  explicit File(SharedBytes bytes);

  Result<SharedBytes> FindBuffer(uint32_t index) const;
  // Bytes that are either in the FlatBuffer or, if `offset` is over 1, after it.
  Result<SharedBytes> Locate(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset,
                             uint64_t size, std::string_view what) const;

  SharedBytes bytes_;
  ExpansionAllowance allowance_;
  // By index and alignment, since many tensors can name one buffer.
  std::map<std::pair<uint32_t, int>, SharedBytes> buffers_;
};

// To these, an absent vector or string is an empty one.

template <typename T>
int Size(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? static_cast<int>(vector->size()) : 0;
}

template <typename T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= 4)
std::span<const T> Values(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? std::span(vector->data(), vector->size()) : std::span<const T>();
}

inline std::string_view View(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

// A file is aligned to only 4 bytes, so FlatBuffers' own accessors must not read 8-byte numbers.

inline int64_t WideElement(const flatbuffers::Vector<int64_t>& vector, int index) {
  int64_t value = 0;
  std::memcpy(&value, vector.Data() + index * sizeof(value), sizeof(value));
  return value;
}

// For a field whose default is 0: WideField(buffer, wire::Buffer::VT_SIZE).
template <typename Table>
uint64_t WideField(const Table& table, typename Table::FlatBuffersVTableOffset field) {
  const uint8_t* address = reinterpret_cast<const flatbuffers::Table&>(table).GetAddressOf(field);
  uint64_t value = 0;
  if (address != nullptr) std::memcpy(&value, address, sizeof(value));
  return value;
}

}  // namespace baton::tflite
