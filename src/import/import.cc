#include "import/import.h"

#include <optional>
#include <utility>

#include "base/as_text.h"
#include "base/errors.h"
#include "import/executorch/importer.h"
#include "import/onnx/importer.h"
#include "import/tflite/importer.h"
#include "import/tflite/metadata.h"

namespace baton {
namespace {

// A FlatBuffer starts with the offset of its root and then names its schema.
constexpr size_t kIdentifierOffset = 4;
constexpr size_t kHeaderBytes = 8;

// What people most often pass in place of a model.
struct ForeignFormat {
  std::string_view magic;
  std::string_view verdict;
};

constexpr ForeignFormat kForeignFormats[] = {
    {"version https://git-lfs", "a Git LFS pointer, not a model; run `git lfs pull`"},
    {"PK\x03\x04", "a ZIP archive, not a model; unpack it, and pass the model inside"},
    {"\x1f\x8b", "a gzip archive, not a model; unpack it, and pass the model inside"},
    {"\x89PNG", "a PNG image, not a model"},
    {"\xff\xd8\xff", "a JPEG image, not a model"},
    {"\x93NUMPY", "a NumPy array (.npy), not a model"},
    {"\x89HDF", "an HDF5 file, such as a Keras model; convert it to .tflite or .onnx"},
};

bool HasIdentifier(std::string_view content, std::string_view identifier) {
  return content.size() >= kHeaderBytes &&
         content.substr(kIdentifierOffset).starts_with(identifier);
}

// ONNX has no magic number, but nearly all its writers start with field 1, a small version, and go
// on with the producer, domain, model version, description, graph, opsets or metadata.
bool LooksLikeOnnx(std::string_view content) {
  constexpr std::string_view kSecondTags = "\x12\x1a\x22\x28\x32\x3a\x42\x72";
  if (content.size() >= kHeaderBytes && content[0] == 0x08 && content[1] > 0 && content[1] < 0x20 &&
      kSecondTags.find(content[2]) != std::string_view::npos) {
    return true;
  }
#ifdef BATON_IMPORT_ONNX
  return onnx::IsWholeModel(content);
#endif
  return false;
}

bool LooksLikeHtml(std::string_view content) {
  const size_t start = content.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return false;
  content.remove_prefix(start);
  return content.starts_with("<!") || content.starts_with("<html") || content.starts_with("<HTML");
}

Status ExplainUnreadable(std::string_view content, std::string_view name) {
  if (content.empty()) return InvalidArgument(name, " is empty");
  for (const auto& [magic, verdict] : kForeignFormats) {
    if (content.starts_with(magic)) return InvalidArgument(name, " is ", verdict);
  }
  if (LooksLikeHtml(content)) {
    return InvalidArgument(name, " is an HTML page, not a model; download the raw file instead");
  }
  if (content.size() < kHeaderBytes) {
    return InvalidArgument(name, " is truncated: no model fits in ",
                           Counted(std::ssize(content), "byte"));
  }
  return InvalidArgument(name, " is not a model: it starts like no .tflite, .onnx or .pte file");
}

Status LeftOut(std::string_view option) {
  return Unimplemented("Baton was built without ", option, ", which its format needs");
}

// Nothing if the file is in none of the formats.
std::optional<Result<Module>> ImportKnownFormat(const SharedBytes& file,
                                                [[maybe_unused]] const ModelOptions& options,
                                                [[maybe_unused]] SideFiles& side_files) {
  const std::string_view content = AsText(file.span());
  if (HasIdentifier(content, "TFL3")) {
#ifdef BATON_IMPORT_TFLITE
    return tflite::Import(file, options);
#endif
    return LeftOut("BATON_IMPORT_TFLITE");
  }
  if (HasIdentifier(content, "ET")) {
#ifdef BATON_IMPORT_EXECUTORCH
    return executorch::Import(file, options, side_files);
#endif
    return LeftOut("BATON_IMPORT_EXECUTORCH");
  }
  if (LooksLikeOnnx(content)) {
#ifdef BATON_IMPORT_ONNX
    return onnx::Import(file, options, side_files);
#endif
    return LeftOut("BATON_IMPORT_ONNX");
  }
  return std::nullopt;
}

}  // namespace

Result<Module> Import(const SharedBytes& file, std::string_view name, const ModelOptions& options,
                      SideFiles* side_files) {
  SideFiles none("", "");
  std::optional<Result<Module>> module =
      ImportKnownFormat(file, options, side_files != nullptr ? *side_files : none);
  if (!module) return ExplainUnreadable(AsText(file.span()), name);
  if (!module->ok()) return Within(name, module->status());
  return *std::move(module);
}

Result<std::vector<InputMetadata>> ImportInputMetadata([[maybe_unused]] const SharedBytes& file,
                                                       [[maybe_unused]] int graph) {
#ifdef BATON_IMPORT_TFLITE
  if (HasIdentifier(AsText(file.span()), "TFL3")) return tflite::ReadInputMetadata(file, graph);
#endif
  return std::vector<InputMetadata>();
}

Result<std::vector<OutputMetadata>> ImportOutputMetadata([[maybe_unused]] const SharedBytes& file,
                                                         [[maybe_unused]] int graph,
                                                         [[maybe_unused]] const Inflater& inflate) {
#ifdef BATON_IMPORT_TFLITE
  if (HasIdentifier(AsText(file.span()), "TFL3")) {
    return tflite::ReadOutputMetadata(file, graph, inflate);
  }
#endif
  return std::vector<OutputMetadata>();
}

Result<RawMetadata> ImportRawMetadata([[maybe_unused]] const SharedBytes& file) {
#ifdef BATON_IMPORT_TFLITE
  if (HasIdentifier(AsText(file.span()), "TFL3")) return tflite::ReadRawMetadata(file);
#endif
  return RawMetadata();
}

}  // namespace baton
