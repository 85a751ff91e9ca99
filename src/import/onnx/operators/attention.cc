// Attention and RotaryEmbedding.

#include "import/onnx/operators/attention.h"

#include <vector>

#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"
#include "import/idioms/products.h"
#include "import/onnx/operators.h"

namespace baton::onnx {
namespace {

// An input as [batch, heads, steps, size]. One of rank 3 has its heads side by side.
Value ByHeads(Call& n, int index, std::string_view heads) {
  if (n.input(0).rank() != 3) {
    n.Ignore({heads});
    return n.input(index, 4);
  }
  return SplitHeads(n.input(index, 3), ReadHeads(n, heads));
}

// The reverse, to the rank of input 0.
Value LikeFirstInput(Call& n, Value x) { return n.input(0).rank() == 3 ? JoinHeads(x) : x; }

enum AttentionInput { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kKeyCounts };

// What is added to the scores, or absent.
Value AttentionBias(Call& n, Value query, Value key) {
  ir::Builder& b = n.builder();
  Value bias;
  const auto add = [&](Value term) { bias = bias ? bias + term : term; };
  const auto allow = [&](Value allowed) {
    add(Select(allowed, Scalar(b, 0, query.type()), kBarred));
  };
  if (Value mask = n.optional(kMask)) {
    if (mask.type() == DataType::kBool) mask = Select(mask, Scalar(b, 0, query.type()), kBarred);
    // A short mask bars the keys beyond it.
    const Value none = Fill(ShapeOf(ShapeOf(mask)), 0, DataType::kInt64);
    const Value after = List(b, {Slice(none, {{0, 1}}), Dim(key, 2) - Dim(mask, -1)});
    add(Pad(Cast(mask, query.type()), none, after, ir::PadMode::kConstant,
            Scalar(b, kBarred, query.type())));
  }

  const Value keys = Iota(Dim(key, 2));
  Value queries = AlongAxis(Iota(Dim(query, 2)), 2, 4);
  if (n.optional(kPastKey)) queries = queries + Dim(n.input(kPastKey), 2);
  if (n.optional(kKeyCounts)) {
    const Value counts = AlongAxis(n.input(kKeyCounts, 1), 0, 4);
    queries = queries + (counts - Dim(query, 2));
    allow(Less(keys, counts));
  }
  if (const int64_t left = n.Int("left_window_size", -1); left >= 0)
    allow(Greater(keys, queries - (left + 1)));
  if (const int64_t right = n.Int("right_window_size", -1); right >= 0)
    allow(Less(keys, queries + (right + 1)));
  if (n.Flag("is_causal")) allow(Less(keys, queries + 1));
  return bias;
}

Value Attention(Call& n) {
  n.Ignore({"softmax_precision"});  // Baton computes in float32.
  const Value query = ByHeads(n, kQuery, "q_num_heads");
  const auto with_past = [&](int index, int past) {
    const Value present = ByHeads(n, index, "kv_num_heads");
    return n.optional(past) ? ir::Concat({n.input(past, 4), present}, 2) : present;
  };
  const Value key = with_past(kKey, kPastKey);
  const Value value = with_past(kValue, kPastValue);

  const Value raw =
      Scores(query, key, n.has("scale") ? std::optional(n.Float("scale")) : std::nullopt);
  const Value capped = Capped(n, raw);
  const Value bias = AttentionBias(n, query, key);
  const Value biased = bias ? capped + bias : capped;
  Value weights = Softmax(Op::kSoftmax, biased, -1);
  // A query that may see no key gives zeros.
  if (n.optional(kMask) || n.optional(kKeyCounts) || n.Int("left_window_size", -1) >= 0) {
    weights = Select(Equal(Reduce(Op::kReduceMax, bias, Shape{-1}, true), kBarred), 0, weights);
  }

  const Value stages[] = {raw, capped, biased, weights};
  const int64_t shown = n.Int("qk_matmul_output_mode", 0);
  if (shown < 0 || shown >= std::ssize(stages))
    return n.Invalid("its qk_matmul_output_mode is ", shown);
  return n.SetAll({LikeFirstInput(n, GroupedProduct(weights, value)), key, value, stages[shown]});
}

Value RotaryEmbedding(Call& n) {
  const Value x = ByHeads(n, 0, "num_heads");
  const Value positions = n.optional(3);
  const int64_t given = n.Int("rotary_embedding_dim", 0);
  const Value pairs = (given != 0 ? n.builder().Indices({given}) : Dim(x, 3)) / 2;
  const auto table = [&](int index) {
    const Value rows = positions ? Take(n.input(index, 2), n.input(3, 2), 0) : n.input(index, 3);
    // This fails unless the table has an angle for each pair.
    return Reshape(rows, {Dims(rows, 0, 2), pairs});
  };
  return LikeFirstInput(n, Rotate(x, {table(1), table(2), n.Flag("interleaved")}));
}

constexpr Operator kAttentionOperators[] = {
    {"Attention", Attention},
    {"RotaryEmbedding", RotaryEmbedding},
};

}  // namespace

Value SplitHeads(Value x, const ir::Term& heads) {
  return Transpose(Reshape(x, {Dim(x, 0), Dim(x, 1), heads, Dim(x, 2) / heads}), {0, 2, 1, 3});
}

Value JoinHeads(Value x) {
  return Reshape(Transpose(x, {0, 2, 1, 3}), {Dim(x, 0), Dim(x, 2), Dim(x, 1) * Dim(x, 3)});
}

int64_t ReadHeads(Call& n, std::string_view name) {
  const int64_t count = n.Int(name);
  if (count > 0) return count;
  n.Invalid("its ", name, " is ", count);
  return 1;
}

Value Capped(Call& n, Value scores) {
  const float cap = n.Float("softcap", 0);
  return cap > 0 ? Apply(Op::kTanh, scores / cap) * cap : scores;
}

Value Rotate(Value x, const Rotation& rotation) {
  const bool interleaved = rotation.interleaved;
  const Value pairs = Dim(rotation.cos, 2);
  const Value turned = pairs * 2;
  const Value real = Slice(x, {interleaved ? ir::Cut{3, 0, turned, 2} : ir::Cut{3, 0, pairs}});
  const Value imaginary =
      Slice(x, {interleaved ? ir::Cut{3, 1, turned, 2} : ir::Cut{3, pairs, turned}});
  const Value cos = Unsqueeze(rotation.cos, {1});
  const Value sin = Unsqueeze(rotation.sin, {1});
  std::vector<Value> parts = {real * cos - imaginary * sin, real * sin + imaginary * cos};
  if (interleaved) parts = {Reshape(Stack(parts, 4), {Dims(x, 0, 3), turned})};
  if (Equal(turned, Dim(x, 3)).Scalar() != 1) parts.push_back(Slice(x, {{3, turned}}));
  const Value rotated = Concat(parts, 3);
  x.builder().Assume(rotated, Shape{ir::kOpen, x.size(1), ir::kOpen, x.size(3)});
  return rotated;
}

std::span<const Operator> AttentionOperators() { return kAttentionOperators; }

}  // namespace baton::onnx
