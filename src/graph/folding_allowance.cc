#include "graph/folding_allowance.h"

#include <algorithm>

#include "graph/op_definition.h"
#include "graph/ops/matmul.h"
#include "graph/ops/reduce_window.h"

namespace baton {
namespace {

constexpr double kBaseFoldingWork = 1 << 28;
constexpr double kFoldingWorkPerStoredByte = 64;
// Arithmetic on shapes is never put off, since that would make the tensors after it dynamic.
constexpr double kFreeFoldingWork = 256;

thread_local FoldingAllowance* current_allowance = nullptr;

}  // namespace

double FoldingWork(const Operands& node) {
  const auto size = [](const TensorView& tensor) { return static_cast<double>(tensor.elements()); };
  double written = 0;
  for (int i = 0; i < node.output_count(); ++i) written += size(node.output(i));
  if (written == 0 || FindDefinition(node.op())->kind == OpKind::kReadsShapes) return written;
  double read = 0;
  for (int i = 0; i < node.input_count(); ++i) read += node.has_input(i) ? size(node.input(i)) : 0;

  switch (node.op()) {
    case Op::kGather:
    case Op::kSlice:
    case Op::kStridedSlice:
      return written + size(node.input(1));
    case Op::kBatchMatmul:
      return written * static_cast<double>(SizeOfMatMul(node).depth + 1);
    case Op::kConv2D:
    case Op::kDepthwiseConv2D:
    case Op::kFullyConnected:
    case Op::kConv3D: {
      const auto channels = static_cast<double>(node.output().shape.back());
      return read + written * (size(node.input(1)) / channels + 1);
    }
    case Op::kSparseToDense:  // Indices into a scalar have no elements, however many they are.
      return read + written + static_cast<double>(node.input(0).shape.Extended(2)[0]);
    case Op::kReduceWindow:
    case Op::kStablehloReduceWindow: {
      // A window fits in the padded input, which may be far larger than the real one.
      const ReduceWindowAttributes windows = *ReadWindows(node);
      return static_cast<double>(PaddedShape(node.input(0).shape, windows).elements()) +
             written * static_cast<double>(windows.window.elements());
    }
    case Op::kAveragePool2D:
    case Op::kConv3DTranspose:
    case Op::kDetectionPostProcess:
    case Op::kEmbeddingLookupSparse:
    case Op::kL2Pool2D:
    case Op::kLocalResponseNormalization:
    case Op::kLshProjection:
    case Op::kLstm:
    case Op::kMaxPool2D:
    case Op::kMaxPoolWithArgmax2D:
    case Op::kNonMaxSuppressionV4:
    case Op::kNonMaxSuppressionV5:
    case Op::kScanGru:
    case Op::kScanLstm:
    case Op::kScanRnn:
    case Op::kTransposeConv:
      return (read + 1) * written;  // Any result may depend on all that is read.
    default:
      return read + written;
  }
}

FoldingAllowance::FoldingAllowance(int64_t stored_bytes) : work_left_(kBaseFoldingWork) {
  if (current_allowance != nullptr) return;
  current_allowance = this;
  Extend(stored_bytes);
}

FoldingAllowance::~FoldingAllowance() {
  if (current_allowance == this) current_allowance = nullptr;
}

void FoldingAllowance::Extend(int64_t stored_bytes) {
  if (current_allowance == nullptr) return;
  current_allowance->work_left_ += kFoldingWorkPerStoredByte * static_cast<double>(stored_bytes);
}

bool FoldingAllowance::Spend(const Operands& node) {
  const double work = FoldingWork(node);
  if (current_allowance == nullptr || work <= kFreeFoldingWork) return true;
  if (work > current_allowance->work_left_) return false;
  current_allowance->work_left_ -= work;
  return true;
}

}  // namespace baton
