#include "graph/ops/normalization.h"

#include <algorithm>
#include <cmath>

#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"

namespace baton::reference {
namespace {

double SumOfSquares(const RealReader& x, Range range, double centre = 0) {
  double sum = 0;
  for (int64_t i = range.begin; i < range.end; ++i) {
    const double value = x[i] - centre;
    sum += value * value;
  }
  return sum;
}

// y = x * multipliers + offsets along the last axis.
Status BatchNorm(const Operands& node) {
  const RealReader x(node.input(0));
  const float* multipliers = node.input(1).as<float>();
  const float* offsets = node.input(2).as<float>();
  const RealWriter y(node.output());
  const int64_t width = node.input(0).shape.back();
  for (int64_t row = 0, end = node.input(0).elements(); row < end; row += width) {
    for (int64_t c = 0; c < width; ++c) y.Set(row + c, x[row + c] * multipliers[c] + offsets[c]);
  }
  return {};
}

// y = (x - mean) / sqrt(variance + epsilon) * multipliers + offsets along the last axis.
Status LayerNorm(const Operands& node) {
  const auto& [epsilon, centred] = node.attributes<LayerNormAttributes>();
  const RealReader x(node.input(0));
  const RealWriter y(node.output());
  const int64_t width = node.input(0).shape.back();
  const auto count = static_cast<double>(width);
  for (int64_t row = 0, end = node.input(0).elements(); row < end; row += width) {
    double sum = 0;
    for (int64_t c = 0; c < width; ++c) sum += x[row + c];
    const double mean = centred ? sum / count : 0;
    const double scale = 1 / std::sqrt(SumOfSquares(x, {row, row + width}, mean) / count + epsilon);
    for (int64_t c = 0; c < width; ++c) {
      double value = (x[row + c] - mean) * scale;
      if (node.has_input(1)) value *= node.input(1).as<float>()[c];
      if (node.has_input(2)) value += node.input(2).as<float>()[c];
      y.SetDouble(row + c, value);
    }
  }
  return {};
}

// y = x / max(sqrt(sum of x squared), epsilon) along the last axis.
Status L2Normalization(const Operands& node) {
  const TensorView& input = node.input(0);
  const RealReader x(input);
  const RealWriter y(node.output());
  const double epsilon = LeastNorm(node);
  const int64_t width = input.shape.back();
  for (int64_t row = 0, end = input.elements(); row < end; row += width) {
    const double scale = 1 / std::max(std::sqrt(SumOfSquares(x, {row, row + width})), epsilon);
    for (int64_t i = row; i < row + width; ++i) y.Set(i, static_cast<float>(x[i] * scale));
  }
  return {};
}

// y = x / (bias + alpha * sum of x squared within the radius)^beta along the last axis.
Status LocalResponse(const Operands& node) {
  const auto& [radius, bias, alpha, beta] = node.attributes<LocalResponseAttributes>();
  const RealReader x(node.input(0));
  auto* y = node.output().as<float>();
  const int64_t width = node.input(0).shape.back();
  for (int64_t row = 0, end = node.input(0).elements(); row < end; row += width) {
    for (int64_t i = row; i < row + width; ++i) {
      const Range window = {std::max(i - radius, row), std::min(i + radius + 1, row + width)};
      y[i] = x[i] * std::pow(bias + alpha * static_cast<float>(SumOfSquares(x, window)), -beta);
    }
  }
  return {};
}

constexpr Kernel kNormalizationKernels[] = {
    {Op::kBatchNorm, BatchNorm},
    {Op::kL2Normalization, L2Normalization},
    {Op::kLayerNorm, LayerNorm},
    {Op::kLocalResponseNormalization, LocalResponse},
};

}  // namespace

std::span<const Kernel> NormalizationKernels() { return kNormalizationKernels; }

}  // namespace baton::reference
