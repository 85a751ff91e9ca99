// From a graph to a network. Validation is the same code, with the network thrown away.
#pragma once

#include <span>

#include "delegates/htp/compiler/builder.h"
#include "delegates/htp/compiler/options.h"

namespace baton::htp {

struct Lowering {
  Op op;
  // Sets each output, or gives the operand, the rule that it breaks and the remedy. Whether it
  // fails must not depend on other nodes. No operand is empty, and each that is not a constant is
  // int8, uint8 or int16 with at most one scale, but for what the other fields allow.
  Status (*lower)(Builder& builder);
  TypeSet other_inputs = {};
  TypeSet other_outputs = {};
  bool skips_empty_inputs = false;
};

// One for each family in builders/.
std::span<const Lowering> ElementwiseLowerings();
std::span<const Lowering> ImageLowerings();
std::span<const Lowering> MovementLowerings();
std::span<const Lowering> NormalizationLowerings();
std::span<const Lowering> ProductLowerings();
std::span<const Lowering> ReductionLowerings();

// Null if the backend lacks the operator.
const Lowering* FindLowering(Op op);

// Both take what KeepWhole gave, and a table of it.
Status CheckNode(const Graph& rewritten, std::span<TensorView> tensors, int node,
                 const Options& options);
Result<Network> Lower(const Graph& rewritten, std::span<TensorView> tensors,
                      const Options& options);

}  // namespace baton::htp
