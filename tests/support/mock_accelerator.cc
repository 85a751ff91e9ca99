#include "tests/support/mock_accelerator.h"

#include <algorithm>

#include "base/as_text.h"
#include "base/errors.h"
#include "graph/verifier.h"
#include "kernels/reference/kernels.h"
#include "runtime/delegation/partition_step.h"
#include "runtime/interpreter_impl.h"

namespace baton::test {
namespace {

int IndexInFile(const Node& node) { return node.origins.front(); }

bool HoldsAny(const Graph& graph, const NodeSet& set) {
  return set && std::ranges::any_of(graph.nodes, set, IndexInFile);
}

std::string ListNodes(const Graph& graph) {
  std::string list = "nodes";
  for (const Node& node : graph.nodes) list += Text(" ", IndexInFile(node));
  return list;
}

class MockExecutor final : public Executor {
 public:
  MockExecutor(const MockAccelerator& mock, const Graph& graph)
      : mock_(mock), graph_(graph), tensors_(MakeTensorTable(graph)) {
    int64_t scratch_bytes = 0;
    for (const Node& node : graph.nodes) {
      const Operands operands(node, tensors_);
      scratch_bytes =
          std::max(scratch_bytes, reference::FindKernel(node.op)->ScratchBytes(operands));
      for (TensorId id : node.outputs) {
        tensors_[id].data = memory_.emplace_back(*Buffer::Allocate(tensors_[id].bytes())).data();
      }
    }
    scratch_ = *Buffer::Allocate(scratch_bytes);
  }

  Status Run(const Invocation& invocation) override {
    ++mock_.runs;
    const MockBehaviour& behaviour = mock_.behaviour;
    if (HoldsAny(graph_, behaviour.fails_to_run)) {
      return BackendFailure("the device was lost");
    }
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      tensors_[graph_.inputs[i]].data = const_cast<std::byte*>(invocation.inputs[i]);
    }
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      tensors_[graph_.outputs[i]].data = invocation.outputs[i];
    }
    for (const Node& node : graph_.nodes) {
      if (invocation.cancelled) return {StatusCode::kCancelled, "cancelled"};
      const Operands operands(node, tensors_, scratch_.data());
      BATON_RETURN_IF_ERROR(reference::FindKernel(node.op)->Run(operands));
      if (behaviour.after_node) BATON_RETURN_IF_ERROR(behaviour.after_node(graph_, operands));
    }
    // Kernel k claims k + 1 picoseconds.
    for (size_t k = 0; k < invocation.times.size(); ++k) {
      invocation.times[k] = {0, 1e-6 * static_cast<double>(k + 1)};
    }
    return {};
  }

 private:
  const MockAccelerator& mock_;
  const Graph& graph_;
  TensorTable tensors_;
  std::vector<Buffer> memory_;
  Buffer scratch_;
};

class MockProgram final : public Program {
 public:
  MockProgram(const MockAccelerator& mock, Graph graph, bool broken = false)
      : mock_(mock), graph_(std::move(graph)), broken_(broken) {
    kernels_.push_back({.name = "upload", .is_transfer = true});
    for (int index = 0; index < std::ssize(graph_.nodes); ++index) {
      if (index % mock.behaviour.nodes_per_kernel == 0) kernels_.emplace_back();
      KernelInfo& kernel = kernels_.back();
      kernel.name +=
          Text(kernel.name.empty() ? "" : " -> ", "op ", IndexInFile(graph_.nodes[index]));
      kernel.nodes.push_back(index);
    }
    kernels_.push_back({.name = "download", .is_transfer = true});
  }

  std::span<const KernelInfo> kernels() const override { return kernels_; }

  Result<std::unique_ptr<Executor>> Instantiate() const override {
    if (broken_) return BackendFailure("the driver rejects the binary");
    return std::make_unique<MockExecutor>(mock_, graph_);
  }

  Result<SharedBytes> Save() const override {
    if (!mock_.behaviour.can_save) return Unimplemented("it cannot save programs");
    const std::string list = ListNodes(graph_);
    return SharedBytes::CopyOf(std::as_bytes(std::span(list)));
  }

 private:
  const MockAccelerator& mock_;
  Graph graph_;
  bool broken_;
  std::vector<KernelInfo> kernels_;
};

}  // namespace

NodeSet Among(std::vector<int> nodes) {
  return [nodes = std::move(nodes)](int node) { return std::ranges::count(nodes, node) > 0; };
}

std::vector<Verdict> MockAccelerator::Validate(const Graph& graph) const {
  std::vector<Verdict> verdicts;
  for (const Node& node : graph.nodes) {
    const bool accepted = !behaviour.accepts || behaviour.accepts(IndexInFile(node));
    verdicts.push_back({accepted ? "" : Text(name(), " does not want it")});
  }
  for (const std::vector<int>& group : behaviour.groups) {
    int first = kNoNode;
    for (int index = 0; index < std::ssize(graph.nodes); ++index) {
      if (std::ranges::count(group, IndexInFile(graph.nodes[index])) == 0) continue;
      if (first == kNoNode) first = index;
      verdicts[index].group = first;
    }
  }
  return verdicts;
}

Result<std::unique_ptr<Program>> MockAccelerator::Compile(const Graph& partition,
                                                          const Logger& /*log*/) const {
  ++compilations;
  BATON_RETURN_IF_ERROR(Verify(partition));
  if (HoldsAny(partition, behaviour.fails_to_compile)) return BackendFailure("error 1002");
  if (std::ssize(partition.nodes) > behaviour.max_nodes) return BackendFailure("it is too large");
  return std::make_unique<MockProgram>(*this, partition);
}

Result<std::unique_ptr<Program>> MockAccelerator::Restore(const Graph& partition,
                                                          const SharedBytes& saved,
                                                          const Logger& /*log*/) const {
  if (AsText(saved.span()) != ListNodes(partition)) return InvalidArgument("it is another program");
  if (behaviour.refuses_to_restore) return InvalidArgument("it is for an older driver");
  ++restorations;
  return std::make_unique<MockProgram>(*this, partition,
                                       behaviour.restores_what_fails_to_instantiate);
}

std::vector<std::vector<int>> PartitionsOf(const Interpreter& interpreter, int graph) {
  std::vector<std::vector<int>> partitions;
  for (const auto& step : Interpreter::Impl::Of(interpreter).subgraphs[graph].steps()) {
    if (dynamic_cast<const PartitionStep*>(step.get()) == nullptr) continue;
    std::vector<int>& nodes = partitions.emplace_back();
    for (const Node* node : step->info().nodes) nodes.push_back(IndexInFile(*node));
  }
  return partitions;
}

}  // namespace baton::test
