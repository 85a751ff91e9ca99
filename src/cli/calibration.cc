#include "cli/calibration.h"

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <system_error>
#include <utility>

#include "base/errors.h"
#include "base/mapped_file.h"
#include "base/paths.h"
#include "cli/array_input.h"
#include "cli/describe.h"
#include "cli/formats/jpeg.h"
#include "cli/formats/npy.h"
#include "cli/formats/npz.h"
#include "cli/formats/png.h"
#include "cli/formats/wav.h"

namespace baton::cli {
namespace {

namespace fs = std::filesystem;
using Piece = CalibrationFolder::Piece;

// In the order of their paths, and without hidden ones.
Result<std::vector<std::string>> ListFilesUnder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code broken_link;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(broken_link)) {
      paths.push_back(entry->path());
    }
  }
  if (error) return IoError(Text("cannot read the folder ", folder), error.value());
  std::ranges::sort(paths);
  return paths;
}

// How an array holds samples of one input.
struct Stack {
  int64_t count;
  Shape sample;
};

// Samples may lie along an added first axis or along a batch of 1, and one alone may lack that.
Stack AsStack(const Shape& array, const Shape& input) {
  const bool is_batched = input.rank() > 1 && input[0] == 1;
  if (array.rank() == input.rank() + 1) {
    return {array[0], Shape(array.dims().subspan(1))};
  }
  if (!is_batched || array.rank() < input.rank() - 1 || array.rank() > input.rank()) {
    return {1, array};
  }
  Shape sample = array.Extended(input.rank());
  const int64_t count = std::exchange(sample[0], 1);
  return {count, sample};
}

bool HoldsArrays(const SharedBytes& file) {
  if (!IsNpz(file.span())) return IsNpy(file.span());
  // A damaged archive is reported when it is read.
  const Result<std::vector<std::string>> names = ListNpz(file.span());
  return !names.ok() || !names->empty();
}

Result<Array> ReadStack(const Interpreter& interpreter, int input, const std::string& path,
                        const Console& console) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, MapFile(path));
  Result<Array> array = ReadArrayFor(interpreter, input, file, path, console);
  if (!array.ok()) return Within(InputName(interpreter, input), array.status());
  return array;
}

Result<std::vector<Piece>> FindPieces(const std::string& folder, const Interpreter& interpreter,
                                      int input, const Console& console) {
  std::ostream nowhere(nullptr);
  BATON_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFilesUnder(folder));
  std::vector<Piece> pieces;
  std::vector<std::string> strays;
  for (const std::string& path : paths) {
    BATON_ASSIGN_OR_RETURN(const SharedBytes file, MapFile(path));
    if (HoldsArrays(file)) {
      BATON_ASSIGN_OR_RETURN(const Array array,
                             ReadStack(interpreter, input, path, {nowhere, nowhere}));
      if (array.shape.elements() == 0) return InvalidArgument(path, " has no elements");
      const int64_t count = AsStack(array.shape, Shape(interpreter.input(input).shape())).count;
      for (int64_t slice = 0; slice < count; ++slice) pieces.push_back({path, slice});
    } else if (IsJpeg(file.span()) || IsPng(file.span()) || IsWav(file.span())) {
      pieces.push_back({path});
    } else {
      strays.push_back(path);
    }
  }
  if (pieces.empty()) return InvalidArgument(folder, " holds no .npy, .npz, JPEG, PNG or WAV file");
  if (!strays.empty()) {
    console.Notice("skipping ", Counted(std::ssize(strays), "file"),
                   " in none of the formats .npy, .npz, JPEG, PNG and WAV: ",
                   Printable(strays.front()), strays.size() > 1 ? ", ..." : "");
  }
  return pieces;
}

// One is named by its input's name, or by its index, since a name may not suit a folder.
Result<std::string> FindSubfolder(const std::string& folder, const Interpreter& interpreter,
                                  int input) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::optional<int> named = interpreter.FindInput(name);
    if (named ? *named == input : name == Text(input)) return entry->path().string();
  }
  if (error) return IoError(Text("cannot read the folder ", folder), error.value());
  return InvalidArgument(InputName(interpreter, input), " has no samples: the model has several ",
                         "inputs, so put its files in ", PathIn(folder, Text(input)),
                         " or a subfolder with its name, or give one file for all with --input");
}

}  // namespace

Result<CalibrationFolder> CalibrationFolder::Open(const std::string& folder,
                                                  const Interpreter& interpreter,
                                                  const InputOptions& options,
                                                  std::vector<InputMetadata> metadata,
                                                  const Console& console) {
  BATON_ASSIGN_OR_RETURN(const InputPaths fixed, AssignFiles(interpreter, options.files));
  const int64_t varied = std::ranges::count(fixed, std::optional<std::string>());
  if (varied == 0) return InvalidArgument("the model has no input left for ", folder, " to fill");

  CalibrationFolder result;
  result.options_ = options;
  result.metadata_ = std::move(metadata);
  result.stacks_.resize(interpreter.input_count());
  std::string previous;
  for (int input = 0; input < interpreter.input_count(); ++input) {
    std::vector<Piece>& pieces = result.pieces_.emplace_back();
    if (fixed[input]) {
      pieces = {Piece{*fixed[input]}};
      continue;
    }
    std::string own = folder;
    if (varied > 1) {
      BATON_ASSIGN_OR_RETURN(own, FindSubfolder(folder, interpreter, input));
    }
    BATON_ASSIGN_OR_RETURN(pieces, FindPieces(own, interpreter, input, console));
    if (result.size_ > 0 && result.size_ != std::ssize(pieces)) {
      return InvalidArgument(previous, " holds ", Counted(result.size_, "sample"), " but ", own,
                             " holds ", pieces.size(), "; each input needs as many");
    }
    result.size_ = static_cast<int>(pieces.size());
    previous = own;
  }
  return result;
}

const Piece& CalibrationFolder::PieceOf(int input, int sample) const {
  return pieces_[input][pieces_[input].size() > 1 ? sample : 0];
}

Result<InputFile> CalibrationFolder::ReadSlice(const Interpreter& interpreter, int input,
                                               const Piece& piece, bool may_resize,
                                               const Console& console) {
  auto& [path, array] = stacks_[input];
  if (path != piece.path) {
    BATON_ASSIGN_OR_RETURN(array, ReadStack(interpreter, input, piece.path, console));
    path = piece.path;
  }
  const Tensor tensor = interpreter.input(input);
  const Shape shape(tensor.shape());
  const auto [count, sample] = AsStack(array.shape, shape);
  if (*piece.slice >= count || (sample != shape && !may_resize)) {
    return Within(InputName(interpreter, input), Mismatch(tensor, path, TypeAndShape(array)));
  }
  const int64_t bytes = StorageBytes(array.type, sample.elements());
  return InputFile{input, path,
                   Array{array.type, sample, array.bytes.Slice(*piece.slice * bytes, bytes)}};
}

std::string CalibrationFolder::Name(int sample) const {
  std::string name;
  for (int input = 0; input < std::ssize(pieces_); ++input) {
    const auto& [path, slice] = PieceOf(input, sample);
    name += Text(input > 0 ? ", " : "", path, slice > 0 ? Text("[", *slice, "]") : "");
  }
  return name;
}

Status CalibrationFolder::Fill(int sample, Interpreter& interpreter, const Console& console) {
  std::ostream nowhere(nullptr);
  const bool is_first = !std::exchange(is_shaped_, true);
  const Console notes = is_first ? console : Console{nowhere, nowhere};
  files_.clear();
  for (int input = 0; input < interpreter.input_count(); ++input) {
    const Piece& piece = PieceOf(input, sample);
    BATON_ASSIGN_OR_RETURN(
        InputFile file,
        piece.slice
            ? ReadSlice(interpreter, input, piece,
                        is_first && DeclarationOf(interpreter, input).has_open_dimensions, notes)
            : ReadInputFile(interpreter, input, piece.path, options_, metadata_[input], notes));
    files_.push_back(std::move(file));
  }
  if (is_first) BATON_RETURN_IF_ERROR(ResizeToFit(interpreter, files_, notes));
  return StoreInputFiles(interpreter, files_, options_, metadata_, notes);
}

}  // namespace baton::cli
