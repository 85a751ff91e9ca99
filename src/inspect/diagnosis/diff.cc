#include <utility>

#include "base/errors.h"
#include "baton/diagnosis.h"
#include "export/tflite.h"
#include "inspect/diagnosis/wording.h"

namespace baton {
namespace {

Result<Reproducer::Value> ValueOf(const TensorView& tensor, double tolerance) {
  if (!kNumberTypes.contains(tensor.type())) {
    return Unimplemented("it would have an input or output of type ", tensor.type());
  }
  return Reproducer::Value{tensor.type(),
                           {tensor.shape.begin(), tensor.shape.end()},
                           {tensor.data, tensor.data + tensor.bytes()},
                           tolerance};
}

Result<Reproducer> Reproduce(const Finding& finding, const Recording& recording,
                             const Referee& referee) {
  BATON_ASSIGN_OR_RETURN(const Excerpt excerpt, Excerpt::Of(recording.whole(), finding.nodes));
  BATON_ASSIGN_OR_RETURN(const SharedBytes model, ExportTflite(excerpt.graph));
  Reproducer reproducer = {.model = {model.span().begin(), model.span().end()}};
  for (TensorId id : excerpt.graph.inputs) {
    BATON_ASSIGN_OR_RETURN(reproducer.inputs.emplace_back(),
                           ValueOf(recording.tensors()[excerpt.sources[id]], 0));
  }
  for (TensorId id : excerpt.graph.outputs) {
    const TensorId source = excerpt.sources[id];
    const double tolerance =
        source == finding.fault.tensor ? finding.fault.tolerance : referee.LeastTolerance(source);
    BATON_ASSIGN_OR_RETURN(reproducer.outputs.emplace_back(),
                           ValueOf(recording.tensors()[source], tolerance));
  }
  return reproducer;
}

}  // namespace

Result<DiffReport> Diff(Interpreter& interpreter, const DiffOptions& options) try {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  const MemoryBudget::Scope limited(impl.model->budget.get());
  BATON_RETURN_IF_ERROR(impl.selected().Refresh());
  BATON_ASSIGN_OR_RETURN(const std::vector<Recording> recordings,
                         Record(impl, ReferenceDelegate(), options.sample));
  BATON_ASSIGN_OR_RETURN(const Examination examination,
                         Examine(impl, recordings, Suspects::kAllBackends));
  DiffReport report = {.checked_nodes = examination.checked_nodes,
                       .unchecked_nodes = examination.unchecked_nodes};
  for (const Finding& finding : examination.findings) {
    report.differences.push_back(AsDifference(finding, recordings[finding.graph], impl.backends));
  }
  if (!options.reproduce || examination.findings.empty()) return report;

  const Finding& first = examination.findings.front();
  const Recording& recording = recordings[first.graph];
  Result<Reproducer> reproducer =
      Reproduce(first, recording, RefereeOf(impl, recording, first.backend));
  if (reproducer.ok()) {
    report.reproducer = *std::move(reproducer);
  } else {
    impl.log(LogLevel::kWarning, Text("there is no reproducer: ", reproducer.status().message()));
  }
  return report;
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
