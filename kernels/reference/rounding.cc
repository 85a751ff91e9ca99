#include "kernels/reference/rounding.h"

#include <algorithm>

namespace baton::reference {

Quantizer::Quantizer(const TensorView& tensor, Clamp activation, int64_t channel)
    : inverse_scale_(1 / tensor.quantization().scale(channel)),
      zero_point_(tensor.quantization().zero_point(channel)),
      min_steps_(static_cast<float>(int64_t{LimitsOf(tensor.type()).min} - zero_point_)),
      max_steps_(static_cast<float>(int64_t{LimitsOf(tensor.type()).max} - zero_point_)) {
  // The greatest int32 is no float, and rounds up.
  const float most = std::min(max_steps_, 0x1.fffffep30F);
  const float least = min_steps_;
  // An extreme scale can make a bound a NaN. In this order, they ignore it.
  min_steps_ = std::rint(std::min(most, std::max(least, activation.min * inverse_scale_)));
  max_steps_ = std::rint(std::max(least, std::min(most, activation.max * inverse_scale_)));
}

}  // namespace baton::reference
