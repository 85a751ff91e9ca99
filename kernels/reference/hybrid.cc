#include "kernels/reference/hybrid.h"

#include <functional>

#include "graph/ops/convolution.h"
#include "graph/ops/matmul.h"

namespace baton::reference {

bool HasAsymmetricRows(const Operands& node) {
  const Quantization& table = node.input(1).quantization();
  switch (node.op()) {
    case Op::kBatchMatmul:
      return node.attributes<BatchMatMulAttributes>().asymmetric_inputs;
    case Op::kFullyConnected:
      return node.attributes<FullyConnectedAttributes>().asymmetric_inputs || table.block_size != 0;
    case Op::kConv2D:
      return LayoutOfFilter(node).groups > 1 ||
             std::ranges::adjacent_find(table.scales, std::not_equal_to()) != table.scales.end();
    default:
      return true;
  }
}

bool HasOneInputScale(const Operands& node) {
  return node.attributes<FullyConnectedAttributes>().one_input_scale;
}

}  // namespace baton::reference
