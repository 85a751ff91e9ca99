#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/as_text.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "baton/diagnosis.h"
#include "cli/commands.h"
#include "cli/formats/npy.h"
#include "cli/formats/report.h"
#include "cli/result_files.h"

namespace baton::cli {
namespace {

constexpr size_t kDifferencesShown = 10;

// Only an earlier reproducer may be replaced, and not the one that is being read.
Status CheckFreeForCase(const std::filesystem::path& folder, const std::string& model) {
  std::error_code error;
  const auto has = [&](const char* name) { return std::filesystem::exists(folder / name, error); };
  if (!has("model.tflite") && !has("case.json") && !has("input_0.npy") && !has("output_0.npy"))
    return {};
  const Result<SharedBytes> json = MapFile(folder / "case.json");
  if (json.ok() && AsText(json->span()).find(kCaseSource) != std::string_view::npos &&
      !std::filesystem::equivalent(folder / "model.tflite", model, error)) {
    return {};
  }
  return InvalidArgument(folder.string(),
                         " holds files that the reproducer would replace; choose another folder");
}

// An earlier, larger case would leave files that look like part of this one.
void RemoveLaterFiles(const std::filesystem::path& folder, std::string_view stem, size_t count) {
  std::error_code error;
  while (std::filesystem::remove(folder / Text(stem, "_", count, ".npy"), error)) ++count;
}

Status WriteCase(const std::filesystem::path& folder, const Reproducer& reproducer,
                 const std::string& description) {
  std::vector<ResultFile> files = {{folder / "model.tflite", "", reproducer.model},
                                   {folder / "case.json", CaseJson(reproducer, description)}};
  const std::pair<std::string_view, const std::vector<Reproducer::Value>&> sides[] = {
      {"input", reproducer.inputs}, {"output", reproducer.outputs}};
  for (const auto& [stem, values] : sides) {
    for (size_t i = 0; i < values.size(); ++i) {
      BATON_ASSIGN_OR_RETURN(std::string header, NpyHeader(values[i].type, Shape(values[i].shape)));
      files.push_back({folder / Text(stem, "_", i, ".npy"), std::move(header), values[i].bytes});
    }
  }
  BATON_RETURN_IF_ERROR(CreateFolder(folder));
  BATON_RETURN_IF_ERROR(WriteResults(files));
  for (const auto& [stem, values] : sides) RemoveLaterFiles(folder, stem, values.size());
  return {};
}

std::string DescribeReport(const DiffReport& report) {
  const std::vector<Difference>& differences = report.differences;
  std::string text;
  if (differences.empty()) {
    text =
        Text("No difference from the reference in ", Counted(report.checked_nodes, "node"), ".\n");
  }
  for (size_t i = 0; i < differences.size() && i < kDifferencesShown; ++i) {
    text += Text(differences[i].description, "\n");
  }
  if (differences.size() > kDifferencesShown) {
    text += Text("and ", differences.size() - kDifferencesShown, " more\n");
  }
  if (report.unchecked_nodes > 0) {
    text += Text("Could not check ", Counted(report.unchecked_nodes, "node"),
                 " that the input did not reach, or whose state is shared.\n");
  }
  return text;
}

}  // namespace

Result<bool> DiffCommand(const ModelOptions& model, const DiffCommandOptions& options,
                         const Console& console) {
  if (options.repro) BATON_RETURN_IF_ERROR(CheckFreeForCase(*options.repro, model.path));
  BATON_ASSIGN_OR_RETURN(LoadedModel loaded, Load(model, MissingInputs::kRandom, console));
  BATON_ASSIGN_OR_RETURN(const DiffReport report,
                         Diff(loaded.interpreter,
                              {.sample = SampleOf(model), .reproduce = options.repro.has_value()}));
  console.out << DescribeReport(report) << std::flush;
  if (report.reproducer) {
    const Difference& first = report.differences.front();
    BATON_RETURN_IF_ERROR(WriteCase(*options.repro, *report.reproducer, first.description));
    console.Notice("wrote a case of ", Counted(std::ssize(first.nodes), "node"), " to ",
                   *options.repro);
  }
  return report.differences.empty();
}

}  // namespace baton::cli
