#include "inspect/diagnosis/verification.h"

#include <optional>
#include <vector>

#include "base/errors.h"
#include "inspect/diagnosis/wording.h"
#include "inspect/elements.h"

namespace baton {

Status ApplyExclusions(Interpreter::Impl& interpreter, const Exclusions& exclusions) {
  interpreter.backends.Exclude(exclusions);
  return interpreter.selected().Refresh();
}

// A node that moves can change what is fused around it, and its new backend may be wrong too.
Result<Exclusions> MoveWrongNodes(Interpreter::Impl& interpreter,
                                  std::span<const Recording> recordings) {
  Exclusions moved;
  while (true) {
    BATON_ASSIGN_OR_RETURN(const Examination examination,
                           Examine(interpreter, recordings, Suspects::kAccelerators));
    const size_t before = moved.size();
    for (const Finding& finding : examination.findings) {
      const Recording& recording = recordings[finding.graph];
      const std::string culprit =
          DescribeNode(recording.graph(), recording.graph().nodes[finding.culprit]);
      for (int node : finding.nodes) {
        moved[{finding.backend, finding.graph, node}] =
            Text("it failed verification: ", node == finding.culprit
                                                 ? DescribeFault(finding, recording)
                                                 : Text("with it, ", culprit, " is wrong"));
      }
    }
    if (examination.unchecked_nodes > 0) {
      interpreter.log(LogLevel::kWarning,
                      Text("could not verify ", Counted(examination.unchecked_nodes, "node"),
                           " that the sample does not reach"));
    }
    if (moved.size() == before) return moved;
    BATON_RETURN_IF_ERROR(ApplyExclusions(interpreter, moved));
  }
}

Digest QuestionAbout(Interpreter::Impl& interpreter, std::string_view question, Sample sample) {
  Hasher hasher;
  hasher.Add(question).Add(interpreter.backends.Fingerprint()).Add(interpreter.selected_index());
  for (const auto& [excluded, reason] : interpreter.backends.exclusions()) {
    hasher.Add(excluded.accelerator).Add(excluded.graph).Add(excluded.node);
  }
  const Subgraph& entry = interpreter.selected();
  for (TensorId id : entry.graph().inputs) {
    const TensorView& input = entry.tensors()[id];
    hasher.Add(input.shape.dims());
    if (sample == Sample::kInputs) hasher.Add(Digest::Of(Elements(input).bytes()));
  }
  return hasher.Finish();
}

Result<int> VerifyDelegates(Interpreter& interpreter, Sample sample) {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  BATON_RETURN_IF_ERROR(impl.selected().Refresh());
  if (impl.backends.accelerator_count() == 0) return 0;

  const Digest question = QuestionAbout(impl, "Which nodes are wrong?", sample);
  std::optional<Exclusions> moved = impl.cache.Recall(question);
  if (moved) {
    BATON_RETURN_IF_ERROR(ApplyExclusions(impl, *moved));
  } else {
    BATON_ASSIGN_OR_RETURN(const std::vector<Recording> recordings,
                           Record(impl, CpuDelegate(), sample));
    BATON_ASSIGN_OR_RETURN(moved, MoveWrongNodes(impl, recordings));
    impl.cache.Remember(question, *moved);
  }
  impl.log(LogLevel::kDetail, Text("verification moved ", Counted(std::ssize(*moved), "node")));
  return static_cast<int>(moved->size());
}

}  // namespace baton
