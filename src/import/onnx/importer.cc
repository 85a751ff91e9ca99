#include "import/onnx/importer.h"

#include <utility>

#include "base/as_text.h"
#include "base/errors.h"
#include "graph/node_limit.h"
#include "import/onnx/messages.h"
#include "import/onnx/operators.h"
#include "import/onnx/translation.h"

namespace baton::onnx {

bool IsWholeModel(std::string_view content) {
  const Result<ModelProto> model = ParseModel(content);
  return model.ok() && model->graph && !model->graph->outputs.empty();
}

Result<Module> Import(const SharedBytes& file, const ModelOptions& /*options*/,
                      SideFiles& side_files) {
  BATON_ASSIGN_OR_RETURN(const ModelProto model, ParseModel(AsText(file.span())));
  if (!model.graph) return InvalidArgument("the model has no graph");
  BATON_RETURN_IF_ERROR(AdmitNodes(std::ssize(model.graph->nodes)));
  BATON_RETURN_IF_ERROR(CheckOperators(model));

  // Far more than a model needs that calls one function for each of its layers.
  constexpr int64_t kExpansionAllowed = 256;
  // The main graph is the first, though it is finished after those that it calls.
  Source source = {
      model, file, side_files, {file.size(), kExpansionAllowed}, std::vector<Graph>(1)};
  BATON_ASSIGN_OR_RETURN(Graph main, Translation(source).Finish());
  source.graphs.front() = std::move(main);
  return Module{.graphs = std::move(source.graphs), .is_traced = true};
}

}  // namespace baton::onnx
