// A partition may be any of the accepted groups, and none may fail to compile. That holds because
// a node's lowering depends on no other node, an island is rewritten alike wherever it lands, and
// every node that shares a float with another is in a group with it.

#include "delegates/htp/compiler/validation.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.h"
#include "delegates/htp/compiler/islands/groups.h"
#include "delegates/htp/compiler/islands/integer_passes.h"
#include "delegates/htp/compiler/islands/islands.h"
#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {
namespace {

constexpr std::string_view kIdleConversion =
    "it converts float32 for nodes that htp refuses, and stays with them";

class Validator {
 public:
  Validator(const Graph& graph, const Options& options)
      : graph_(graph), options_(options), groups_(graph), verdicts_(graph.nodes.size()) {}

  std::vector<Verdict> Run() && {
    TensorTable tensors = MakeTensorTable(graph_);
    for (int node = 0; node < std::ssize(verdicts_); ++node) {
      verdicts_[node].refusal = CheckNode(graph_, tensors, node, options_).message();
    }
    for (const Island& island : FindIslands(graph_)) Judge(island);
    RefuseIdleConversions();

    std::vector<bool> accepted;
    for (const Verdict& verdict : verdicts_) accepted.push_back(verdict.refusal.empty());
    groups_.JoinCycles(accepted);
    for (int node = 0; node < std::ssize(verdicts_); ++node) {
      if (accepted[node]) verdicts_[node].group = groups_.First(node);
    }
    return std::move(verdicts_);
  }

 private:
  bool IsAccepted(int node) const { return node != kNoNode && verdicts_[node].refusal.empty(); }

  void RefuseIfAccepted(int node, std::string_view reason) {
    if (IsAccepted(node)) verdicts_[node].refusal = reason;
  }

  void Judge(const Island& island) {
    const Result<std::optional<Graph>> rewritten = InIntegers(island);
    // A dequantize must also stand alone, since a partition may have to give out its floats.
    const auto is_accepted = [&](int node) { return IsAccepted(node); };
    if ((rewritten.ok() && !*rewritten) || !std::ranges::all_of(island.dequantizes, is_accepted)) {
      // Its float nodes have their reasons already.
      for (int node : island.nodes) RefuseIfAccepted(node, kIdleConversion);
      return;
    }
    const Status status = rewritten.ok() ? CheckAll(**rewritten) : rewritten.status();
    for (int node : island.nodes) verdicts_[node].refusal = status.message();
    if (!status.ok()) return;
    for (int node : island.nodes) groups_.Join(island.nodes.front(), node);
    for (int node : island.dequantizes) groups_.Join(island.nodes.front(), node);
    for (int node : island.nodes) rewritten_[node] = true;
  }

  Status CheckAll(const Graph& rewritten) const {
    TensorTable tensors = MakeTensorTable(rewritten);
    for (int node = 0; node < std::ssize(rewritten.nodes); ++node) {
      BATON_RETURN_IF_ERROR(CheckNode(rewritten, tensors, node, options_));
    }
    return {};
  }

  // The host does the conversions at a partition's ends. One that would be such an end for no
  // other node would make a partition that only costs time.
  void RefuseIdleConversions() {
    const std::vector<int> producers = FindProducers(graph_);
    // By tensor.
    std::vector<bool> is_read(graph_.tensors.size());
    std::vector<bool> is_wanted(graph_.tensors.size());
    for (auto index = static_cast<int>(verdicts_.size()) - 1; index >= 0; --index) {
      const Node& node = graph_.nodes[index];
      if (IsHostConversion(index) && !is_wanted[node.outputs.front()]) {
        const int producer = producers[node.inputs.front()];
        if (is_read[node.outputs.front()] || (producer != kNoNode && !IsAccepted(producer))) {
          RefuseIfAccepted(index, kIdleConversion);
        }
      }
      for (TensorId id : node.inputs) {
        if (id == kNoTensor) continue;
        is_read[id] = true;
        if (IsAccepted(index)) is_wanted[id] = true;
      }
    }
  }

  bool IsHostConversion(int index) const {
    const Node& node = graph_.nodes[index];
    return !rewritten_[index] && (node.op == Op::kDequantize ||
                                  (node.op == Op::kQuantize &&
                                   graph_.tensors[node.inputs.front()].type == DataType::kFloat32));
  }

  const Graph& graph_;
  const Options& options_;
  Groups groups_;
  std::vector<Verdict> verdicts_;
  std::vector<bool> rewritten_ = std::vector<bool>(verdicts_.size());
};

}  // namespace

std::vector<Verdict> ValidateNodes(const Graph& graph, const Options& options) {
  return Validator(graph, options).Run();
}

}  // namespace baton::htp
