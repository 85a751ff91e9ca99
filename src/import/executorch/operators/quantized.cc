// The operators of `quantized_decomposed`, whose integers carry no scale of their own.

#include <algorithm>
#include <cfloat>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/quantizing.h"

namespace baton::executorch {
namespace {

Value Real(Value x) { return Cast(x, DataType::kFloat32); }

ir::Scales ScalesOf(Value scale, MaybeValue zero_point, int64_t axis = 0, int64_t block_size = 0) {
  return {Real(scale), zero_point ? Cast(*zero_point, DataType::kInt32) : Value(), axis,
          block_size};
}

ir::Scales OneScale(Value scale, Value zero_point) {
  return ScalesOf(AsScalar(scale), AsScalar(zero_point));
}

Value QuantizeWithin(Call& call, Value x, const ir::Scales& scales, int64_t least, int64_t most) {
  const IntegerLimits limits = LimitsOf(call.type());
  if (least < limits.min || most > limits.max || least > most) {
    return call.Fail(InvalidArgument(least, " to ", most, " is no range of ", call.type()));
  }
  return QuantizeLinear(Real(x), scales, call.type(),
                        IntegerLimits{static_cast<int32_t>(least), static_cast<int32_t>(most)});
}

Value QuantizeTensor(Call& call, Value x, Value scale, Value zero_point, int64_t least,
                     int64_t most, Unused /*dtype*/) {
  return QuantizeWithin(call, x, OneScale(scale, zero_point), least, most);
}

Value DequantizeTensor(Value x, Value scale, Value zero_point, Unused /*least*/, Unused /*most*/,
                       Unused /*dtype*/, Unused /*out_dtype*/) {
  return DequantizeLinear(x, OneScale(scale, zero_point));
}

Value AddQuantized(Call& call, Value x, Value x_scale, Value x_zero_point, Unused /*x_least*/,
                   Unused /*x_most*/, Value y, Value y_scale, Value y_zero_point,
                   Unused /*y_least*/, Unused /*y_most*/, Value scale, Value zero_point,
                   int64_t least, int64_t most) {
  const Value first = DequantizeLinear(x, OneScale(x_scale, x_zero_point));
  const Value sum = first + DequantizeLinear(y, OneScale(y_scale, y_zero_point));
  return QuantizeWithin(call, sum, OneScale(scale, zero_point), least, most);
}

Value QuantizeChannels(Call& call, Value x, Value scales, Value zero_points, int64_t axis,
                       int64_t least, int64_t most, Unused /*dtype*/) {
  return QuantizeWithin(call, x, ScalesOf(scales, zero_points, x.Axis(axis)), least, most);
}

Value DequantizeChannels(Value x, Value scales, MaybeValue zero_points, int64_t axis,
                         Unused /*least*/, Unused /*most*/, Unused /*dtype*/,
                         Unused /*out_dtype*/) {
  return DequantizeLinear(x, ScalesOf(scales, zero_points, x.Axis(axis)));
}

// For a matrix whose rows are cut into groups. Export may give the scales any shape.
ir::Scales ScalesOfGroups(Value x, Value scales, MaybeValue zero_points, int64_t group_size) {
  const auto by_row = [&](Value list) { return ir::Reshape(list, {Dim(x, 0), -1}); };
  if (zero_points) zero_points = by_row(*zero_points);
  return ScalesOf(by_row(scales), zero_points, 1, std::min(group_size, x.FixedSize(1)));
}

Value QuantizeGroups(Call& call, Value x, Value scales, Value zero_points, int64_t least,
                     int64_t most, Unused /*dtype*/, int64_t group_size) {
  return QuantizeWithin(call, x, ScalesOfGroups(x, scales, zero_points, group_size), least, most);
}

Value DequantizeGroups(Value x, Value scales, MaybeValue zero_points, Unused /*least*/,
                       Unused /*most*/, Unused /*dtype*/, int64_t group_size,
                       Unused /*out_dtype*/) {
  return DequantizeLinear(x, ScalesOfGroups(x, scales, zero_points, group_size));
}

// A token is a row along the last axis, and its scale broadcasts to it.
Value QuantizeTokens(Value x, Value scales, Value zero_points, int64_t least, int64_t most,
                     Unused /*dtype*/) {
  const Value steps = Apply(Op::kRound, Real(x) / Real(scales) + Real(zero_points));
  return Clip(steps, {static_cast<float>(least), static_cast<float>(most)});
}

Value DequantizeTokens(Value x, Value scales, Value zero_points, Unused /*least*/, Unused /*most*/,
                       Unused /*dtype*/, Unused /*out_dtype*/) {
  return (Real(x) - Real(zero_points)) * Real(scales);
}

// The scale and zero point whose steps span 0 and the elements along `axes`.
std::vector<Value> SpanRange(Value x, const Shape& axes, bool keep_dims, int64_t least,
                             int64_t most, double least_scale) {
  const Value low = Minimum(Reduce(Op::kReduceMin, Real(x), axes, keep_dims), 0);
  const Value high = Maximum(Reduce(Op::kReduceMax, Real(x), axes, keep_dims), 0);
  const Value scale = Maximum((high - low) / (most - least), least_scale);
  return {scale, Minimum(least - Apply(Op::kRound, low / scale), most)};
}

std::vector<Value> ChooseForTensor(Value x, int64_t least, int64_t most, double least_scale,
                                   Unused /*dtype*/) {
  return SpanRange(Flat(x), {0}, true, least, most, least_scale);
}

std::vector<Value> ChooseForTokens(Value x, Unused /*dtype*/) {
  return SpanRange(x, {x.Axis(-1)}, true, INT8_MIN, INT8_MAX, FLT_EPSILON);
}

// Each byte holds several numbers that are offset to be unsigned. Of two, the high one comes first;
// of four, the low one.
Value Unpack(Value bytes, int bits) {
  ir::Builder& b = bytes.builder();
  const Value shifts =
      bits == 4 ? b.Constant<int32_t>({2}, {4, 0}) : b.Constant<int32_t>({4}, {0, 2, 4, 6});
  const Value shifted =
      Combine(Op::kRightShift, Unsqueeze(Cast(bytes, DataType::kInt32), {-1}), shifts);
  const Value numbers = Combine(Op::kStablehloAnd, shifted, (1 << bits) - 1) - (1 << (bits - 1));
  return ir::Reshape(numbers, {Dim(bytes, 0), Dim(bytes, 1) * (8 / bits)});
}

// Only the rows that are looked up are dequantized.
template <int kBits>
Value Embed(Value table, Value scales, MaybeValue zero_points, Unused /*least*/, Unused /*most*/,
            Value indices) {
  const int64_t width = table.FixedSize(1) * (8 / kBits);
  const int64_t groups = scales.rank() > 1 ? std::max<int64_t>(scales.FixedSize(1), 1) : 1;
  const Value list = Flat(indices);
  const auto grouped = [&](Value rows, int64_t size) {
    return ir::Reshape(Real(rows), {Dim(list, 0), groups, size});
  };
  const Value stored = Gather(table, list, 0);
  Value numbers = grouped(kBits == 8 ? stored : Unpack(stored, kBits), width / groups);
  if (zero_points) numbers = numbers - grouped(Gather(*zero_points, list, 0), 1);
  return ir::Reshape(numbers * grouped(Gather(scales, list, 0), 1), {ShapeOf(indices), width});
}

template <int kBits>
Value TypedEmbed(Value table, Value scales, MaybeValue zero_points, Unused /*least*/,
                 Unused /*most*/, Value indices, Unused /*dtype*/) {
  return Embed<kBits>(table, scales, zero_points, {}, {}, indices);
}

constexpr Operator kQuantizedOperators[] = {
    Row<AddQuantized>("quantized_decomposed.add.out"),
    Row<ChooseForTensor>("quantized_decomposed.choose_qparams.Tensor_out"),
    Row<ChooseForTokens>("quantized_decomposed.choose_qparams_per_token_asymmetric.out"),
    Row<DequantizeChannels>("quantized_decomposed.dequantize_per_channel.out"),
    Row<DequantizeGroups>("quantized_decomposed.dequantize_per_channel_group.out"),
    Row<DequantizeTensor>("quantized_decomposed.dequantize_per_tensor.out"),
    Row<DequantizeTensor>("quantized_decomposed.dequantize_per_tensor.Tensor_out"),
    Row<DequantizeTokens>("quantized_decomposed.dequantize_per_token.out"),
    Row<TypedEmbed<2>>("quantized_decomposed.embedding_2bit.dtype_out"),
    Row<Embed<2>>("quantized_decomposed.embedding_2bit.out"),
    Row<TypedEmbed<4>>("quantized_decomposed.embedding_4bit.dtype_out"),
    Row<Embed<4>>("quantized_decomposed.embedding_4bit.out"),
    Row<TypedEmbed<8>>("quantized_decomposed.embedding_byte.dtype_out"),
    Row<Embed<8>>("quantized_decomposed.embedding_byte.out"),
    Row<QuantizeChannels>("quantized_decomposed.quantize_per_channel.out"),
    Row<QuantizeGroups>("quantized_decomposed.quantize_per_channel_group.out"),
    Row<QuantizeTensor>("quantized_decomposed.quantize_per_tensor.out"),
    Row<QuantizeTensor>("quantized_decomposed.quantize_per_tensor.Tensor_out"),
    Row<QuantizeTokens>("quantized_decomposed.quantize_per_token.out"),
};

}  // namespace

std::span<const Operator> QuantizedOperators() { return kQuantizedOperators; }

}  // namespace baton::executorch
