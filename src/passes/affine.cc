#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "builder/quantization.h"
#include "graph/ops/reshape.h"
#include "graph/types.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;

// x * multipliers + offsets, with constant vectors along the last axis. Either may be absent.
struct Affine {
  Value x;
  Value multipliers = {};
  Value offsets = {};
};

// A constant that varies only along the last axis of x, as a vector of that length.
Value PerChannel(const Value& constant, const Value& x) {
  if (!constant.is_constant() || !x.outline() || x.rank() < std::max(constant.rank(), 1)) return {};
  const int64_t count = constant.outline()->elements();
  const bool fits = count == 1 || (count == x.size(-1) && count == constant.size(-1));
  if (!fits || x.size(-1) == ir::kOpen) return {};
  return Expand(Flat(constant), Dim(x, -1));
}

std::optional<Affine> AsAffine(const Value& y) {
  if (y.type() != DataType::kFloat32 || ActivationOf(*y.producer()).value_or(Clamp()) != Clamp()) {
    return {};
  }
  const Op op = y.producer()->op;
  if (op == Op::kBatchNorm) {
    const Value x = y.operand(0);
    const Affine affine = {x, PerChannel(y.operand(1), x), PerChannel(y.operand(2), x)};
    return affine.multipliers && affine.offsets ? std::optional(affine) : std::nullopt;
  }
  if (op != Op::kAdd && op != Op::kMul && op != Op::kSub) return {};
  const int side = op != Op::kSub && y.operand(0).is_constant() ? 1 : 0;
  const Value x = y.operand(side);
  const Value vector = PerChannel(y.operand(1 - side), x);
  if (!vector) return {};
  if (op == Op::kMul) return Affine{.x = x, .multipliers = vector};
  return Affine{.x = x, .offsets = op == Op::kAdd ? vector : -vector};
}

// Quantized weights take the multipliers into their scales, and the signs into their elements.
Value ScaledWeights(const Value& weights, const Value& multipliers, int axis) {
  const std::vector<double> factors = multipliers.Reals().value_or(std::vector<double>{NAN});
  if (!weights.is_constant() || weights.type() != DataType::kFloat32 || weights.rank() <= axis ||
      weights.size(axis) != std::ssize(factors) ||
      !std::ranges::all_of(factors, [](double factor) { return std::isfinite(factor); })) {
    return {};
  }
  Shape along = Shape::Filled(weights.rank(), 1);
  along[axis] = std::ssize(factors);
  const Value spread = Reshape(multipliers, weights.builder().Indices(along));
  if (!weights.made_by(Op::kDequantize)) return weights * spread;

  Value stored = Relabel(weights.operand(0), {});
  const Quantization& old = weights.operand(0).info().quantization;
  if (old.block_size != 0 || (old.per_channel() && old.axis != axis)) return {};
  Quantization table = {.axis = axis};
  for (int64_t c = 0; c < along[axis]; ++c) {
    table.scales.push_back(static_cast<float>(old.scale(c) * std::abs(factors[c])));
    table.zero_points.push_back(old.zero_point(c));
  }
  if (std::ranges::any_of(factors, [](double factor) { return factor < 0; })) {
    const Value wide = Cast(stored, DataType::kInt32);
    const Value zeros = weights.builder().Constant(along, table.zero_points);
    const Value flipped = Select(Less(spread, 0), zeros + zeros - wide, wide);
    stored = Cast(flipped, stored.type());
    const std::optional<std::vector<int64_t>> exact = flipped.Integers();
    if (!exact || exact != stored.Integers()) return {};
  }
  return Dequantize(stored, table);
}

Value Fold(const Affine& affine, Rewriter& rewriter) {
  const auto& [x, multipliers, offsets] = affine;
  if (x.producer() == nullptr || !rewriter.IsSole(x)) return {};
  const Node& node = *x.producer();
  // Each fold copies the origins so far, so a long chain of them would take quadratic memory.
  constexpr size_t kMostOrigins = 64;
  if (node.origins.size() > kMostOrigins) return {};
  // One-dimensional convolutions end in this.
  if (node.op == Op::kSqueeze && x.operand(0).outline()) {
    const Shape& axes = node.attributes<SqueezeAttributes>().axes;
    const auto is_last = [&](int64_t axis) {
      return axis == -1 || axis == x.operand(0).rank() - 1;
    };
    if (axes.rank() == 0 || std::ranges::any_of(axes, is_last)) return {};
    const Value folded = Fold({x.operand(0), multipliers, offsets}, rewriter);
    return folded ? Squeeze(folded, axes) : folded;
  }
  const bool is_norm = node.op == Op::kLayerNorm || node.op == Op::kBatchNorm;
  const std::optional<int> axis = is_norm ? 0 : OutputAxisOfWeights(node.op);
  if (!axis || ActivationOf(node).value_or(Clamp()) != Clamp()) return {};

  std::vector<Value> inputs = OperandsOf(x);
  inputs.resize(std::max<size_t>(inputs.size(), 3));
  Value& weights = inputs[1];
  Value& bias = inputs[2];
  if (bias && !bias.is_constant()) return {};
  if (multipliers) {
    weights = weights ? ScaledWeights(weights, multipliers, *axis) : multipliers;
    if (!weights) return {};
    if (bias) bias = bias * multipliers;
  }
  if (offsets) bias = bias ? bias + offsets : offsets;
  rewriter.Absorb(x);
  return rewriter.Redo(x, inputs, ir::Encoding::Of(x));
}

}  // namespace

Status FoldMultiplyAdds(Graph& graph) {
  return Rewriter::Apply(
      [](const Value& y, Rewriter& rewriter) {
        const std::optional<Affine> affine = AsAffine(y);
        return affine ? Fold(*affine, rewriter) : Value();
      },
      graph);
}

}  // namespace baton
