#pragma once

#include "base/bytes.h"
#include "baton/model.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "import/side_files.h"

namespace baton::executorch {

// Reads a .pte file. An error does not name it.
Result<Module> Import(const SharedBytes& bytes, const ModelOptions& options, SideFiles& side_files);

}  // namespace baton::executorch
