#include <algorithm>
#include <span>

#include "base/errors.h"
#include "graph/ops/interpreted.h"
#include "graph/types.h"
#include "passes/passes.h"

namespace baton {
namespace {

// Each level of calls takes some of the running thread's stack.
constexpr int kMaxCallDepth = 32;

// Some tensors of one graph.
struct Tensors {
  const Graph& graph;
  std::span<const TensorId> ids;

  std::string Types() const {
    std::string list;
    for (TensorId id : ids) list += Text(list.empty() ? "" : ", ", graph.tensors[id].type);
    return Text("(", list, ")");
  }
};

Status CheckTypes(int callee, std::string_view verb, const Tensors& found,
                  std::string_view wanted) {
  if (found.Types() == wanted) return {};
  return InvalidArgument("subgraph ", callee, " ", verb, " ", found.Types(), ", not ", wanted);
}

// The number of graphs that a node has to name, at the least.
size_t CalleesNeeded(Op op) {
  if (op == Op::kIf || op == Op::kWhile) return 2;
  return op == Op::kCallOnce || op == Op::kStablehloCase || op == Op::kStablehloComposite ? 1 : 0;
}

Status CheckCall(const Module& module, const Graph& graph, const Node& node) {
  const std::vector<int>& callees = node.attributes<CallAttributes>().graphs;
  if (CalleesNeeded(node.op) == 0) return InvalidArgument("this operator cannot call a subgraph");
  if (callees.size() < CalleesNeeded(node.op)) {
    return InvalidArgument("it does not say which subgraph it calls");
  }
  const bool selects = node.op == Op::kIf || node.op == Op::kStablehloCase;
  const std::string arguments = Tensors{graph, std::span(node.inputs).subspan(selects)}.Types();
  const std::string results = Tensors{graph, node.outputs}.Types();
  if (node.op == Op::kWhile && arguments != results) {
    return InvalidArgument("it takes ", arguments, " but gives ", results);
  }
  for (size_t i = 0; i < callees.size(); ++i) {
    const int index = callees[i];
    if (index < 0 || index >= std::ssize(module.graphs)) {
      return InvalidArgument("it calls subgraph ", index, ", but the model has ",
                             module.graphs.size());
    }
    const Graph& callee = module.graphs[index];
    const bool is_condition = node.op == Op::kWhile && i == 0;
    BATON_RETURN_IF_ERROR(CheckTypes(index, "takes", {callee, callee.inputs}, arguments));
    BATON_RETURN_IF_ERROR(
        CheckTypes(index, "gives", {callee, callee.outputs}, is_condition ? "(bool)" : results));
  }
  return {};
}

class CallOrder {
 public:
  explicit CallOrder(const Module& module) : module_(module), heights_(module.graphs.size()) {}

  Status Visit(int index, int depth) {
    if (heights_[index] == kOpen) return Unimplemented("subgraph ", index, " calls itself");
    if (depth + std::max(heights_[index], 1) > kMaxCallDepth) {
      return ResourceExhausted("calls nest deeper than the limit of ", kMaxCallDepth, " subgraphs");
    }
    if (heights_[index] > 0) return {};
    heights_[index] = kOpen;
    int height = 1;
    const Graph& graph = module_.graphs[index];
    for (const Node& node : graph.nodes) {
      const std::vector<int>& callees = node.attributes<CallAttributes>().graphs;
      if (CalleesNeeded(node.op) == 0 && callees.empty()) continue;
      const Status status = CheckCall(module_, graph, node);
      if (!status.ok()) return WithinGraph(index, Within(DescribeNode(graph, node), status));
      for (int callee : callees) {
        BATON_RETURN_IF_ERROR(Visit(callee, depth + 1));
        height = std::max(height, heights_[callee] + 1);
      }
    }
    heights_[index] = height;
    order_.push_back(index);
    return {};
  }

  const std::vector<int>& order() const { return order_; }

 private:
  static constexpr int kOpen = -1;

  const Module& module_;
  // The longest chain of calls from each graph, itself included. 0 until it is visited.
  std::vector<int> heights_;
  std::vector<int> order_;
};

}  // namespace

Result<std::vector<int>> OrderCalls(const Module& module) {
  CallOrder calls(module);
  for (int index = 0; index < std::ssize(module.graphs); ++index) {
    BATON_RETURN_IF_ERROR(calls.Visit(index, 0));
  }
  return calls.order();
}

}  // namespace baton
