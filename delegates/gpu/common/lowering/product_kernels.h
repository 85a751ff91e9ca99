// Launches of the two shaders that multiply by weights. They take numbers as they lie on their
// surfaces, whatever their units, and give the sums of the products plus a bias for each channel.
#pragma once

#include <array>

#include "delegates/gpu/common/builder.h"
#include "graph/window.h"

namespace baton::gpu {

struct Factors {
  Value source;
  Value weights;  // [matrices, taps, depth, outputs]
  Value bias;     // One pixel.
};

// Along z, y and x. An image is a volume with one plane.
struct Windows {
  std::array<WindowAxis, 3> axes = {};
  // If so, the axes are those of the convolution that goes from the result to the source.
  bool transposed = false;
};

// Each pixel of the source is a row. The rows are divided evenly among the matrices, unless the
// source has only enough for one, which then serves them all.
Value MultiplyRows(Builder& b, const Factors& factors, const Shape& result);

// Each matrix is a group of the source's channels and of the result's.
Value Convolve(Builder& b, const Factors& factors, const Windows& windows, const Shape& result);

// The weights are [taps, outputs].
Value ConvolveDepthwise(Builder& b, const Factors& factors, const Window& window,
                        const Shape& result);

Value ZeroBias(Builder& b, int64_t channels);

}  // namespace baton::gpu
