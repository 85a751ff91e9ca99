// Kernels that rescale each pixel of input 0 by what its channels come to. A tile has all of them.
//
// kSoftmax takes in input 1 a kS64 row of e^-(rate * d), where d is how far an element lies from
// its pixel's peak: first for each d below 256, and then, if input 0 is kS16, for each multiple of
// 256.
//
// kNormalize divides by a root of the sum of squares. Input 1 is absent, or has three kS32 rows
// with an entry for each channel: a Scale's multiplier, its shift, and an offset in fine steps.
#pragma once

#include "delegates/htp/executor/wide.h"

namespace baton::htp {

// Below the point of an exponential. The sum of a row that fills the VTCM still fits, and its
// rounding errors come to less than a step of an int16.
inline constexpr int kExponentialBits = 40;
inline constexpr int32_t kExponentials = 256;

struct SoftmaxParameters {
  Wide steps;    // Of the output, in 1; or for the logarithm in the logarithm of 2.
  Scale rate;    // For the logarithm: from d to the output's steps.
  int32_t flip;  // All ones if the least element is the peak.
  int32_t is_logarithm;
  Rounding rounding;
};

// With d = x - zero_point, or if it is centred d = channels * (x - their mean), an element becomes
// d * gain / sqrt(max(spread + addend, floor)) steps. The spread is the sum of d squared, over the
// channels if it is centred. Input 1 then scales and offsets that number of fine steps.
struct NormalizeParameters {
  Wide gain;
  Wide addend;
  Wide floor;
  int32_t zero_point;
  int32_t is_centred;
  Rounding rounding;
};

}  // namespace baton::htp
