#include "graph/ops/recurrent.h"

#include <algorithm>

#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"
#include "kernels/reference/recurrent_cell.h"

namespace baton::reference {
namespace {

Status Recurrence(const Operands& node) {
  RunRecurrence(node, RecurrentMath());
  return {};
}

// Writes the input and the hidden state side by side, and from them the sums of the gates.
void SumBasicGates(const Operands& node, int64_t member) {
  const int64_t inputs = node.input(0).shape[1];
  const int64_t cells = node.input(1).shape[1];
  const RealReader input(node.input(0));
  const RealReader hidden(node.input(1));
  const RealReader weights(node.input(2));
  const RealReader bias(node.input(3));
  const RealWriter joined(node.output(2));
  const RealWriter gates(node.output(3));
  const int64_t depth = inputs + cells;
  const auto x = [&](int64_t k) {
    return k < inputs ? input[member * inputs + k] : hidden[member * cells + k - inputs];
  };
  for (int64_t k = 0; k < depth; ++k) joined.Set(member * depth + k, x(k));
  for (int64_t c = 0; c < 4 * cells; ++c) {
    double sum = bias[c];
    for (int64_t k = 0; k < depth; ++k) sum += double{x(k)} * weights[c * depth + k];
    gates.Set(member * 4 * cells + c, static_cast<float>(sum));
  }
}

Status BasicLstm(const Operands& node) {
  const int64_t cells = node.input(1).shape[1];
  const RecurrentMath math;
  const RealReader sums(node.output(3));
  const RealReader old_cell(node.input(4));
  // State that is in variables moves on by itself.
  const auto store = [&](int output, int state, int64_t i, float real) {
    RealWriter(node.output(output)).Set(i, real);
    if (node.input(state).storage == Storage::kVariable) RealWriter(node.input(state)).Set(i, real);
  };
  for (int64_t b = 0; b < node.input(0).shape[0]; ++b) {
    SumBasicGates(node, b);
    for (int64_t c = 0; c < cells; ++c) {
      const auto sum = [&](int gate) { return sums[(4 * b + gate) * cells + c]; };
      float gates[] = {sum(0), sum(2), sum(3)};
      float value = sum(1);
      math.Logistic(gates);
      math.Tanh({&value, 1});
      const auto [input, forget, output] = gates;
      value = input * value + forget * old_cell[b * cells + c];
      store(1, 4, b * cells + c, value);
      math.Tanh({&value, 1});
      store(0, 1, b * cells + c, output * value);
    }
  }
  return {};
}

Status Lstm(const Operands& node) {
  return node.attributes<RecurrentAttributes>().basic ? BasicLstm(node) : Recurrence(node);
}

int64_t LstmScratchBytes(const Operands& node) {
  return node.attributes<RecurrentAttributes>().basic ? 0 : RecurrenceScratchBytes(node);
}

// Each filter forgets its oldest feature, and remembers that of the input.
void RememberFeatures(const Operands& node) {
  const TensorView& input = node.input(0);
  const TensorView& weights = node.input(1);
  const TensorView& state = node.input(4);
  const int64_t filters = weights.shape[0];
  const int64_t memory = node.input(2).shape[1];
  const std::span row(node.scratch().Take<float>(input.shape[1] + filters), input.shape[1]);
  float* features = row.data() + row.size();
  const bool asymmetric = node.attributes<SvdfAttributes>().asymmetric_inputs;
  const RowForm form = RowFormOf(input, weights, asymmetric);
  const RealWriter newest(state);
  std::shift_left(state.data, state.data + state.bytes(), ElementBytes(state.type()));
  for (int64_t b = 0; b < input.shape[0]; ++b) {
    float scale = LoadRow(input, b * input.shape[1], form, row);
    RecurrentMath().Multiply(weights, row.data(), 1, features);
    scale *= ShareScale(weights, std::span(features, filters));
    for (int64_t f = 0; f < filters; ++f) {
      newest.Set((b * filters + f + 1) * memory - 1, features[f] * scale);
    }
  }
}

int64_t SvdfScratchBytes(const Operands& node) {
  return (node.input(1).shape[0] + node.input(1).shape[1]) * int64_t{sizeof(float)};
}

// Each output is a weighted sum of all that its `rank` filters remember.
Status Svdf(const Operands& node) {
  RememberFeatures(node);
  const TensorView& weights = node.input(2);
  const TensorView* bias = node.optional_input(3);
  const TensorView& state = node.input(4);
  const TensorView& output = node.output();
  const auto& options = node.attributes<SvdfAttributes>();
  const int64_t memory = weights.shape[1];
  const int64_t span = options.rank * memory;
  const int64_t units = output.shape[1];

  if (output.type() == DataType::kInt8) {
    // As in TFLite, the ReLU is left to the output's range.
    const Quantizer quantizer(output);
    const float multiplier = ProductMultiplier(state, weights, 0, output);
    for (int64_t i = 0; i < output.elements(); ++i) {
      const int16_t* x = state.as<int16_t>() + i * span;
      const int16_t* w = weights.as<int16_t>() + i % units * span;
      int64_t sum = bias != nullptr ? bias->index(i % units) : 0;
      for (int64_t k = 0; k < span; ++k) sum += int64_t{x[k]} * w[k];
      StoreInteger(output, i, quantizer.FromSum(sum, multiplier));
    }
    return {};
  }
  WithStoredWeights(weights, [&](const auto* all) {
    for (int64_t i = 0; i < output.elements(); ++i) {
      const float* x = state.as<float>() + i * span;
      double sum = 0;
      for (int r = 0; r < options.rank; ++r, x += memory) {
        const int64_t filter = i % units * options.rank + r;
        double part = 0;
        for (int64_t k = 0; k < memory; ++k) part += double{x[k]} * all[filter * memory + k];
        sum += part * weights.quantization().scale(filter);
      }
      output.as<float>()[i] =
          static_cast<float>(sum) + (bias != nullptr ? bias->as<float>()[i % units] : 0);
    }
  });
  RecurrentMath().Activate(options.activation, output.values<float>());
  return {};
}

constexpr Kernel kRecurrentKernels[] = {
    {Op::kBidirectionalSequenceLstm, Recurrence, RecurrenceScratchBytes},
    {Op::kBidirectionalSequenceRnn, Recurrence, RecurrenceScratchBytes},
    {Op::kLstm, Lstm, LstmScratchBytes},
    {Op::kRnn, Recurrence, RecurrenceScratchBytes},
    {Op::kSvdf, Svdf, SvdfScratchBytes},
    {Op::kUnidirectionalSequenceLstm, Recurrence, RecurrenceScratchBytes},
    {Op::kUnidirectionalSequenceRnn, Recurrence, RecurrenceScratchBytes},
};

}  // namespace

std::span<const Kernel> RecurrentKernels() { return kRecurrentKernels; }

}  // namespace baton::reference
