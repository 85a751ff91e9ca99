#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "baton/metadata.h"
#include "baton/model.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "import/raw_metadata.h"
#include "import/side_files.h"

namespace baton {

// Recognizes a model file by its content and reads it. Constants point into `file` where they can.
// The graphs are not verified yet, but each signature names a graph that exists, and only that
// graph's inputs and outputs. Errors call the file `name`.
Result<Module> Import(const SharedBytes& file, std::string_view name,
                      const ModelOptions& options = {}, SideFiles* side_files = nullptr);

// What a file that Import accepts says about one of its graphs. The lists are empty if it says
// nothing, and their lengths are not checked.
Result<std::vector<InputMetadata>> ImportInputMetadata(const SharedBytes& file, int graph);
Result<std::vector<OutputMetadata>> ImportOutputMetadata(const SharedBytes& file, int graph,
                                                         const Inflater& inflate);

Result<RawMetadata> ImportRawMetadata(const SharedBytes& file);

}  // namespace baton
