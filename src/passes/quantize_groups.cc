// A dequantize is pushed down past the nodes that only move elements. A quantize then looks up,
// past such nodes and any clamps, for an operator whose inputs are all dequantized, and that runs
// on the integers instead. Nothing here looks past a quantize, so every rounding of the file stays.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/errors.h"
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

bool PadsWithConstant(const Value& y) {
  return y.made_by(Op::kPadv2) && y.operand(2) && y.operand(2).is_constant();
}

// One whose parts are all dequantized brings them to one scale itself.
bool JoinsFloats(const Value& y) {
  const auto is_stored = [](const Value& x) {
    return x.made_by(Op::kDequantize) || x.is_constant();
  };
  return y.made_by(Op::kConcatenation) && !std::ranges::all_of(OperandsOf(y), is_stored);
}

// Past the nodes that pick, and those that pad with real zeros.
Value PushDequantize(const Value& y, Rewriter& rewriter) {
  const bool dilates = y.made_by(Op::kDilate) && y.operand(2).Scalar() == 0;
  const bool pads = dilates || y.made_by(Op::kPad);
  if (!pads && !OnlyPicks(y)) return {};
  const Value x = y.operand(0);
  const bool strips = x.made_by(Op::kBitcast) && x.operand(0).type() == x.type() &&
                      x.info().quantization.empty() && !pads;
  if ((!x.made_by(Op::kDequantize) && !strips) || !HasOneScale(x.operand(0))) return {};
  const Encoding encoding = Encoding::Of(x.operand(0));
  std::vector<Value> inputs = OperandsWith(y, x.operand(0));
  if (dilates) inputs[2] = y.builder().Emit(Op::kQuantize, {inputs[2]}, {}, encoding);
  const Value moved = rewriter.Redo(y, inputs, encoding);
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
    if (!number || y.operand(side).rank() > 0 || std::isnan(*number)) continue;
    const auto bound = static_cast<float>(*number);
    return Clamped{y.operand(1 - side),
                   op == Op::kMaximum ? Clamp{.min = bound} : Clamp{.max = bound}};
  }
  return {};
}

// Quantizers leave a reciprocal in floats, so a product with one is a group only as a division.
Value AsQuotient(const Value& y) {
  for (int side = 0; side < 2 && y.made_by(Op::kMul); ++side) {
    if (!y.operand(side).made_by(Op::kReciprocal) || y.operand(1 - side).is_constant()) continue;
    return y.builder().Emit(Op::kDiv, {y.operand(1 - side), y.operand(side).operand(0)},
                            y.producer()->options);
  }
  return y;
}

bool ReadsShorts(const Value& y) {
  return std::ranges::any_of(OperandsOf(y), [](const Value& x) {
    return x && x.made_by(Op::kDequantize) && x.operand(0).type() == DataType::kInt16;
  });
}

// Computes quantize(clamp(real)) for one quantize node.
class Fusion {
 public:
  Fusion(Encoding encoding, ir::Builder& builder, Rewriter& rewriter)
      : encoding_(std::move(encoding)), builder_(builder), rewriter_(rewriter) {}

  Value Of(const Value& real, Clamp bounds, int depth = 0) {
    if (real.made_by(Op::kDequantize) && HasOneScale(real.operand(0))) {
      return Bounded(Quantized(real.operand(0)), bounds);
    }
    if (real.producer() == nullptr || real.producer()->outputs.size() != 1 ||
        real.type() != DataType::kFloat32 || !rewriter_.IsSole(real) || depth == kMaxDepth) {
      return {};
    }
    if (OnlyPicks(real) || PadsWithConstant(real) || JoinsFloats(real))
      return Moved(real, bounds, depth);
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
    return Computed(AsQuotient(real), bounds);
  }

 private:
  static constexpr int kMaxDepth = 16;

  // Each element of `real` is one of an operand's, and so those can be quantized in its stead.
  Value Moved(const Value& real, Clamp bounds, int depth) {
    std::vector<Value> inputs = OperandsOf(real);
    const std::vector<int> origins = rewriter_.origins();
    for (Value& x : std::span(inputs).first(JoinsFloats(real) ? inputs.size() : 1)) {
      rewriter_.set_origins(origins);
      x = Of(x, bounds, depth + 1);
      if (!x) return {};
    }
    if (PadsWithConstant(real)) inputs[2] = Bounded(Quantized(inputs[2]), bounds);
    rewriter_.set_origins(real.producer()->origins);
    return rewriter_.Redo(real, inputs, encoding_);
  }

  Value Computed(const Value& real, Clamp bounds) {
    // With the same scale, int16 rounds as a byte does, and narrowing it then only saturates.
    if (encoding_.type != DataType::kInt16 && ReadsShorts(real)) {
      const Encoding wide = {DataType::kInt16, {encoding_.quantization.scales, {0}}};
      const Value result = Fusion(wide, builder_, rewriter_).Computed(real, bounds);
      return result ? Quantized(result) : result;
    }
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
      inputs[i] = IntegerActivations(inputs[i], encoding_.type, /*fills_type=*/activations > 1);
      if (!inputs[i]) return {};
    }
    std::optional<int> axis = OutputAxisOfWeights(node.op);
    if (node.op == Op::kBatchMatmul) {
      const bool transposed = node.attributes<BatchMatMulAttributes>().transpose_b;
      axis = inputs[1].outline() ? inputs[1].rank() - (transposed ? 2 : 1) : -1;
    }
    if (!axis) return activations > 0 ? std::optional(inputs) : std::nullopt;
    inputs[1] = IntegerWeights(inputs[1], encoding_.type, *axis);
    if (!inputs[1]) return {};
    if (!real.operand(2)) return inputs;
    inputs[2] = IntegerBias(inputs[2], inputs[0], inputs[1]);
    return inputs[2] ? std::optional(inputs) : std::nullopt;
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

  Value Quantized(const Value& x) const {
    return Encoding::Of(x) == encoding_ ? x : builder_.Emit(Op::kQuantize, {x}, {}, encoding_);
  }

  // Rounding never changes an order, so a clamp may as well come after it.
  Value Bounded(Value stored, Clamp bounds) const {
    const auto bound = [&](Op op, float real) {
      return builder_.Emit(op, {Quantized(builder_.Constant<float>({}, {real})), stored});
    };
    bounds = Needed(bounds);
    if (bounds.min != Clamp().min) stored = bound(Op::kMaximum, bounds.min);
    return bounds.max != Clamp().max ? bound(Op::kMinimum, bounds.max) : stored;
  }

  Encoding encoding_;
  ir::Builder& builder_;
  Rewriter& rewriter_;
};

Value FuseGroup(const Value& y, Rewriter& rewriter) {
  if (y.made_by(Op::kQuantize) && HasOneScale(y)) {
    return Fusion(Encoding::Of(y), y.builder(), rewriter).Of(y.operand(0), {});
  }
  if (y.made_by(Op::kBitcast) && y.operand(0).type() == y.type()) {
    return Relabel(y.operand(0), y.info().quantization);
  }
  return PushDequantize(y, rewriter);
}

// An input that is only ever given one table can carry that itself.
void LabelInputs(Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  std::map<TensorId, std::vector<Quantization>> labels;
  for (const Node& node : graph.nodes) {
    if (node.op != Op::kBitcast) continue;
    const TensorId id = node.inputs.front();
    const TensorInfo& output = graph.tensors[node.outputs.front()];
    if (output.type == graph.tensors[id].type) labels[id].push_back(output.quantization);
  }
  for (TensorId id : graph.inputs) {
    TensorInfo& input = graph.tensors[id];
    const std::vector<Quantization>& tables = labels[id];
    if (kQuantizedTypes.contains(input.type) && input.quantization.empty() && !tables.empty() &&
        std::ranges::count(tables, tables.front()) == uses[id] && !tables.front().per_channel()) {
      input.quantization = tables.front();
    }
  }
}

// A quantizer may give each reader of a result a quantize of its own, all alike.
Status MergeQuantizes(Graph& graph) {
  std::map<TensorId, Value> first;  // By what it reads.
  return Rewriter::Apply(
      [&](const Value& y, Rewriter& /*rewriter*/) {
        if (!y.made_by(Op::kQuantize)) return Value();
        const Value& twin = first.emplace(y.operand(0).id(), y).first->second;
        return Encoding::Of(twin) == Encoding::Of(y) ? twin : Value();
      },
      graph);
}

}  // namespace

Status FuseQuantizeGroups(Graph& graph) {
  LabelInputs(graph);
  BATON_RETURN_IF_ERROR(MergeQuantizes(graph));
  return Rewriter::Apply(FuseGroup, graph);
}

}  // namespace baton
