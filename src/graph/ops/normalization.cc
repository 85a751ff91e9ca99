// Operators that rescale the elements of each row, along the last axis.

#include "graph/ops/normalization.h"

#include <string_view>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

Status CheckNotNegative(float option, std::string_view name) {
  if (option >= 0) return {};
  return InvalidArgument("its ", name, " is ", option, ", but must not be negative");
}

// (x, multipliers, offsets)
Status BatchNorm(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckMinRank(node, 0, 1));
  for (int vector : {1, 2}) {
    if (!node.has_input(vector)) continue;
    BATON_RETURN_IF_ERROR(CheckType(node, vector, kFloatType));
    BATON_RETURN_IF_ERROR(CheckShape(node, vector, {node.input(0).shape.back()}));
  }
  return SameAsInput(node);
}

Status LayerNorm(const Operands& node) {
  BATON_RETURN_IF_ERROR(
      CheckNotNegative(node.attributes<LayerNormAttributes>().epsilon, "epsilon"));
  return BatchNorm(node);
}

Status L2Normalization(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckNotNegative(LeastNorm(node), "least norm"));
  BATON_RETURN_IF_ERROR(CheckMinRank(node, 0, 1));
  return SameAsInput(node);
}

Status LocalResponse(const Operands& node) {
  const int radius = node.attributes<LocalResponseAttributes>().radius;
  if (radius < 0) return InvalidArgument("its radius is ", radius, ", but must not be negative");
  BATON_RETURN_IF_ERROR(CheckMinRank(node, 0, 1));
  return SameAsInput(node);
}

constexpr OpDefinition kNormalizationOps[] = {
    {Op::kBatchNorm, "BATCH_NORM", {3}, kRealTypes, BatchNorm},
    {Op::kL2Normalization, "L2_NORMALIZATION", {1}, kRealTypes, L2Normalization},
    {Op::kLayerNorm, "LAYER_NORM", {1, 3}, kRealTypes, LayerNorm},
    {Op::kLocalResponseNormalization,
     "LOCAL_RESPONSE_NORMALIZATION",
     {1},
     kFloatType,
     LocalResponse},
};

}  // namespace

// Quantized rows have no norm between 0 and one step.
float LeastNorm(const Operands& node) {
  return node.attributes<L2NormAttributes>().least_norm.value_or(
      1e-6F * node.input(0).quantization().scale());
}

std::span<const OpDefinition> NormalizationOps() { return kNormalizationOps; }

}  // namespace baton
