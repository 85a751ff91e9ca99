#include "inspect/diagnosis/verification.h"

#include <vector>

#include "base/errors.h"
#include "inspect/diagnosis/wording.h"
#include "runtime/delegation/partition_step.h"

namespace baton {
namespace {

std::vector<const PartitionStep*> PartitionsInUse(Interpreter::Impl& interpreter) {
  std::vector<const PartitionStep*> partitions;
  for (const Subgraph& subgraph : interpreter.subgraphs) {
    if (subgraph.role() == Subgraph::Role::kEntry && &subgraph != &interpreter.selected()) continue;
    for (const auto& step : subgraph.steps()) {
      if (const auto* partition = dynamic_cast<const PartitionStep*>(step.get())) {
        partitions.push_back(partition);
      }
    }
  }
  return partitions;
}

// Any answer means yes.
Digest QuestionOfPlacement(Interpreter::Impl& interpreter) {
  Hasher hasher = QuestionAbout(interpreter, "Have these partitions passed verification?");
  for (const PartitionStep* partition : PartitionsInUse(interpreter)) {
    hasher.Add(partition->accelerator()).Add(partition->digest());
  }
  return hasher.Finish();
}

}  // namespace

void Verification::ApplyTo(Environment& environment) const {
  environment.backends.Exclude(wrong_nodes);
  environment.ExcludeForGood(lasting);
}

// A node that moves can change what is fused around it, and its new backend may be wrong too.
Result<Verification> MoveWrongNodes(Interpreter::Impl& interpreter,
                                    std::span<const Recording> recordings) {
  Verification verification;
  Exclusions& moved = verification.wrong_nodes;
  while (true) {
    BATON_ASSIGN_OR_RETURN(const Examination examination,
                           Examine(interpreter, recordings, Suspects::kAccelerators));
    const size_t before = moved.size();
    for (const Finding& finding : examination.findings) {
      const Recording& recording = recordings[finding.graph];
      const std::string culprit =
          DescribeNode(recording.graph(), recording.graph().nodes[finding.culprit]);
      for (int node : finding.nodes) {
        const Exclusions::key_type where = {finding.backend, finding.graph, node};
        moved[where] = Text("it failed verification: ",
                            node == finding.culprit ? DescribeFault(finding, recording)
                                                    : Text("with it, ", culprit, " is wrong"));
        if (finding.fault.would_recur) verification.lasting[where] = moved[where];
      }
    }
    verification.unchecked_nodes = examination.unchecked_nodes;
    if (moved.size() == before) return verification;
    verification.ApplyTo(interpreter);
    BATON_RETURN_IF_ERROR(interpreter.selected().Refresh());
  }
}

Hasher QuestionAbout(Interpreter::Impl& interpreter, std::string_view question) {
  Hasher hasher;
  hasher.Add(question).Add(interpreter.selected_index());
  for (const Shape& shape : interpreter.selected().input_shapes()) hasher.Add(shape.dims());
  return hasher;
}

Result<int> VerifyDelegates(Interpreter& interpreter, Sample sample) try {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  const MemoryBudget::Scope limited(impl.model->budget.get());
  BATON_RETURN_IF_ERROR(impl.selected().Refresh());
  if (PartitionsInUse(impl).empty()) return 0;
  const Digest question = QuestionOfPlacement(impl);
  if (impl.verified.insert(question).second && impl.cache.Recall(question)) return 0;

  BATON_ASSIGN_OR_RETURN(const std::vector<Recording> recordings,
                         Record(impl, CpuDelegate(), sample));
  BATON_ASSIGN_OR_RETURN(const Verification verification, MoveWrongNodes(impl, recordings));
  if (verification.unchecked_nodes > 0) {
    impl.log(LogLevel::kWarning,
             Text("could not verify ", Counted(verification.unchecked_nodes, "node"),
                  " that the sample does not reach"));
  } else {
    impl.cache.Remember(*impl.verified.insert(QuestionOfPlacement(impl)).first, {});
  }
  const int moved = static_cast<int>(verification.wrong_nodes.size());
  impl.log(LogLevel::kDetail, Text("verification moved ", Counted(moved, "node")));
  return moved;
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
