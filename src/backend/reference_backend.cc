#include "backend/reference_backend.h"

#include "backend/host_backend.h"
#include "baton/delegate.h"
#include "kernels/reference/kernels.h"

namespace baton {
namespace {

class ReferenceStep final : public Step {
 public:
  explicit ReferenceStep(const Operands& node)
      : Step(FusedInfo({&node.node()}, node.node(), kReferenceAlgorithm)),
        kernel_(*reference::FindKernel(node.op())) {
    info_.scratch_bytes = kernel_.ScratchBytes(node);
  }

  Status Run(const RunContext& run) override {
    return kernel_.Run({*info_.principal, run.tensors, run.scratch});
  }

 private:
  const reference::Kernel& kernel_;
};

class ReferenceBackend final : public HostBackend {
 public:
  std::string name() const override { return "reference"; }

  Support Supports(Op /*op*/, DataType /*type*/) const override { return Support::kPlain; }

  Result<Steps> Prepare(std::span<const Node* const> nodes,
                        const PrepareContext& context) const override {
    Steps steps;
    for (const Node* node : nodes) steps.push_back(MakeReferenceStep({*node, context.tensors}));
    return steps;
  }
};

}  // namespace

std::unique_ptr<Step> MakeReferenceStep(const Operands& node) {
  return std::make_unique<ReferenceStep>(node);
}

Delegate ReferenceDelegate() { return std::make_shared<ReferenceBackend>(); }

}  // namespace baton
