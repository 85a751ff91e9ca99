// Kernels that move elements of any size within VTCM.
//
// kRearrange permutes the axes of input 0, and steps along each: forwards, backwards or not at all.
// kGather picks from input 0 by index. Inputs 1, 2 and 3 are absent, or kS32 rows that hold an
// index for each of the output's positions along its height, its width and its channels.
#pragma once

#include "delegates/htp/executor/format.h"

namespace baton::htp {

// Position i along one of the output's axes is `first` + i * `step` along the input's `axis`.
struct Course {
  int32_t axis;
  int32_t first;
  int32_t step;
};

struct RearrangeParameters {
  Course courses[kRank];
};

}  // namespace baton::htp
