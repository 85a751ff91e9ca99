#include <algorithm>
#include <utility>
#include <vector>

#include "base/as_text.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "base/paths.h"
#include "cli/classes.h"
#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/formats/deflate.h"
#include "cli/formats/labels.h"
#include "cli/formats/npy.h"
#include "cli/joined.h"
#include "cli/result_files.h"
#include "cli/summary.h"
#include "import/foreign_files.h"
#include "runtime/interpreter_impl.h"

namespace baton::cli {
namespace {

using Labels = std::vector<std::string>;

constexpr int kDefaultTop = 5;

Result<Labels> ReadLabels(const std::string& path) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, MapFile(path));
  BATON_RETURN_IF_ERROR(CheckNotLfsPointer(AsText(file.span()), path));
  Result<Labels> labels = ParseLabels(AsText(file.span()));
  if (!labels.ok()) return Within(path, labels.status());
  return labels;
}

// The model's own labels. Those from `file` replace them, or if there are none, may be any
// output's.
std::vector<OutputMetadata> AssignLabels(std::vector<OutputMetadata> outputs, const Labels& file) {
  const bool packed = std::ranges::any_of(outputs, [](const OutputMetadata& output) {
    return !output.axis_labels.empty() || !output.value_labels.empty();
  });
  for (OutputMetadata& output : outputs) {
    for (Labels* labels : {&output.axis_labels, &output.value_labels}) {
      std::ranges::transform(*labels, labels->begin(), CleanLabel);
      if (!file.empty() && !labels->empty()) *labels = file;
    }
    if (!packed) output.axis_labels = file;
  }
  return outputs;
}

// An output's best classes, or why the labels from `source` do not fit it. Only the model itself
// can say that labels run along the last of several axes.
Result<std::string> Classify(const Interpreter& interpreter, int index, const Labels& labels,
                             const std::string& source, bool along_last_axis, int top,
                             const Console& console) {
  const Tensor output = interpreter.output(index);
  const std::string name = OutputName(interpreter, index);
  const std::string heading = interpreter.output_count() > 1 ? Text(name, ":\n") : "";
  const int64_t classes = ClassCount(output);
  if (const std::optional<Labels> fitted = FitLabels(labels, classes)) {
    if (fitted->size() != labels.size()) {
      console.Notice(source, " has ", Counted(std::ssize(labels), "label"), " and ", name, " has ",
                     Counted(classes, "score"), ", so the first ",
                     fitted->size() > labels.size() ? "score" : "label",
                     " is taken for a background class");
    }
    return heading + BestClasses(output, *fitted, top);
  }
  if (along_last_axis && classes > 0 && output.shape().size() > 2 &&
      output.shape().back() == std::ssize(labels)) {
    return heading + CommonestClasses(output, labels, top);
  }
  return InvalidArgument(name, " (", TypeAndShape(output), ") has ", Counted(classes, "score"));
}

// The classes of each output that has labels which fit, and a summary of any other.
Result<std::string> DescribeOutputs(const Interpreter& interpreter,
                                    const std::vector<OutputMetadata>& packed, const Labels& file,
                                    const RunOptions& options, const Console& console) {
  const std::vector<OutputMetadata> outputs = AssignLabels(packed, file);
  const std::string source = options.labels.value_or("the model's metadata");
  std::string text;
  std::vector<std::string> misfits;
  bool labelled = false;
  for (int i = 0; i < interpreter.output_count(); ++i) {
    const auto& [axis_labels, value_labels] = outputs[i];
    if (axis_labels.empty() || interpreter.output(i).bytes().empty()) {
      text += SummaryLine(interpreter, i, value_labels);
      labelled |= !axis_labels.empty() || !value_labels.empty();
      continue;
    }
    const Result<std::string> classes =
        Classify(interpreter, i, axis_labels, source, !packed[i].axis_labels.empty(),
                 options.top.value_or(kDefaultTop), console);
    text += classes.ok() ? *classes : SummaryLine(interpreter, i);
    labelled |= classes.ok();
    if (!classes.ok()) misfits.emplace_back(classes.status().message());
  }
  if (labelled) return text;
  if (options.labels) {
    return InvalidArgument(source, " has ", Counted(std::ssize(file), "label"), " but ",
                           Joined(misfits, " and "));
  }
  if (!misfits.empty()) {
    console.Notice("the model's own labels do not fit: ", Joined(misfits, " and "));
  } else if (options.top) {
    console.Notice("--top needs --labels, since the model has none of its own");
  }
  return text;
}

std::string OutputPath(const std::string& folder, int index) {
  return PathIn(folder, Text("output_", index, ".npy"));
}

Status SaveOutputs(const Interpreter& interpreter, const std::string& folder) {
  // Each string is padded to the longest, which may take far more memory than the run did.
  const MemoryBudget::Scope limited(Interpreter::Impl::Of(interpreter).model->budget.get());
  std::vector<SharedBytes> padded;
  std::vector<ResultFile> files;
  for (int i = 0; i < interpreter.output_count(); ++i) {
    const Tensor output = interpreter.output(i);
    const Shape shape(output.shape());
    if (output.type() == DataType::kString) {
      Result<Buffer> file = NpyOfStrings(shape, output.data<const std::string_view>());
      if (!file.ok()) return Within(Text("saving ", OutputName(interpreter, i)), file.status());
      files.push_back({OutputPath(folder, i), "", padded.emplace_back(*std::move(file)).span()});
      continue;
    }
    Result<std::string> header = NpyHeader(output.type(), shape);
    if (!header.ok()) return Within(OutputName(interpreter, i), header.status());
    files.push_back({OutputPath(folder, i), *std::move(header), output.bytes()});
  }
  return WriteResults(files);
}

}  // namespace

Status RunCommand(const ModelOptions& model, const RunOptions& options, const Console& console) {
  BATON_ASSIGN_OR_RETURN(LoadedModel loaded, Load(model, MissingInputs::kError, console));
  Interpreter& interpreter = loaded.interpreter;
  Labels labels;
  if (options.labels) {
    BATON_ASSIGN_OR_RETURN(labels, ReadLabels(*options.labels));
  }
  if (options.output_dir) {
    BATON_RETURN_IF_ERROR(CreateFolder(*options.output_dir));
    BATON_RETURN_IF_ERROR(CheckWritable(OutputPath(*options.output_dir, 0)));
  }

  BATON_RETURN_IF_ERROR(interpreter.Invoke());

  const std::vector<OutputMetadata> packed =
      OrNoMetadata(ReadOutputMetadata(loaded.model, model.signature.value_or(""), Inflate),
                   interpreter.output_count(), console);
  BATON_ASSIGN_OR_RETURN(const std::string text,
                         DescribeOutputs(interpreter, packed, labels, options, console));
  if (options.output_dir) BATON_RETURN_IF_ERROR(SaveOutputs(interpreter, *options.output_dir));
  console.out << text;
  return {};
}

}  // namespace baton::cli
