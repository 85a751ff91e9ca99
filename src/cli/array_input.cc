#include "cli/array_input.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/ascii.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "cli/describe.h"
#include "cli/formats/npz.h"
#include "cli/joined.h"
#include "inspect/elements.h"

namespace baton::cli {
namespace {

std::optional<std::string> MemberFor(const Interpreter& interpreter, int input,
                                     const std::vector<std::string>& names) {
  auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return interpreter.FindInput(name) == input; });
  if (found == names.end()) found = std::ranges::find(names, Text("arr_", input));
  if (found == names.end()) return {};
  return *found;
}

Result<Array> ReadMember(const Interpreter& interpreter, int input, const SharedBytes& file) {
  constexpr size_t kNamesShown = 10;
  BATON_ASSIGN_OR_RETURN(std::vector<std::string> names, ListNpz(file.span()));
  if (names.empty()) return InvalidArgument("it is a ZIP archive that holds no .npy file");
  const std::optional<std::string> name =
      names.size() == 1 ? names[0] : MemberFor(interpreter, input, names);
  if (!name) {
    const char* more = names.size() > kNamesShown ? ", ..." : "";
    names.resize(std::min(names.size(), kNamesShown));
    std::ranges::transform(names, names.begin(), Quoted);
    return InvalidArgument("none of its arrays has this input's name; they are ",
                           Joined(names, ", "), more);
  }
  Result<Array> array = ReadNpz(file, *name);
  if (!array.ok()) return Within(Text("array ", Quoted(*name)), array.status());
  return array;
}

// Only from the types that NumPy and PyTorch choose unasked. Any other was meant, so bytes for a
// float input are pixels that nobody has scaled. Floats for a quantized input could be real numbers
// or stored ones.
bool Converts(DataType from, const Tensor& to) {
  const Elements target(to.type(), {}, to.scale());
  if (!target.integral() && !kEveryFloatType.contains(to.type())) return false;
  switch (from) {
    case DataType::kInt64:
      return true;
    case DataType::kInt32:
      return target.integral();
    case DataType::kFloat64:
      return !target.quantized();
    case DataType::kFloat32:
      return !target.integral();
    default:
      return false;
  }
}

template <typename T>
double LoadAsDouble(const Array& array, int64_t index) {
  T value;
  std::memcpy(&value, array.bytes.data() + index * sizeof(T), sizeof(T));
  return static_cast<double>(value);
}

double NumberAt(const Array& array, int64_t index) {
  switch (array.type) {
    case DataType::kInt64:
      return LoadAsDouble<int64_t>(array, index);
    case DataType::kInt32:
      return LoadAsDouble<int32_t>(array, index);
    case DataType::kFloat64:
      return LoadAsDouble<double>(array, index);
    default:
      return LoadAsDouble<float>(array, index);
  }
}

// An integer must stay exact. A float may be rounded, but not to infinity.
bool StoreFaithfully(const Elements& elements, int64_t index, double value) {
  constexpr double kExactInDouble = 0x1p53;
  if (elements.integral() && (std::isnan(value) || std::abs(value) >= kExactInDouble)) return false;
  elements.Set(index, value);
  const double stored = elements.Get(index);
  return elements.integral() ? stored == value : std::isinf(stored) == std::isinf(value);
}

Result<Array> ConvertArray(const Array& array, DataType type) {
  const int64_t count = array.shape.elements();
  BATON_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(StorageBytes(type, count)));
  const Elements elements(type, {buffer.data(), static_cast<size_t>(buffer.size())});
  for (int64_t i = 0; i < count; ++i) {
    const double value = NumberAt(array, i);
    if (!StoreFaithfully(elements, i, value)) {
      return InvalidArgument("its element ", i, " is ", Formatted("%.15g", value), ", which ", type,
                             " cannot hold");
    }
  }
  return Array{type, array.shape, SharedBytes(std::move(buffer))};
}

}  // namespace

std::vector<int> InputsInArchive(const Interpreter& interpreter, const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return {};
  // Whatever is wrong with the file is reported when it is read.
  const Result<SharedBytes> file = MapFile(path);
  if (!file.ok() || !IsNpz(file->span())) return {};
  const Result<std::vector<std::string>> names = ListNpz(file->span());
  std::vector<int> inputs;
  for (int input = 0; names.ok() && input < interpreter.input_count(); ++input) {
    if (MemberFor(interpreter, input, *names)) inputs.push_back(input);
  }
  return inputs;
}

Result<Array> ReadArrayFor(const Interpreter& interpreter, int input, const SharedBytes& file,
                           const std::string& path, const Console& console) {
  Result<Array> array = IsNpz(file.span()) ? ReadMember(interpreter, input, file) : ReadNpy(file);
  if (!array.ok()) return Within(path, array.status());
  const Tensor tensor = interpreter.input(input);
  if (array->type == tensor.type()) return array;

  const Status mismatch = Mismatch(tensor, path, TypeAndShape(*array));
  if (!Converts(array->type, tensor)) return mismatch;
  Result<Array> converted = ConvertArray(*array, tensor.type());
  if (!converted.ok()) return Within(mismatch.message(), converted.status());
  console.Notice("converted ", path, " from ", array->type, " to ", tensor.type(), " for ",
                 InputName(interpreter, input));
  return converted;
}

std::optional<Shape> WithBatchAxis(const Shape& array, const Shape& input) {
  if (array.rank() + 1 != input.rank() || input[0] != 1) return {};
  const Shape batched = array.Extended(input.rank());
  // One that starts with a 1 of its own more likely lacks some other axis.
  if (batched != input && array[0] == 1) return {};
  return batched;
}

}  // namespace baton::cli
