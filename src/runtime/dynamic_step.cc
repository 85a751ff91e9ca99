#include "base/errors.h"
#include "graph/shape_inference.h"
#include "runtime/own_steps.h"

namespace baton {
namespace {

class DynamicStep final : public OwnStep {
 public:
  DynamicStep(const Operands& node, Subgraph& subgraph)
      : OwnStep(node, subgraph, "dynamic"), watched_(info_.inputs) {
    watched_.insert(watched_.end(), info_.outputs.begin(), info_.outputs.end());
  }

  Status Run(const RunContext& run) override {
    const Operands node = operands(run);
    BATON_RETURN_IF_ERROR(InferShapes(node));
    for (int i = 0; i < node.output_count(); ++i)
      BATON_RETURN_IF_ERROR(subgraph_.Fit(node.output(i)));
    if (!shapes_.Matches(watched_, run.tensors)) BATON_RETURN_IF_ERROR(Prepare(run));
    for (const auto& step : steps_) {
      BATON_RETURN_IF_ERROR(step->Run({run.tensors, scratch_.data(), run.threads}));
    }
    return {};
  }

 private:
  Status Prepare(const RunContext& run) {
    shapes_.Forget();
    const HostBackend& host = subgraph_.environment().backends.host();
    BATON_ASSIGN_OR_RETURN(steps_, host.Prepare(info_.nodes, subgraph_.ContextFor(run.tensors)));
    for (const auto& step : steps_)
      BATON_RETURN_IF_ERROR(scratch_.Reserve(step->info().scratch_bytes));
    shapes_.Remember(watched_, run.tensors);
    return {};
  }

  std::vector<TensorId> watched_;
  ShapeWatch shapes_;  // Those that `steps_` were made for.
  Steps steps_;
  Buffer scratch_;
};

}  // namespace

StepOr MakeDynamicStep(const Operands& node, Subgraph& subgraph) {
  MarkOutputsDynamic(node);
  return std::make_unique<DynamicStep>(node, subgraph);
}

}  // namespace baton
