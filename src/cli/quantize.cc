#include "baton/quantize.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/ascii.h"
#include "base/errors.h"
#include "cli/calibration.h"
#include "cli/commands.h"
#include "cli/result_files.h"

namespace baton::cli {
namespace {

constexpr size_t kListedLayers = 10;
// In decibels. Below it, the error is about a third of the signal or more.
constexpr double kPoorSqnr = 10;

// A terminal gets one line that counts up, and a log a line for each quarter.
void ShowProgress(std::string_view stage, int done, int total, const Console& console) {
  const std::string line = Text(stage, ": ", done, " of ", Counted(total, "sample"));
  if (console.interactive) {
    // The cursor stays at the start, so that an error writes over the line.
    console.err << line << (done == total ? "\n" : "\r") << std::flush;
  } else if (int64_t{4} * done / total != int64_t{4} * (done - 1) / total) {
    console.err << line << "\n";
  }
}

std::string LossTable(std::string_view title, std::span<const QuantizedModel::Loss> losses) {
  std::string text = Text(title, ":\n      SQNR  Worst error\n");
  for (const auto& [name, sqnr, worst_error] : losses) {
    const std::string ratio = worst_error == 0 ? "exact" : Formatted("%.1f dB", sqnr);
    text += Formatted("%10s  %11.3g  %s\n", ratio.c_str(), worst_error, name.c_str());
  }
  return text;
}

std::string DescribeLosses(const QuantizedModel& model, int samples, bool verbose) {
  std::string text = LossTable(
      Text("Outputs against the float model's, on ", Counted(samples, "sample")), model.outputs);
  const size_t listed = std::min(model.layers.size(), verbose ? SIZE_MAX : kListedLayers);
  text += LossTable("\nLayers that lose the most, each given float inputs",
                    std::span(model.layers).first(listed));
  text += model.float_nodes.empty() ? "\nEvery node computes on integers.\n"
                                    : "\nNodes that still compute on floats:\n";
  for (const auto& [name, reason] : model.float_nodes) text += Text("  ", name, ": ", reason, "\n");
  return text;
}

Result<CalibrationFolder> OpenFolder(const Model& model, const ModelOptions& options,
                                     const std::string& path, const Console& console) {
  BATON_ASSIGN_OR_RETURN(
      const Interpreter interpreter,
      Interpreter::Create(model, {.threads = 1, .signature = options.signature}));
  return CalibrationFolder::Open(
      path, interpreter, options.inputs,
      OrNoMetadata(ReadInputMetadata(model, options.signature.value_or("")),
                   interpreter.input_count(), console),
      console);
}

}  // namespace

Status QuantizeCommand(const ModelOptions& model, const QuantizeCommandOptions& options,
                       const Console& console) {
  BATON_RETURN_IF_ERROR(CheckWritable(options.output));
  if (model.verify) console.Notice("quantize ignores --verify; give it when you run the result");
  QuantizeOptions settings = {
      .activations = options.activations == "int16" ? DataType::kInt16 : DataType::kInt8,
      .progress = [&](std::string_view stage, int done, int total) {
        ShowProgress(stage, done, total, console);
      }};
  BATON_ASSIGN_OR_RETURN(settings.interpreter, InterpreterOptionsOf(model, console));
  BATON_ASSIGN_OR_RETURN(const Model floats, OpenModel(model));
  BATON_ASSIGN_OR_RETURN(CalibrationFolder folder,
                         OpenFolder(floats, model, options.calibration, console));

  const Calibration calibration = {
      .samples = folder.size(),
      .fill = [&](int sample, Interpreter& into) { return folder.Fill(sample, into, console); },
      .name = [&](int sample) { return folder.Name(sample); }};
  BATON_ASSIGN_OR_RETURN(const QuantizedModel quantized, Quantize(floats, calibration, settings));
  BATON_RETURN_IF_ERROR(WriteResults(std::array{ResultFile{options.output, "", quantized.file}}));
  TextBeside({options.output}, console) << DescribeLosses(quantized, folder.size(), model.verbose);
  for (const QuantizedModel::Loss& output : quantized.outputs) {
    if (output.sqnr >= kPoorSqnr) continue;
    console.Tell("warning: ", output.name, " is far from the float model's",
                 options.activations == "int8" ? "; try --activations int16" : "");
  }
  console.Notice("wrote ", options.output, ": int8 weights and ", options.activations,
                 " activations, in ", Counted(std::ssize(quantized.file), "byte"));
  return {};
}

}  // namespace baton::cli
