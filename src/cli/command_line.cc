#include "cli/command_line.h"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/ascii.h"
#include "base/draft_file.h"
#include "base/interruption.h"
#include "base/text.h"
#include "baton/version.h"
#include "cli/commands.h"
#include "delegates/registry.h"

namespace baton::cli {
namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;
constexpr int kDifference = 3;

constexpr int kMaxThreads = 256;
constexpr int kMaxCount = 100'000'000;

constexpr char kFooter[] = R"(Examples:
  baton run model.tflite --input photo.jpg --labels labels.txt
  baton run model.tflite --input tokens=ids.npy --output-dir results
  baton bench model.tflite --threads 1 --report report.json
  baton diff model.tflite --delegate ./my_delegate.so --repro case

`baton COMMAND --help` lists a command's options.
Exit codes: 0 success; 1 a model, input or backend failed; 2 wrong usage;
3 diff found a difference.)";

// Each check returns its complaint, or nothing.
std::string CheckDelegate(const std::string& name) {
  return std::string(CheckDelegateName(name).message());
}

std::string CheckSetting(const std::string& text) {
  const size_t equals = text.find('=');
  return equals == 0 || equals == std::string::npos ? Text(Quoted(text), " is not KEY=VALUE") : "";
}

std::string CheckPrecision(const std::string& text) {
  return text == "fp32" || text == "fp16" ? "" : Text(Quoted(text), " is not fp32 or fp16");
}

std::string CheckActivations(const std::string& text) {
  return text == "int8" || text == "int16" ? "" : Text(Quoted(text), " is not int8 or int16");
}

std::string CheckMean(const std::string& text) {
  char* end = nullptr;
  const bool valid = std::isfinite(std::strtod(text.c_str(), &end)) && !text.empty() && *end == 0;
  return valid ? "" : Text(Quoted(text), " is not a number");
}

std::string CheckDeviation(const std::string& text) {
  if (std::string complaint = CheckMean(text); !complaint.empty()) return complaint;
  return std::strtod(text.c_str(), nullptr) > 0 ? "" : "it must be above 0";
}

std::string CheckPath(const std::string& path) { return path.empty() ? "the path is empty" : ""; }

// Rewrites "512M" and the like as a plain number.
std::string ExpandByteCount(std::string& text) {
  constexpr std::string_view kUnits = "KMG";
  int64_t count = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, count);
  const size_t unit = end - rest == 1 ? kUnits.find(ToUpper(*rest)) : std::string_view::npos;
  const size_t shift = unit != std::string_view::npos ? 10 * (unit + 1) : 0;
  if (error != std::errc() || (rest != end && shift == 0) || count <= 0 ||
      count > (INT64_MAX >> shift)) {
    return Text(Quoted(text), " is not a positive number of bytes, such as 500000000 or 512M");
  }
  text = Text(count << shift);
  return "";
}

// An option that may be repeated. It takes one word each time, so that MODEL may follow it.
template <typename T>
CLI::Option* AddList(CLI::App& command, const std::string& name, const std::string& kind,
                     std::vector<T>& values, const std::string& help) {
  return command.add_option(name, values, help)->option_text(kind)->allow_extra_args(false);
}

template <typename T>
CLI::Option* AddPath(CLI::App& command, const std::string& name, const std::string& kind, T& path,
                     const std::string& help) {
  return command.add_option(name, path, help)->type_name(kind)->check(CheckPath);
}

template <typename T>
CLI::Option* AddCount(CLI::App& command, const std::string& name, T& count, int min, int max,
                      const std::string& help) {
  const auto check = [min, max](std::string& text) {
    const std::optional<int> value = ParseNatural(text);
    if (!value || *value < min || *value > max) {
      return Text(Quoted(text), " is not a whole number from ", min, " to ", max);
    }
    text = Text(*value);  // CLI11 would read a leading zero as octal.
    return std::string();
  };
  return command.add_option(name, count, help)
      ->type_name("N")
      ->transform(CLI::Validator(check, ""));
}

void AddModelOptions(CLI::App& command, ModelOptions& options) {
  AddPath(command, "MODEL", "", options.path, "The model's file")->required();
  AddList(command, "--input", "[NAME=]FILE", options.inputs.files,
          "A .npy, .npz, JPEG, PNG, WAV or raw file for the next input, or for the named one")
      ->group("Inputs");
  AddList(command, "--mean", "X[,Y,Z]", options.inputs.normalization.mean,
          "Images become (pixel - mean) / std; one value, or one for each channel")
      ->delimiter(',')
      ->check(CheckMean)
      ->group("Inputs");
  AddList(command, "--std", "X[,Y,Z]", options.inputs.normalization.deviation,
          "The divisor in that formula")
      ->delimiter(',')
      ->check(CheckDeviation)
      ->group("Inputs");
  AddCount(command, "--sample-rate", options.inputs.sample_rate, 1, kMaxCount,
           "The rate in Hz that WAV files are resampled to")
      ->group("Inputs");
  command.add_option("--signature", options.signature, "The entry point, if not the main graph")
      ->type_name("KEY")
      ->group("Execution");
  AddList(command, "--delegate", "A[,B]", options.delegates,
          Text("Backends in order of preference: ", DelegateChoices(), " (default: cpu)"))
      ->delimiter(',')
      ->check(CheckDelegate)
      ->group("Execution");
  AddList(command, "--delegate-option", "KEY=VALUE", options.delegate_settings,
          "A setting of a delegate; repeat it for each")
      ->check(CheckSetting)
      ->group("Execution");
  command
      .add_option_function<std::string>(
          "--precision",
          [&options](const std::string& text) {
            options.precision = text == "fp16" ? Precision::kFloat16 : Precision::kFloat32;
          },
          "The least precision that float arithmetic may have (default: fp32)")
      ->type_name("fp32|fp16")
      ->check(CheckPrecision)
      ->group("Execution");
  command
      .add_flag("--no-fallback", options.no_fallback,
                "Fail, with each node and its reason, rather than leave work to the CPU")
      ->group("Execution");
  command
      .add_flag("--verify", options.verify,
                "Check the delegates against the CPU, and move wrong nodes off them")
      ->group("Execution");
  AddCount(command, "--threads", options.threads, 0, kMaxThreads,
           "CPU threads (default, or 0: one for each big core in the CPU quota, up to 4)")
      ->group("Execution");
  AddPath(command, "--cache-dir", "DIR", options.cache_directory,
          "Keep what delegates compile in DIR, for later loads")
      ->group("Execution");
  command
      .add_option("--max-memory", options.max_memory,
                  "Refuse a model that needs more memory; K, M or G may follow the number")
      ->type_name("BYTES")
      ->transform(CLI::Validator(ExpandByteCount, ""))
      ->group("Execution");
  command.add_flag("--verbose", options.verbose, "Print more detail")->group("Execution");
}

void AddOptions(CLI::App& command, RunOptions& options) {
  AddPath(command, "--output-dir", "DIR", options.output_dir, "Write output K to DIR/output_K.npy");
  AddPath(command, "--labels", "FILE", options.labels,
          "Print the best classes, named by the lines of FILE");
  AddCount(command, "--top", options.top, 1, kMaxCount, "How many classes to print (default: 5)");
}

void AddOptions(CLI::App& command, DumpOptions& options) {
  command.add_flag("--invoke", options.invoke, "Then run the model and print its state again");
}

void AddOptions(CLI::App& command, BenchOptions& options) {
  AddCount(command, "--runs", options.runs, 1, kMaxCount,
           "How many runs to time (default: 2 seconds' worth, at least 10)");
  AddPath(command, "--report", "FILE", options.report, "Write the results as JSON");
  CLI::Option* trace = AddPath(command, "--trace", "FILE", options.trace,
                               "Write one run as a Chrome trace, which Perfetto opens");
  command.add_flag("--no-profile", options.no_profile, "Do not time each kernel")->excludes(trace);
}

void AddOptions(CLI::App& command, CompileOptions& options) {
  AddPath(command, "-o,--output", "FILE", options.output, "The file to write")->required();
}

void AddOptions(CLI::App& command, QuantizeCommandOptions& options) {
  AddPath(command, "--calibration", "DIR", options.calibration,
          "A folder of typical inputs: .npy, .npz, JPEG, PNG or WAV files")
      ->required();
  AddPath(command, "-o,--output", "FILE", options.output, "The .tflite file to write")->required();
  command
      .add_option("--activations", options.activations, "The type of activations (default: int8)")
      ->type_name("int8|int16")
      ->check(CheckActivations);
}

void AddOptions(CLI::App& command, ExplainOptions& options) {
  command.add_flag("--json", options.json, "Print JSON instead of text");
  AddPath(command, "--html", "FILE", options.html, "Also write a page that draws the graph");
}

void AddOptions(CLI::App& command, DiffCommandOptions& options) {
  AddPath(command, "--repro", "DIR", options.repro,
          "Write a small model that shows the first difference, and its data, to DIR");
}

// No result may take the place of another, or of the model. A compiled file holds its model whole.
void CheckResultsAreApart(const CLI::App& command) {
  std::vector<const CLI::Option*> taken;
  if (command.get_name() != "compile") taken.push_back(command.get_option("MODEL"));
  for (const char* name : {"--output", "--report", "--trace", "--html"}) {
    const CLI::Option* result = command.get_option_no_throw(name);
    if (result == nullptr || result->empty()) continue;
    const std::string& path = result->results().back();
    for (const CLI::Option* other : taken) {
      if (!IsSameFile(path, other->results().back()) || DraftFile(path).is_stream()) continue;
      throw CLI::ValidationError(name, Text(path, " is also ", other->get_name()));
    }
    taken.push_back(result);
  }
}

Result<int> ExitCodeOf(const Status& status) {
  return status.ok() ? Result<int>(kSuccess) : status;
}

Result<int> ExitCodeOf(const Result<bool>& agrees) {
  if (!agrees.ok()) return agrees.status();
  return *agrees ? kSuccess : kDifference;
}

// A command that loads a model. Once every argument has been parsed, it runs and sets `outcome`.
template <typename Options, typename Outcome>
void AddCommand(CLI::App& app, const std::string& name, const std::string& help,
                Outcome (*function)(const ModelOptions&, const Options&, const Console&),
                const Console& console, Result<int>& outcome) {
  CLI::App& command = *app.add_subcommand(name, help)->group("Commands");
  const auto model = std::make_shared<ModelOptions>();
  const auto options = std::make_shared<Options>();
  AddOptions(command, *options);
  AddModelOptions(command, *model);
  command.callback([=, &command, &console, &outcome] {
    CheckResultsAreApart(command);
    outcome = ExitCodeOf(function(*model, *options, console));
  });
}

int Dispatch(int argc, const char* const* argv, const Console& console) {
  CLI::App app("Runs, inspects and times neural network models.", "baton");
  app.set_version_flag("--version", Text("baton ", Version()));
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  Result<int> outcome = kSuccess;
  AddCommand(app, "run", "Run a model once and print or save its outputs", RunCommand, console,
             outcome);
  AddCommand(app, "dump", "Print a model's tensors, nodes and arenas", DumpCommand, console,
             outcome);
  AddCommand(app, "bench", "Time a model and each of its kernels", BenchCommand, console, outcome);
  AddCommand(app, "diff", "Find the first node that a backend computes wrongly", DiffCommand,
             console, outcome);
  AddCommand(app, "explain", "Say which backend runs each node, and why the others do not",
             ExplainCommand, console, outcome);
  AddCommand(app, "compile", "Write a model and its compiled partitions as one file",
             CompileCommand, console, outcome);
  AddCommand(app, "quantize", "Write a float model as an integer .tflite file", QuantizeCommand,
             console, outcome);
  OpsOptions ops;
  app.add_subcommand("ops", "Print the operators and types that each backend runs")
      ->group("Commands")
      ->callback([&] { OpsCommand(ops, console); })
      ->add_flag("--json", ops.json, "Print JSON instead of a table");
  app.add_subcommand("devices", "List the GPUs, or say why an API is unavailable")
      ->group("Commands")
      ->callback([&] { DevicesCommand(console); });
  // Set last, or the commands would inherit it.
  app.footer(kFooter);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    console.Tell("baton: ", error.what(), "\nRun with --help for the usage.");
    return kWrongUsage;
  }
  if (app.get_subcommands().empty()) {
    console.err << app.help();
    return kWrongUsage;
  }
  if (outcome.ok()) return *outcome;
  console.Tell("baton: ", outcome.status().message());
  return kFailure;
}

// A signal that the caller ignores, as nohup does, or handles stays so.
void FinishFilesOnSignals() {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL) std::signal(signal, Interrupt);
  }
}

}  // namespace

int Main(int argc, const char* const* argv, const Console& console) noexcept {
  FinishFilesOnSignals();
  try {
    const int code = Dispatch(argc, argv, console);
    if (console.out.flush()) return code;
    // A reader that stopped early, such as `head`, is no news to the user.
    if (errno != EPIPE) console.err << "baton: cannot write to standard output\n";
  } catch (const std::bad_alloc&) {
    console.err << "baton: out of memory\n";
  } catch (const std::exception& error) {
    console.err << "baton: " << error.what() << "\n";
  }
  return kFailure;
}

}  // namespace baton::cli
