#include "inspect/operators.h"

#include <algorithm>

#include "backend/backend.h"
#include "graph/op_definition.h"

namespace baton {

std::vector<OperatorSupport> ListOperators(const Delegate& delegate) {
  using enum DataType;
  constexpr DataType kListed[] = {kFloat32, kFloat16, kBfloat16,  kFloat64,    kInt4,   kInt8,
                                  kInt16,   kInt32,   kInt64,     kUint8,      kUint16, kUint32,
                                  kUint64,  kBool,    kComplex64, kComplex128, kString, kResource};
  std::vector<OperatorSupport> operators;
  for (const OpDefinition& definition : AllDefinitions()) {
    if (definition.op == Op::kIdentity) continue;  // No file has one.
    OperatorSupport& row = operators.emplace_back();
    row.name = definition.name;
    for (DataType type : kListed) {
      if (!definition.types.contains(type)) continue;
      const Backend::Support support = delegate->Supports(definition.op, type);
      if (support != Backend::Support::kNone) row.types.push_back(type);
      if (support == Backend::Support::kTuned) row.tuned.push_back(type);
    }
  }
  std::ranges::sort(operators, {}, &OperatorSupport::name);
  return operators;
}

}  // namespace baton
