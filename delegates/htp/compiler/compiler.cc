#include "delegates/htp/compiler/compiler.h"

#include <chrono>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/compiler/encoding.h"
#include "delegates/htp/compiler/folding.h"
#include "delegates/htp/compiler/islands/rewrites.h"
#include "delegates/htp/compiler/lowering.h"
#include "delegates/htp/compiler/scheduling/allocation.h"
#include "delegates/htp/compiler/scheduling/parallelization.h"

namespace baton::htp {
namespace {

// Logs each stage as it starts, and as it ends unless it fails.
class Stages {
 public:
  explicit Stages(const Logger& log) : log_(log) {}

  void Start(std::string_view name) {
    if (!name_.empty()) Complete();
    log_(LogLevel::kDetail, Text("Starting stage: ", name_ = name));
    start_ = Clock::now();
  }

  void Complete() const {
    const auto taken = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start_);
    log_(LogLevel::kDetail, Text("Completed stage: ", name_, " (", taken.count(), " us)"));
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Logger& log_;
  std::string_view name_;
  Clock::time_point start_;
};

// Of those that move the fewest bytes to and from DDR, the first.
Result<Schedule> AllocateBest(const Network& network, const std::vector<Sequence>& sequences,
                              const Options& options) {
  // A spilled byte is written and read back, and its fill is among the others.
  const auto cost = [](const Schedule& one) { return one.traffic.spilled + one.traffic.filled; };
  std::optional<Schedule> best;
  for (const Sequence& sequence : sequences) {
    Result<Schedule> schedule = Allocate(network, sequence, options);
    if (!schedule.ok() && !best) return schedule;
    if (!schedule.ok()) break;  // The later ones keep even more alive.
    if (!best || cost(*schedule) < cost(*best)) best = *std::move(schedule);
  }
  // From here on, addresses must not have wrapped.
  if (best->ddr_bytes <= kMostBytes) return *std::move(best);
  return ResourceExhausted("it needs ", best->ddr_bytes, " bytes of DDR; htp's limit is ",
                           kMostBytes);
}

}  // namespace

Result<SharedBytes> CompilePartition(const Graph& partition, const Options& options,
                                     const Logger& log) {
  Stages stages(log);
  stages.Start("Graph Preparation Initializing");
  BATON_ASSIGN_OR_RETURN(const Graph graph, KeepWhole(partition));
  TensorTable tensors = MakeTensorTable(graph);
  BATON_ASSIGN_OR_RETURN(Network network, Lower(graph, tensors, options));

  stages.Start("Graph Transformations and Optimizations");
  if (options.level >= Level::kResident) FoldCopies(network);

  stages.Start("Graph Sequencing for Target");
  BATON_ASSIGN_OR_RETURN(const std::vector<Sequence> sequences, ProposeSequences(network, options));

  stages.Start("VTCM Allocation");
  BATON_ASSIGN_OR_RETURN(const Schedule schedule, AllocateBest(network, sequences, options));

  stages.Start("Parallelization Optimization");
  std::vector<Command> commands = Parallelize(schedule.steps, options);

  stages.Start("Finalizing Graph Sequence");
  BATON_ASSIGN_OR_RETURN(Buffer binary, Encode(network, schedule, std::move(commands)));

  stages.Start("Completion");
  Seal({binary.data(), static_cast<size_t>(binary.size())});
  stages.Complete();

  log(LogLevel::kDetail,
      Text("Peak VTCM use: ", schedule.vtcm_bytes, " of ", options.vtcm_bytes, " bytes"));
  log(LogLevel::kDetail, Text("Bytes filled: ", schedule.traffic.filled));
  log(LogLevel::kDetail, Text("Bytes spilled: ", schedule.traffic.spilled));
  return SharedBytes(std::move(binary));
}

}  // namespace baton::htp
