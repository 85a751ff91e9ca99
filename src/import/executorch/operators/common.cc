#include "import/executorch/operators/common.h"

#include <utility>

#include "builder/movement.h"
#include "graph/ops/reduction.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {

DataType CommonType(Value x, Value y) {
  const auto kind = [](Value value) {
    return value.is_float() ? 2 : value.type() != DataType::kBool ? 1 : 0;
  };
  if (x.type() == y.type()) return x.type();
  // An operand of rank 0 has a say only if it is of a higher kind.
  const bool x_is_number = x.outline() == Shape();
  if (x_is_number != (y.outline() == Shape())) {
    const auto [number, tensor] = x_is_number ? std::pair(x, y) : std::pair(y, x);
    if (kind(number) <= kind(tensor)) return tensor.type();
    return number.is_float() ? DataType::kFloat32 : number.type();
  }
  if (kind(x) != kind(y)) return (kind(x) > kind(y) ? x : y).type();
  return x.is_float() ? DataType::kFloat64 : DataType::kInt64;
}

std::optional<Call> SourceOf(const Call& call, int argument, std::string_view name) {
  const int index = call.frame().ProducerOf(call.step().arguments[argument].tensor);
  if (index == kNoNode) return {};
  const Call source(call.frame(), index);
  const Operator* op = source.step().op;
  return op != nullptr && op->name == name ? std::optional(source) : std::nullopt;
}

Value ListOfSizes(ir::Builder& b, const std::vector<Value>& sizes) {
  return List(b, {sizes.begin(), sizes.end()});
}

Value AssumeSizes(Value x, const std::vector<Value>& sizes) {
  Shape outline;
  for (const Value& size : sizes) {
    const double known = size.Scalar().value_or(ir::kOpen);
    outline.push_back(known >= 0 && known <= kMaxDimension ? static_cast<int64_t>(known)
                                                           : ir::kOpen);
  }
  x.builder().Assume(x, outline);
  return x;
}

Value SizeOf(Value x, int64_t axis) { return Squeeze(Dim(x, axis), {0}); }

Value RunningSum(Value x, int64_t axis, bool exclusive) {
  ir::Builder& b = x.builder();
  return b.Emit(Op::kCumsum, {x, b.Constant<int32_t>({}, {x.Axis(axis)})},
                CumsumAttributes{.exclusive = exclusive});
}

}  // namespace baton::executorch
