#include "baton/explain.h"

#include "base/errors.h"
#include "cli/commands.h"

namespace baton::cli {

Status ExplainCommand(const ModelOptions& model, const ExplainOptions& options,
                      const Console& console) {
  BATON_ASSIGN_OR_RETURN(const LoadedModel loaded, Load(model, MissingInputs::kUnread, console));
  const Explanation explanation = Explain(loaded.interpreter);
  console.out << (options.json ? ToJson(explanation) : ToText(explanation, model.verbose));
  return {};
}

}  // namespace baton::cli
