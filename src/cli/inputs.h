#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "baton/interpreter.h"
#include "baton/metadata.h"
#include "baton/status.h"
#include "cli/console.h"
#include "cli/formats/npy.h"
#include "cli/image_input.h"
#include "graph/graph.h"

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

// What the model's file says of an input, such as the sizes that it leaves open.
const TensorInfo& DeclarationOf(const Interpreter& interpreter, int input);

// The steps of FillInputs.

// For each of the model's inputs, its file if it has one.
using InputPaths = std::vector<std::optional<std::string>>;
Result<InputPaths> AssignFiles(const Interpreter& interpreter,
                               const std::vector<std::string>& files);

struct InputFile {
  int input;
  std::string path;
  std::variant<Array, Image> content;
};
Result<InputFile> ReadInputFile(const Interpreter& interpreter, int input, const std::string& path,
                                const InputOptions& options, InputMetadata metadata,
                                const Console& console);

// All at once, because a model may refuse one new shape without the others.
Status ResizeToFit(Interpreter& interpreter, const std::vector<InputFile>& files,
                   const Console& console);

// Images are stretched to their inputs' shapes, and arrays must have them.
Status StoreInputFiles(const Interpreter& interpreter, const std::vector<InputFile>& files,
                       const InputOptions& options, std::span<const InputMetadata> metadata,
                       const Console& console);

}  // namespace baton::cli
