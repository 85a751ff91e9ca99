// Operators that make a tensor from numbers, or copy one. No order of axes in memory matters here.

#include "base/errors.h"
#include "builder/movement.h"
#include "graph/ops/random.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/indexing.h"

namespace baton::executorch {
namespace {

Value Same(Value x) { return x; }
Value Clone(Value x, Unused /*memory_format*/) { return x; }

Value Convert(Call& call, Value x, Unused /*non_blocking*/, Unused /*memory_format*/) {
  return Cast(x, call.declared_type());
}

Value CopyInto(Call& call, Value self, Value source, Unused /*non_blocking*/) {
  return Expand(Cast(source, call.declared_type()), ShapeOf(self));
}

std::vector<Value> Dropout(Call& call, Value x, double probability, std::optional<bool> train) {
  if (train.value_or(true) && probability != 0) {
    return {call.Fail(Unimplemented("Baton lacks dropout in training; call eval() before export"))};
  }
  return {x, call.IsUsed(1) ? Fill(ShapeOf(x), 1, DataType::kBool) : Value()};
}

Value Full(Call& call, const std::vector<Value>& sizes, Value filler) {
  return AssumeSizes(Fill(ListOfSizes(call.builder(), sizes), filler, call.type()), sizes);
}

template <int kFiller>
Value FullOf(Call& call, const std::vector<Value>& sizes) {
  return Full(call, sizes, ir::Term(kFiller).Lift(call.builder(), call.type()));
}

Value Empty(Call& call, const std::vector<Value>& sizes, Unused /*layout*/) {
  return FullOf<0>(call, sizes);
}

Value FillLike(Value like, Promoted filler) { return Fill(ShapeOf(like), filler, filler.type()); }

Value FullLike(Value like, Promoted filler, Unused /*memory_format*/) {
  return FillLike(like, filler);
}

Value Steps(Value start, Value end, Value step) {
  const bool is_real = start.is_float() || end.is_float() || step.is_float();
  const DataType type = is_real ? DataType::kFloat64 : DataType::kInt64;
  for (Value* number : {&start, &end, &step}) *number = Cast(*number, type);
  const Value count = -Combine(Op::kFloorDiv, start - end, step);
  return Cast(Iota(count), type) * step + start;
}

Value StepsTo(Call& call, Value end) {
  ir::Builder& b = call.builder();
  return Steps(b.Constant<int64_t>({}, {0}), end, b.Constant<int64_t>({}, {1}));
}

// Each node draws from a stream of its own.
template <Op kOp>
Value Draw(Call& call, const std::vector<Value>& sizes) {
  ir::Builder& b = call.builder();
  const Value counter = b.Add({.type = DataType::kUint64, .is_variable = true});
  return b.Emit(kOp, {ListOfSizes(b, sizes), counter},
                RandomAttributes{.stream = static_cast<uint64_t>(call.index())},
                {DataType::kFloat32});
}

Value Shuffle(Call& call, Value count) {
  return TopK(Draw<Op::kRandomUniform>(call, {count}), count, 0, true).second;
}

constexpr Operator kCreationOperators[] = {
    Row<Convert>("aten._to_copy.out"),
    Row<Same>("aten.alias_copy.out"),
    Row<Clone>("aten.clone.out"),
    Row<CopyInto>("aten.copy.out"),
    Row<CopyInto>("aten.copy_.default", Effect::kChangesSelf),
    Row<Same>("aten.detach_copy.out"),
    Row<Same>("aten.lift_fresh_copy.out"),
    Row<Dropout>("aten.native_dropout.out"),
    Row<Convert>("dim_order_ops._clone_dim_order.out"),
    Row<Convert>("dim_order_ops._to_dim_order_copy.out"),
    Row<Same>("et_copy._d2h_copy.out"),
    Row<Same>("et_copy._h2d_copy.out"),

    Row<StepsTo>("aten.arange.out"),
    Row<Steps>("aten.arange.start_out"),
    Row<Empty>("aten.empty.out"),
    Row<Empty>("aten.empty_strided.out"),
    Row<FillLike>("aten.fill.Scalar_out"),
    Row<FillLike>("aten.fill.Tensor_out"),
    Row<Full>("aten.full.out"),
    Row<FullLike>("aten.full_like.out"),
    Row<FullOf<1>>("aten.ones.out"),
    Row<Draw<Op::kRandomUniform>>("aten.rand.out"),
    Row<Draw<Op::kRandomStandardNormal>>("aten.randn.out"),
    Row<Shuffle>("aten.randperm.out"),
    Row<Same>("aten.scalar_tensor.out"),
    Row<FullOf<0>>("aten.zeros.out"),
    Row<Empty>("dim_order_ops._empty_dim_order.out"),
};

}  // namespace

std::span<const Operator> CreationOperators() { return kCreationOperators; }

}  // namespace baton::executorch
