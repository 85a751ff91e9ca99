#include "delegates/plugin/adapter.h"

#include <cstdarg>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backend/accelerator.h"
#include "base/ascii.h"
#include "base/errors.h"
#include "delegates/plugin/call.h"
#include "delegates/plugin/graph_view.h"
#include "delegates/plugin/program.h"
#include "graph/excerpt.h"

namespace baton::plugin {
namespace {

// Gathers a plugin's verdicts on the nodes of a view.
struct Ballot {
  static void Accept(const BatonPluginVerdicts* verdicts, int32_t node) {
    Record(verdicts, node, "");
  }

  BATON_PLUGIN_PRINTF(3)
  static void Refuse(const BatonPluginVerdicts* verdicts, int32_t node, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    static_cast<Ballot*>(verdicts->context)->trap.Run([&] {
      const std::string reason = FormatLine(format, arguments);
      Record(verdicts, node, reason.empty() ? "the plugin refused it without saying why" : reason);
    });
    va_end(arguments);
  }

  static void Record(const BatonPluginVerdicts* verdicts, int32_t node, std::string refusal) {
    std::vector<std::string>& refusals = static_cast<Ballot*>(verdicts->context)->refusals;
    if (node >= 0 && node < std::ssize(refusals)) refusals[node] = std::move(refusal);
  }

  std::vector<std::string> refusals;
  Trap trap;
};

class PluginAccelerator final : public Accelerator {
 public:
  PluginAccelerator(std::shared_ptr<const Device> device, std::string fingerprint,
                    Precision precision)
      : device_(std::move(device)), fingerprint_(std::move(fingerprint)), precision_(precision) {}

  std::string name() const override { return table().name; }
  std::string description() const override { return Text(name(), " (plugin)"); }
  std::string fingerprint() const override { return fingerprint_; }
  Precision precision() const override { return precision_; }

  // A plugin can be asked only about whole nodes.
  Support Supports(Op /*op*/, DataType /*type*/) const override { return Support::kNone; }

  std::string node_name() const override {
    std::string words;
    bool starts_word = true;
    for (char c : name()) {
      if (IsAlphanumeric(c)) words += starts_word ? ToUpper(c) : c;
      starts_word = !IsAlphanumeric(c);
    }
    return Text("Baton", words, "Delegate");
  }

  std::vector<Verdict> Validate(const Graph& graph) const override {
    std::vector<Verdict> verdicts;
    std::vector<int> shown;
    for (const Status& status : CheckShowable(graph)) {
      if (status.ok()) shown.push_back(static_cast<int>(verdicts.size()));
      verdicts.push_back({std::string(status.message())});
    }
    if (shown.empty()) return verdicts;

    const Result<Excerpt> excerpt =
        Excerpt::Of({graph, MakeTensorTable(graph), CountUses(graph)}, shown);
    if (!excerpt.ok()) return {graph.nodes.size(), {std::string(excerpt.status().message())}};
    const GraphView view(excerpt->graph);
    const std::vector<std::string> refusals = Ask(view.get());
    for (int node = 0; node < std::ssize(refusals); ++node) {
      std::string& refusal = verdicts[shown[view.OriginalOf(node)]].refusal;
      if (refusal.empty()) refusal = refusals[node];
    }
    return verdicts;
  }

  Result<std::unique_ptr<Program>> Compile(const Graph& partition,
                                           const Logger& log) const override {
    return MakeProgram(device_, partition, log, [&](auto* graph, void** program, auto* call) {
      return table().compile(device_->delegate.get(), graph, program, call);
    });
  }

  Result<std::unique_ptr<Program>> Restore(const Graph& partition, const SharedBytes& saved,
                                           const Logger& log) const override {
    if (table().restore == nullptr) return Unimplemented("the plugin cannot restore programs");
    return MakeProgram(device_, partition, log, [&](auto* graph, void** program, auto* call) {
      return table().restore(device_->delegate.get(), graph, saved.data(), saved.span().size(),
                             program, call);
    });
  }

 private:
  const BatonPlugin& table() const { return device_->library.table; }

  std::vector<std::string> Ask(const BatonPluginGraph& graph) const {
    Ballot ballot;
    ballot.refusals.resize(graph.node_count, "the plugin gave no verdict on it");
    const BatonPluginVerdicts verdicts = {sizeof(verdicts), &ballot, Ballot::Accept,
                                          Ballot::Refuse};
    table().validate(device_->delegate.get(), &graph, &verdicts);
    ballot.trap.Rethrow();
    return std::move(ballot.refusals);
  }

  std::shared_ptr<const Device> device_;
  std::string fingerprint_;
  Precision precision_;
};

Result<std::shared_ptr<const Device>> OpenDevice(Library library, const DelegateOptions& options) {
  std::vector<const char*> values;
  for (std::string_view key : library.option_keys()) {
    const auto setting = options.settings.find(std::string(key));
    values.push_back(setting != options.settings.end() ? setting->second.c_str() : nullptr);
  }
  const BatonPluginSettings settings = {
      sizeof(settings), static_cast<BatonPluginPrecision>(options.precision), values.data()};
  auto device = std::make_shared<Device>(std::move(library));
  const BatonPlugin& table = device->library.table;
  BATON_RETURN_IF_ERROR(device->delegate.Make(
      table.destroy, [&](void** made, auto* call) { return table.create(&settings, made, call); }));
  return std::shared_ptr<const Device>(std::move(device));
}

Result<Precision> PrecisionOf(const Device& device, Precision allowed) {
  const BatonPlugin& table = device.library.table;
  if (table.precision == nullptr) return allowed;
  if (table.precision(device.delegate.get()) == kBatonPluginPrecisionFloat32)
    return Precision::kFloat32;
  if (allowed == Precision::kFloat16) return allowed;
  return InvalidArgument("it computes in less than float32, which needs the precision fp16");
}

Result<std::string> FingerprintOf(const Device& device, const DelegateOptions& options) {
  const Library& library = device.library;
  const char* reported = library.table.fingerprint(device.delegate.get());
  if (reported == nullptr) return BackendFailure("its fingerprint is null");
  Hasher hasher;
  hasher.Add(reported).Add(library.content).Add(static_cast<int>(options.precision));
  for (const auto& [key, value] : options.settings) hasher.Add(key).Add(value);
  return Text(hasher.Finish());
}

Result<Delegate> Adapt(Library library, const DelegateOptions& options) {
  BATON_ASSIGN_OR_RETURN(std::shared_ptr<const Device> device,
                         OpenDevice(std::move(library), options));
  BATON_ASSIGN_OR_RETURN(const Precision precision, PrecisionOf(*device, options.precision));
  BATON_ASSIGN_OR_RETURN(std::string fingerprint, FingerprintOf(*device, options));
  return std::make_shared<PluginAccelerator>(std::move(device), std::move(fingerprint), precision);
}

}  // namespace

Result<Delegate> Open(Library library, const DelegateOptions& options) {
  const std::string where = Text("cannot open the plugin ", library.table.name);
  Result<Delegate> delegate = Adapt(std::move(library), options);
  if (!delegate.ok()) return Within(where, delegate.status());
  return delegate;
}

}  // namespace baton::plugin
