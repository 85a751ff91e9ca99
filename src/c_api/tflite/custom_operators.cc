#include "c_api/tflite/custom_operators.h"

#include <memory>
#include <utility>

#include "base/errors.h"
#include "runtime/custom_node_impl.h"

namespace baton::tflite_api {

class CustomOperators::Kernel final : public CustomKernel {
 public:
  Kernel(CustomOperators& owner, Callbacks callbacks, std::span<const std::byte> options)
      : owner_(owner), callbacks_(std::move(callbacks)), options_(options) {}

  Status Prepare(CustomNode& node) override { return Forward(&NodeContext::Prepare, node); }
  Status Run(CustomNode& node) override { return Forward(&NodeContext::Run, node); }

 private:
  Status Forward(Status (NodeContext::*method)(CustomNode&), CustomNode& node) try {
    return (ContextOf(node).*method)(node);
  } catch (...) {
    Status status = StatusOfException();
    // That code would become kTfLiteDelegateError.
    return status.code() == StatusCode::kBackendFailure ? InvalidArgument(status.message())
                                                        : status;
  }

  NodeContext& ContextOf(const CustomNode& node) {
    const Operands& operands = CustomNode::Impl::OperandsOf(node);
    return owner_.nodes_
        .try_emplace(&operands.node(), callbacks_, operands, options_, owner_.environment_)
        .first->second;
  }

  CustomOperators& owner_;
  Callbacks callbacks_;
  std::span<const std::byte> options_;
};

CustomKernelFactory CustomOperators::FactoryFor(Callbacks callbacks) {
  return [this, callbacks = std::move(callbacks)](std::span<const std::byte> options) {
    return Result<std::unique_ptr<CustomKernel>>(
        std::make_unique<Kernel>(*this, callbacks, options));
  };
}

}  // namespace baton::tflite_api
