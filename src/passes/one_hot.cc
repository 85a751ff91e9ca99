#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/convolution.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;

bool IsUniformAlongLastAxis(const Value& x, int most_broadcasts = kMaxRank) {
  if (!x.outline() || x.rank() == 0) return false;
  return x.size(-1) == 1 || (most_broadcasts > 0 && x.made_by(Op::kBroadcastTo) &&
                             IsUniformAlongLastAxis(x.operand(0), most_broadcasts - 1));
}

// One integer x for each row, if `code` is cast(x == [0, 1, ..., classes - 1]).
Value EncodedIntegers(const Value& code, int64_t classes) {
  if (!code.made_by(Op::kCast) || !code.operand(0).made_by(Op::kEqual)) return {};
  for (int side = 0; side < 2; ++side) {
    const Value x = code.operand(0).operand(side);
    const Value labels = code.operand(0).operand(1 - side);
    const bool is_index = x.type() == DataType::kInt32 || x.type() == DataType::kInt64;
    if (is_index && x.info().quantization.empty() && IsUniformAlongLastAxis(x) &&
        labels.is_constant() && labels.rank() > 0 && labels.rank() <= x.rank() &&
        labels.size(-1) == classes &&
        std::ranges::equal(labels.Integers().value_or(std::vector<int64_t>()),
                           std::views::iota(int64_t{0}, classes))) {
      return ir::Gather(x, x.builder().Constant<int64_t>({}, {0}), -1);
    }
  }
  return {};
}

Value GatherOneHotProduct(const Value& y, Rewriter& /*rewriter*/) {
  if (!y.made_by(Op::kFullyConnected) || y.type() != DataType::kFloat32) return {};
  const auto& attributes = y.producer()->attributes<FullyConnectedAttributes>();
  std::vector<Value> inputs = OperandsOf(y);
  inputs.resize(3);
  const Value weights = inputs[1];
  const Value bias = inputs[2];
  if (!attributes.keep_dims || attributes.activation != Clamp() || !weights.info().constant ||
      weights.type() != DataType::kFloat32 || weights.rank() != 2 ||
      (bias && !bias.is_constant())) {
    return {};
  }
  const int64_t classes = weights.size(1);
  const Value x = EncodedIntegers(inputs[0], classes);
  // The product of an infinity and one of the code's zeros is a NaN.
  if (!x || !std::ranges::all_of(weights.Reals().value_or(std::vector<double>{NAN}),
                                 [](double weight) { return std::isfinite(weight); })) {
    return {};
  }
  // The table has a row at each end for the integers that are no class.
  const Value zeros = Fill(y.builder().Indices({1, weights.size(0)}), 0.0, DataType::kFloat32);
  const Value table = ir::Concat({zeros, Transpose(weights, {1, 0}), zeros}, 0);
  const Value rows = Minimum(Maximum(x, -1), classes) + 1;
  return ir::Gather(bias ? table + bias : table, rows, 0);
}

}  // namespace

Status GatherOneHotProducts(Graph& graph) { return Rewriter::Apply(GatherOneHotProduct, graph); }

}  // namespace baton
