// Kernels that resample each channel of an image. Input 0 has the output's batch and channels.
//
// kMaxPool and kAveragePool combine the part of each output's window that lies on the image, which
// is all that input 0 holds of it. A maximum has the input's element. An average may take two
// commands: the first writes kS64 sums of steps, for windows that are one row high, and the second
// reads those in place of the window's rows.
//
// kResize interpolates between four pixels of input 0, which has the output's element. Input 1 is
// kS32 [1, height, 1, 3], with the Neighbours of each of the output's rows, and input 2 is
// [1, 1, width, 3], with those of each column.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

namespace baton::htp {

// Output i has `taps` positions from i * stride - before on, of which the image has 0 to size - 1.
struct PoolAxis {
  int32_t size;
  int32_t taps;
  int32_t stride;
  int32_t before;
};

struct PoolParameters {
  // Of a window whose sum is rounded by the command that takes it, so that it fits in 32 bits.
  static constexpr int32_t kMostTaps = 1 << 15;

  PoolAxis y;
  PoolAxis x;
  Rounding rounding;
  // Only for an average: the input's zero point, and its scale over the output's.
  int32_t zero_point;
  Scale scale;
};

struct Neighbours {
  static constexpr int32_t kNumbers = 3;

  int32_t first;
  int32_t second;
  int32_t fraction;  // Of the way from the first to the second, with 31 bits below the point.
};

struct ResizeParameters {
  int32_t zero_point;
  Scale scale;  // Of steps that are shifted by the element's headroom.
  Rounding rounding;
};

}  // namespace baton::htp
