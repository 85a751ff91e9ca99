#include "delegates/htp/htp_delegate.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "base/errors.h"
#include "delegates/htp/compiler/compiler.h"
#include "delegates/htp/compiler/lowering.h"
#include "delegates/htp/compiler/validation.h"
#include "delegates/htp/program.h"

namespace baton {
namespace htp {
namespace {

class HtpAccelerator final : public Accelerator {
 public:
  HtpAccelerator(const Options& options, std::string target, Connector connect)
      : options_(options), target_(std::move(target)), connect_(std::move(connect)) {}

  std::string name() const override { return "htp"; }
  std::string description() const override { return Text(name(), " (", target_, ")"); }
  std::string node_name() const override { return "BatonHtpDelegate"; }

  // Without the target, since every one runs the same context binary.
  std::string fingerprint() const override {
    return Text(kFormatVersion, " ", options_.vtcm_bytes, " ", static_cast<int>(options_.level));
  }

  Support Supports(Op op, DataType type) const override {
    const Lowering* lowering = op != Op::kCustom ? FindLowering(op) : nullptr;
    return lowering != nullptr && (kQuantizedTypes | lowering->other_inputs).contains(type)
               ? Support::kPlain
               : Support::kNone;
  }

  std::vector<Verdict> Validate(const Graph& graph) const override {
    return ValidateNodes(graph, options_);
  }

  Result<std::unique_ptr<Program>> Compile(const Graph& partition,
                                           const Logger& log) const override {
    BATON_ASSIGN_OR_RETURN(const SharedBytes binary, CompilePartition(partition, options_, log));
    return LoadProgram(binary, partition, options_, connect_);
  }

  Result<std::unique_ptr<Program>> Restore(const Graph& partition, const SharedBytes& saved,
                                           const Logger& /*log*/) const override {
    return LoadProgram(saved, partition, options_, connect_);
  }

 private:
  Options options_;
  std::string target_;
  Connector connect_;
};

// A cap that this processor exceeds is in its list. One from another architecture allows nothing.
const InstructionSet& ChooseInstructionSet() {
  const std::span sets = HostInstructionSets();
  const char* variable = std::getenv("BATON_ISA");
  const std::string_view cap = variable != nullptr ? variable : "";
  const auto capped = std::ranges::find(sets, cap, &InstructionSet::name);
  if (capped != sets.end()) return *capped;
  return cap.empty() || cap.starts_with("avx") ? sets.front() : sets.back();
}

}  // namespace

Delegate MakeDelegate(const Options& options, std::string target, Connector connect) {
  return std::make_shared<HtpAccelerator>(options, std::move(target), std::move(connect));
}

}  // namespace htp

Result<Delegate> HtpDelegate(const DelegateOptions& options) try {
  htp::Options chosen;
  bool on_hexagon = false;
  for (const auto& [key, value] : options.settings) {
    const auto refuse = [&](std::string_view wanted) {
      return InvalidArgument("the option ", Printable(key), " is ", Quoted(value), ", but must be ",
                             wanted);
    };
    const std::optional<int> number = ParseNatural(value);
    if (key == "vtcm_mb") {
      if (!number || *number > 8) return refuse("from 1 to 8, or 0 for 8");
      if (*number > 0) chosen.vtcm_bytes = int64_t{*number} << 20;
    } else if (key == "optimization_level") {
      if (!number || *number > 3) return refuse("from 0 to 3");
      chosen.level = static_cast<htp::Level>(*number);
    } else if (key == "target") {
      on_hexagon = value == "hexagon";
      if (!on_hexagon && value != "host") return refuse("host or hexagon");
    } else {
      return InvalidArgument("htp has no option ", Quoted(key));
    }
  }
  if (on_hexagon) {
    // An error and not a fallback: the target is asked for only to see that it gives the results.
    Result<htp::Connector> connect = htp::OnHexagon();
    if (!connect.ok()) return Within("target=hexagon", connect.status());
    return htp::MakeDelegate(chosen, "hexagon, under QEMU", *std::move(connect));
  }
  const htp::InstructionSet& set = htp::ChooseInstructionSet();
  return htp::MakeDelegate(chosen, Text("host, ", set.name), htp::OnHost(set.kernels));
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
