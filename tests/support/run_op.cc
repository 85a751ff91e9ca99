#include "tests/support/run_op.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <iomanip>
#include <utility>

#include "base/errors.h"
#include "export/tflite.h"
#include "graph/op_definition.h"
#include "import/import.h"
#include "tests/support/allocations.h"
#include "tests/support/runner.h"

namespace baton::test {
namespace {

using ::testing::PrintToString;

// How the numbers of an Array are laid out in a tensor.
struct Codec {
  size_t size;
  void (*store)(long double number, std::byte* to);
  long double (*load)(const std::byte* from);
};

template <typename T>
constexpr Codec kCodec = {
    sizeof(T),
    [](long double number, std::byte* to) {
      const auto element = static_cast<T>(number);
      EXPECT_TRUE(std::is_floating_point_v<T> || element == number)
          << Name(DataTypeOf<T>()) << " cannot hold " << number;
      std::memcpy(to, &element, sizeof(T));
    },
    [](const std::byte* from) -> long double { return *reinterpret_cast<const T*>(from); }};

Codec CodecOf(DataType type) {
  using enum DataType;
  // clang-format off
  switch (type) {
    case kFloat32: case kComplex64: return kCodec<float>;
    case kFloat64: case kComplex128: return kCodec<double>;
    case kInt8: return kCodec<int8_t>;
    case kInt16: return kCodec<int16_t>;
    case kInt32: case kResource: return kCodec<int32_t>;
    case kInt64: return kCodec<int64_t>;
    case kUint16: case kFloat16: case kBfloat16: return kCodec<uint16_t>;
    case kUint32: return kCodec<uint32_t>;
    case kUint64: return kCodec<uint64_t>;
    default: return kCodec<uint8_t>;
  }
  // clang-format on
}

std::vector<std::byte> Encode(const Array& array) {
  const Codec codec = CodecOf(array.encoding.type);
  std::vector<std::byte> bytes(array.elements.size() * codec.size);
  EXPECT_EQ(std::ssize(bytes), StorageBytes(array.encoding.type, array.shape.elements()))
      << "the elements do not fill the shape of " << PrintToString(array);
  for (size_t i = 0; i < array.elements.size(); ++i) {
    codec.store(array.elements[i], &bytes[i * codec.size]);
  }
  return bytes;
}

Numbers Decode(DataType type, std::span<const std::byte> bytes) {
  const Codec codec = CodecOf(type);
  Numbers numbers;
  for (size_t at = 0; at < bytes.size(); at += codec.size)
    numbers.push_back(codec.load(&bytes[at]));
  return numbers;
}

// One way to run a node.
struct Trial {
  const char* name;
  Delegate (*delegate)();
  size_t first_constant = SIZE_MAX;
  bool exported = false;
};

constexpr Trial kTrials[] = {{"the reference", ReferenceDelegate},
                             {"the CPU", CpuDelegate},
                             {"the CPU with constant later inputs", CpuDelegate, 1},
#ifdef BATON_IMPORT_TFLITE
                             {"an exported file", ReferenceDelegate, SIZE_MAX, true},
#endif
                             {"constant folding", CpuDelegate, 0}};

// An interpreter whose inputs are filled. Only an export needs the outputs' `shapes`.
Result<Interpreter> Load(const OpCall& call, const std::vector<Encoding>& outputs,
                         const std::vector<Shape>& shapes, const Trial& trial) {
  GraphBuilder builder;
  std::vector<TensorId> ids;
  std::vector<const Array*> fed;
  for (const std::optional<Array>& input : call.inputs) {
    if (!input) {
      ids.push_back(kNoTensor);
    } else if (input->constant || ids.size() >= trial.first_constant) {
      ids.push_back(builder.Constant(input->shape, input->encoding, Encode(*input)));
    } else {
      ids.push_back(builder.Input(input->shape, input->encoding));
      fed.push_back(&*input);
    }
  }
  const std::vector<TensorId> results =
      builder.AddWithOutputs(call.op, ids, call.attributes,
                             outputs.empty() ? std::vector{builder.encoding(ids.at(0))} : outputs);
  Graph graph = builder.Build(results);
  if (trial.exported) {
    for (size_t i = 0; i < results.size(); ++i) graph.tensors[results[i]].shape = shapes[i];
  }
  BATON_ASSIGN_OR_RETURN(const Model model,
                         trial.exported ? ExportAndLoad(graph) : MakeModel(std::move(graph)));
  BATON_ASSIGN_OR_RETURN(
      Interpreter interpreter,
      Interpreter::Create(model, {.delegates = {trial.delegate()}, .threads = 1}));
  for (int i = 0; i < std::ssize(fed); ++i) {
    SetInput(interpreter, i, fed[i]->encoding.type, Encode(*fed[i]));
  }
  return interpreter;
}

Status CheckOutputs(const Interpreter& interpreter, const std::vector<Array>& wanted,
                    double tolerance) {
  const auto close = [&](long double a, long double b) {
    return a == b || std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b));
  };
  for (int i = 0; i < std::ssize(wanted); ++i) {
    const Tensor output = interpreter.output(i);
    const Array found = {wanted[i].encoding, Shape(output.shape()),
                         Decode(output.type(), output.bytes())};
    if (found.shape != wanted[i].shape ||
        !std::ranges::equal(found.elements, Decode(output.type(), Encode(wanted[i])), close)) {
      return InvalidArgument("output ", i, " is ", PrintToString(found));
    }
  }
  return {};
}

// The exporter's own tests say for which operators and options this is the right answer.
bool IsBeyondTflite(const Status& status) {
  return status.code() == StatusCode::kUnimplemented &&
         status.message().find("TFLite lacks") != std::string_view::npos;
}

Status CheckGives(const OpCall& call, const Trial& trial, const std::vector<Array>& wanted,
                  double tolerance) {
  std::vector<Encoding> encodings(wanted.size());
  std::ranges::transform(wanted, encodings.begin(), &Array::encoding);
  std::vector<Shape> shapes(wanted.size());
  std::ranges::transform(wanted, shapes.begin(), &Array::shape);
  Result<Interpreter> loaded = Load(call, encodings, shapes, trial);
  if (trial.exported && IsBeyondTflite(loaded.status())) return {};
  BATON_ASSIGN_OR_RETURN(Interpreter interpreter, std::move(loaded));
  BATON_RETURN_IF_ERROR(interpreter.Invoke());
  BATON_RETURN_IF_ERROR(CheckOutputs(interpreter, wanted, tolerance));

  // A fresh arena holds zeros, which would hide a kernel that leaves some output unwritten.
  // What follows from constants or shapes is written only once.
  if (interpreter.input_count() > 0 && FindDefinition(call.op)->kind != OpKind::kReadsShapes) {
    for (int i = 0; i < interpreter.output_count(); ++i) {
      std::ranges::fill(interpreter.output(i).bytes(), std::byte{0x5a});
    }
  }
  Status status;
  if (CountAllocations([&] { status = interpreter.Invoke(); }) > 0 && status.ok()) {
    return InvalidArgument("the second run allocates");
  }
  return Within("the second run",
                status.ok() ? CheckOutputs(interpreter, wanted, tolerance) : status);
}

// Matches a call for which `check` succeeds in each trial.
class TrialMatcher {
 public:
  using is_gtest_matcher = void;  // NOLINT(readability-identifier-naming)
  using Check = std::function<Status(const OpCall&, const Trial&)>;

  TrialMatcher(std::string description, std::span<const Trial> trials, Check check)
      : description_(std::move(description)), trials_(trials), check_(std::move(check)) {}

  bool MatchAndExplain(const OpCall& call, std::ostream* out) const {
    return std::ranges::all_of(trials_, [&](const Trial& trial) {
      const Status status = check_(call, trial);
      if (!status.ok() && out != nullptr)
        *out << "\nbut in " << trial.name << ": " << status.message();
      return status.ok();
    });
  }
  void DescribeTo(std::ostream* out) const { *out << description_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not: " << description_; }

 private:
  std::string description_;
  std::span<const Trial> trials_;
  Check check_;
};

}  // namespace

Array Floats(const Shape& shape, const Numbers& elements) { return {{}, shape, elements}; }

Array Int32s(const Shape& shape, const Numbers& elements) {
  return {{DataType::kInt32}, shape, elements};
}

Array Stored(const Encoding& encoding, const Shape& shape, const Numbers& elements) {
  return {encoding, shape, elements};
}

Array Reals(const Encoding& encoding, const Shape& shape, const Numbers& reals) {
  Array array = {encoding, shape, reals};
  for (long double& element : array.elements) {
    element = element / encoding.quantization.scale() + encoding.quantization.zero_point();
  }
  return array;
}

Array Constant(Array array) {
  array.constant = true;
  return array;
}

Array Indices(const Numbers& elements) {
  return Constant(Int32s({std::ssize(elements)}, elements));
}

std::vector<Encoding> RealEncodings() {
  return {{}, Int8(0.25, -3), Uint8(0.25, 120), Int16(0.25)};
}

Result<Model> ExportAndLoad(const Graph& graph) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, ExportTflite(graph));
  BATON_ASSIGN_OR_RETURN(Module module, Import(file, "the export"));
  return MakeModel(std::move(module));
}

OpCall RunOp(Op op, const std::vector<std::optional<Array>>& inputs, const Attributes& attributes) {
  return {op, inputs, attributes};
}

::testing::Matcher<const OpCall&> Gives(const Array& output, double tolerance) {
  return GivesAll({output}, tolerance);
}

::testing::Matcher<const OpCall&> GivesAll(const std::vector<Array>& outputs, double tolerance) {
  return TrialMatcher(Text("gives ", PrintToString(outputs), " within ", tolerance), kTrials,
                      [=](const OpCall& call, const Trial& trial) {
                        return CheckGives(call, trial, outputs, tolerance);
                      });
}

::testing::Matcher<const OpCall&> Refuses(StatusCode code, const std::string& text,
                                          const std::vector<Encoding>& outputs) {
  const auto check = [=](const OpCall& call, const Trial& trial) -> Status {
    Result<Interpreter> interpreter = Load(call, outputs, {}, trial);
    const Status status = interpreter.ok() ? interpreter->Invoke() : interpreter.status();
    if (status.ok()) return InvalidArgument("it runs");
    if (status.code() == code && status.message().find(text) != std::string_view::npos) return {};
    return Within(Text("code ", static_cast<int>(status.code())), status);
  };
  return TrialMatcher(Text("fails with code ", static_cast<int>(code), " and \"", text, "\""),
                      std::span(kTrials).first(2), check);
}

void PrintTo(const Array& array, std::ostream* out) {
  *out << Text(array.encoding.type, " ", array.shape) << std::setprecision(9);
  for (long double element : array.elements) *out << " " << element;
}

void PrintTo(const OpCall& call, std::ostream* out) {
  *out << Name(call.op) << " of " << PrintToString(call.inputs);
}

}  // namespace baton::test
