#include "base/errors.h"
#include "delegates/htp/compiler/builders/elementwise_binary.h"
#include "delegates/htp/compiler/builders/elementwise_unary.h"
#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {
namespace {

// A constant may have any type and many scales, which only a conversion's shape rule allows.
Status RequireActivation(const Operands& node) {
  if (!node.input(0).is_constant()) return {};
  return Unimplemented("input 0 is a constant; htp converts only what is computed in the run ",
                       "(export the model with that folded)");
}

Status Quantize(Builder& builder) {
  BATON_RETURN_IF_ERROR(RequireActivation(builder.node()));
  if (builder.node().input(0).type() != DataType::kFloat32) return LowerRecoding(builder);
  builder.QuantizeOnHost();
  return {};
}

Status Dequantize(Builder& builder) {
  BATON_RETURN_IF_ERROR(RequireActivation(builder.node()));
  builder.DequantizeOnHost();
  return {};
}

Status Cast(Builder& builder) {
  const Operands node = builder.node();
  BATON_RETURN_IF_ERROR(RequireActivation(node));
  if (node.input(0).type() != node.output().type()) return LowerUnary(builder);
  builder.SetOutput(0, builder.Input(0));
  return {};
}

constexpr Lowering kElementwise[] = {
    {Op::kAbs, LowerUnary},
    {Op::kAdd, LowerBinary},
    {Op::kBatchNorm, LowerBatchNorm},
    {Op::kCast, Cast},
    {Op::kCeil, LowerUnary},
    {Op::kCustom, LowerTable},
    {Op::kDequantize, Dequantize, {}, kFloatType},
    {Op::kDiv, LowerBinary},
    {Op::kElu, LowerUnary},
    {Op::kErf, LowerUnary},
    {Op::kExp, LowerUnary},
    {Op::kFloor, LowerUnary},
    {Op::kFloorDiv, LowerBinary},
    {Op::kFloorMod, LowerBinary},
    {Op::kGelu, LowerUnary},
    {Op::kHardSwish, LowerUnary},
    {Op::kLeakyRelu, LowerUnary},
    {Op::kLog, LowerUnary},
    {Op::kLogistic, LowerUnary},
    {Op::kMaximum, LowerBinary},
    {Op::kMinimum, LowerBinary},
    {Op::kMul, LowerBinary},
    {Op::kNeg, LowerUnary},
    {Op::kPrelu, LowerBinary},
    {Op::kQuantize, Quantize, kFloatType},
    {Op::kReciprocal, LowerUnary},
    {Op::kRelu, LowerRecoding},
    {Op::kRelu0To1, LowerRecoding},
    {Op::kRelu6, LowerRecoding},
    {Op::kReluN1To1, LowerRecoding},
    {Op::kRound, LowerUnary},
    {Op::kRsqrt, LowerUnary},
    {Op::kSign, LowerUnary},
    {Op::kSqrt, LowerUnary},
    {Op::kSquare, LowerUnary},
    {Op::kSquaredDifference, LowerBinary},
    {Op::kSub, LowerBinary},
    {Op::kTanh, LowerUnary},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwise; }

}  // namespace baton::htp
