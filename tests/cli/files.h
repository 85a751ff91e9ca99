#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "baton/data_type.h"
#include "graph/shape.h"
#include "tests/support/temporary_folder.h"  // IWYU pragma: export

namespace baton::test {

inline std::span<const std::byte> BytesOf(std::string_view text) {
  return std::as_bytes(std::span(text));
}

template <typename T>
std::string Raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string NpyFile(DataType type, const Shape& shape, std::string_view elements);

template <typename T>
std::string NpyFile(const Shape& shape, const std::vector<T>& values) {
  return NpyFile(DataTypeOf<T>(), shape, Raw(values));
}

// The elements of the .npy file at `path`, as bytes.
std::string NpyElements(const std::string& path);

}  // namespace baton::test
