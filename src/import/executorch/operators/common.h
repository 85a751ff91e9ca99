// What several families of operators share.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "builder/arithmetic.h"
#include "import/executorch/operators/call.h"

namespace baton::executorch {

// The idioms take an absent value for None.
inline Value OrAbsent(const MaybeValue& value) { return value.value_or(Value()); }

// The type in which PyTorch compares two operands, or combines two numbers.
DataType CommonType(Value x, Value y);

template <Op kOp>
Value InCommonType(Value x, Value y) {
  const DataType type = CommonType(x, y);
  const Value first = Cast(x, type);
  return Combine(kOp, first, Cast(y, type));
}

// The call that gives a call's argument, if it is of this operator.
std::optional<Call> SourceOf(const Call& call, int argument, std::string_view name);

// One list from sizes, of which any may be computed.
Value ListOfSizes(ir::Builder& b, const std::vector<Value>& sizes);
// Tells the builder which of the `sizes` that gave x its shape are constants.
Value AssumeSizes(Value x, const std::vector<Value>& sizes);

// The size of an axis as a number.
Value SizeOf(Value x, int64_t axis);
// Running sums, which are `exclusive` if each leaves out its own element.
Value RunningSum(Value x, int64_t axis, bool exclusive = false);

}  // namespace baton::executorch
