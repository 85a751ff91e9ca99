#include "import/idioms/quantizing.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "builder/quantization.h"

namespace baton::ir {
namespace {

bool IsSingle(Value x) { return IsFixed(x.outline()) && x.outline()->elements() == 1; }

// Fails the builder if the scales or the zero points cannot be those of x.
void CheckFit(Value x, const Scales& scales) {
  Builder& b = x.builder();
  if (scales.block_size < 0) b.Fail(InvalidArgument("its block size is ", scales.block_size));
  for (const Value& list : {scales.scale, scales.zero_point}) {
    if (!list || IsSingle(list) || !b.ok()) continue;
    const bool in_blocks = scales.block_size > 0;
    b.Assume(list, OfRank(in_blocks ? x.rank() : 1));
    const int64_t size = x.size(scales.axis);
    const int64_t count = list.size(in_blocks ? scales.axis : 0);
    if (size == kOpen || count == kOpen) continue;
    if (count != (in_blocks ? (size - 1) / scales.block_size + 1 : size)) {
      b.Fail(InvalidArgument("it has ", count, " scales or zero points for axis ", scales.axis,
                             ", whose size is ", size));
    }
  }
}

// The table for integers of `type` with the shape of x, if the IR can hold it. `stored` says that
// they are a constant.
std::optional<Quantization> FindTable(Value x, const Scales& scales, DataType type, bool stored) {
  const bool is_scaled = kQuantizedTypes.contains(type) || type == DataType::kInt32 ||
                         (type == DataType::kInt4 && stored);
  if (scales.zero_point && scales.zero_point.is_float()) return {};
  const std::optional<std::vector<double>> steps = scales.scale.Reals();
  std::optional<std::vector<int64_t>> zeros =
      scales.zero_point ? scales.zero_point.Integers() : std::vector<int64_t>{0};
  if (!is_scaled || !steps || !zeros || steps->empty()) return {};
  if (zeros->size() == 1) zeros->assign(steps->size(), int64_t{zeros->front()});
  if (zeros->size() != steps->size()) return {};

  Quantization table;
  const IntegerLimits limits = type == DataType::kInt32 ? IntegerLimits{0, 0} : LimitsOf(type);
  for (size_t i = 0; i < steps->size(); ++i) {
    const auto step = static_cast<float>((*steps)[i]);
    const int64_t zero = (*zeros)[i];
    if (!std::isfinite(step) || step <= 0 || zero < limits.min || zero > limits.max) return {};
    table.scales.push_back(step);
    table.zero_points.push_back(static_cast<int32_t>(zero));
  }
  if (!table.per_channel()) return table;
  // No kernel takes activations with several scales, and so they cannot be relabelled.
  if (!stored) return {};
  if (scales.block_size == 0) {
    table.axis = x.Axis(scales.axis);
    return table;
  }
  if (x.is_float() || x.rank() != 2 || x.Axis(scales.axis) != 1 ||
      x.size(1) % scales.block_size != 0) {
    return {};
  }
  table.block_size = static_cast<int>(scales.block_size);
  return table;
}

// The scales or the zero points as float32, in a shape that broadcasts to that of x.
Value SpreadOver(Value x, Value list, const Scales& scales) {
  Builder& b = x.builder();
  if (!list) return b.Constant<float>({}, {0});
  list = Cast(list, DataType::kFloat32);
  if (IsSingle(list)) return AsScalar(list);
  if (scales.block_size > 0) {
    return Gather(list, Iota(Dim(x, scales.axis)) / scales.block_size, scales.axis);
  }
  Shape shape = Shape::Filled(x.rank() - x.Axis(scales.axis), 1);
  shape[0] = -1;
  return Reshape(list, b.Indices(shape));
}

// The bounds that `limits` add to those of the type, for integers with this scale and zero point.
Clamp ExtraBounds(const std::optional<IntegerLimits>& limits, DataType type, float scale = 1,
                  int64_t zero_point = 0) {
  Clamp bounds;
  if (!limits) return bounds;
  const auto real = [&](int32_t limit) { return static_cast<float>(limit - zero_point) * scale; };
  if (limits->min != LimitsOf(type).min) bounds.min = real(limits->min);
  if (limits->max != LimitsOf(type).max) bounds.max = real(limits->max);
  return bounds;
}

// The IR quantizes to int16 and not to uint16. These convert between the two by moving the zero.
Value OtherShorts(Value x) {
  const DataType other = x.type() == DataType::kInt16 ? DataType::kUint16 : DataType::kInt16;
  if (x.made_by(Op::kBitcast) && x.operand(0).type() == other) {
    const Value flipped = x.operand(0);
    if (flipped.made_by(Op::kBitwiseXor) && flipped.operand(1).Scalar() == INT16_MIN) {
      return flipped.operand(0);
    }
  }
  return x.builder().Emit(Op::kBitcast, {Combine(Op::kBitwiseXor, x, INT16_MIN)}, {}, {other});
}

Scales ForSignedShorts(Scales scales) {
  Builder& b = scales.scale.builder();
  scales.zero_point = scales.zero_point ? Cast(scales.zero_point, DataType::kInt32) + INT16_MIN
                                        : b.Constant<int32_t>({}, {INT16_MIN});
  return scales;
}

}  // namespace

Value QuantizeLinear(Value x, const Scales& scales, DataType type,
                     std::optional<IntegerLimits> limits) {
  if (type == DataType::kUint16) {
    const auto moved = [](int32_t limit) { return std::clamp(limit, 0, UINT16_MAX) + INT16_MIN; };
    if (limits) limits = IntegerLimits{moved(limits->min), moved(limits->max)};
    return OtherShorts(QuantizeLinear(x, ForSignedShorts(scales), DataType::kInt16, limits));
  }
  x = Cast(x, DataType::kFloat32);
  CheckFit(x, scales);
  if (!x.builder().ok()) return x;
  const std::optional<Quantization> table = FindTable(x, scales, type, x.is_constant());
  const Clamp extra = ExtraBounds(limits, type);
  if (table && (!table->per_channel() || extra == Clamp())) {
    const Clamp bounds = ExtraBounds(limits, type, table->scale(), table->zero_point());
    return Quantize(Clip(x, bounds), {type, *table});
  }
  const Value steps = Apply(Op::kRound, x / SpreadOver(x, scales.scale, scales));
  return Cast(Clip(steps + SpreadOver(x, scales.zero_point, scales), extra), type);
}

Value DequantizeLinear(Value x, const Scales& scales) {
  if (x.type() == DataType::kUint16)
    return DequantizeLinear(OtherShorts(x), ForSignedShorts(scales));
  CheckFit(x, scales);
  if (!x.builder().ok()) return x;
  const std::optional<Quantization> table =
      FindTable(x, scales, x.type(), x.info().constant.has_value());
  if (table) return Dequantize(x, *table);
  const Value steps = Cast(x, DataType::kFloat32) - SpreadOver(x, scales.zero_point, scales);
  return steps * SpreadOver(x, scales.scale, scales);
}

}  // namespace baton::ir
