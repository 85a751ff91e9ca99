#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "baton/status.h"
#include "cli/image.h"
#include "graph/shape.h"
#include "inspect/elements.h"

namespace baton::cli {

// A pixel becomes (pixel - mean) / deviation. Each list has one value, or one for each channel; an
// empty one means 0 or 1.
struct Normalization {
  std::vector<double> mean;
  std::vector<double> deviation;

  bool empty() const { return mean.empty() && deviation.empty(); }
  bool Fits(int64_t channels) const {
    return (mean.size() <= 1 || std::ssize(mean) == channels) &&
           (deviation.size() <= 1 || std::ssize(deviation) == channels);
  }
};

// How a tensor holds one image.
struct ImageLayout {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;  // Grey, RGB or RGBA.
  bool channels_first = false;

  friend bool operator==(const ImageLayout&, const ImageLayout&) = default;
};

// For [H,W], or for [H,W,C] or [C,H,W] after an optional batch of one. Channels last wins a tie.
std::optional<ImageLayout> FindImageLayout(const Shape& shape);

// Resamples, normalizes and quantizes `image` into `elements`, which `layout` describes.
Status StoreImage(const Image& image, const ImageLayout& layout, const Normalization& normalization,
                  const Elements& elements);

}  // namespace baton::cli
