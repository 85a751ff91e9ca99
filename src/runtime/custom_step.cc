// The step that runs an app's own kernel, and the view of its node that the kernel gets.

#include "base/errors.h"
#include "baton/custom_operator.h"
#include "graph/ops/interpreted.h"
#include "runtime/custom_node_impl.h"
#include "runtime/own_steps.h"

namespace baton {

int CustomNode::input_count() const { return impl_->node.input_count(); }

int CustomNode::output_count() const { return impl_->node.output_count(); }

Tensor CustomNode::input(int index) const {
  return Tensor(index >= 0 ? impl_->node.optional_input(index) : nullptr);
}

Tensor CustomNode::output(int index) const {
  return Tensor(index >= 0 && index < output_count() ? &impl_->node.output(index) : nullptr);
}

Status CustomNode::SetOutputShape(int index, std::span<const int64_t> shape) try {
  if (!output(index)) {
    return InvalidArgument("there is no output ", index, "; the node has ", output_count());
  }
  const Shape wanted(shape);
  BATON_RETURN_IF_ERROR(wanted.Check());
  TensorView& tensor = impl_->node.output(index);
  if (impl_->running == nullptr) {
    tensor.shape = wanted;
    tensor.storage = Storage::kArena;
    return {};
  }
  if (tensor.storage == Storage::kDynamic) {
    tensor.shape = wanted;
    tensor.data = nullptr;
    return impl_->running->Fit(tensor);
  }
  if (tensor.shape == wanted) return {};
  return InvalidArgument("Prepare made output ", index, " ", tensor.shape,
                         ", so Run cannot make it ", wanted);
} catch (...) {
  return StatusOfException();
}

namespace {

class CustomStep final : public OwnStep {
 public:
  CustomStep(const Operands& node, Subgraph& subgraph, std::unique_ptr<CustomKernel> kernel)
      : OwnStep(node, subgraph, "custom"),
        kernel_(std::move(kernel)),
        prepares_in_run_(HasDynamicInput(node)) {}

  Status InferShapes(const Operands& node) {
    MarkOutputsDynamic(node);
    if (prepares_in_run_) return {};
    return CustomNode::Impl{node, nullptr}.Call(*kernel_, &CustomKernel::Prepare);
  }

  Status Run(const RunContext& run) override {
    CustomNode::Impl call = {operands(run), &subgraph_};
    if (prepares_in_run_ && !shapes_.Matches(info_.inputs, run.tensors)) {
      shapes_.Forget();
      BATON_RETURN_IF_ERROR(call.Call(*kernel_, &CustomKernel::Prepare));
    }
    Status status = call.Call(*kernel_, &CustomKernel::Run);
    for (int i = 0; status.ok() && i < call.node.output_count(); ++i) {
      if (call.node.output(i).data == nullptr) {
        status = InvalidArgument("its kernel gave output ", i, " no shape");
      }
    }
    // A failure takes the outputs' memory away, and only Prepare may be able to bring it back.
    if (!status.ok()) {
      shapes_.Forget();
    } else if (prepares_in_run_ && !shapes_.Matches(info_.inputs, run.tensors)) {
      shapes_.Remember(info_.inputs, run.tensors);
    }
    return status;
  }

 private:
  std::unique_ptr<CustomKernel> kernel_;
  bool prepares_in_run_;
  ShapeWatch shapes_;
};

}  // namespace

StepOr MakeCustomStep(const Operands& node, Subgraph& subgraph) {
  const auto& custom = node.attributes<CustomAttributes>();
  if (!custom.factory) return InvalidArgument("its kernel factory is empty");
  BATON_ASSIGN_OR_RETURN(std::unique_ptr<CustomKernel> kernel,
                         custom.factory(custom.options.span()));
  if (kernel == nullptr) return InvalidArgument("its kernel factory returned null");
  auto step = std::make_unique<CustomStep>(node, subgraph, std::move(kernel));
  BATON_RETURN_IF_ERROR(step->InferShapes(node));
  return step;
}

}  // namespace baton
