#pragma once

#include <optional>

#include "graph/operands.h"

namespace baton {

// BATCH_NORM has none. It takes (x, multipliers, offsets), and gives x * multipliers + offsets. The
// last two are float32 vectors along the last axis of x, even if x is quantized.

// LAYER_NORM takes (x, optional multipliers, optional offsets). It first gives each row, along the
// last axis, a mean of 0 and a variance of 1, and then goes on as BATCH_NORM.
struct LayerNormAttributes {
  float epsilon = 0;  // Added to the variance.
  // Otherwise the mean is taken to be 0, which divides each row by its root mean square.
  bool centred = true;
};

struct L2NormAttributes {
  // The least that a row is divided by. By default it is TFLite's: a millionth of the input's step.
  std::optional<float> least_norm = {};
};

// Of an L2_NORMALIZATION, with the default filled in.
float LeastNorm(const Operands& node);

struct LocalResponseAttributes {
  int radius = 0;
  float bias = 0;
  float alpha = 0;
  float beta = 0;
};

}  // namespace baton
