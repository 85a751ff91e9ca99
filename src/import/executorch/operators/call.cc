#include "import/executorch/operators/call.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "base/errors.h"
#include "builder/arithmetic.h"

namespace baton::executorch {

Call::Call(Frame& frame, int index)
    : frame_(frame), index_(index), step_(frame.trace().steps[index]) {}

Shape Call::DeclaredShape(int argument) const {
  const TensorSlot* slot = DeclarationOf(argument);
  return slot != nullptr ? slot->info.shape : Shape();
}

Shape Call::DeclaredOrder(int argument) const {
  const TensorSlot* slot = DeclarationOf(argument);
  return slot != nullptr ? slot->order : Shape();
}

DataType Call::declared_type() const {
  if (step_.outputs.empty()) return DataType::kFloat32;
  return frame_.trace().graph.tensors[step_.outputs.front()].type;
}

bool Call::IsUsed(int output) const {
  return output < output_count() && frame_.IsUsed(step_.outputs[output]);
}

bool Call::Decode(const Argument& argument, Value& value) {
  const Literal& literal = argument.literal;
  if (argument.tensor != kNoTensor) {
    value = frame_.Read(argument.tensor);
  } else if (const int64_t* whole = std::get_if<int64_t>(&literal)) {
    value = ir::Term(*whole).Lift(builder(), DataType::kInt64);
  } else if (const double* real = std::get_if<double>(&literal)) {
    value = ir::Term(*real).Lift(builder(), DataType::kFloat64);
  } else if (const bool* truth = std::get_if<bool>(&literal)) {
    value = ir::Term(*truth).Lift(builder(), DataType::kBool);
  }
  return static_cast<bool>(value);
}

bool Call::Decode(const Argument& argument, Promoted& value) {
  Value plain;
  if (!Decode(argument, plain)) return false;
  value = {Cast(plain, type())};
  return true;
}

bool Call::Decode(const Argument& argument, Transposed& value) {
  if (argument.tensor == kNoTensor) return false;
  value = {frame_.ReadTransposed(argument.tensor)};
  return true;
}

bool Call::Decode(const Argument& argument, bool& value) {
  int64_t number = 0;
  if (!Decode(argument, number)) return false;
  value = number != 0;
  return true;
}

bool Call::Decode(const Argument& argument, int64_t& value) {
  // Nothing that has to be a constant is larger, and arithmetic on these cannot overflow.
  constexpr double kLargest = UINT32_MAX;
  double number = 0;
  if (!Decode(argument, number) || !(std::abs(number) <= kLargest)) return false;
  value = static_cast<int64_t>(number);
  return static_cast<double>(value) == number;
}

bool Call::Decode(const Argument& argument, double& value) {
  Value number;
  const std::optional<double> known = Decode(argument, number) ? number.Scalar() : std::nullopt;
  value = known.value_or(0);
  return known.has_value();
}

bool Call::Decode(const Argument& argument, Shape& value) {
  std::vector<int64_t> list;
  if (!Decode(argument, list) || list.size() > kMaxRank) return false;
  value = Shape(list);
  return true;
}

bool Call::Decode(const Argument& argument, std::string_view& value) {
  const auto* text = std::get_if<std::string_view>(&argument.literal);
  if (text != nullptr) value = *text;
  return text != nullptr;
}

const TensorSlot* Call::DeclarationOf(int argument) const {
  const TensorId id = step_.arguments[argument].tensor;
  return id != kNoTensor ? frame_.trace().declarations[id] : nullptr;
}

void Call::Refuse(int argument) const {
  const auto is_number = [&](const Argument& item) {
    return item.tensor != kNoTensor && frame_.trace().declarations[item.tensor] == nullptr;
  };
  const Argument& given = step_.arguments[argument];
  if (is_number(given) || std::ranges::any_of(given.items, is_number)) {
    Fail(Unimplemented("Baton needs argument ", argument, " to be the same in every run"));
  } else {
    Fail(InvalidArgument("argument ", argument, " is not of the kind or size that it takes"));
  }
}

}  // namespace baton::executorch
