// Convolutions and pools.
#pragma once

#include <cstdint>

#include "builder/builder.h"

namespace baton::ir {

// Each list has an entry for each axis of space, or is empty for the default.
struct Windows {
  enum class Fit {
    kGiven,
    // As much padding as makes the output ceil(input / stride), or for a transposed convolution
    // input * stride. They differ in where an odd one out goes.
    kSameAfter,
    kSameBefore,
  };

  Shape strides = {};
  Shape dilations = {};
  Shape before = {};
  Shape after = {};
  Fit fit = Fit::kGiven;
};

// The filter is [outputs, inputs of one group, ...].
Value Convolve(Value x, Value filter, Value bias, const Windows& windows, int64_t groups);

struct Transposition {
  Shape extra = {};  // Added to the far end of the output: `output_padding`.
  Shape sizes = {};  // Of the output's space. If given, the padding follows from them and `fit`.
};

// The filter is [inputs, outputs of one group, ...].
Value ConvolveTransposed(Value x, Value filter, Value bias, const Windows& windows, int64_t groups,
                         const Transposition& transposition);

struct Pooling {
  Shape size;
  Windows windows = {};
  bool round_up = false;        // `ceil_mode`
  bool counts_padding = false;  // An average's `count_include_pad`.
};

Value MaxPool(Value x, const Pooling& pooling);
// For each of MaxPool's results, the int64 row-major position of its first occurrence within its
// own channel of its own image.
Value MaxPoolIndices(Value x, const Pooling& pooling);
Value AveragePool(Value x, const Pooling& pooling);
// With the sum divided by 1.
Value SumPool(Value x, const Pooling& pooling);

// As PyTorch divides the space among the outputs.
Value AdaptiveAveragePool(Value x, const Shape& sizes);

}  // namespace baton::ir
