#pragma once

#include <cstddef>
#include <vector>

#include "base/bytes.h"

namespace baton {

// A .tflite file's metadata, in a form that another file can take over. Either part may be empty.
struct RawMetadata {
  SharedBytes tables = {};
  // The ZIP archive at the end of the file, with its labels and vocabularies.
  std::vector<std::byte> archive = {};
};

}  // namespace baton
