#include "kernels/cpu/table_bytes.h"

#include <algorithm>

#include "graph/ops/convolution.h"
#include "graph/ops/matmul.h"

namespace baton::cpu {
namespace {

constexpr int64_t kBytesPerChannel = 16;
constexpr int64_t kBytesPerColumn = 12;
constexpr int64_t kBytesPerTerm = 4;  // Of one output's sum.
constexpr int64_t kBytesPerRowPhase = 4096;

}  // namespace

int64_t EstimateTableBytes(const Operands& node) {
  const Shape& output = node.output().shape;
  if (output.rank() == 0) return 0;
  const int64_t channels = output.back() * kBytesPerChannel;
  const auto terms = [&] { return node.input(1).elements() / output.back() * kBytesPerTerm; };
  switch (node.op()) {
    case Op::kAveragePool2D:
    case Op::kMaxPool2D:
    case Op::kResizeBilinear:
      return output[2] * kBytesPerColumn;
    case Op::kDepthwiseConv2D:
      return output[2] * kBytesPerColumn + channels + terms();
    case Op::kConv2D:
    case Op::kFullyConnected:
      return channels + terms();
    case Op::kBatchMatmul:
      return channels + SizeOfMatMul(node).depth * kBytesPerTerm;
    case Op::kTransposeConv: {
      const Size2D stride = node.attributes<ConvAttributes>().stride;
      const int64_t rows = std::min<int64_t>(stride.height, output[1]);
      const int64_t columns = std::min<int64_t>(stride.width, output[2]);
      return rows * (kBytesPerRowPhase + columns * channels) + terms();
    }
    case Op::kRfft2D:
      return (output[output.rank() - 2] + output.back()) * kBytesPerColumn;
    case Op::kAdd:
    case Op::kBatchNorm:
    case Op::kMul: {
      const auto is_vector = [&](const TensorView& operand) {
        return operand.is_known() && operand.elements() == output.back();
      };
      return is_vector(node.input(0)) || is_vector(node.input(1)) ? channels : 0;
    }
    default:
      return 0;
  }
}

}  // namespace baton::cpu
