// A dequantize is pushed down past the nodes that only move elements. A quantize then looks up,
// past such nodes and any clamps, for an operator whose inputs are all dequantized, and that runs
// on the integers instead. Nothing here looks past a quantize, so every rounding of the file stays.

#include <algorithm>
#include <optional>
#include <vector>

#include "builder/movement.h"
#include "builder/quantization.h"
#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/matmul.h"
#include "passes/integer_operands.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Encoding;
using ir::Value;

// Whether each element of `y` is one of its first operand's, so that it commutes with any rising
// function of them.
bool OnlyPicks(const Value& y) {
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

bool HasOneScale(const Value& x) {
  return kQuantizedTypes.contains(x.type()) && x.info().quantization.scales.size() == 1;
}

// Past the nodes that pick, and those that pad with real zeros.
Value PushDequantize(const Value& y, Rewriter& rewriter) {
  if (!y.made_by(Op::kPad) && !OnlyPicks(y)) return {};
  const Value x = y.operand(0);
  const bool strips = x.made_by(Op::kBitcast) && x.operand(0).type() == x.type() &&
                      x.info().quantization.empty() && !y.made_by(Op::kPad);
  if ((!x.made_by(Op::kDequantize) && !strips) || !HasOneScale(x.operand(0))) return {};
  const Encoding encoding = Encoding::Of(x.operand(0));
  const Value moved = rewriter.Redo(y, OperandsWith(y, x.operand(0)), encoding);
  return strips ? Relabel(moved, {}) : Dequantize(moved, encoding.quantization);
}

struct Clamped {
  Value x;
  Clamp bounds;
};

std::optional<Clamped> AsClamped(const Value& y) {
  const Op op = y.producer()->op;
  if (const std::optional<Clamp> bounds = ReluBounds(op)) return Clamped{y.operand(0), *bounds};
  for (int side = 0; side < 2 && (op == Op::kMaximum || op == Op::kMinimum); ++side) {
    const std::optional<double> number = y.operand(side).Scalar();
    if (!number || y.operand(side).rank() > 0 || *number != *number) continue;
    const auto bound = static_cast<float>(*number);
    return Clamped{y.operand(1 - side),
                   op == Op::kMaximum ? Clamp{.min = bound} : Clamp{.max = bound}};
  }
  return {};
}

// Computes quantize(clamp(real)) for one quantize node.
class Fusion {
 public:
  Fusion(const Value& quantized, Rewriter& rewriter)
      : encoding_(Encoding::Of(quantized)), rewriter_(rewriter), builder_(quantized.builder()) {}

  Value Of(const Value& real, Clamp bounds, int depth = 0) {
    if (real.made_by(Op::kDequantize) && HasOneScale(real.operand(0))) {
      Value stored = real.operand(0);
      if (Encoding::Of(stored) != encoding_)
        stored = builder_.Emit(Op::kQuantize, {stored}, {}, encoding_);
      return Bounded(stored, bounds);
    }
    if (real.producer() == nullptr || real.producer()->outputs.size() != 1 ||
        real.type() != DataType::kFloat32 || !rewriter_.IsSole(real) || depth == kMaxDepth) {
      return {};
    }
    rewriter_.Absorb(real);
    if (const std::optional<Clamped> clamped = AsClamped(real)) {
      const auto outer = [&](float bound) {
        return std::min(std::max(bound, bounds.min), bounds.max);
      };
      // One node does it all when the clamp is the whole group.
      if (bounds == Clamp() && clamped->x.made_by(Op::kDequantize)) {
        if (const Value alone = Computed(real, bounds)) return alone;
      }
      return Of(clamped->x, {outer(clamped->bounds.min), outer(clamped->bounds.max)}, depth + 1);
    }
    if (!OnlyPicks(real)) return Computed(real, bounds);
    const Value x = Of(real.operand(0), bounds, depth + 1);
    builder_.set_origins(real.producer()->origins);
    return x ? rewriter_.Redo(real, OperandsWith(real, x), encoding_) : x;
  }

 private:
  static constexpr int kMaxDepth = 16;

  Value Computed(const Value& real, Clamp bounds) {
    const Node& node = *real.producer();
    const std::optional<Clamp> own = ActivationOf(node);
    if (!FindDefinition(node.op)->types.contains(encoding_.type) ||
        own.value_or(Clamp()) != Clamp()) {
      return {};
    }
    const std::optional<std::vector<Value>> inputs = IntegerInputs(real);
    if (!inputs) return {};
    const Attributes attributes = WithActivation(node, Needed(bounds));
    const Value result = rewriter_.Redo(real, *inputs, encoding_, &attributes);
    return own ? result : Bounded(result, bounds);
  }

  // How many of an operator's first inputs are activations, if it has an integer form.
  static int CountActivations(const Node& node) {
    constexpr Op kOnFirstInput[] = {Op::kAveragePool2D, Op::kBatchNorm,      Op::kL2Normalization,
                                    Op::kLayerNorm,     Op::kLogSoftmax,     Op::kMean,
                                    Op::kReduceMax,     Op::kReduceMin,      Op::kSoftmax,
                                    Op::kSum,           Op::kResizeBilinear, Op::kBatchMatmul};
    if (std::ranges::count(kOnFirstInput, node.op) > 0 || OutputAxisOfWeights(node.op)) return 1;
    if (ir::IsUnary(node.op)) return node.op != Op::kCast && node.op != Op::kDequantize ? 1 : 0;
    const bool on_all =
        node.op == Op::kConcatenation || (ir::IsBroadcasting(node.op) && node.op != Op::kSelectV2);
    return on_all ? static_cast<int>(node.inputs.size()) : 0;
  }

  std::optional<std::vector<Value>> IntegerInputs(const Value& real) const {
    const Node& node = *real.producer();
    std::vector<Value> inputs = OperandsOf(real);
    const int activations = CountActivations(node);
    for (int i = 0; i < activations; ++i) {
      if (!(inputs[i] = IntegerActivations(inputs[i], encoding_.type))) return {};
    }
    std::optional<int> axis = OutputAxisOfWeights(node.op);
    if (node.op == Op::kBatchMatmul) {
      const bool transposed = node.attributes<BatchMatMulAttributes>().transpose_b;
      axis = inputs[1].outline() ? inputs[1].rank() - (transposed ? 2 : 1) : -1;
    }
    if (axis && !(inputs[1] = IntegerWeights(inputs[1], encoding_.type, *axis))) return {};
    if (axis && real.operand(2) && !(inputs[2] = IntegerBias(inputs[2], inputs[0], inputs[1])))
      return {};
    return activations > 0 ? std::optional(inputs) : std::nullopt;
  }

  // Without the bounds that the type's own range already keeps.
  Clamp Needed(Clamp bounds) const {
    const Quantization& table = encoding_.quantization;
    const IntegerLimits limits = LimitsOf(encoding_.type);
    const auto steps = [&](float bound) {
      return bound / table.scale() + static_cast<float>(table.zero_point());
    };
    if (steps(bounds.min) < static_cast<float>(limits.min) + kSurelyRounds)
      bounds.min = Clamp().min;
    if (steps(bounds.max) > static_cast<float>(limits.max) - kSurelyRounds)
      bounds.max = Clamp().max;
    return bounds;
  }
  static constexpr float kSurelyRounds = 0.49F;

  // Rounding never changes an order, so a clamp may as well come after it.
  Value Bounded(Value stored, Clamp bounds) const {
    const auto bound = [&](Op op, float real) {
      const Value limit =
          builder_.Emit(Op::kQuantize, {builder_.Constant<float>({}, {real})}, {}, encoding_);
      return builder_.Emit(op, {limit, stored});
    };
    bounds = Needed(bounds);
    if (bounds.min != Clamp().min) stored = bound(Op::kMaximum, bounds.min);
    return bounds.max != Clamp().max ? bound(Op::kMinimum, bounds.max) : stored;
  }

  Encoding encoding_;
  Rewriter& rewriter_;
  ir::Builder& builder_;
};

Value FuseGroup(const Value& y, Rewriter& rewriter) {
  if (y.made_by(Op::kQuantize))
    return HasOneScale(y) ? Fusion(y, rewriter).Of(y.operand(0), {}) : Value();
  if (y.made_by(Op::kBitcast) && y.operand(0).type() == y.type()) {
    return Relabel(y.operand(0), y.info().quantization);
  }
  return PushDequantize(y, rewriter);
}

// An input that is only ever given one table can carry that itself.
void LabelInputs(Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  for (TensorId id : graph.inputs) {
    TensorInfo& input = graph.tensors[id];
    if (!kQuantizedTypes.contains(input.type) || !input.quantization.empty()) continue;
    std::vector<Quantization> tables;
    for (const Node& node : graph.nodes) {
      if (node.op != Op::kBitcast || node.inputs.front() != id) continue;
      const TensorInfo& output = graph.tensors[node.outputs.front()];
      if (output.type == input.type) tables.push_back(output.quantization);
    }
    if (uses[id] > 0 && std::ssize(tables) == uses[id] &&
        std::ranges::count(tables, tables.front()) == uses[id] && !tables.front().per_channel()) {
      input.quantization = tables.front();
    }
  }
}

}  // namespace

Status FuseQuantizeGroups(Graph& graph) {
  LabelInputs(graph);
  return Rewriter::Apply(FuseGroup, graph);
}

}  // namespace baton
