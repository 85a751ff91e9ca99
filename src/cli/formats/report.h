// The JSON files that `baton bench` and `baton diff` write.
#pragma once

#include <span>
#include <string>

#include "baton/diagnosis.h"
#include "baton/inspect.h"
#include "cli/machine.h"
#include "cli/measure.h"

namespace baton::cli {

// The report.json that edge benchmarking farms collect.
std::string ReportJson(const std::string& model_path, const Statistics& statistics,
                       const Measurements& measurements, const Machine& machine);

// The typical run in Chrome's trace event format.
std::string TraceJson(std::span<const KernelTimings> kernels);

// How the "source" in a reproducer's case.json starts.
inline constexpr char kCaseSource[] = "baton diff: ";

// The case.json of a case folder: what the case shows, and the tolerance of each output.
std::string CaseJson(const Reproducer& reproducer, const std::string& description);

}  // namespace baton::cli
