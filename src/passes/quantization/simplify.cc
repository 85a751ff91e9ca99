#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"
#include "passes/quantization/constants.h"
#include "passes/quantization/quantize.h"
#include "passes/rewrite.h"

namespace baton::quantization {
namespace {

// A least norm up to this only keeps a row of zeros from dividing by 0, as TFLite's own does.
constexpr float kNegligibleNorm = 1e-5F;

// Writes the nodes that replace one.
class Respelling {
 public:
  Respelling(const Node& node, Graph& graph) : node_(node), graph_(graph) {}

  Status Run(DataType type) {
    const size_t before = graph_.nodes.size();
    if (!node_.outputs.empty() && tensor(node_.outputs[0]).type == DataType::kFloat32) {
      ForAnyType();
      if (type == DataType::kInt16) ForInt16();
    }
    if (graph_.nodes.size() == before) graph_.nodes.push_back(node_);
    graph_.nodes.back().outputs = node_.outputs;
    return status_;
  }

 private:
  void ForAnyType() {
    const std::vector<TensorId>& x = node_.inputs;
    const auto is_constant = [&](int input) { return tensor(x[input]).constant.has_value(); };
    if (node_.op == Op::kNeg) {
      Emit(Op::kMul, {x[0], Constant({}, {-1})});
    } else if (node_.op == Op::kDiv && is_constant(1)) {
      std::vector<float> factors = RealsOf(tensor(x[1]));
      for (float& factor : factors) factor = 1 / factor;
      Emit(Op::kMul, {x[0], Constant(tensor(x[1]).shape, factors)}, node_.options);
    } else if (node_.op == Op::kSquare ||
               (node_.op == Op::kPow && is_constant(1) && tensor(x[1]).shape.rank() == 0 &&
                RealsOf(tensor(x[1]))[0] == 2)) {
      Emit(Op::kMul, {x[0], x[0]});
    } else if (node_.op == Op::kBatchNorm && is_constant(1) && is_constant(2) &&
               tensor(x[0]).shape.rank() == 4) {
      // Each channel then has a scale of its own, and the result is rounded once.
      const TensorId filter = Constant(tensor(x[1]).shape.Extended(4), RealsOf(tensor(x[1])));
      Emit(Op::kDepthwiseConv2D, {x[0], filter, x[2]});
    } else if (node_.op == Op::kL2Normalization &&
               node_.attributes<L2NormAttributes>().least_norm <= kNegligibleNorm) {
      Emit(Op::kL2Normalization, x);
    }
  }

  // LiteRT lacks these for int16, whose steps are fine enough to be rounded a few more times.
  void ForInt16() {
    const std::vector<TensorId>& x = node_.inputs;
    if (node_.op == Op::kHardSwish) {
      const TensorId gate =
          Emit(Op::kAdd, {x[0], Constant({}, {3})}, ArithmeticAttributes{kRelu6Bounds});
      const TensorId product = Emit(Op::kMul, {x[0], gate});
      Emit(Op::kMul, {product, Constant({}, {1.0F / 6})});
    } else if (node_.op == Op::kPrelu && tensor(x[0]).shape == tensor(node_.outputs[0]).shape) {
      const TensorId positive = Emit(Op::kRelu, {x[0]});
      const TensorId negative = Emit(Op::kSub, {x[0], positive});
      Emit(Op::kAdd, {positive, Emit(Op::kMul, {negative, x[1]})});
    } else if (node_.op == Op::kSquaredDifference) {
      const TensorId difference = Emit(Op::kSub, x);
      Emit(Op::kMul, {difference, difference});
    }
  }

  const TensorInfo& tensor(TensorId id) const { return graph_.tensors[id]; }

  TensorId Append(TensorInfo info) {
    graph_.tensors.push_back(std::move(info));
    return static_cast<TensorId>(graph_.tensors.size() - 1);
  }

  TensorId Constant(const Shape& shape, const std::vector<float>& reals) {
    Result<TensorInfo> constant = FloatConstant("", shape, reals);
    if (!constant.ok()) status_ = constant.status();
    return Append(constant.ok() ? *std::move(constant) : TensorInfo());
  }

  // With a result of the node's own shape.
  TensorId Emit(Op op, const std::vector<TensorId>& inputs, const Attributes& options = {}) {
    const TensorId result = Append({.shape = tensor(node_.outputs[0]).shape});
    graph_.nodes.push_back({op, inputs, {result}, options, node_.origins});
    return result;
  }

  const Node& node_;
  Graph& graph_;
  Status status_;
};

void FuseRelus(Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  const std::vector<int> producers = FindProducers(graph);
  for (Node& relu : graph.nodes) {
    const std::optional<Clamp> bounds = ReluBounds(relu.op);
    if (!bounds || relu.op == Op::kRelu0To1) continue;  // TFLite cannot fuse that one.
    const TensorId x = relu.inputs[0];
    if (graph.tensors[x].type != DataType::kFloat32 || uses[x] > 1 || producers[x] == kNoNode) {
      continue;
    }
    Node& producer = graph.nodes[producers[x]];
    if (ActivationOf(producer) != Clamp()) continue;
    producer.options = WithActivation(producer, *bounds);
    producer.outputs = std::exchange(relu.outputs, {});
    producer.origins.insert(producer.origins.end(), relu.origins.begin(), relu.origins.end());
  }
  std::erase_if(graph.nodes,
                [](const Node& node) { return ReluBounds(node.op) && node.outputs.empty(); });
}

}  // namespace

Status SimplifyForIntegers(Graph& graph, DataType activations) {
  for (const Node& node : std::exchange(graph.nodes, {})) {
    BATON_RETURN_IF_ERROR(Respelling(node, graph).Run(activations));
  }
  FuseRelus(graph);
  return {};
}

}  // namespace baton::quantization
