#include "baton/compile.h"

#include <string>

#include "base/errors.h"
#include "cli/commands.h"
#include "cli/result_files.h"

namespace baton::cli {

Status CompileCommand(const ModelOptions& model, const CompileOptions& options,
                      const Console& console) {
  BATON_RETURN_IF_ERROR(CheckWritable(options.output));
  BATON_ASSIGN_OR_RETURN(LoadedModel loaded, Load(model, MissingInputs::kRandom, console));
  if (!model.signature) {
    for (const std::string& key : loaded.model.signatures()) {
      BATON_RETURN_IF_ERROR(
          Within(Text("signature ", Quoted(key)), loaded.interpreter.SelectSignature(key)));
    }
  }
  BATON_ASSIGN_OR_RETURN(const CompiledFileSummary summary,
                         WriteCompiledFile(loaded.interpreter, options.output));
  // Not on standard output, which may be the file.
  console.Notice("wrote ", options.output, ": the model and ",
                 Counted(summary.partitions, "compiled partition"), ", in ",
                 Counted(summary.bytes, "byte"));
  return {};
}

}  // namespace baton::cli
