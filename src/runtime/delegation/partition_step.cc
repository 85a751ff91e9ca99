#include "runtime/delegation/partition_step.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "runtime/environment.h"

namespace baton {

Digest DigestOfNodes(const ShapedGraph& whole, int graph_index, std::span<const int> nodes) {
  Hasher hasher;
  hasher.Add(graph_index);
  for (int index : nodes) {
    const Node& node = whole.graph.nodes[index];
    hasher.Add(index).Add(static_cast<int>(node.op));
    for (TensorId id : node.inputs) {
      if (id == kNoTensor) continue;
      const TensorView& tensor = whole.tensors[id];
      hasher.Add(id).Add(tensor.shape.dims()).Add(static_cast<int>(tensor.storage));
      if (tensor.storage == Storage::kPrepared) {
        hasher.Add(Digest::Of({tensor.data, static_cast<size_t>(tensor.bytes())}));
      }
    }
  }
  return hasher.Finish();
}

PartitionStep::PartitionStep(Subgraph& subgraph, int accelerator, std::vector<int> nodes,
                             const Excerpt& excerpt)
    : Step({}),
      subgraph_(subgraph),
      accelerator_(accelerator),
      nodes_(std::move(nodes)),
      inputs_(excerpt.graph.inputs.size()),
      outputs_(excerpt.graph.outputs.size()) {
  for (int index : nodes_) info_.nodes.push_back(&subgraph.graph().nodes[index]);
  for (TensorId id : excerpt.graph.inputs) info_.inputs.push_back(excerpt.sources[id]);
  for (TensorId id : excerpt.graph.outputs) info_.outputs.push_back(excerpt.sources[id]);
  for (size_t id = 0; id < excerpt.sources.size(); ++id) {
    if (excerpt.graph.tensors[id].constant) constants_.push_back(excerpt.sources[id]);
  }
}

Result<std::unique_ptr<PartitionStep>> PartitionStep::Create(Subgraph& subgraph,
                                                             const ShapedGraph& whole,
                                                             int accelerator,
                                                             std::vector<int> nodes) {
  Environment& environment = subgraph.environment();
  BATON_ASSIGN_OR_RETURN(const Excerpt excerpt, Excerpt::Of(whole, nodes));
  auto step = std::make_unique<PartitionStep>(subgraph, accelerator, std::move(nodes), excerpt);
  step->digest_ = DigestOfNodes(whole, subgraph.index(), step->nodes_);
  BATON_ASSIGN_OR_RETURN(Cache::Instance instance,
                         environment.cache.Obtain(environment.backends.accelerator(accelerator),
                                                  excerpt.graph, step->digest_));
  step->program_ = std::move(instance.program);
  step->executor_ = std::move(instance.executor);
  step->times_.resize(step->program_->kernels().size());
  return step;
}

Status PartitionStep::Keep(const ShapedGraph& whole) const {
  Environment& environment = subgraph_.environment();
  BATON_ASSIGN_OR_RETURN(Excerpt excerpt, Excerpt::Of(whole, nodes_));
  environment.cache.Keep(environment.backends.accelerator(accelerator_), std::move(excerpt.graph),
                         digest_, program_);
  return {};
}

Status PartitionStep::Compute(std::span<const std::byte* const> inputs,
                              std::span<std::byte* const> outputs) {
  const Environment& environment = subgraph_.environment();
  return executor_->Run(
      {.inputs = inputs,
       .outputs = outputs,
       .threads = *environment.threads,
       .cancelled = environment.cancelled,
       .times = environment.observer != nullptr ? times_ : std::span<KernelSpan>()});
}

Status PartitionStep::Run(const RunContext& run) {
  for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = run.tensors[info_.inputs[i]].data;
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i] = run.tensors[info_.outputs[i]].data;
  outcome_ = Compute(inputs_, outputs_);
  if (outcome_.ok()) return {};
  Environment& environment = subgraph_.environment();
  if (environment.cancelled) return {StatusCode::kCancelled, ""};

  std::string message =
      Text(environment.backends.accelerator(accelerator_).name(), " failed to run the ",
           Counted(std::ssize(nodes_), "node"), " from ",
           DescribeNode(subgraph_.graph(), *info_.nodes.front()), ": ", outcome_.message());
  if (environment.allow_fallback) {
    Exclusions failed;
    for (int node : nodes_) {
      failed[{accelerator_, subgraph_.index(), node}] =
          Text("its partition failed in a run: ", outcome_.message());
    }
    environment.backends.Exclude(failed);
    message += "; the next run uses the next backend";
  }
  return BackendFailure(message);
}

}  // namespace baton
