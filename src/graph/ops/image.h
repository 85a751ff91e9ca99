#pragma once

#include "graph/attributes.h"

namespace baton {

struct PoolAttributes {
  Padding padding = Padding::kValid;
  Size2D window = {};
  Size2D stride = {};
  Clamp activation = {};
  // Only for AVERAGE_POOL_2D, L2_POOL_2D and MAX_POOL_2D with kValid. Like all their padding it
  // takes no part in the result, and so it must be narrower than the window.
  Border border = {};
};

struct ResizeAttributes {
  bool align_corners = false;
  bool half_pixel_centers = false;
};

}  // namespace baton
