#pragma once

#include <cstdint>
#include <optional>

#include "graph/operands.h"

namespace baton {

// CONV_2D, DEPTHWISE_CONV_2D and TRANSPOSE_CONV. Groups and the depth multiplier follow from the
// shapes.
struct ConvAttributes {
  Padding padding = Padding::kValid;
  Size2D stride = {};
  Size2D dilation = {};
  Clamp activation = {};
  // What the input must have, or 0 for any that the filter can be divided among.
  int64_t input_channels = 0;
};

// A hybrid node's input as int4, in blocks that each have a power of two for a scale: the least
// that maps their largest magnitude to at most 7 + `dilation`.
struct Int4Inputs {
  static constexpr int kBlockSize = 32;

  float dilation = 0;
  float weight_offset = 0;  // Added to each stored weight, before its scale.
};

struct FullyConnectedAttributes {
  // Keeps the input's leading axes, which are otherwise flattened into one.
  bool keep_dims = false;
  Clamp activation = {};
  // A hybrid node gives each row of its input a zero point as well as a scale.
  bool asymmetric_inputs = false;
  // If present, this replaces the rows of int8.
  std::optional<Int4Inputs> int4_inputs = {};
  // A hybrid node rounds its whole input as one row, as ONNX's DynamicQuantizeLinear does.
  bool one_input_scale = false;
};

// How output channel c finds its inputs and weights. It reads the `depth` input channels of group
// c / group_outputs, and for each tap as many weights at c * channel_stride + tap * tap_stride.
struct FilterLayout {
  int64_t groups;
  int64_t group_outputs;
  int64_t taps;
  int64_t depth;
  int64_t channel_stride;
  int64_t tap_stride;

  int64_t outputs() const { return groups * group_outputs; }
};

// For a valid CONV_2D, DEPTHWISE_CONV_2D or FULLY_CONNECTED.
FilterLayout LayoutOfFilter(const Operands& node);

}  // namespace baton
