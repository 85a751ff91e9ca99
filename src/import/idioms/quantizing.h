// Quantization whose scales and zero points are operands. Where they are constants, as in nearly
// every model, they go into the tensors and the passes can fuse the nodes. Otherwise it is plain
// arithmetic.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "builder/builder.h"
#include "graph/types.h"

namespace baton::ir {

struct Scales {
  // One, one for each index along `axis`, or with `block_size` one for each such run along it.
  Value scale;
  Value zero_point = {};  // Of the same shape, and any type. Absent means 0.
  int64_t axis = 0;
  int64_t block_size = 0;
};

// Ties go to even. The result saturates at the `limits`, or else at those of its type.
Value QuantizeLinear(Value x, const Scales& scales, DataType type,
                     std::optional<IntegerLimits> limits = {});
// To float32.
Value DequantizeLinear(Value x, const Scales& scales);

}  // namespace baton::ir
