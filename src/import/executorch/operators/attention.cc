// The operators of ExecuTorch's language models. Queries, keys, values and their caches are
// [batch, steps, heads, size].

#include "import/executorch/operators/attention.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"
#include "import/idioms/products.h"

namespace baton::executorch {
namespace {

constexpr double kBarred = -std::numeric_limits<double>::infinity();

Value SwapStepsAndHeads(Value x) { return Transpose(x, {0, 2, 1, 3}); }

// The steps from `start` on that x has.
Value PositionsOf(Value x, Value start) { return Iota(Dim(x, 1)) + Cast(start, DataType::kInt64); }

// The `positions` broadcast to [batch, steps].
Value Remember(Value cache, Value x, Value positions) {
  const Value sizes = Dims(x, 0, 2);
  const Value batches = Expand(Unsqueeze(Iota(Dim(x, 0)), {1}), sizes);
  return ScatterNd(cache, ir::Stack({batches, Expand(positions, sizes)}, 2), x);
}

// The operator's own output is there only because each must have one.
std::vector<Value> UpdateCacheAt(Call& call, Value x, Value cache, Unused /*start_pos*/,
                                 Value positions) {
  return {call.builder().Constant<float>({1}, {0}), Remember(cache, x, positions)};
}

std::vector<Value> UpdateCache(Call& call, Value x, Value cache, Value start) {
  return UpdateCacheAt(call, x, cache, {}, PositionsOf(x, start));
}

// Without a mask, the keys end where the queries do. The later ones are barred and not cut off, so
// that no shape depends on `start`.
Value Attend(Call& call, Value query, Value keys, Value values, Value start, MaybeValue mask,
             Unused /*dropout_p*/, bool is_causal, std::optional<double> scale) {
  if (mask && is_causal) return call.Fail(InvalidArgument("it is causal, and has a mask too"));
  if (!mask) {
    const Value ends = is_causal ? Unsqueeze(PositionsOf(query, start) + 1, {1})
                                 : Dim(query, 1) + Cast(start, DataType::kInt64);
    mask = Select(Less(Iota(Dim(keys, 1)), ends), call.builder().Constant<float>({}, {0}), kBarred);
  }
  const Value scores = Scores(SwapStepsAndHeads(query), SwapStepsAndHeads(keys), scale);
  const Value weights = Softmax(Op::kSoftmax, scores + *mask, -1);
  return SwapStepsAndHeads(GroupedProduct(weights, SwapStepsAndHeads(values)));
}

std::vector<Value> UpdateAndAttend(Call& call, Value query, Value key, Value value, Value keys,
                                   Value values, Value start, Unused /*seq_len*/, MaybeValue mask,
                                   Unused /*dropout_p*/, bool is_causal,
                                   std::optional<double> scale) {
  const Value positions = PositionsOf(key, start);
  keys = Remember(keys, key, positions);
  values = Remember(values, value, positions);
  return {Attend(call, query, keys, values, start, mask, {}, is_causal, scale), keys, values};
}

// Each head has a zero point and a scale at each step.
Value AttendToBytes(Call& call, Promoted query, Promoted keys, Promoted values, Value start,
                    MaybeValue mask, Unused /*dropout_p*/, bool is_causal,
                    std::optional<double> scale, Promoted query_zeros, Promoted query_scales,
                    Promoted key_zeros, Promoted key_scales, Promoted value_zeros,
                    Promoted value_scales, bool heads_first) {
  const auto turned = [&](Value x) { return heads_first ? SwapStepsAndHeads(x) : x; };
  for (auto [x, zeros, scales] : {std::tuple(&query, query_zeros, query_scales),
                                  {&keys, key_zeros, key_scales},
                                  {&values, value_zeros, value_scales}}) {
    *x = {turned((*x - zeros) * scales)};
  }
  return turned(Attend(call, query, keys, values, start, mask, {}, is_causal, scale));
}

// The first operand of x, if `op` made it.
Value Before(Op op, Value x) { return x && x.made_by(op) ? x.operand(0) : Value(); }

bool AreZeros(Value x) {
  if (x.made_by(Op::kFill)) return x.operand(1).Scalar() == 0;
  const std::optional<std::vector<double>> elements = x.Reals();
  return elements && std::ranges::count(*elements, 0.0) == std::ssize(*elements);
}

constexpr Operator kAttentionOperators[] = {
    Row<AttendToBytes>("llama.custom_quantized_sdpa.out"),
    Row<Attend>("llama.custom_sdpa.out"),
    RowThatChanges<UpdateAndAttend, 3, 4>("llama.sdpa_with_kv_cache.out"),
    RowThatChanges<UpdateCache, 1>("llama.update_cache.out"),
    RowThatChanges<UpdateCacheAt, 1>("llama.update_cache_with_indices.out"),
};

}  // namespace

Value RecognizeSafeSoftmax(Value is_blind, Value zeros, Value weights) {
  const Value scores = Before(Op::kSoftmax, weights);
  const Value sees = Before(Op::kLogicalNot, is_blind);
  const Value barred = Before(Op::kLogicalNot, Before(Op::kReduceAny, sees));
  if (!scores || Before(Op::kEqual, barred) != scores || barred.operand(1).Scalar() != kBarred ||
      sees.operand(1).Scalar() != scores.rank() - 1 || sees.rank() != scores.rank() ||
      zeros.outline() != weights.outline() || !AreZeros(zeros)) {
    return {};
  }
  // With no mask, nothing bars a key.
  if (scores.made_by(Op::kBatchMatmul) || Before(Op::kBatchMatmul, Before(Op::kReshape, scores))) {
    return weights;
  }
  const Value highest = Reduce(Op::kReduceMax, scores, Shape{scores.rank() - 1}, true);
  const Value blind = Equal(highest, kBarred);
  const Value zero = scores.builder().Constant<float>({}, {0});
  const Value finite = Maximum(Select(blind, zero, kBarred), scores);
  return Softmax(Op::kSoftmax, finite, -1) * Select(blind, zero, 1);
}

std::span<const Operator> AttentionOperators() { return kAttentionOperators; }

}  // namespace baton::executorch
