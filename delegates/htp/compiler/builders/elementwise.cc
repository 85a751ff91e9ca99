#include "base/errors.h"
#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {
namespace {

Status Quantize(Builder& builder) {
  if (builder.node().input(0).type() != DataType::kFloat32) {
    return Unimplemented("htp has no kernel for a QUANTIZE of integers");
  }
  builder.QuantizeOnHost();
  return {};
}

Status Dequantize(Builder& builder) {
  builder.DequantizeOnHost();
  return {};
}

constexpr Lowering kElementwise[] = {
    {Op::kDequantize, Dequantize, {}, kFloatType},
    {Op::kQuantize, Quantize, kFloatType},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwise; }

}  // namespace baton::htp
