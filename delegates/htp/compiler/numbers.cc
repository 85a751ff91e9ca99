#include "delegates/htp/compiler/numbers.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "kernels/reference/rounding.h"

namespace baton::htp {

Element ElementOf(DataType type) {
  if (kIndexTypes.contains(type)) return Element::kS64;
  return type == DataType::kInt16 ? Element::kS16 : Element::kU8;
}

bool SameElements(const TensorView& a, const TensorView& b) {
  return ElementOf(a.type()) == ElementOf(b.type()) && StepOf(a) == StepOf(b) &&
         ZeroPointOf(a) == ZeroPointOf(b);
}

int64_t ReachOf(DataType type, int32_t centre) {
  const IntegerLimits limits = LimitsOf(type);
  return std::max(centre - limits.min, limits.max - centre);
}

Rounding RoundingOf(const TensorView& output, Clamp activation) {
  const reference::Quantizer quantizer(output, activation);
  const int32_t zero_point = ZeroPointOf(output);
  return {zero_point, zero_point + static_cast<int32_t>(quantizer.min_steps()),
          zero_point + static_cast<int32_t>(quantizer.max_steps())};
}

Result<Scale> MakeScale(double multiplier, std::string_view what) {
  if (!(std::abs(multiplier) < kMostMultiplier)) {
    return Unimplemented(what, " is ", multiplier, "; htp's multipliers are less than ",
                         kMostMultiplier, " (give the output a larger scale)");
  }
  int exponent = 0;
  const double fraction = std::frexp(multiplier, &exponent);
  const int shift = exponent + 1 + kFineBits;
  if (fraction == 0 || shift < -63) return Scale{0, 0};
  return Scale{static_cast<int32_t>(std::llround(std::ldexp(fraction, 30))), shift};
}

Status CheckCancellation(double steps, std::string_view what) {
  constexpr int64_t kMostSteps = 1 << 22;
  if (steps <= kMostSteps) return {};
  return Unimplemented(what, " reach ", steps, " of the output's steps; htp lets terms of up to ",
                       kMostSteps, " cancel (give the output a larger scale)");
}

}  // namespace baton::htp
