#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "base/ascii.h"
#include "base/errors.h"
#include "baton/inspect.h"
#include "cli/commands.h"
#include "cli/formats/report.h"
#include "cli/machine.h"
#include "cli/measure.h"
#include "cli/result_files.h"
#include "inspect/amounts.h"

namespace baton::cli {
namespace {

constexpr size_t kKernelsShown = 15;

std::string Duration(double microseconds) {
  return microseconds < 1000 ? Formatted("%.1f us", microseconds)
                             : Formatted("%.2f ms", microseconds / 1000);
}

std::string GmacsPerSecond(int64_t multiply_accumulates, double microseconds) {
  if (multiply_accumulates == 0 || microseconds == 0) return "-";
  return Formatted("%.1f", static_cast<double>(multiply_accumulates) / microseconds / 1000);
}

std::string Overview(const std::string& path, const Statistics& statistics, double load_time,
                     const Timings& invoke) {
  return Text(                                                                                  //
      "Model    ", WithoutControlCodes(path), " (", ScaledBytes(statistics.model_bytes), ", ",  //
      ScaledWork(statistics.multiply_accumulates), " a run)\n",                                 //
      "Backend  ", statistics.backend, ", ", Counted(statistics.threads, "thread"), "\n",       //
      "Arena    ", ScaledBytes(statistics.arena_bytes), "\n",                                   //
      "Load     ", Duration(load_time), "\n",                                                   //
      "Invoke   min ", Duration(invoke.min), ", median ", Duration(invoke.median), ", mean ",
      Duration(invoke.mean), ", max ", Duration(invoke.max), " in ", Counted(invoke.count, "run"),
      "\nSpeed    ", GmacsPerSecond(statistics.multiply_accumulates, invoke.median), " GMAC/s\n");
}

// The slowest `limit` kernels. The name goes last, because a fused kernel's can be long.
std::string KernelTable(std::vector<KernelTimings> kernels, size_t limit) {
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const KernelTimings& kernel) { return kernel.timings.median; });
  double total = 0;
  for (const KernelTimings& kernel : kernels) total += kernel.timings.median;
  const size_t hidden = kernels.size() - std::min(limit, kernels.size());
  kernels.resize(kernels.size() - hidden);

  int shape_width = 6;
  int algorithm_width = 9;
  for (const auto& [kernel, timings] : kernels) {
    shape_width = std::max(shape_width, static_cast<int>(Text(kernel.output_shape).size()));
    algorithm_width = std::max(algorithm_width, static_cast<int>(kernel.algorithm.size()));
  }
  const auto row = [&](const std::array<std::string, 6>& cells) {
    return Formatted("%10s  %6s  %7s  %-*s  %-*s  %s\n", cells[0].c_str(), cells[1].c_str(),
                     cells[2].c_str(), shape_width, cells[3].c_str(), algorithm_width,
                     cells[4].c_str(), cells[5].c_str());
  };
  const auto share = [&](double time) {
    return Formatted("%.1f%%", total > 0 ? 100 * time / total : 0);
  };

  std::string table = row({"Median", "Share", "GMAC/s", "Output", "Algorithm", "Kernel"});
  double rest = total;
  for (const auto& [kernel, timings] : kernels) {
    table += row({Duration(timings.median), share(timings.median),
                  GmacsPerSecond(kernel.multiply_accumulates, timings.median),
                  Text(kernel.output_shape), kernel.algorithm, Printable(kernel.name)});
    rest -= timings.median;
  }
  if (hidden > 0) {
    table += row({Duration(rest), share(rest), "", "", "", Text(hidden, " more; see --verbose")});
  }
  return table;
}

}  // namespace

Status BenchCommand(const ModelOptions& model, const BenchOptions& options,
                    const Console& console) {
  BATON_ASSIGN_OR_RETURN(LoadedModel loaded, Load(model, MissingInputs::kRandom, console));
  if (options.report) BATON_RETURN_IF_ERROR(CheckWritable(*options.report));
  if (options.trace) BATON_RETURN_IF_ERROR(CheckWritable(*options.trace));
  if (loaded.model.has_state()) console.Notice("the model's state carries over from run to run");

  BATON_ASSIGN_OR_RETURN(const Measurements measurements,
                         Measure(loaded.interpreter, options.runs, !options.no_profile, console));
  const Statistics statistics = GetStatistics(loaded.interpreter);
  std::ostream& out = TextBeside({options.report, options.trace}, console);
  out << Overview(model.path, statistics, loaded.load_microseconds, measurements.invoke);

  std::vector<ResultFile> files;
  if (options.report) {
    files.push_back({*options.report,
                     ReportJson(model.path, statistics, measurements, ProbeMachine(model.path))});
  }
  if (const auto& kernels = measurements.kernels) {
    out << "\n" << KernelTable(*kernels, model.verbose ? kernels->size() : kKernelsShown);
    if (options.trace) files.push_back({*options.trace, TraceJson(*kernels)});
  }
  out.flush();
  return WriteResults(files);
}

}  // namespace baton::cli
