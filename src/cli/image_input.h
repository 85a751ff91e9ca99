#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "baton/status.h"
#include "cli/image.h"
#include "graph/graph.h"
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

// For [H,W], or for [H,W,C] or [C,H,W] after an optional batch of one. Channels last wins a tie,
// except in the formats that give an input `limits`, whose images are mostly channels first.
std::optional<ImageLayout> FindImageLayout(const Shape& shape, const ShapeLimits* limits = nullptr);

// The shape in which an input with these limits takes an image of this size. It is the image's own
// as far as they allow, and in colour where they leave the choice.
std::optional<Shape> ShapeForImage(const ShapeLimits& limits, int64_t height, int64_t width);

// Resamples, normalizes and quantizes `image` into `elements`, which `layout` describes.
Status StoreImage(const Image& image, const ImageLayout& layout, const Normalization& normalization,
                  const Elements& elements);

}  // namespace baton::cli
