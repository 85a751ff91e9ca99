#include "cli/inputs.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <variant>

#include "base/as_text.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "cli/array_input.h"
#include "cli/audio_input.h"
#include "cli/describe.h"
#include "cli/formats/jpeg.h"
#include "cli/formats/npy.h"
#include "cli/formats/npz.h"
#include "cli/formats/png.h"
#include "cli/formats/wav.h"
#include "cli/joined.h"
#include "import/foreign_files.h"
#include "inspect/elements.h"
#include "inspect/seeded_data.h"
#include "runtime/interpreter_impl.h"

namespace baton::cli {
namespace {

// As `input 0 "a" (float32 [2]), input 1 "b" (int8 [3])`.
std::string ListInputsWithoutFile(const Interpreter& interpreter, const InputPaths& paths) {
  std::vector<std::string> names;
  for (int i = 0; i < interpreter.input_count(); ++i) {
    if (paths[i]) continue;
    names.push_back(Text(InputName(interpreter, i), " (", TypeAndShape(interpreter.input(i)), ")"));
  }
  return Joined(names, ", ");
}

// Names and paths may both hold '=', so only the model can tell where NAME=FILE splits.
std::optional<std::pair<int, std::string>> SplitNamed(const Interpreter& interpreter,
                                                      const std::string& argument) {
  for (size_t at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1)) {
    if (const std::optional<int> input = interpreter.FindInput(argument.substr(0, at))) {
      return std::pair(*input, argument.substr(at + 1));
    }
  }
  return {};
}

Result<Array> ReadOneSample(const Interpreter& interpreter, int input, const SharedBytes& file,
                            const std::string& path, const Console& console) {
  BATON_ASSIGN_OR_RETURN(Array array, ReadArrayFor(interpreter, input, file, path, console));
  const Tensor tensor = interpreter.input(input);
  const Shape shape(tensor.shape());
  // An input of any rank is declared as a scalar.
  if (array.shape.rank() == shape.rank() || shape.rank() == 0) return array;
  const std::optional<Shape> batched = WithBatchAxis(array.shape, shape);
  if (!batched) return Mismatch(tensor, path, TypeAndShape(array));
  console.Notice(path, " is ", array.shape, ", so it is taken for a batch of one: ", *batched);
  array.shape = *batched;
  return array;
}

Result<std::variant<Array, Image>> ReadContent(const Interpreter& interpreter, int input,
                                               const std::string& path,
                                               const InputMetadata& metadata,
                                               const Console& console) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, MapFile(path));
  BATON_RETURN_IF_ERROR(CheckNotLfsPointer(AsText(file.span()), path));
  const Tensor tensor = interpreter.input(input);
  const Shape shape(tensor.shape());
  if (IsNpy(file.span()) || IsNpz(file.span())) {
    BATON_ASSIGN_OR_RETURN(Array array, ReadOneSample(interpreter, input, file, path, console));
    return array;
  }
  if (IsJpeg(file.span()) || IsPng(file.span())) {
    Result<Image> image = IsJpeg(file.span()) ? ReadJpeg(file.span()) : ReadPng(file.span());
    if (!image.ok()) return Within(path, image.status());
    return *std::move(image);
  }
  if (IsWav(file.span())) {
    Result<Audio> audio = ReadWav(file.span());
    if (!audio.ok()) return Within(path, audio.status());
    BATON_ASSIGN_OR_RETURN(Array array,
                           FitAudio(*std::move(audio), path, tensor, metadata, console));
    return array;
  }
  if (tensor.type() == DataType::kString) {
    return Mismatch(tensor, path, "not a .npy file, which strings need; save them as dtype S or U");
  }
  const int64_t bytes = StorageBytes(tensor.type(), shape.elements());
  if (file.size() == bytes) return Array{tensor.type(), shape, file};
  if (file.size() == 0) return Mismatch(tensor, path, "empty");
  return Mismatch(tensor, path,
                  Text("not a .npy, .npz, JPEG, PNG or WAV file, and as raw data it has ",
                       Counted(file.size(), "byte"), " instead of ", bytes));
}

// A height or a width that the model leaves open is the image's.
Shape ShapeToHold(const Interpreter& interpreter, int input, const Image& image) {
  const Shape current(interpreter.input(input).shape());
  const ShapeLimits* limits = DeclarationOf(interpreter, input).limits.get();
  if (limits == nullptr) return current;
  return ShapeForImage(*limits, image.height(), image.width()).value_or(current);
}

Status FillFromImage(const Tensor& tensor, const ShapeLimits* limits, const std::string& path,
                     const Image& image, const Normalization& normalization,
                     const InputMetadata& metadata, const Console& console) {
  const Shape shape(tensor.shape());
  const Elements elements(tensor);
  const std::optional<ImageLayout> layout = FindImageLayout(shape, limits);
  if (!layout || elements.size() != shape.elements()) {
    return Mismatch(tensor, path,
                    "an image, which needs real numbers in a shape like [1,H,W,C], [1,C,H,W] or "
                    "[H,W], with 1, 3 or 4 channels");
  }
  if (!normalization.empty()) return StoreImage(image, *layout, normalization, elements);
  const bool plain_integers = elements.integral() && !elements.quantized();
  const Normalization packed = {{metadata.mean.begin(), metadata.mean.end()},
                                {metadata.deviation.begin(), metadata.deviation.end()}};
  if (!packed.empty() && !plain_integers) {
    if (packed.Fits(layout->channels)) return StoreImage(image, *layout, packed, elements);
    console.Notice("ignoring the model's metadata: its normalization is not for ",
                   Counted(layout->channels, "channel"));
  }
  if (tensor.type() == DataType::kInt8) {
    return StoreImage(image, *layout, {{128}, {1}}, elements.Stored());
  }
  if (tensor.type() == DataType::kUint8 || plain_integers) {
    return StoreImage(image, *layout, {}, elements.Stored());
  }
  console.Notice(path, " is scaled with --mean 127.5 --std 127.5; give the model's own values if ",
                 "they differ");
  return StoreImage(image, *layout, {{127.5}, {127.5}}, elements);
}

void FillFromArray(const Tensor& tensor, const Array& array) {
  std::ranges::copy(array.bytes.span(), tensor.bytes().begin());
  if (tensor.type() == DataType::kBool) {
    // A file may hold any byte, and a bool only 0 or 1.
    for (std::byte& flag : tensor.bytes()) flag = std::min(flag, std::byte{1});
  }
}

}  // namespace

const TensorInfo& DeclarationOf(const Interpreter& interpreter, int input) {
  const Graph& graph = Interpreter::Impl::Of(interpreter).selected().graph();
  return graph.tensors[graph.inputs[input]];
}

Result<InputPaths> AssignFiles(const Interpreter& interpreter,
                               const std::vector<std::string>& files) {
  InputPaths paths(interpreter.input_count());
  if (files.size() > paths.size()) {
    return InvalidArgument("the model has ", Counted(std::ssize(paths), "input"), " but got ",
                           Counted(std::ssize(files), "file"));
  }
  std::vector<std::string> unnamed;
  for (const std::string& argument : files) {
    if (const auto named = SplitNamed(interpreter, argument)) {
      const auto& [input, path] = *named;
      if (paths[input]) return InvalidArgument(InputName(interpreter, input), " is given twice");
      paths[input] = path;
    } else if (const size_t at = argument.find('=');
               at != std::string::npos && access(argument.c_str(), F_OK) != 0) {
      return InvalidArgument("there is no file ", argument, " and no input named ",
                             Quoted(argument.substr(0, at)), "; the model has ",
                             ListInputsWithoutFile(interpreter, InputPaths(paths.size())));
    } else {
      unnamed.push_back(argument);
    }
  }
  for (const std::string& path : unnamed) {
    std::vector<int> inputs = InputsInArchive(interpreter, path);
    std::erase_if(inputs, [&](int input) { return paths[input].has_value(); });
    for (int input : inputs) paths[input] = path;
    if (!inputs.empty()) continue;
    const auto next = std::ranges::find(paths, std::optional<std::string>());
    if (next == paths.end()) return InvalidArgument("the model has no input left for ", path);
    *next = path;
  }
  return paths;
}

Result<InputFile> ReadInputFile(const Interpreter& interpreter, int input, const std::string& path,
                                const InputOptions& options, InputMetadata metadata,
                                const Console& console) {
  metadata.sample_rate = options.sample_rate.value_or(metadata.sample_rate);
  auto content = ReadContent(interpreter, input, path, metadata, console);
  if (!content.ok()) return Within(InputName(interpreter, input), content.status());
  return InputFile{input, path, *std::move(content)};
}

Status ResizeToFit(Interpreter& interpreter, const std::vector<InputFile>& files,
                   const Console& console) {
  std::vector<InputShape> shapes;
  std::string mismatches;
  std::vector<std::string> changes;
  for (const auto& [input, path, content] : files) {
    const Tensor tensor = interpreter.input(input);
    const auto* array = std::get_if<Array>(&content);
    const Shape shape =
        array != nullptr ? array->shape : ShapeToHold(interpreter, input, std::get<Image>(content));
    if (shape == Shape(tensor.shape())) continue;
    shapes.push_back({input, {shape.begin(), shape.end()}});
    const std::string name = InputName(interpreter, input);
    mismatches += Text(name, ": ",
                       Mismatch(tensor, path, Text(tensor.type(), " ", shape)).message(), ";\n  ");
    changes.push_back(Text(name, " from ", tensor.shape(), " to ", shape));
  }
  if (shapes.empty()) {
    // Inputs have no memory for their files while their declared shapes fail.
    if (files.empty()) return {};
    return Within("the model does not work with its declared shapes; give a .npy file of another",
                  interpreter.Resize({}));
  }
  BATON_RETURN_IF_ERROR(
      Within(mismatches + "the model cannot be resized", interpreter.Resize(shapes)));
  for (const std::string& change : changes) console.Notice("resized ", change);
  return {};
}

Status StoreInputFiles(const Interpreter& interpreter, const std::vector<InputFile>& files,
                       const InputOptions& options, std::span<const InputMetadata> metadata,
                       const Console& console) {
  bool has_image = false;
  for (const auto& [input, path, content] : files) {
    const Tensor tensor = interpreter.input(input);
    if (const auto* image = std::get_if<Image>(&content)) {
      has_image = true;
      BATON_RETURN_IF_ERROR(
          Within(InputName(interpreter, input),
                 FillFromImage(tensor, DeclarationOf(interpreter, input).limits.get(), path, *image,
                               options.normalization, metadata[input], console)));
    } else if (const auto& array = std::get<Array>(content); array.shape == Shape(tensor.shape())) {
      FillFromArray(tensor, array);
    } else {
      return Within(InputName(interpreter, input), Mismatch(tensor, path, TypeAndShape(array)));
    }
  }
  if (!has_image && !options.normalization.empty()) {
    console.Notice("--mean and --std apply only to images, and no input is one");
  }
  return {};
}

Result<std::vector<SharedBytes>> FillInputs(Interpreter& interpreter, const InputOptions& options,
                                            std::span<const InputMetadata> metadata,
                                            MissingInputs missing, const Console& console) {
  BATON_ASSIGN_OR_RETURN(const InputPaths paths, AssignFiles(interpreter, options.files));
  if (missing == MissingInputs::kError &&
      std::ranges::count(paths, std::optional<std::string>()) > 0) {
    return InvalidArgument("--input is missing for ", ListInputsWithoutFile(interpreter, paths));
  }

  std::vector<InputFile> files;
  for (int i = 0; i < interpreter.input_count(); ++i) {
    const std::optional<std::string>& path = paths[i];
    if (!path) continue;
    BATON_ASSIGN_OR_RETURN(InputFile file,
                           ReadInputFile(interpreter, i, *path, options, metadata[i], console));
    files.push_back(std::move(file));
  }
  BATON_RETURN_IF_ERROR(ResizeToFit(interpreter, files, console));

  for (int i = 0; i < interpreter.input_count(); ++i) {
    if (paths[i]) continue;
    if (interpreter.input(i).type() != DataType::kString) {
      FillAtRandom(Elements(interpreter.input(i)), i);
    } else if (missing != MissingInputs::kUnread) {
      console.Notice(InputName(interpreter, i), " has no file, so its strings are empty");
    }
  }
  BATON_RETURN_IF_ERROR(StoreInputFiles(interpreter, files, options, metadata, console));
  std::vector<SharedBytes> strings;
  for (const InputFile& file : files) {
    const auto* array = std::get_if<Array>(&file.content);
    if (array != nullptr && array->type == DataType::kString) strings.push_back(array->bytes);
  }
  return strings;
}

}  // namespace baton::cli
