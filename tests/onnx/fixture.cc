#include "tests/onnx/fixture.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <string_view>

#include "base/errors.h"
#include "builder/builder.h"
#include "graph/ops/elementwise.h"
#include "runtime/model_impl.h"

namespace baton::test {
namespace {

std::vector<double> RealsOf(const Data& data) {
  ir::Builder builder({});
  return builder.Add(data).Reals().value_or(std::vector<double>());
}

std::span<const std::string_view> StringsOf(const Data& data) {
  return {reinterpret_cast<const std::string_view*>(data.constant->data()),
          static_cast<size_t>(data.shape.elements())};
}

// NumPy has no bfloat16, so ONNX's older tests store it as uint16.
bool IsStandIn(DataType stored, DataType declared) {
  return stored == DataType::kUint16 && declared == DataType::kBfloat16;
}

}  // namespace

Result<Model> Load(const std::string& file) {
  static std::deque<std::string> files;
  return Model::FromBuffer(std::as_bytes(std::span(files.emplace_back(file))));
}

std::vector<Op> OpsOf(const Model& model) {
  std::vector<Op> ops;
  for (const Node& node : Model::Impl::Of(model).module.graphs.front().nodes)
    ops.push_back(node.op);
  return ops;
}

Result<std::vector<Data>> Invoke(Interpreter& interpreter, const std::vector<Data>& inputs) {
  if (std::ssize(inputs) != interpreter.input_count()) {
    return InvalidArgument("the model takes ", Counted(interpreter.input_count(), "input"));
  }
  std::vector<InputShape> shapes;
  for (int i = 0; i < std::ssize(inputs); ++i)
    shapes.push_back({i, {inputs[i].shape.begin(), inputs[i].shape.end()}});
  BATON_RETURN_IF_ERROR(interpreter.Resize(shapes));
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const Tensor input = interpreter.input(i);
    if (input.type() != inputs[i].type && !IsStandIn(inputs[i].type, input.type()))
      return InvalidArgument("input ", i, " is ", input.type());
    std::ranges::copy(inputs[i].constant->span(), input.bytes().begin());
  }
  BATON_RETURN_IF_ERROR(interpreter.Invoke());
  std::vector<Data> outputs;
  for (int i = 0; i < interpreter.output_count(); ++i) {
    const Tensor output = interpreter.output(i);
    BATON_ASSIGN_OR_RETURN(const SharedBytes bytes, SharedBytes::CopyOf(output.bytes()));
    outputs.push_back({.type = output.type(), .shape = Shape(output.shape()), .constant = bytes});
  }
  return outputs;
}

std::string Mismatch(const Data& actual, const Data& expected) {
  if (IsStandIn(expected.type, actual.type)) {
    return Mismatch(actual,
                    {.type = actual.type, .shape = expected.shape, .constant = expected.constant});
  }
  if (actual.type != expected.type || actual.shape != expected.shape) {
    return Text("it is ", actual.type, " ", actual.shape, ", not ", expected.type, " ",
                expected.shape);
  }
  if (actual.type == DataType::kString) {
    return std::ranges::equal(StringsOf(actual), StringsOf(expected)) ? "" : "its strings differ";
  }
  const bool is_float =
      (kHalfTypes | TypeSet{DataType::kFloat32, DataType::kFloat64}).contains(actual.type);
  if (std::ranges::equal(actual.constant->span(), expected.constant->span())) return "";
  const std::vector<double> found = RealsOf(actual);
  const std::vector<double> wanted = RealsOf(expected);
  double largest = 0;
  for (double value : wanted)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  // ONNX allows 1e-7 + 1e-3 of each element. But where float32 terms cancel, as in the empty bins
  // of a spectrum, their sum is off by a rounding of the terms however small it is itself.
  const double floor = std::max(1e-7, largest * 0x1p-23);
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (found[i] == wanted[i] || (std::isnan(found[i]) && std::isnan(wanted[i]))) continue;
    if (is_float && std::isfinite(wanted[i]) &&
        std::abs(found[i] - wanted[i]) <= floor + 1e-3 * std::abs(wanted[i]))
      continue;
    return Text("element ", i, " is ", found[i], ", not ", wanted[i]);
  }
  return is_float ? "" : "its bytes differ";
}

Status Check(const Result<Model>& model, const std::vector<Trial>& trials) {
  BATON_RETURN_IF_ERROR(model.status());
  for (const Delegate& backend : {CpuDelegate(), ReferenceDelegate()}) {
    BATON_ASSIGN_OR_RETURN(Interpreter interpreter,
                           Interpreter::Create(*model, {.delegates = {backend}, .threads = 1}));
    for (const Trial& trial : trials) {
      BATON_ASSIGN_OR_RETURN(const std::vector<Data> outputs, Invoke(interpreter, trial.inputs));
      if (outputs.size() != trial.outputs.size())
        return InvalidArgument("it has ", outputs.size(), " outputs");
      for (size_t i = 0; i < outputs.size(); ++i) {
        const std::string mismatch = Mismatch(outputs[i], trial.outputs[i]);
        if (!mismatch.empty())
          return InvalidArgument("run ", &trial - trials.data(), ", output ", i, ": ", mismatch);
      }
    }
  }
  return {};
}

}  // namespace baton::test
