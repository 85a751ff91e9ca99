#include "passes/rewrite.h"

#include <algorithm>

#include "base/errors.h"
#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "graph/types.h"
#include "passes/passes.h"

namespace baton {
namespace {

// Calls `visit` with the node's attributes, if they have an activation.
template <typename Visit>
void VisitActivated(const Node& node, Visit visit) {
  switch (node.op) {
    case Op::kConv2D:
    case Op::kDepthwiseConv2D:
    case Op::kTransposeConv:
      return visit(node.attributes<ConvAttributes>());
    case Op::kFullyConnected:
      return visit(node.attributes<FullyConnectedAttributes>());
    case Op::kAveragePool2D:
    case Op::kMaxPool2D:
      return visit(node.attributes<PoolAttributes>());
    case Op::kAdd:
    case Op::kDiv:
    case Op::kMul:
    case Op::kSub:
      return visit(node.attributes<ArithmeticAttributes>());
    default:
      return;
  }
}

}  // namespace

Status Rewriter::Apply(const Rule& rule, Graph& graph) {
  Rewriter rewriter(graph);
  ir::Builder& builder = rewriter.builder_;
  const std::vector<int> uses = CountUses(graph);
  for (const Node& node : graph.nodes) {
    const std::vector<ir::Value> outputs = builder.Copy(node);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const TensorId id = rewriter.subject_ = node.outputs[i];
      rewriter.set_origins(node.origins);
      ir::Value better = uses[id] > 0 ? rule(outputs[i], rewriter) : ir::Value();
      if (better) builder.Assume(better, outputs[i].outline());
      // The rule met a node that cannot work, which an interpreter will report if it ever runs.
      if (builder.Recover() || !better) better = outputs[i];
      builder.Assign(id, better);
      // A value that was there before loses the use by which the rule came to it.
      int& count = rewriter.uses_[better.id()];
      count = std::max(count - 1, 0) + uses[id];
    }
  }
  BATON_RETURN_IF_ERROR(builder.Finish(graph));
  return RemoveUnusedNodes(graph);
}

bool Rewriter::IsSole(const ir::Value& x) const {
  const auto count = uses_.find(x.id());
  return count == uses_.end() || count->second <= 1;
}

void Rewriter::Absorb(const ir::Value& x) {
  std::vector<int> origins = x.producer()->origins;
  for (int origin : origins_) {
    if (std::ranges::count(origins, origin) == 0) origins.push_back(origin);
  }
  set_origins(origins);
}

ir::Value Rewriter::Redo(const ir::Value& y, const std::vector<ir::Value>& inputs,
                         const ir::Encoding& encoding, const Attributes* attributes) {
  const Node& node = *y.producer();
  if (node.outputs.size() == 1 || redone_.first != &node) {
    redone_ = {&node, builder_.EmitAll(node.op, inputs, attributes ? *attributes : node.options,
                                       std::vector(node.outputs.size(), encoding))};
    if (!builder_.ok()) redone_.first = nullptr;
  }
  // A builder numbers a node's outputs in a row.
  return redone_.second[y.id() - node.outputs.front()];
}

std::vector<ir::Value> OperandsOf(const ir::Value& y) {
  std::vector<ir::Value> operands;
  for (int i = 0; i < std::ssize(y.producer()->inputs); ++i) operands.push_back(y.operand(i));
  return operands;
}

std::vector<ir::Value> OperandsWith(const ir::Value& y, const ir::Value& first) {
  std::vector<ir::Value> operands = OperandsOf(y);
  operands.front() = first;
  return operands;
}

bool OnlyPicks(const ir::Value& y) {
  constexpr Op kOps[] = {Op::kBroadcastTo,  Op::kDepthToSpace,
                         Op::kExpandDims,   Op::kGather,
                         Op::kGatherNd,     Op::kIdentity,
                         Op::kMaxPool2D,    Op::kMirrorPad,
                         Op::kReshape,      Op::kResizeNearestNeighbor,
                         Op::kReverseV2,    Op::kSlice,
                         Op::kSpaceToDepth, Op::kSplitV,
                         Op::kSqueeze,      Op::kStridedSlice,
                         Op::kTile,         Op::kTranspose,
                         Op::kUnpack};
  return std::ranges::count(kOps, y.producer()->op) > 0 &&
         ActivationOf(*y.producer()).value_or(Clamp()) == Clamp();
}

bool HasOneScale(const ir::Value& x) {
  return kQuantizedTypes.contains(x.type()) && x.info().quantization.scales.size() == 1;
}

std::optional<Clamp> ActivationOf(const Node& node) {
  std::optional<Clamp> activation;
  VisitActivated(node, [&](const auto& attributes) { activation = attributes.activation; });
  return activation;
}

Attributes WithActivation(const Node& node, Clamp activation) {
  Attributes result = node.options;
  VisitActivated(node, [&](auto attributes) {
    attributes.activation = activation;
    result = attributes;
  });
  return result;
}

std::optional<int> OutputAxisOfWeights(Op op) {
  if (op == Op::kDepthwiseConv2D) return 3;
  if (op == Op::kConv2D || op == Op::kTransposeConv || op == Op::kFullyConnected) return 0;
  return std::nullopt;
}

}  // namespace baton
