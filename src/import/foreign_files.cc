#include "import/foreign_files.h"

#include <algorithm>
#include <string>

#include "base/ascii.h"
#include "base/errors.h"

namespace baton {
namespace {

constexpr char kLfsPointerStart[] = "version https://git-lfs";
constexpr std::string_view kUnpack = "; unpack it, and pass the model inside";
constexpr std::string_view kExport = "; export the model to .onnx, .pte or .tflite";

struct ForeignFormat {
  std::string_view magic;
  const char* noun;
  std::string_view advice = {};
  size_t offset = 0;
};

// The first that matches wins. A tar archive starts with a file's name, which may look like any.
constexpr ForeignFormat kForeignFormats[] = {
    {"ustar", "a tar archive", kUnpack, 257},
    {kLfsPointerStart, "a Git LFS pointer", "; run `git lfs pull`"},
    {"\x1f\x8b", "a gzip archive", kUnpack},
    {"BZh", "a bzip2 archive", kUnpack},
    {"\3757zXZ", "an xz archive", kUnpack},
    {"\x28\xb5\x2f\xfd", "a Zstandard archive", kUnpack},
    {"7z\xbc\xaf", "a 7-Zip archive", kUnpack},
    {"Rar!", "a RAR archive", kUnpack},
    {"\x89PNG", "a PNG image"},
    {"\xff\xd8\xff", "a JPEG image"},
    {"\x93NUMPY", "a NumPy array (.npy)"},
    {"\x89HDF", "an HDF5 file, such as a Keras model", kExport},
    {"GGUF", "a GGUF file", kExport},
    // The end of a 64-bit length, and the start of JSON.
    {{"\0\0\0\0{\"", 6}, "a safetensors file of weights", kExport, 4},
    // Before it used ZIP, torch.save began by pickling this number.
    {"\x8a\x0a\x6c\xfc\x9c\x46", "a PyTorch checkpoint", kExport, 2},
    {"\x80\x02", "a Python pickle", kExport},
    {"\x80\x03", "a Python pickle", kExport},
    {"\x80\x04", "a Python pickle", kExport},
    {"\x80\x05", "a Python pickle", kExport},
};

// These are ZIP archives, and `magic` is part of the name of a file inside.
constexpr ForeignFormat kZippedFormats[] = {
    {"/archive_format", "a torch.export archive (.pt2)", kExport},
    {"/data.pkl", "a PyTorch checkpoint", kExport},
    {"model.weights.h5", "a Keras archive", kExport},
    {".npy", "a set of NumPy arrays (.npz)"},
};

ForeignFormat IdentifyZip(std::string_view content) {
  // The first name follows the first header, and the directory at the end lists all.
  constexpr size_t kSearched = 4096;
  const std::string ends = Text(content.substr(0, kSearched),
                                content.substr(std::max(content.size(), kSearched) - kSearched));
  const auto holds = [&](std::string_view name) { return ends.find(name) != std::string::npos; };
  if (!holds(".tflite") && !holds(".onnx") && !holds(".pte")) {
    for (const ForeignFormat& format : kZippedFormats) {
      if (holds(format.magic)) return format;
    }
  }
  return {"", "a ZIP archive", kUnpack};
}

// Its noun is null if the format is unknown.
ForeignFormat IdentifyForeign(std::string_view content) {
  // MediaPipe's bundles have two bytes of padding in front.
  if (content.substr(0, 6).find("PK\x03\x04") != std::string_view::npos) {
    return IdentifyZip(content);
  }
  for (const ForeignFormat& format : kForeignFormats) {
    if (content.substr(std::min(format.offset, content.size())).starts_with(format.magic)) {
      return format;
    }
  }
  const std::string start = Lowercase(content.substr(0, 1024));
  for (const char* tag : {"<!doctype", "<!--", "<html", "<head", "<body"}) {
    if (start.find(tag) != std::string::npos) {
      return {"", "an HTML page", "; download the raw file instead"};
    }
  }
  return {};
}

}  // namespace

Status ExplainUnreadable(std::string_view content, std::string_view name) {
  constexpr size_t kShortestHeader = 8;
  if (content.empty()) return InvalidArgument(name, " is empty");
  if (const ForeignFormat format = IdentifyForeign(content); format.noun != nullptr) {
    return InvalidArgument(name, " is ", format.noun, ", not a model", format.advice);
  }
  if (content.size() < kShortestHeader) {
    return InvalidArgument(name, " is truncated: no model fits in ",
                           Counted(std::ssize(content), "byte"));
  }
  return InvalidArgument(name, " is not a model: it starts like no .tflite, .onnx or .pte file");
}

Status CheckNotLfsPointer(std::string_view content, std::string_view name) {
  if (!content.starts_with(kLfsPointerStart)) return {};
  return InvalidArgument(name, " is a Git LFS pointer; run `git lfs pull`");
}

}  // namespace baton
