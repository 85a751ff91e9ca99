#include "kernels/reference/recurrent_math.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/reference/functions.h"
#include "kernels/reference/hybrid.h"
#include "kernels/reference/rounding.h"

namespace baton::reference {
namespace {

// The logistic function, interpolated between samples.
class LogisticTable {
 public:
  static const LogisticTable& Get() {
    static const LogisticTable kTable;
    return kTable;
  }

  float operator()(float x) const {
    // In this order, they turn a NaN into 0.
    const float position = std::min<float>(kLast, std::max(0.0F, (x + kLimit) * kPerUnit));
    const int i = static_cast<int>(position);
    return samples_[i] + (samples_[i + 1] - samples_[i]) * (position - static_cast<float>(i));
  }

 private:
  static constexpr int kLimit = 16;
  static constexpr int kPerUnit = 64;
  static constexpr int kLast = 2 * kLimit * kPerUnit;

  LogisticTable() {
    for (int i = 0; i < std::ssize(samples_); ++i) {
      samples_[i] = static_cast<float>(Logistic(1.0 * i / kPerUnit - kLimit));
    }
  }

  std::array<float, kLast + 2> samples_ = {};
};

}  // namespace

RowForm RowFormOf(const TensorView& input, const TensorView& weights, bool asymmetric) {
  if (input.type() != DataType::kFloat32 || weights.type() == DataType::kFloat32) {
    return RowForm::kAsItIs;
  }
  return asymmetric ? RowForm::kAsymmetric : RowForm::kSymmetric;
}

float FitRow(RowForm form, std::span<float> row) {
  if (form == RowForm::kAsItIs) return 1;
  const auto encoding = RowEncoding::Of(row.data(), std::ssize(row), form == RowForm::kAsymmetric);
  for (float& x : row) x = static_cast<float>(encoding.Encode(x) - encoding.zero_point);
  return encoding.scale;
}

float LoadRow(const TensorView& tensor, int64_t first, RowForm form, std::span<float> row) {
  if (tensor.type() == DataType::kFloat32) {
    std::copy_n(tensor.as<float>() + first, row.size(), row.begin());
    return FitRow(form, row);
  }
  const int8_t* stored = tensor.as<int8_t>() + first;
  const int32_t zero = tensor.quantization().zero_point();
  for (size_t i = 0; i < row.size(); ++i) row[i] = static_cast<float>(stored[i] - zero);
  return tensor.quantization().scale();
}

float ShareScale(const TensorView& weights, std::span<float> sums) {
  const Quantization& table = weights.quantization();
  if (!table.per_channel()) return table.scale();
  for (size_t c = 0; c < sums.size(); ++c) sums[c] *= table.scales[c];
  return 1;
}

void RecurrentMath::Multiply(const TensorView& weights, const float* x, int64_t rows,
                             float* sums) const {
  const int64_t channels = weights.shape[0];
  const int64_t depth = weights.shape[1];
  WithStoredWeights(weights, [&](const auto* w) {
    for (int64_t r = 0; r < rows; ++r) {
      for (int64_t c = 0; c < channels; ++c) {
        double sum = 0;
        for (int64_t k = 0; k < depth; ++k) sum += double{x[r * depth + k]} * w[c * depth + k];
        sums[r * channels + c] = static_cast<float>(sum);
      }
    }
  });
}

void RecurrentMath::Logistic(std::span<float> values) const {
  for (float& x : values) x = static_cast<float>(reference::Logistic(x));
}

void RecurrentMath::Tanh(std::span<float> values) const {
  for (float& x : values) x = static_cast<float>(reference::Tanh(x));
}

void RecurrentMath::Activate(const CellActivation& activation, std::span<float> values) const {
  if (activation.curve == CellActivation::Curve::kTanh) Tanh(values);
  if (activation.curve == CellActivation::Curve::kSignBit) {
    for (float& x : values) x = std::signbit(x) ? 1 : 0;
  }
  if (const Clamp bounds = activation.bounds; bounds != Clamp()) {
    for (float& x : values) x = Clamped(x, bounds);
  }
}

void TabulatedLogistic(std::span<float> values) {
  const LogisticTable& logistic = LogisticTable::Get();
  for (float& x : values) x = logistic(x);
}

void TabulatedTanh(std::span<float> values) {
  const LogisticTable& logistic = LogisticTable::Get();
  for (float& x : values) x = 2 * logistic(2 * x) - 1;
}

}  // namespace baton::reference
