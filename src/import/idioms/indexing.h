// Operators that pick or place elements. Indices may count from the back, and one that is out of
// range is an error when the node runs.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "builder/builder.h"
#include "graph/ops/combiner.h"

namespace baton::ir {

// With `size` added to each that is negative.
Value FromFront(Value indices, Value size);

// The indices' shape takes the place of the axis.
Value Take(Value x, Value indices, int64_t axis);
// The result has the indices' shape, and each index replaces its own coordinate along the axis.
Value GatherElements(Value x, Value indices, int64_t axis);
// The last axis of the indices holds coordinates along the first axes of x after its `batch_axes`.
Value GatherNd(Value x, Value indices, int64_t batch_axes = 0);

// The reverse of those two: x with `updates` put in, or combined with what is there. As in PyTorch,
// ScatterElements' updates may be larger than its indices.
Value ScatterElements(Value x, Value indices, Value updates, int64_t axis,
                      std::optional<Combiner> combiner = {});
Value ScatterNd(Value x, Value indices, Value updates, std::optional<Combiner> combiner = {});

// The int64 position of the first, or the `last`, extreme. `op` is ARG_MAX or ARG_MIN.
Value ArgExtreme(Op op, Value x, int64_t axis, bool keep_dims, bool last = false);
// The values in order, and their int64 positions. Of equal ones the first comes first.
std::pair<Value, Value> TopK(Value x, Value k, int64_t axis, bool largest);

enum class PadMode { kConstant, kReflect, kEdge, kWrap };
// `before` and `after` have an entry for each axis, and a negative one crops. Only kConstant takes
// a filler, which is 0 if absent.
Value Pad(Value x, Value before, Value after, PadMode mode, Value filler = {});

// Zeros in each matrix below (if `upper`) or above the diagonal that is `shift` to the right.
Value Triangle(Value x, Value shift, bool upper);

// Moves blocks of channels into space, and back. With `channels_outermost` a block's pixels are
// neighbours along the channels, as in PyTorch's pixel_shuffle and ONNX's "CRD".
Value DepthToSpace(Value x, int64_t block, bool channels_outermost);
Value SpaceToDepth(Value x, int64_t block, bool channels_outermost);

}  // namespace baton::ir
