#include "baton/explain.h"

#include <filesystem>
#include <string>

#include "base/errors.h"
#include "cli/commands.h"
#include "cli/result_files.h"

namespace baton::cli {

Status ExplainCommand(const ModelOptions& model, const ExplainOptions& options,
                      const Console& console) {
  if (options.html) BATON_RETURN_IF_ERROR(CheckWritable(*options.html));
  BATON_ASSIGN_OR_RETURN(const LoadedModel loaded, Load(model, MissingInputs::kUnread, console));
  const Explanation explanation = Explain(loaded.interpreter);
  std::ostream& out = TextBeside({options.html}, console);
  out << (options.json ? ToJson(explanation) : ToText(explanation, model.verbose));
  if (!options.html) return {};

  out.flush();
  const std::string title = std::filesystem::path(model.path).filename().string();
  const ResultFile page = {*options.html, ToHtml(explanation, title)};
  return WriteResults({&page, 1});
}

}  // namespace baton::cli
