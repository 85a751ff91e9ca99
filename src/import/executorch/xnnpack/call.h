#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "builder/builder.h"
#include "builder/quantization.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

// XNNPACK's flags. A bit means different things to different nodes.
inline constexpr uint32_t kTransposedWeights = 0x01;
inline constexpr uint32_t kAlignCorners = 0x08;
inline constexpr uint32_t kKeepDims = 0x40;

struct Operand {
  ir::Value stored;      // Integers carry their table.
  int rounded_axes = 0;  // As its Tensor says.

  // What it stands for, in float32.
  ir::Value Real() const {
    if (stored.info().quantization.empty()) return stored;
    return Dequantize(stored, stored.info().quantization);
  }
};

// One node, as the function that lowers it sees it.
struct Call {
  ir::Builder& b;
  const wire::Node& node;
  std::vector<Operand> operands;
  uint32_t flags = 0;

  // `Table` must be the one that the schema gives this operation.
  template <typename Table>
  const Table& options() const {
    return *static_cast<const Table*>(node.operation());
  }
  bool has(uint32_t flag) const { return (flags & flag) != 0; }
  // Absent for a bias that was left out.
  ir::Value Real(size_t operand) const {
    return operand < operands.size() ? operands[operand].Real() : ir::Value();
  }
};

// Real numbers, before the node's bounds and its outputs' quantization.
using Results = std::vector<ir::Value>;

}  // namespace baton::executorch::xnnpack
