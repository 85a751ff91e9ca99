// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "baton/data_type.h"
#include "baton/status.h"
#include "graph/shape.h"

namespace baton::cli {

struct Array {
  DataType type = DataType::kFloat32;
  Shape shape;
  // Row-major and little-endian, at any alignment. Strings are views, whose characters it owns too.
  SharedBytes bytes;
};

bool IsNpy(std::span<const std::byte> file);
Result<Array> ReadNpy(const SharedBytes& file);

// What goes before the row-major elements to make a file.
Result<std::string> NpyHeader(DataType type, const Shape& shape);

// A whole file of dtype S. NumPy takes zeros at the end of a string for padding.
Result<Buffer> NpyOfStrings(const Shape& shape, std::span<const std::string_view> strings);

}  // namespace baton::cli
