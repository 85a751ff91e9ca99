#include "graph/ops/normalization.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/compiler/lowering.h"
#include "delegates/htp/executor/kernels/normalization.h"
#include "graph/ops/reduction.h"
#include "kernels/reference/functions.h"

namespace baton::htp {
namespace {

Wide WideOf(double x) {
  int exponent = 0;
  const double fraction = std::frexp(std::min(x, 1e300), &exponent);
  return Wide::Of(static_cast<uint64_t>(std::ldexp(fraction, 64)), exponent - 64);
}

template <typename KernelParameters>
Status AddRows(Builder& builder, Opcode opcode, const KernelParameters& parameters,
               const Value& table) {
  const Value input = builder.Input(0);
  builder.Add({.opcode = opcode,
               .parameters = Parameters::Of(parameters),
               .reads = {Read{input}, Read::Whole(table)},
               .result = builder.Output(),
               .granule = input.shape[kChannels]});
  return {};
}

Value Exponentials(Builder& builder, double rate) {
  const int64_t count = kExponentials * ElementBytes(builder.node().input(0).type());
  return builder.Constant<int64_t>({1, 1, 1, count}, [rate](std::span<int64_t> table) {
    for (int64_t i = 0; i < std::ssize(table); ++i) {
      const int64_t distance = i < kExponentials ? i : (i - kExponentials) * kExponentials;
      const double exponential = reference::Exp(-rate * static_cast<double>(distance));
      table[i] = std::llround(std::ldexp(exponential, kExponentialBits));
    }
  });
}

Status LowerSoftmax(Builder& builder) {
  // With finer steps, the errors of the exponentials and the logarithm would show.
  constexpr double kLeastStep = 0x1p-24;
  const Operands node = builder.node();
  const double beta = node.attributes<SoftmaxAttributes>().beta;
  const double step = StepOf(node.output());
  if (!std::isfinite(beta)) return Unimplemented("its beta is ", beta, "; htp needs a finite one");
  if (step < kLeastStep) {
    return Unimplemented("output 0 has the scale ", step, "; htp needs at least ", kLeastStep,
                         " (give the output a larger scale)");
  }
  const double rate = std::abs(beta) * StepOf(node.input(0));
  SoftmaxParameters parameters = {
      WideOf(1 / step), {}, beta < 0 ? -1 : 0, 0, RoundingOf(node.output())};
  if (node.op() == Op::kLogSoftmax) {
    parameters.is_logarithm = 1;
    parameters.steps = WideOf(std::numbers::ln2 / step);
    BATON_ASSIGN_OR_RETURN(parameters.rate,
                           MakeScale(rate / step, "input 0's scale over the output's"));
  }
  return AddRows(builder, Opcode::kSoftmax, parameters, Exponentials(builder, rate));
}

// A squared number, in squares of the input's step. That of a constant may be 0.
double SquaredSteps(const TensorView& input, double square) {
  return square == 0 ? 0 : square / StepOf(input) / StepOf(input);
}

Status LowerL2Normalization(Builder& builder) {
  const Operands node = builder.node();
  const double least = LeastNorm(node);
  const NormalizeParameters parameters = {
      .gain = WideOf(1 / StepOf(node.output())),
      .addend = {},
      .floor = WideOf(SquaredSteps(node.input(0), least * least)),
      .zero_point = ZeroPointOf(node.input(0)),
      .is_centred = 0,
      .rounding = RoundingOf(node.output())};
  return AddRows(builder, Opcode::kNormalize, parameters, {});
}

// Applies the multipliers and offsets to normalized numbers, in whose 1 are `unit` fine steps.
Result<Value> ChannelTable(Builder& builder, double unit) {
  // A product that saturates must still do so with its offset.
  constexpr double kMostOffset = 1 << 16;
  const Operands node = builder.node();
  if (node.has_input(1)) BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the multipliers"));
  if (node.has_input(2)) BATON_RETURN_IF_ERROR(builder.RequireConstant(2, "the offsets"));
  const int64_t channels = node.input(0).shape.back();
  const auto steps = [&](int input, int64_t channel, double absent) {
    const double real = node.has_input(input) ? node.input(input).as<float>()[channel] : absent;
    return real / StepOf(node.output());
  };
  std::vector<int32_t> rows(3 * channels);
  for (int64_t c = 0; c < channels; ++c) {
    const double multiplier = steps(1, c, 1);
    const double offset = steps(2, c, 0);
    // A larger one would magnify the normalized number's last bit to a quarter of a step.
    if (!(std::abs(multiplier) <= unit / 4)) {
      return Unimplemented("multiplier ", c, " over the output's scale is ", multiplier,
                           "; htp's limit for rows of ", channels, " is ", unit / 4,
                           " (give the output a larger scale)");
    }
    if (!(std::abs(offset) <= kMostOffset)) {
      return Unimplemented("offset ", c, " over the output's scale is ", offset,
                           "; htp's limit is ", kMostOffset, " (give the output a larger scale)");
    }
    const Scale scale = *MakeScale(multiplier / unit, "");
    rows[c] = scale.multiplier;
    rows[channels + c] = scale.shift;
    rows[2 * channels + c] = static_cast<int32_t>(std::lround(std::ldexp(offset, kFineBits)));
  }
  return builder.Table({1, 1, 3, channels}, std::move(rows));
}

Status LowerLayerNorm(Builder& builder) {
  const Operands node = builder.node();
  const TensorView& input = node.input(0);
  const auto& [epsilon, centred] = node.attributes<LayerNormAttributes>();
  const int64_t channels = input.shape.back();
  const int64_t longest = INT32_MAX / (LimitsOf(input.type()).max - LimitsOf(input.type()).min);
  if (centred && channels > longest) {
    return Unimplemented("input 0 has rows of ", channels, "; htp centres at most ", longest,
                         " elements of ", input.type(), " (use shorter rows, or int8)");
  }
  const auto count = static_cast<double>(channels);
  Value table;
  double steps = 1 / StepOf(node.output());
  if (node.has_input(1) || node.has_input(2)) {
    // No normalized number exceeds the root of the count, and so none of these saturates.
    const double unit = 0x1p28 / std::sqrt(count);
    BATON_ASSIGN_OR_RETURN(table, ChannelTable(builder, unit));
    steps = std::ldexp(unit, -kFineBits);
  }
  const NormalizeParameters parameters = {
      .gain = WideOf(centred ? steps : steps * std::sqrt(count)),
      .addend = WideOf(SquaredSteps(input, epsilon * (centred ? count * count : count))),
      .floor = {},
      .zero_point = ZeroPointOf(input),
      .is_centred = centred ? 1 : 0,
      .rounding = RoundingOf(node.output())};
  return AddRows(builder, Opcode::kNormalize, parameters, table);
}

constexpr Lowering kNormalizations[] = {
    {Op::kL2Normalization, LowerL2Normalization},
    {Op::kLayerNorm, LowerLayerNorm, kFloatType},
    {Op::kLogSoftmax, LowerSoftmax},
    {Op::kSoftmax, LowerSoftmax},
};

}  // namespace

std::span<const Lowering> NormalizationLowerings() { return kNormalizations; }

}  // namespace baton::htp
