// Safe access to the bytes of a .pte file, and of the .ptd files that go with it.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/errors.h"
#include "baton/status.h"
#include "import/executorch/xnnpack/payload.h"
#include "import/expansion_allowance.h"
#include "import/flat_buffer.h"
#include "import/side_files.h"
#include "schema/executorch_generated.h"

namespace baton::executorch {

using xnnpack::NamedData;

// A file whose FlatBuffer has been verified: every table and vector lies inside it. Any of them
// may still be absent, and no index in them has been checked.
class File {
 public:
  static Result<File> Open(const SharedBytes& bytes);

  const wire::Program& program() const { return *wire::GetProgram(bytes_.data()); }

  // The bytes from a tensor's first element on, if the program or a .ptd file has its elements.
  Result<std::optional<SharedBytes>> FindElements(const wire::Tensor& tensor) const;
  Result<SharedBytes> FindPayload(const wire::Delegate& delegate) const;

  // Adds what the .ptd files hold to the program's own named data, if that does not suffice.
  Status ReadDataFiles(SideFiles& side_files);
  const NamedData& named_data() const { return named_data_; }

  // Counts `bytes` bytes as made from the file, which has a limit.
  Status Spend(int64_t bytes) { return allowance_.Spend(bytes); }

 private:
  explicit File(SharedBytes bytes);

  bool NeedsDataFiles(const wire::Method& method);
  Result<SharedBytes> FindPacked(const wire::Packing& packing, uint32_t index) const;
  SharedBytes Locate(const wire::Bytes& table) const;

  SharedBytes bytes_;
  std::vector<SharedBytes> segments_;
  NamedData named_data_;
  ExpansionAllowance allowance_;
};

// To these, an absent vector or string is an empty one.

inline std::string_view TextOf(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

template <typename T>
int64_t CountOf(const flatbuffers::Vector<T>* vector) {
  return vector != nullptr ? vector->size() : 0;
}

// A number, or a pointer to a table. The verifier does not see to it that 8-byte items are aligned.
template <typename T>
auto ItemOf(const flatbuffers::Vector<T>& vector, int64_t index) {
  if constexpr (std::is_arithmetic_v<T>) {
    T item = 0;
    std::memcpy(&item, vector.Data() + index * sizeof(T), sizeof(T));
    return item;
  } else {
    return vector.Get(index);
  }
}

template <typename T>
using Item = decltype(ItemOf(std::declval<flatbuffers::Vector<T>&>(), 0));

template <typename T>
std::vector<Item<T>> ItemsOf(const flatbuffers::Vector<T>* vector) {
  std::vector<Item<T>> items;
  for (int64_t i = 0; i < CountOf(vector); ++i) items.push_back(ItemOf(*vector, i));
  return items;
}

// For an index that comes from the file. An error calls the item a `noun`.
template <typename T>
Result<Item<T>> FindItem(const flatbuffers::Vector<T>* vector, int64_t index,
                         std::string_view noun) {
  if (index >= 0 && index < CountOf(vector)) return ItemOf(*vector, index);
  return InvalidArgument(noun, " ", index, " does not exist; there are ", CountOf(vector));
}

}  // namespace baton::executorch
