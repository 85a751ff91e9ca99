#include "passes/integer_operands.h"

#include <cmath>
#include <optional>
#include <vector>

#include "builder/arithmetic.h"
#include "builder/quantization.h"
#include "graph/types.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;

// The integers behind a DEQUANTIZE.
Value Stored(const Value& real) {
  const bool has_scale =
      real.made_by(Op::kDequantize) && !real.operand(0).info().quantization.empty();
  return has_scale && real.operand(0).info().quantization.block_size == 0 ? real.operand(0)
                                                                          : Value();
}

// A dequantize that a positive number multiplies is one with a larger scale.
Value Rescaled(const Value& real) {
  if (!real.made_by(Op::kMul) || ActivationOf(*real.producer()) != Clamp()) return {};
  const Value stored = Stored(real.operand(0));
  const std::optional<double> factor = real.operand(1).Scalar();
  if (!stored || !factor || real.operand(1).rank() > 0) return {};
  Quantization table = stored.info().quantization;
  const auto scale = static_cast<float>(table.scale() * *factor);
  if (table.per_channel() || !std::isnormal(scale) || scale < 0) return {};
  table.scales = {scale};
  return Relabel(stored, table);
}

// Bytes as another type that holds the same numbers.
Value InType(const Value& stored, DataType type, bool fills_type = false) {
  if (stored.type() == type) return stored;
  if (!kByteTypes.contains(stored.type())) return {};
  ir::Builder& b = stored.builder();
  Quantization table = stored.info().quantization;
  if (type == DataType::kInt16) {
    // A byte is at most 255 steps from its zero point.
    if (const float fine = table.scale() / 128; fills_type && std::isnormal(fine))
      table.scales = {fine};
    return b.Emit(Op::kQuantize, {stored}, {}, {type, {table.scales, {0}}});
  }
  for (int32_t& zero_point : table.zero_points) zero_point += type == DataType::kUint8 ? 128 : -128;
  if (!stored.is_constant()) return b.Emit(Op::kQuantize, {stored}, {}, {type, table});
  const Value flipped = Combine(Op::kBitwiseXor, Relabel(stored, {}), 0x80);
  return Relabel(b.Emit(Op::kBitcast, {flipped}, {}, {type}), table);
}

// Any number is one step of its own size.
Value AsOneStep(const Value& real, double number, DataType type) {
  if (!std::isnormal(static_cast<float>(number)) && number != 0) return {};
  const int32_t zero_point = type == DataType::kUint8 && number < 0 ? 1 : 0;
  const float scale = number != 0 ? static_cast<float>(std::abs(number)) : 1;
  return real.builder().Emit(Op::kQuantize, {real}, {}, {type, {{scale}, {zero_point}}});
}

}  // namespace

Value IntegerActivations(const Value& real, DataType type, bool fills_type) {
  const Value stored = Stored(real) ? Stored(real) : Rescaled(real);
  if (stored && !stored.info().quantization.per_channel()) {
    if (const Value typed = InType(stored, type, fills_type)) return typed;
  }
  const std::optional<double> number = real.Scalar();
  return number ? AsOneStep(real, *number, type) : Value();
}

Value IntegerWeights(const Value& real, DataType type, int axis) {
  Value stored = Stored(real);
  if (!stored) return {};
  const Quantization& table = stored.info().quantization;
  if (table.per_channel() && (table.axis != axis || !stored.is_constant())) return {};
  if (stored.type() == DataType::kInt4) {
    if (type != DataType::kUint8) return stored;
    stored = Relabel(Cast(Relabel(stored, {}), DataType::kInt8), table);
  }
  const bool narrower = type == DataType::kInt16 && stored.type() != type;
  return InType(stored, narrower ? DataType::kInt8 : type);
}

Value IntegerBias(const Value& real, const Value& input, const Value& weights) {
  const Value stored = Stored(real) ? Stored(real) : real;
  const Quantization& old = stored.info().quantization;
  const std::optional<std::vector<double>> elements = Relabel(stored, {}).Reals();
  const Quantization& of_weights = weights.info().quantization;
  if (!elements || real.rank() != 1 ||
      (of_weights.per_channel() && of_weights.scales.size() != elements->size())) {
    return {};
  }
  Quantization table = {.zero_points = std::vector<int32_t>(of_weights.scales.size())};
  for (float scale : of_weights.scales)
    table.scales.push_back(scale * input.info().quantization.scale());
  std::vector<int32_t> steps;
  for (int64_t c = 0; c < std::ssize(*elements); ++c) {
    const double ratio = double{old.scale(c)} / table.scale(c);
    const double rounded = std::nearbyint(((*elements)[c] - old.zero_point(c)) * ratio);
    if (!(std::abs(rounded) <= INT32_MAX)) return {};
    steps.push_back(static_cast<int32_t>(rounded));
  }
  return Relabel(real.builder().Constant({std::ssize(steps)}, steps), table);
}

}  // namespace baton
