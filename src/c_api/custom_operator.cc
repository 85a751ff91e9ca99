#include "baton/c/custom_operator.h"

#include <deque>
#include <memory>
#include <vector>

#include "base/cleanup.h"
#include "baton/custom_operator.h"
#include "c_api/handles.h"
#include "c_api/scope.h"
#include "c_api/tensor_mirror.h"

namespace {

// A BatonCustomNode that shows a CustomNode during a callback. Only the first one allocates.
class NodeMirror : public BatonCustomNode {
 public:
  NodeMirror() : BatonCustomNode() {}

  Status Call(BatonError* (*callback)(void*, BatonCustomNode*), void* kernel, CustomNode& node) {
    if (struct_size == 0) Build(node);
    Show(&node);
    const Cleanup hide([this] { Show(nullptr); });
    return ToStatus(callback(kernel, this));
  }

  Status SetOutputShape(int index, std::span<const int64_t> shape) {
    if (node_ == nullptr)
      return InvalidArgument("the callback that received the node has returned");
    Status status = node_->SetOutputShape(index, shape);
    Show(node_);
    return status;
  }

 private:
  void Build(const CustomNode& node) {
    tensors_.clear();
    list_.clear();
    input_count = node.input_count();
    output_count = node.output_count();
    for (int i = 0; i < input_count; ++i) Add(TensorMirror::Side::kInput, i, node.input(i));
    for (int i = 0; i < output_count; ++i) Add(TensorMirror::Side::kOutput, i, node.output(i));
    inputs = list_.data();
    outputs = inputs + input_count;
    struct_size = sizeof(BatonCustomNode);
  }

  void Add(TensorMirror::Side side, int index, Tensor tensor) {
    const TensorMirror& mirror = tensors_.emplace_back(nullptr, side, index, tensor);
    list_.push_back(tensor ? &mirror : nullptr);
  }

  // With null, a tensor that the app has kept has no elements to reach.
  void Show(CustomNode* node) {
    node_ = node;
    for (int i = 0; i < input_count; ++i) tensors_[i].Show(node ? node->input(i) : Tensor());
    for (int i = 0; i < output_count; ++i) {
      tensors_[input_count + i].Show(node ? node->output(i) : Tensor());
    }
  }

  CustomNode* node_ = nullptr;
  // The inputs, then the outputs.
  std::deque<TensorMirror> tensors_;
  std::vector<const BatonTensor*> list_;
};

class CallbackKernel final : public CustomKernel {
 public:
  explicit CallbackKernel(const BatonCustomOperator& callbacks)
      : callbacks_(callbacks), kernel_(callbacks.context) {}

  ~CallbackKernel() override {
    if (is_created_ && callbacks_.destroy != nullptr) callbacks_.destroy(kernel_);
  }

  Status Create(std::span<const std::byte> options) {
    if (callbacks_.create == nullptr) return {};
    kernel_ = nullptr;
    BatonError* error =
        callbacks_.create(callbacks_.context, options.data(), options.size(), &kernel_);
    is_created_ = error == nullptr;
    return ToStatus(error);
  }

  Status Prepare(CustomNode& node) override {
    return node_.Call(callbacks_.prepare, kernel_, node);
  }
  Status Run(CustomNode& node) override { return node_.Call(callbacks_.run, kernel_, node); }

 private:
  BatonCustomOperator callbacks_;
  void* kernel_;
  bool is_created_ = false;
  NodeMirror node_;
};

}  // namespace

Status baton::c_api::AddCustomOperator(const BatonCustomOperator* given, ModelOptions& options) {
  BATON_ASSIGN_OR_RETURN(const auto in, ReadStruct(given, "BatonCustomOperator"));
  if (in.name == nullptr) return InvalidArgument("a custom operator's name is null");
  if (in.prepare == nullptr || in.run == nullptr) {
    return InvalidArgument("the custom operator ", Quoted(in.name), " needs both prepare and run");
  }
  const auto factory =
      [in](std::span<const std::byte> bytes) -> Result<std::unique_ptr<CustomKernel>> {
    auto kernel = std::make_unique<CallbackKernel>(in);
    BATON_RETURN_IF_ERROR(kernel->Create(bytes));
    return kernel;
  };
  if (options.custom_operators.emplace(in.name, factory).second) return {};
  return InvalidArgument("the custom operator ", Quoted(in.name), " is given twice");
}

BatonError* baton_custom_node_set_output_shape(BatonCustomNode* node, int32_t output,
                                               const int64_t* dims, int32_t rank) {
  return Guard({{node, "node"}}, [&]() -> Status {
    BATON_ASSIGN_OR_RETURN(const auto shape, ReadList(dims, rank, "dims"));
    return static_cast<NodeMirror*>(node)->SetOutputShape(output, shape);
  });
}
