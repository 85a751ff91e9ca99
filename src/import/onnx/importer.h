#pragma once

#include <string_view>

#include "base/bytes.h"
#include "baton/model.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "import/side_files.h"

namespace baton::onnx {

// Whether it has a model's fields, in any order, and a graph among them.
bool IsWholeModel(std::string_view content);

// Reads an .onnx file. An error does not name it.
Result<Module> Import(const SharedBytes& file, const ModelOptions& options, SideFiles& side_files);

}  // namespace baton::onnx
