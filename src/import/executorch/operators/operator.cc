#include "import/executorch/operators/operator.h"

#include <algorithm>

namespace baton::executorch {

const Operator* FindOperator(std::string_view name) {
  for (const auto family :
       {AttentionOperators, CreationOperators, ElementwiseOperators, IndexingOperators,
        MovementOperators, NormalizationOperators, NumberOperators, ProductOperators,
        QuantizedOperators, ReductionOperators, ResamplingOperators, SpectralOperators,
        WindowOperators}) {
    const std::span<const Operator> rows = family();
    const auto found = std::ranges::find(rows, name, &Operator::name);
    if (found != rows.end()) return &*found;
  }
  return nullptr;
}

}  // namespace baton::executorch
