#pragma once

#include <cstdint>
#include <vector>

#include "builder/builder.h"
#include "import/executorch/xnnpack/tensors.h"
#include "schema/xnnpack_generated.h"

namespace baton::executorch::xnnpack {

// XNNPACK's flags. A bit means different things to different nodes.
inline constexpr uint32_t kTransposedWeights = 0x01;
inline constexpr uint32_t kAlignCorners = 0x08;
inline constexpr uint32_t kKeepDims = 0x40;

// One node, as the function that lowers it sees it. Only a bias may be absent.
struct Call {
  ir::Builder& b;
  const wire::Node& node;
  std::vector<Operand> operands;
  uint32_t flags;

  // `Table` must be the one that the schema gives this operation.
  template <typename Table>
  const Table& options() const {
    return *static_cast<const Table*>(node.operation());
  }
  bool has(uint32_t flag) const { return (flags & flag) != 0; }
  ir::Value Real(int operand) const { return operands[operand].Real(); }
};

// Real numbers, before the node's bounds and its outputs' quantization.
using Results = std::vector<ir::Value>;

}  // namespace baton::executorch::xnnpack
