// From a graph to a plan. Validation is the same code, with the plan thrown away.
#pragma once

#include <span>
#include <vector>

#include "backend/accelerator.h"
#include "delegates/gpu/common/builder.h"
#include "graph/types.h"

namespace baton::gpu {

// Of the operand that an operator's definition names.
inline constexpr TypeSet kMovableTypes = kRealTypes | TypeSet{DataType::kFloat16, DataType::kBool};
inline constexpr TypeSet kBoolType = {DataType::kBool};

struct Lowering {
  Op op;
  TypeSet types;
  // Sets each output that is not empty, or says what the GPU lacks: what was found and what it
  // takes. It is called only if some output is not empty. Whether it fails must not depend on other
  // nodes.
  Status (*lower)(Builder& builder);
};

// One for each file in lowering/.
std::span<const Lowering> ElementwiseLowerings();
std::span<const Lowering> ImageLowerings();
std::span<const Lowering> MovementLowerings();
std::span<const Lowering> NormalizationLowerings();
std::span<const Lowering> PaddingLowerings();
std::span<const Lowering> ProductLowerings();
std::span<const Lowering> ReductionLowerings();

// Null if the GPU lacks the operator.
const Lowering* FindLowering(Op op);

std::vector<Verdict> ValidateNodes(const Graph& graph, const DeviceInfo& device,
                                   Precision precision);

// Fused. Its constants point into `partition` and `tensors`, which is a table of it.
Result<Plan> LowerPartition(const Graph& partition, std::span<TensorView> tensors,
                            const DeviceInfo& device, Precision precision);

}  // namespace baton::gpu
