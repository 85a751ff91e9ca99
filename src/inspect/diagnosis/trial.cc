#include "inspect/diagnosis/trial.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "base/errors.h"
#include "runtime/delegation/partition_step.h"

namespace baton {

void Poison(const TensorView& output) {
  if (output.data == nullptr || !kNumberTypes.contains(output.type())) return;
  std::fill_n(output.data, output.bytes(), std::byte{0x7f});
}

Result<Trial> Trial::Create(const Recording& recording, std::span<const NodeList> lists,
                            const Options& options) {
  Trial trial(recording);
  Excerpt excerpt;
  trial.first_tensors_ = {0};
  for (const NodeList& list : lists) {
    BATON_RETURN_IF_ERROR(excerpt.Append(recording.whole(), list));
    trial.first_tensors_.push_back(static_cast<TensorId>(excerpt.sources.size()));
  }
  trial.sources_ = std::move(excerpt.sources);

  // The passes have run on these nodes already.
  auto model = std::make_shared<Model::Impl>();
  model->module.graphs.push_back(std::move(excerpt.graph));
  BATON_ASSIGN_OR_RETURN(trial.interpreter_,
                         Interpreter::Impl::Create(model, {{options.backend}, options.threads}));
  trial.interpreter_->node_by_node = options.node_by_node;
  BATON_RETURN_IF_ERROR(trial.interpreter_->selected().Refresh());
  return trial;
}

Status Trial::Run(StepObserver* observer) {
  Subgraph& subgraph = interpreter_->selected();
  subgraph.ResetVariables();
  for (TensorId id : subgraph.graph().outputs) {
    if (subgraph.tensors()[id].storage == Storage::kArena) Poison(subgraph.tensors()[id]);
  }
  for (TensorId id : subgraph.graph().inputs) {
    const TensorView& recorded = recording_->tensors()[sources_[id]];
    std::copy_n(recorded.data, recorded.bytes(), subgraph.tensors()[id].data);
  }
  Status status = interpreter_->Invoke(observer);
  for (const auto& step : subgraph.steps()) {
    const auto* partition = dynamic_cast<const PartitionStep*>(step.get());
    if (!status.ok() && partition != nullptr && !partition->outcome().ok()) {
      return {partition->outcome().code(), std::string(status.message())};
    }
  }
  return status;
}

std::vector<TrialTensor> Trial::inputs(size_t list) const {
  return Select(interpreter_->selected().graph().inputs, list);
}

std::vector<TrialTensor> Trial::outputs(size_t list) const {
  return Select(interpreter_->selected().graph().outputs, list);
}

std::vector<TrialTensor> Trial::Select(std::span<const TensorId> ids, size_t list) const {
  std::vector<TrialTensor> tensors;
  for (TensorId id : ids) {
    if (id < first_tensors_[list] || id >= first_tensors_[list + 1]) continue;
    tensors.push_back({sources_[id], interpreter_->selected().tensors()[id]});
  }
  return tensors;
}

}  // namespace baton
