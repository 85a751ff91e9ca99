#pragma once

#include <optional>
#include <string>

#include "baton/status.h"
#include "cli/console.h"
#include "cli/load.h"

namespace baton::cli {

struct RunOptions {
  std::optional<std::string> output_dir;
  std::optional<std::string> labels;
  std::optional<int> top;
};

struct DumpOptions {
  bool invoke = false;
};

struct BenchOptions {
  std::optional<int> runs;
  bool no_profile = false;
  std::optional<std::string> report;
  std::optional<std::string> trace;
};

struct ExplainOptions {
  bool json = false;
  std::optional<std::string> html;
};

struct DiffCommandOptions {
  std::optional<std::string> repro;
};

struct CompileOptions {
  std::string output;
};

struct QuantizeCommandOptions {
  std::string calibration;
  std::string output;
  std::string activations = "int8";
};

struct OpsOptions {
  bool json = false;
};

Status RunCommand(const ModelOptions& model, const RunOptions& options, const Console& console);
Status DumpCommand(const ModelOptions& model, const DumpOptions& options, const Console& console);
Status BenchCommand(const ModelOptions& model, const BenchOptions& options, const Console& console);
Status ExplainCommand(const ModelOptions& model, const ExplainOptions& options,
                      const Console& console);
// Whether the backends agree with the reference.
Result<bool> DiffCommand(const ModelOptions& model, const DiffCommandOptions& options,
                         const Console& console);
Status CompileCommand(const ModelOptions& model, const CompileOptions& options,
                      const Console& console);
Status QuantizeCommand(const ModelOptions& model, const QuantizeCommandOptions& options,
                       const Console& console);
void OpsCommand(const OpsOptions& options, const Console& console);
void DevicesCommand(const Console& console);

}  // namespace baton::cli
