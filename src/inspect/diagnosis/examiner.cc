#include "inspect/diagnosis/examiner.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "backend/reference_backend.h"
#include "base/errors.h"
#include "inspect/diagnosis/partition_operands.h"
#include "runtime/cache/would_recur.h"
#include "runtime/delegation/partition_step.h"

namespace baton {
namespace {

// Every operand of a trial is alive at once, so these bound its memory and its planning.
constexpr size_t kMaxListsInATrial = 128;
constexpr int64_t kMaxBytesInATrial = int64_t{64} << 20;

// What one backend runs of one graph, in three degrees of detail.
struct Caseload {
  std::vector<NodeList> nodes;
  std::vector<NodeList> kernels;
  std::vector<NodeList> stages;
  std::vector<PartitionStep*> partitions;  // An accelerator's, for each stage.
};

class CaseloadSorter {
 public:
  CaseloadSorter(const Subgraph& subgraph, const Recording& recording, Suspects suspects,
                 Examination& counts)
      : subgraph_(subgraph), recording_(recording), counts_(counts) {
    for (const auto& step : subgraph.steps()) {
      if (auto* partition = dynamic_cast<PartitionStep*>(step.get())) {
        EndHostStage();
        AddPartition(*partition);
      } else if (suspects == Suspects::kAllBackends) {
        AddHostStep(step->info());
      }
    }
    EndHostStage();
  }

  std::map<int, Caseload> Take() && { return std::move(caseloads_); }

 private:
  // A trial starts with the state of a first run, so the recording must have too.
  bool CanTry(int node) const {
    const auto has_other_state = [&](TensorId id) {
      return id != kNoTensor && recording_.graph().tensors[id].is_variable &&
             (recording_.whole().uses[id] > 1 || subgraph_.role() != Subgraph::Role::kEntry);
    };
    return recording_.has(node) &&
           std::ranges::none_of(recording_.graph().nodes[node].inputs, has_other_state);
  }

  // Returns whether all can be tried.
  bool AddNodes(const NodeList& nodes, Caseload& caseload) {
    const auto triable = std::ranges::count_if(nodes, [&](int node) { return CanTry(node); });
    for (int node : nodes) {
      if (CanTry(node)) caseload.nodes.push_back({node});
    }
    counts_.checked_nodes += static_cast<int>(triable);
    counts_.unchecked_nodes += static_cast<int>(std::ssize(nodes) - triable);
    return triable == std::ssize(nodes);
  }

  void AddPartition(PartitionStep& partition) {
    Caseload& caseload = caseloads_[partition.accelerator()];
    if (!AddNodes(partition.nodes(), caseload)) return;
    for (const KernelInfo& kernel : partition.program().kernels()) {
      NodeList fused;
      for (int node : kernel.nodes) fused.push_back(partition.nodes()[node]);
      std::ranges::sort(fused);
      fused.erase(std::unique(fused.begin(), fused.end()), fused.end());
      if (fused.size() > 1) caseload.kernels.push_back(std::move(fused));
    }
    caseload.stages.push_back(partition.nodes());
    caseload.partitions.push_back(&partition);
  }

  void AddHostStep(const StepInfo& step) {
    NodeList nodes;
    for (const Node* node : step.nodes) {
      nodes.push_back(static_cast<int>(node - subgraph_.graph().nodes.data()));
    }
    const Standing standing = subgraph_.placements()[nodes.front()].standing;
    if (standing == Standing::kInterpreted) return EndHostStage();
    Caseload& caseload = caseloads_[kHost];
    if (!AddNodes(nodes, caseload)) return EndHostStage();
    // The oracle's own kernel would only agree with itself, and slowly.
    if (step.algorithm == kReferenceAlgorithm) caseload.nodes.pop_back();
    if (nodes.size() > 1) caseload.kernels.push_back(nodes);
    if (standing == Standing::kDynamic || standing == Standing::kStateful) return EndHostStage();
    host_stage_.insert(host_stage_.end(), nodes.begin(), nodes.end());
  }

  void EndHostStage() {
    std::ranges::sort(host_stage_);
    if (host_stage_.size() > 1) caseloads_[kHost].stages.push_back(host_stage_);
    host_stage_.clear();
  }

  const Subgraph& subgraph_;
  const Recording& recording_;
  Examination& counts_;
  std::map<int, Caseload> caseloads_;
  NodeList host_stage_;
};

// Puts one backend on trial for one graph.
class Examiner {
 public:
  Examiner(const Subgraph& subgraph, const Recording& recording, int backend,
           std::vector<Finding>& findings)
      : graph_(subgraph.index()),
        backend_(backend),
        recording_(recording),
        options_{subgraph.environment().backends.delegate(backend),
                 subgraph.environment().threads->size()},
        referee_(RefereeOf(subgraph.environment(), recording, backend)),
        findings_(findings) {}

  Status Run(const Caseload& caseload) {
    const size_t before = findings_.size();
    BATON_RETURN_IF_ERROR(TryAll(caseload.nodes));
    if (findings_.size() == before) BATON_RETURN_IF_ERROR(TryAll(caseload.kernels));
    if (findings_.size() > before) return {};
    if (backend_ == kHost) return TryAll(caseload.stages);
    for (PartitionStep* partition : caseload.partitions) {
      BATON_ASSIGN_OR_RETURN(const std::optional<Fault> fault, TryAsPlaced(*partition));
      if (fault) BATON_RETURN_IF_ERROR(Report(partition->nodes(), *fault));
    }
    return {};
  }

 private:
  using Faults = std::vector<std::optional<Fault>>;

  // A fault may show only in the first run, or only once that has left something behind.
  int runs() const { return backend_ == kHost ? 1 : 2; }

  int64_t OutputBytes(const NodeList& nodes) const {
    int64_t bytes = 0;
    for (TensorId id : recording_.graph().nodes[nodes.back()].outputs) {
      bytes += recording_.tensors()[id].bytes();
    }
    return bytes;
  }

  Status TryAll(std::span<const NodeList> lists) {
    while (!lists.empty()) {
      size_t count = 0;
      for (int64_t bytes = 0;
           count < std::min(lists.size(), kMaxListsInATrial) && bytes < kMaxBytesInATrial;) {
        bytes += OutputBytes(lists[count++]);
      }
      Faults faults(count);
      BATON_RETURN_IF_ERROR(Try(lists.first(count), faults));
      for (size_t i = 0; i < count; ++i) {
        if (faults[i]) BATON_RETURN_IF_ERROR(Report(lists[i], *faults[i]));
      }
      lists = lists.subspan(count);
    }
    return {};
  }

  Status Try(std::span<const NodeList> lists, std::span<std::optional<Fault>> faults) const {
    BATON_ASSIGN_OR_RETURN(Trial trial, Trial::Create(recording_, lists, options_));
    for (int run = 0; run < runs(); ++run) {
      if (const Status status = trial.Run(); !status.ok()) {
        if (lists.size() == 1) {
          faults.front() = Failure(status);
          return {};
        }
        const size_t half = lists.size() / 2;
        BATON_RETURN_IF_ERROR(Try(lists.first(half), faults.first(half)));
        return Try(lists.subspan(half), faults.subspan(half));
      }
      for (size_t i = 0; i < lists.size(); ++i) {
        if (faults[i]) continue;
        BATON_ASSIGN_OR_RETURN(faults[i],
                               referee_.Judge(lists[i], trial.inputs(i), trial.outputs(i)));
      }
    }
    return {};
  }

  // The very program that the interpreter runs, which a fresh one might differ from.
  Result<std::optional<Fault>> TryAsPlaced(PartitionStep& partition) const {
    std::optional<Fault> fault;
    if (DigestOfNodes(recording_.whole(), graph_, partition.nodes()) != partition.digest()) {
      BATON_RETURN_IF_ERROR(Try({&partition.nodes(), 1}, {&fault, 1}));  // It has other shapes.
      return fault;
    }
    // Other data at other addresses goes first, in case the delegate holds on to either.
    BATON_ASSIGN_OR_RETURN(const PartitionOperands decoy,
                           PartitionOperands::Copy(recording_, partition));
    decoy.Shuffle();
    std::ignore = decoy.RunOn(partition);
    BATON_ASSIGN_OR_RETURN(const PartitionOperands operands,
                           PartitionOperands::Copy(recording_, partition));
    for (int run = 0; run < runs() && !fault; ++run) {
      if (Status status = operands.RunOn(partition); !status.ok()) return Failure(status);
      BATON_ASSIGN_OR_RETURN(fault,
                             referee_.Judge(partition.nodes(), operands.inputs, operands.outputs));
    }
    return fault;
  }

  static Fault Failure(const Status& status) {
    return {.event = std::string(status.message()), .would_recur = WouldRecur(status)};
  }

  // First drops ever shorter stretches of the nodes, for as long as the rest are still wrong.
  Status Report(NodeList nodes, Fault fault) {
    for (size_t length = nodes.size() / 2; length > 0; length /= 2) {
      for (size_t start = 0; start < nodes.size() && length < nodes.size();) {
        NodeList rest = nodes;
        rest.erase(rest.begin() + start, rest.begin() + std::min(start + length, rest.size()));
        std::optional<Fault> still;
        BATON_RETURN_IF_ERROR(Try({&rest, 1}, {&still, 1}));
        if (still) {
          nodes = std::move(rest);
          fault = *std::move(still);
        } else {
          start += length;
        }
      }
    }
    const auto culprit = std::ranges::find_if(nodes, [&](int node) {
      return std::ranges::count(recording_.graph().nodes[node].outputs, fault.tensor) > 0;
    });
    findings_.push_back(
        {graph_, backend_, nodes, culprit != nodes.end() ? *culprit : nodes.back(), fault});
    return {};
  }

  int graph_;
  int backend_;
  const Recording& recording_;
  Trial::Options options_;
  Referee referee_;
  std::vector<Finding>& findings_;
};

}  // namespace

Referee RefereeOf(const Environment& environment, const Recording& recording, int backend) {
  const Precision precision = backend == kHost
                                  ? Precision::kFloat32
                                  : environment.backends.accelerator(backend).precision();
  return {recording, precision, environment.threads->size()};
}

Result<Examination> Examine(Interpreter::Impl& interpreter, std::span<const Recording> recordings,
                            Suspects suspects) {
  interpreter.cancelled = false;  // A Cancel between two runs has no effect on the next either.
  Examination examination;
  for (const Subgraph& subgraph : interpreter.subgraphs) {
    if (subgraph.role() == Subgraph::Role::kEntry && &subgraph != &interpreter.selected()) continue;
    const Recording& recording = recordings[subgraph.index()];
    for (const auto& [backend, caseload] :
         CaseloadSorter(subgraph, recording, suspects, examination).Take()) {
      BATON_RETURN_IF_ERROR(
          WithinGraph(subgraph.index(),
                      Examiner(subgraph, recording, backend, examination.findings).Run(caseload)));
    }
  }
  std::ranges::stable_sort(examination.findings, {}, [](const Finding& finding) {
    return std::tuple(finding.graph, finding.culprit);
  });
  return examination;
}

}  // namespace baton
