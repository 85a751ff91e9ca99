#pragma once

#include "builder/builder.h"

namespace baton::ir {

enum class Interpolation { kNearest, kLinear, kCubic };

// With the meanings of ONNX's Resize.
struct Resizing {
  enum class Coordinates {
    kHalfPixel,
    kHalfPixelSymmetric,
    kPytorchHalfPixel,
    kAlignCorners,
    kAsymmetric,
    kTfHalfPixelForNearest,
    kTfCropAndResize,
  };
  enum class Rounding { kHalfDown, kHalfUp, kFloor, kCeil };

  Interpolation interpolation = Interpolation::kNearest;
  Coordinates coordinates = Coordinates::kHalfPixel;
  Rounding rounding = Rounding::kHalfDown;
  float cubic_coefficient = -0.75F;
  bool exclude_outside = false;
  // For kTfCropAndResize: float32 [starts, then ends], one of each for each resized axis.
  Value region = {};
  float extrapolation = 0;
};

// `sizes` and the float32 `scales` have an entry for each of `axes`, and one of them may be absent.
// By default a size is the scaled one rounded down, and a scale is the ratio of the sizes.
Value Resize(Value x, const Shape& axes, Value sizes, Value scales, const Resizing& resizing);

enum class Outside { kZeros, kBorder, kReflection };

// x is [batch, channels, height, width]. The grid is [batch, height, width, (x, y)], from -1 to 1.
Value GridSample(Value x, Value grid, Interpolation interpolation, Outside outside,
                 bool align_corners);

}  // namespace baton::ir
