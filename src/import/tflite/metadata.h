#pragma once

#include <vector>

#include "base/bytes.h"
#include "baton/metadata.h"
#include "baton/status.h"
#include "import/raw_metadata.h"

namespace baton::tflite {

// For one subgraph of a file that Import accepts. They are empty if it has no metadata.
Result<std::vector<InputMetadata>> ReadInputMetadata(const SharedBytes& bytes, int subgraph);
Result<std::vector<OutputMetadata>> ReadOutputMetadata(const SharedBytes& bytes, int subgraph,
                                                       const Inflater& inflate);

Result<RawMetadata> ReadRawMetadata(const SharedBytes& bytes);

}  // namespace baton::tflite
