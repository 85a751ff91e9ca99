#include "tests/cli/files.h"

#include <gtest/gtest.h>

#include "base/as_text.h"
#include "cli/formats/npy.h"

namespace baton::test {

std::string NpyFile(DataType type, const Shape& shape, std::string_view elements) {
  return cli::NpyHeader(type, shape)->append(elements);
}

std::string NpyElements(const std::string& path) {
  const std::string file = ReadFile(path);
  const Result<cli::Array> array = cli::ReadNpy({BytesOf(file), nullptr});
  EXPECT_TRUE(array.ok()) << array.status().message();
  return array.ok() ? std::string(AsText(array->bytes.span())) : "";
}

}  // namespace baton::test
