#include "builder/value.h"

#include <array>

#include "base/errors.h"
#include "base/memory_budget.h"
#include "builder/builder.h"
#include "graph/folding_allowance.h"
#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "kernels/reference/kernels.h"

namespace baton::ir {
namespace {

// For a constant: the tensor that has its elements, which may be quantized.
const TensorInfo& StoredOf(const Value& value) {
  return (value.made_by(Op::kDequantize) ? value.operand(0) : value).info();
}

// What a CAST or a DEQUANTIZE would give. It adds no tensor, and a short list cannot fail.
template <typename T>
std::optional<std::vector<T>> Converted(Op op, const TensorView& from, Builder& builder) {
  const TensorInfo wanted = {.type = DataTypeOf<T>()};
  std::array views = {from, TensorView{&wanted, from.shape}};
  const Node node = {op, {0}, {1}};
  const Operands operands(node, views);
  if (!FindDefinition(op)->types.contains(from.type()) || !FoldingAllowance::Spend(operands)) {
    return {};
  }
  if (from.elements() > kMaxRank) builder.Fail(MemoryCharge::Of(views[1].bytes()).status());
  if (!builder.ok()) return {};
  std::vector<T> elements(from.elements());
  views[1].data = reinterpret_cast<std::byte*>(elements.data());
  if (!reference::FindKernel(op)->Run(operands).ok()) return {};
  return elements;
}

template <typename T>
std::optional<std::vector<T>> ElementsAs(const Value& value) {
  const TensorInfo& stored = StoredOf(value);
  if (!stored.constant) return {};
  const TensorView view = {&stored, stored.shape, const_cast<std::byte*>(stored.constant->data())};
  if (!value.made_by(Op::kDequantize)) return Converted<T>(Op::kCast, view, value.builder());
  auto reals = Converted<float>(Op::kDequantize, view, value.builder());
  if (!reals) return {};
  const TensorInfo floats;
  return Converted<T>(Op::kCast,
                      {&floats, stored.shape, reinterpret_cast<std::byte*>(reals->data())},
                      value.builder());
}

}  // namespace

const TensorInfo& Value::info() const { return builder_->rows_[id_].info; }
const Outline& Value::outline() const { return builder_->rows_[id_].outline; }
const Node* Value::producer() const { return builder_->rows_[id_].producer; }

bool Value::is_written() const {
  return builder_->rows_[id_].is_source || producer() != nullptr || info().constant;
}

bool Value::is_float() const {
  return (kFloatType | kHalfTypes | TypeSet{DataType::kFloat64}).contains(type());
}

int Value::rank() const {
  if (outline()) return outline()->rank();
  builder_->Fail(Unimplemented("Baton needs the rank of its operands, and one's varies by run"));
  return 0;
}

int Value::Axis(int64_t axis) const {
  const Result<int> resolved = ResolveAxis(axis, axis >= 0 && !outline() ? kMaxRank : rank());
  if (resolved.ok()) return *resolved;
  builder_->Fail(resolved.status());
  return 0;
}

int64_t Value::size(int64_t axis) const { return outline() ? (*outline())[Axis(axis)] : kOpen; }

int64_t Value::FixedSize(int64_t axis) const {
  if (size(axis) != kOpen && builder_->ok()) return size(axis);
  builder_->Fail(
      Unimplemented("Baton needs the size of axis ", axis, " of an operand, which varies by run"));
  return 1;
}

bool Value::is_constant() const { return StoredOf(*this).constant.has_value(); }

std::optional<std::vector<int64_t>> Value::Integers() const { return ElementsAs<int64_t>(*this); }
std::optional<std::vector<double>> Value::Reals() const { return ElementsAs<double>(*this); }

std::optional<double> Value::Scalar() const {
  if (!is_constant() || StoredOf(*this).shape.elements() != 1) return {};
  const std::optional<std::vector<double>> reals = Reals();
  return reals ? std::optional(reals->front()) : std::nullopt;
}

Value Value::operand(int index) const {
  const std::vector<TensorId>& inputs = producer()->inputs;
  if (index >= std::ssize(inputs) || inputs[index] == kNoTensor) return {};
  return {*builder_, inputs[index]};
}

Value Term::Lift(Builder& builder, DataType type) const {
  if (const Value* held = value()) return *held;
  const double* real = std::get_if<double>(&held_);
  const Value exact = real != nullptr ? builder.Constant<double>({}, {*real})
                                      : builder.Constant<int64_t>({}, {std::get<int64_t>(held_)});
  return exact.type() == type ? exact : builder.Emit(Op::kCast, {exact}, {}, {type});
}

}  // namespace baton::ir
