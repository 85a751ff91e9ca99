#include "builder/value.h"

#include "base/errors.h"
#include "builder/builder.h"
#include "graph/ops/elementwise.h"

namespace baton::ir {
namespace {

template <typename T>
std::optional<std::vector<T>> ElementsAs(const Value& value) {
  if (!value.is_constant() || value.type() == DataType::kString) return {};
  const Value cast = value.builder().Emit(Op::kCast, {value}, {}, {DataTypeOf<T>()});
  if (!value.builder().ok() || !cast.info().constant) return {};
  const auto* first = reinterpret_cast<const T*>(cast.info().constant->data());
  return std::vector<T>(first, first + cast.info().shape.elements());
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

bool Value::is_constant() const {
  return (made_by(Op::kDequantize) ? operand(0) : *this).info().constant.has_value();
}

std::optional<std::vector<int64_t>> Value::Integers() const { return ElementsAs<int64_t>(*this); }
std::optional<std::vector<double>> Value::Reals() const { return ElementsAs<double>(*this); }

std::optional<double> Value::Scalar() const {
  if (!is_constant() || outline()->elements() != 1) return {};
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
