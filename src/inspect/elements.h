#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "baton/data_type.h"
#include "baton/tensor.h"
#include "graph/operands.h"

namespace baton {

inline constexpr TypeSet kEveryFloatType = {DataType::kFloat16, DataType::kBfloat16,
                                            DataType::kFloat32, DataType::kFloat64};

// A tensor's elements as the real numbers that they stand for, whatever their type. A complex
// element is two numbers, and a type that holds no plain numbers has none.
class Elements {
 public:
  Elements(DataType type, std::span<std::byte> bytes, float scale = 0, int32_t zero_point = 0);
  explicit Elements(const Tensor& tensor)
      : Elements(tensor.type(), tensor.bytes(), tensor.scale(), tensor.zero_point()) {}
  explicit Elements(const TensorView& tensor)
      : Elements(tensor.type(), {tensor.data, static_cast<size_t>(tensor.bytes())},
                 tensor.quantization().empty() ? 0 : tensor.quantization().scale(),
                 tensor.quantization().zero_point()) {}

  DataType type() const { return type_; }
  std::span<std::byte> bytes() const { return bytes_; }
  int64_t size() const { return size_; }
  bool integral() const { return integral_; }
  bool quantized() const { return integral_ && scale_ != 0; }

  // The same elements with their quantization ignored.
  Elements Stored() const { return {type_, bytes_}; }

  double Get(int64_t index) const;
  // Stores the nearest number that the type can hold. An integer stores 0 for a NaN.
  void Set(int64_t index, double value) const;

 private:
  DataType type_;
  std::span<std::byte> bytes_;
  float scale_;
  int32_t zero_point_;
  int64_t size_ = 0;
  bool integral_ = false;
};

}  // namespace baton
