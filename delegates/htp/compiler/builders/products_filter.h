// The one form that every operator with weights takes: a filter that slides over an image.
#pragma once

#include <cstdint>
#include <functional>

#include "delegates/htp/compiler/builder.h"
#include "graph/window.h"

namespace baton::htp {

// The weights that join some channels of the input to one of the result, at one tap.
struct WeightStrip {
  Range inputs = {};  // The others have none.
  // In the node's tensor of weights.
  int64_t first = 0;
  int64_t stride = 1;
};

struct Filter {
  Window window = {};
  // The channels that it reads of the input, and those that it writes of the result. Channel c of
  // the result has the scale and the bias of the node's channel c % node_channels.
  Range inputs = {};
  Range outputs = {};
  int64_t node_channels = 1;
  Clamp activation = {};
  // If so, each output has an input of its own, and `inputs` is {0, 1}.
  bool is_depthwise = false;
  // Above 1, each image of the batch has weights of its own.
  int64_t matrices = 1;

  // Where constant weights lie. It is called only if the partition is compiled.
  std::function<WeightStrip(int64_t matrix, int64_t output, int64_t y, int64_t x)> locate = {};
  // Or else the weights, as [matrices, 1, inputs, outputs].
  Value computed = {};
};

// Adds the operations that write the filter's part of `result`. The scales, the zero points and the
// bias are those of the builder's node.
Status AddFilter(Builder& builder, const Filter& filter, const Value& input, const Value& result);

}  // namespace baton::htp
