// How a hybrid operator turns floats into int8 before it multiplies them by integer weights. Each
// row gets its own scale, where a convolution's row is a whole image. The rule is TFLite's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "graph/operands.h"

namespace baton::reference {

// Whether the rows of a hybrid convolution, FULLY_CONNECTED or BATCH_MATMUL have zero points.
bool HasAsymmetricRows(const Operands& node);

// Whether the whole input is one row, which is then rounded by ONNX's rule.
bool HasOneInputScale(const Operands& node);

// An element q of a row stands for (q - zero_point) * scale.
struct RowEncoding {
  float scale = 1;
  float inverse_scale = 1;
  int32_t zero_point = 0;
  // ONNX's rule: halves go to the even step, and the zero point is added after that.
  bool to_even = false;

  // For a row that lies between `min` <= 0 and `max` >= 0.
  static RowEncoding Spanning(float min, float max, bool asymmetric, bool to_even = false) {
    if (min == max) return {};
    if (!asymmetric) {
      const float range = std::max(-min, max);
      return {range / 127, 127 / range, 0, to_even};
    }
    if (to_even) {
      const float scale = (max - min) / 255;
      return {scale, 1 / scale, RoundToByte(std::rint(-min / scale) - 128), true};
    }
    const double step = (double{max} - min) / 255;
    const auto scale = static_cast<float>(step);
    return {scale, 1 / scale, RoundToByte(static_cast<float>(-128 - min / step))};
  }

  static RowEncoding Of(const float* row, int64_t count, bool asymmetric, int64_t stride = 1,
                        bool to_even = false) {
    float min = 0;
    float max = 0;
    for (int64_t i = 0; i < count; ++i) {
      min = std::min(min, row[i * stride]);
      max = std::max(max, row[i * stride]);
    }
    return Spanning(min, max, asymmetric, to_even);
  }

  int8_t Encode(float real) const {
    const float steps = to_even ? std::rint(real * inverse_scale) : real * inverse_scale;
    return static_cast<int8_t>(RoundToByte(static_cast<float>(zero_point) + steps));
  }

  // Halves go away from zero, and a NaN becomes the least value.
  static int32_t RoundToByte(float steps) {
    // With exactly a half, the sum would itself round the float just below a half up to 1.
    constexpr float kAlmostHalf = 0x1.fffffep-2F;
    const float bounded = steps > -128 ? std::min(steps, 127.0F) : -128;
    return static_cast<int32_t>(bounded + std::copysign(kAlmostHalf, bounded));
  }
};

}  // namespace baton::reference
