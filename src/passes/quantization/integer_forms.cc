#include "passes/quantization/integer_forms.h"

#include <algorithm>

namespace baton::quantization {
namespace {

using enum Scaling;

constexpr TypeSet kOnlyInt8 = {DataType::kInt8};

// DIV is left out on purpose: its kernel fails the whole run when a divisor rounds to 0.
constexpr IntegerForm kIntegerForms[] = {
    {Op::kConv2D, kWeighted},
    {Op::kDepthwiseConv2D, kWeighted},
    {Op::kFullyConnected, kWeighted},
    {Op::kTransposeConv, kWeighted},

    {Op::kAbs, kLinear},
    {Op::kAdd, kLinear},
    {Op::kHardSwish, kLinear, kOnlyInt8},
    {Op::kLeakyRelu, kLinear},
    {Op::kMean, kLinear},
    {Op::kPrelu, kLinear, kOnlyInt8},  // LiteRT 2.4 runs int16, but wrongly.
    {Op::kRelu, kLinear},
    {Op::kRelu0To1, kLinear, kOnlyInt8},
    {Op::kRelu6, kLinear},
    {Op::kReluN1To1, kLinear, kOnlyInt8},
    {Op::kSub, kLinear},
    {Op::kSum, kLinear},

    {Op::kBatchMatmul, kProduct},
    {Op::kMul, kProduct},

    {Op::kElu, kCurve, kOnlyInt8},
    {Op::kExp, kCurve},
    {Op::kGelu, kCurve},
    {Op::kL2Normalization, kCurve, kOnlyInt8},
    {Op::kLog, kCurve},
    {Op::kLogistic, kCurve},
    {Op::kLogSoftmax, kCurve, kOnlyInt8},
    {Op::kRsqrt, kCurve},
    {Op::kSoftmax, kCurve},
    {Op::kSqrt, kCurve},
    {Op::kSquaredDifference, kCurve, kOnlyInt8},
    {Op::kTanh, kCurve},

    {Op::kAveragePool2D, kBlends},
    {Op::kResizeBilinear, kBlends},

    {Op::kBatchToSpaceNd, kPicks},
    {Op::kBroadcastTo, kPicks},
    {Op::kConcatenation, kPicks},
    {Op::kDepthToSpace, kPicks, kOnlyInt8},
    {Op::kExpandDims, kPicks},
    {Op::kGather, kPicks},
    {Op::kGatherNd, kPicks},
    {Op::kIdentity, kPicks},
    {Op::kMaximum, kPicks},
    {Op::kMaxPool2D, kPicks},
    {Op::kMinimum, kPicks},
    {Op::kMirrorPad, kPicks},
    {Op::kPack, kPicks},
    {Op::kPad, kPicks},
    {Op::kPadv2, kPicks},
    {Op::kReduceMax, kPicks},
    {Op::kReduceMin, kPicks},
    {Op::kReshape, kPicks},
    {Op::kResizeNearestNeighbor, kPicks},
    {Op::kReverseV2, kPicks},
    {Op::kSelect, kPicks},
    {Op::kSelectV2, kPicks},
    {Op::kSlice, kPicks},
    {Op::kSpaceToBatchNd, kPicks},
    {Op::kSpaceToDepth, kPicks, kOnlyInt8},
    {Op::kSplit, kPicks},
    {Op::kSplitV, kPicks},
    {Op::kSqueeze, kPicks},
    {Op::kStridedSlice, kPicks},
    {Op::kTile, kPicks},
    {Op::kTranspose, kPicks},
    {Op::kUnpack, kPicks},

    {Op::kArgMax, kRanks, kOnlyInt8},
    {Op::kArgMin, kRanks, kOnlyInt8},
};

}  // namespace

const IntegerForm* FindIntegerForm(Op op) {
  const IntegerForm* found = std::ranges::find(kIntegerForms, op, &IntegerForm::op);
  return found != std::end(kIntegerForms) ? found : nullptr;
}

std::optional<Quantization> PrescribedOutput(Op op, DataType type) {
  const auto unless_wide = [type](float scale, int32_t zero_point) {
    if (type == DataType::kInt16) return Quantization{{1.0F / 32768}, {0}};
    return Quantization{{scale}, {zero_point}};
  };
  switch (op) {
    case Op::kLogistic:
    case Op::kSoftmax:
      return unless_wide(1.0F / 256, -128);
    case Op::kL2Normalization:
    case Op::kTanh:
      return unless_wide(1.0F / 128, 0);
    case Op::kLogSoftmax:
      return Quantization{{1.0F / 16}, {127}};
    default:
      return std::nullopt;
  }
}

}  // namespace baton::quantization
