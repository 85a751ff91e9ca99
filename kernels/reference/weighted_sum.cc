#include "kernels/reference/weighted_sum.h"

#include <type_traits>

#include "graph/ops/weights.h"
#include "kernels/reference/elements.h"

namespace baton::reference {
namespace {

struct HalfElement;
struct Int4Element;

template <typename T>
auto FactorAt(const WeightedSum::Factors& factors, int64_t i) {
  const int64_t index = factors.strip.first + i * factors.strip.stride;
  if constexpr (std::is_same_v<T, float>) {
    return double{reinterpret_cast<const float*>(factors.data)[index]};
  } else if constexpr (std::is_same_v<T, HalfElement>) {
    return double{HalfToFloat(reinterpret_cast<const uint16_t*>(factors.data)[index])};
  } else if constexpr (std::is_same_v<T, Int4Element>) {
    const int nibble = std::to_integer<int>(factors.data[index / 2]) >> (index % 2 * 4) & 0xF;
    return int64_t{(nibble ^ 8) - 8 - factors.zero_point};
  } else {
    return int64_t{reinterpret_cast<const T*>(factors.data)[index] - factors.zero_point};
  }
}

template <typename Input, typename Weight>
double DotProduct(const WeightedSum::Factors& inputs, const WeightedSum::Factors& weights,
                  int64_t count) {
  decltype(FactorAt<Input>(inputs, 0)) sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += FactorAt<Input>(inputs, i) * FactorAt<Weight>(weights, i);
  }
  return static_cast<double>(sum);
}

WeightedSum::Dot ChooseDot(DataType input, DataType weights) {
  const bool wide = input == DataType::kInt16;
  switch (weights) {
    case DataType::kFloat32:
      return DotProduct<float, float>;
    case DataType::kFloat16:
      return DotProduct<float, HalfElement>;
    case DataType::kUint8:
      return DotProduct<uint8_t, uint8_t>;
    case DataType::kInt16:
      return DotProduct<int16_t, int16_t>;
    case DataType::kInt4:
      return wide ? &DotProduct<int16_t, Int4Element> : &DotProduct<int8_t, Int4Element>;
    default:
      return wide ? &DotProduct<int16_t, int8_t> : &DotProduct<int8_t, int8_t>;
  }
}

}  // namespace

WeightedSum::WeightedSum(const Operands& node, Clamp activation)
    : input_(node.input(0)),
      weights_(node.input(1)),
      bias_(node.optional_input(2)),
      output_(node.output()),
      activation_(activation),
      quantizer_(output_, activation),
      dot_(ChooseDot(input_.type(), weights_.type())),
      raw_(output_.type() == DataType::kInt32),
      hybrid_(IsHybrid(node)),
      asymmetric_(hybrid_ && HasAsymmetricRows(node)),
      to_even_(HasOneInputScale(node)),
      quantized_(node.scratch().Take<int8_t>(ScratchBytes(node))),
      row_{.zero_point = raw_ ? 0 : input_.quantization().zero_point()} {}

int64_t WeightedSum::ScratchBytes(const Operands& node) {
  return IsHybrid(node) ? node.input(0).elements() : 0;
}

void WeightedSum::StartRow(Strip inputs, int64_t count) {
  if (!hybrid_ || count == 0) return;
  const float* reals = input_.as<float>() + inputs.first;
  row_ = RowEncoding::Of(reals, count, asymmetric_, inputs.stride, to_even_);
  for (int64_t i = 0; i < count; ++i) {
    quantized_[inputs.first + i * inputs.stride] = row_.Encode(reals[i * inputs.stride]);
  }
}

void WeightedSum::Add(Strip inputs, Strip weights, int64_t count, int64_t group) {
  const Quantization& table = weights_.quantization();
  const std::byte* data = hybrid_ ? reinterpret_cast<const std::byte*>(quantized_) : input_.data;
  const double sum = dot_({data, inputs, row_.zero_point},
                          {weights_.data, weights, raw_ ? 0 : table.zero_point(group)}, count);
  sum_ += hybrid_ ? sum * table.scale(group) * row_.scale : sum;
}

void WeightedSum::Finish(int64_t channel, int64_t output_index) {
  if (output_.type() == DataType::kFloat32) {
    if (bias_ != nullptr) sum_ += bias_->as<float>()[channel];
    output_.as<float>()[output_index] = Clamped(static_cast<float>(sum_), activation_);
  } else if (raw_) {
    output_.as<int32_t>()[output_index] = static_cast<int32_t>(static_cast<int64_t>(sum_));
  } else {
    // The bias has the scale of the products.
    if (bias_ != nullptr) sum_ += static_cast<double>(bias_->index(channel));
    const float multiplier = ProductMultiplier(input_, weights_, channel, output_);
    StoreInteger(output_, output_index,
                 quantizer_.FromSteps(static_cast<float>(sum_) * multiplier));
  }
  sum_ = 0;
}

}  // namespace baton::reference
