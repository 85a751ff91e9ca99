// Sampling between pixels, along one axis. Positions are floats, and a size is an integer.
#pragma once

#include <vector>

#include "builder/arithmetic.h"
#include "builder/builder.h"
#include "import/idioms/resampling.h"

namespace baton::ir {

// For each sample, one of the pixels that it is made of. That may lie outside the image.
struct Tap {
  Value position;
  Value weight;
};

// For linear or cubic interpolation.
std::vector<Tap> FindTaps(Value positions, Interpolation interpolation, float cubic_coefficient);

// Whether each lies from the first pixel to the last.
Value IsInside(Value positions, Value size);
// For whole positions: the int32 index of the nearest pixel of the image.
Value ClampedIndex(Value positions, Value size);

// The sum may be absent so far.
inline Value Accumulate(Value sum, Value term) { return sum ? sum + term : term; }

}  // namespace baton::ir
