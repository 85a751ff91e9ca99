// Operators that rescale a tensor by its statistics. Baton takes those in float32, whatever a
// node's stash_type.

#include "graph/ops/normalization.h"

#include <limits>

#include "import/idioms/normalization.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

float ReadEpsilon(Call& n) {
  n.Ignore({"stash_type"});
  return n.Float("epsilon", 1e-5F);
}

Value BatchNormalization(Call& n) {
  const Value x = n.input(0);
  Value mean = n.input(3);
  Value variance = n.input(4);
  const double momentum = n.Float("momentum", 0.9F);
  if (!n.Flag("spatial", true) && mean.rank() != 1) return n.Lacks("statistics for each pixel");
  if (n.Flag("training_mode")) {
    Shape others = AxesFrom(x, 2);
    others.push_back(0);
    mean = Reduce(Op::kMean, x, others, false);
    variance = Variance(x, others, false);
    n.Set(1, n.input(3) * momentum + mean * (1 - momentum));
    n.Set(2, n.input(4) * momentum + variance * (1 - momentum));
  }
  return BatchNorm(x, n.input(1), n.input(2), mean, variance, ReadEpsilon(n));
}

Value InstanceNormalization(Call& n) {
  return InstanceNorm(n.input(0), n.input(1), n.input(2), ReadEpsilon(n));
}

Value GroupNormalization(Call& n) {
  const Value x = n.input(0);
  const int64_t groups = n.Int("num_groups");
  if (groups <= 0) return n.Invalid("it has ", groups, " groups");
  // Before opset 21 they have an entry for each group.
  const auto by_channel = [&](Value v) {
    if (n.opset() >= 21) return v;
    return Flat(Expand(Unsqueeze(v, {1}), List(n.builder(), {1, Dim(x, 1) / Dim(v, 0)})));
  };
  return GroupNorm(x, by_channel(n.input(1, 1)), by_channel(n.input(2, 1)), groups, ReadEpsilon(n));
}

Value LayerNormalization(Call& n) {
  const Value x = n.input(0);
  const int64_t axis = n.Int("axis", -1);
  const float epsilon = ReadEpsilon(n);
  if (n.wants(1) || n.wants(2)) {
    const Shape axes = AxesFrom(x, x.Axis(axis));
    n.Set(1, Reduce(Op::kMean, AsFloat(x), axes, true));
    n.Set(2, Apply(Op::kRsqrt, Variance(AsFloat(x), axes, true) + epsilon));
  }
  return LayerNorm(x, n.input(1), n.optional(2), axis, epsilon);
}

Value RmsNormalization(Call& n) {
  return LayerNorm(n.input(0), n.input(1), {}, n.Int("axis", -1), ReadEpsilon(n), false);
}

// (input, skip, scale, offset if it is centred, bias)
template <bool kCentred>
Value SkipLayerNormalization(Call& n) {
  Value sum = n.input(0) + n.input(1);
  if (const Value bias = n.optional(kCentred ? 4 : 3)) sum = sum + bias;
  n.Set(3, sum);
  return LayerNorm(sum, n.input(2), kCentred ? n.optional(3) : Value(), -1,
                   n.Float("epsilon", 1e-12F), kCentred);
}

Value MeanVarianceNormalization(Call& n) {
  const Value x = n.input(0);
  const Shape axes = n.has("axes") ? n.PerAxis("axes") : Shape{0, 2, 3};
  const Value deviation = Apply(Op::kSqrt, Variance(x, axes, true));
  return (x - Reduce(Op::kMean, x, axes, true)) / (deviation + n.Float("epsilon", 1e-9F));
}

Value LpNormalization(Call& n) {
  const Value x = n.input(0);
  const int64_t p = n.Int("p", 2);
  if (p != 1 && p != 2) return n.Invalid("its p is ", p, ", but must be 1 or 2");
  const Value sum =
      Reduce(Op::kSum, Apply(p == 1 ? Op::kAbs : Op::kSquare, x), Shape{n.Int("axis", -1)}, true);
  // Zeros stay zeros. The passes know the first of these forms as one operator.
  if (p == 2 && x.type() == DataType::kFloat32) {
    return x / Apply(Op::kSqrt, Maximum(sum, std::numeric_limits<float>::min()));
  }
  return x / Select(Equal(sum, 0), 1, p == 1 ? sum : Apply(Op::kSqrt, sum));
}

Value Lrn(Call& n) {
  const int64_t size = n.Int("size");
  if (size <= 0 || size % 2 == 0)
    return n.Lacks("windows of ", size, " channels, which have no middle");
  const LocalResponseAttributes response = {
      .radius = static_cast<int>(size / 2),
      .bias = n.Float("bias", 1),
      .alpha = n.Float("alpha", 1e-4F) / static_cast<float>(size),
      .beta = n.Float("beta", 0.75F)};
  return MoveAxis(Apply(Op::kLocalResponseNormalization, MoveAxis(n.input(0), 1, -1), response), -1,
                  1);
}

constexpr Operator kNormalizationOperators[] = {
    {"BatchNormalization", BatchNormalization, 7},
    {"GroupNormalization", GroupNormalization},
    {"InstanceNormalization", InstanceNormalization},
    {"LayerNormalization", LayerNormalization},
    {"LpNormalization", LpNormalization},
    {"LRN", Lrn},
    {"MeanVarianceNormalization", MeanVarianceNormalization},
    {"RMSNormalization", RmsNormalization},
    // ONNX Runtime's optimizer writes this one into the standard domain.
    {"SimplifiedLayerNormalization", RmsNormalization},
    {"SkipLayerNormalization", SkipLayerNormalization<true>, 1, kMicrosoft},
    {"SkipSimplifiedLayerNormalization", SkipLayerNormalization<false>, 1, kMicrosoft},
};

}  // namespace

std::span<const Operator> NormalizationOperators() { return kNormalizationOperators; }

}  // namespace baton::onnx
