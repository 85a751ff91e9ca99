#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "baton/interpreter.h"
#include "baton/metadata.h"
#include "baton/status.h"
#include "cli/console.h"
#include "cli/image_input.h"

namespace baton::cli {

struct InputOptions {
  std::vector<std::string> files;  // Each is FILE or NAME=FILE.
  // These take the place of the model's metadata.
  Normalization normalization = {};
  std::optional<int> sample_rate = {};
};

// What becomes of an input that has no file.
enum class MissingInputs {
  kError,
  kRandom,
  kUnread,  // The command runs nothing, so what it holds is no news.
};

// Reads the files into the interpreter's inputs, which it first resizes if the files ask for that.
// `metadata` has an entry for each. String inputs point into the result, which must outlive the
// runs.
Result<std::vector<SharedBytes>> FillInputs(Interpreter& interpreter, const InputOptions& options,
                                            std::span<const InputMetadata> metadata,
                                            MissingInputs missing, const Console& console);

}  // namespace baton::cli
