// Loops over [batch, height, width, channels] images. A pixel's index counts through the batch.
#pragma once

#include <algorithm>
#include <cstdint>

#include "graph/attributes.h"
#include "graph/ops/image.h"
#include "graph/window.h"

namespace baton::reference {

// Calls visit(batch, y, x, pixel) in row-major order.
template <typename Visit>
void ForEachPixel(const Shape& image, Visit visit) {
  int64_t pixel = 0;
  for (int64_t batch = 0; batch < image[0]; ++batch) {
    for (int64_t y = 0; y < image[1]; ++y) {
      for (int64_t x = 0; x < image[2]; ++x) visit(batch, y, x, pixel++);
    }
  }
}

// The taps of one output pixel's window that fall on the input.
class WindowTaps {
 public:
  WindowTaps(const Window& window, int64_t batch, int64_t y, int64_t x)
      : window_(window),
        first_row_(batch * window.y.input),
        y_(y),
        x_(x),
        rows_(window.y.TapsInside(y)),
        columns_(window.x.TapsInside(x)) {}

  // Calls visit(input pixel, tap), where taps are numbered through the whole window.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int64_t ky = rows_.begin; ky < rows_.end; ++ky) {
      const int64_t row = (first_row_ + window_.y.Position(y_, ky)) * window_.x.input;
      for (int64_t kx = columns_.begin; kx < columns_.end; ++kx) {
        visit(row + window_.x.Position(x_, kx), ky * window_.x.taps + kx);
      }
    }
  }

 private:
  const Window& window_;
  int64_t first_row_;
  int64_t y_;
  int64_t x_;
  Range rows_;
  Range columns_;
};

// The distance on the input from one output of a resize to the next.
inline float SampleSpacing(int64_t input_size, int64_t output_size,
                           const ResizeAttributes& resize) {
  const int64_t corners = resize.align_corners && output_size > 1 ? 1 : 0;
  return static_cast<float>(input_size - corners) / static_cast<float>(output_size - corners);
}

// Along one axis, the input that each output copies.
inline auto NearestNeighbours(int64_t input_size, int64_t output_size,
                              const ResizeAttributes& resize) {
  return [=, spacing = SampleSpacing(input_size, output_size, resize)](int64_t out) {
    const float centre = resize.half_pixel_centers ? 0.5F : 0;
    const double position = (static_cast<float>(out) + centre) * spacing;
    const auto nearest = static_cast<int64_t>(position + (resize.align_corners ? 0.5 : 0));
    return std::min(nearest, input_size - 1);
  };
}

// Along one axis of a resize: the two inputs that an output lies between, and how far from the
// first.
struct Neighbours {
  int64_t first;
  int64_t second;
  float fraction;
};

Neighbours BilinearNeighbours(int64_t out, int64_t input_size, int64_t output_size,
                              const ResizeAttributes& resize);

}  // namespace baton::reference
