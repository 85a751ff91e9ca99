// QuantizeLinear, DequantizeLinear, and the QLinear operators. Each of those is written as the
// float operator between the two, which the passes fuse into one integer node.

#include <vector>

#include "graph/ops/elementwise.h"
#include "import/idioms/products.h"
#include "import/idioms/quantizing.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"
#include "import/onnx/tensors.h"

namespace baton::onnx {
namespace {

// Inputs 1 and 2. A uint4 tensor without a zero point has one of -8 as int4.
ir::Scales ReadScales(Call& n, bool is_uint4) {
  ir::Scales scales = {n.input(1), n.held(2).tensor, n.Int("axis", 1), n.Int("block_size", 0)};
  if (is_uint4 && !scales.zero_point)
    scales.zero_point = Fill(ShapeOf(scales.scale), -8, DataType::kInt8);
  return scales;
}

Value QuantizeLinear(Call& n) {
  n.Ignore(
      {"saturate", "precision"});  // The first is about 8-bit floats, and Baton divides in float32.
  const Held zero_point = n.held(2);
  const bool is_uint4 = n.Int("output_dtype", 0) == kUint4Code || zero_point.is_uint4;
  const DataType type =
      is_uint4
          ? DataType::kInt4
          : n.Type("output_dtype", zero_point.tensor ? zero_point.tensor.type() : DataType::kUint8);
  n.Set(0, {.tensor = ir::QuantizeLinear(AsFloat(n.input(0)), ReadScales(n, is_uint4), type),
            .is_uint4 = is_uint4});
  return {};
}

Value DequantizeLinear(Call& n) {
  const Held x = n.held(0);
  const Value real =
      ir::DequantizeLinear(x.is_uint4 ? x.tensor : n.input(0), ReadScales(n, x.is_uint4));
  const DataType type = n.Type("output_dtype", DataType::kFloat32);
  return kHalfTypes.contains(type) ? real : Cast(real, type);
}

// The real values of an input that its scale and zero point follow.
Value RealInput(Call& n, int index, int64_t axis = 0) {
  return ir::DequantizeLinear(n.input(index), {n.input(index + 1), n.optional(index + 2), axis});
}

// By the scale at input `index` and the zero point after it. Without one, the type is `like`'s.
Value QuantizedOutput(Call& n, Value real, int index, int like = 0) {
  const Value zero_point = n.optional(index + 1);
  return ir::QuantizeLinear(real, {n.input(index), zero_point},
                            (zero_point ? zero_point : n.input(like)).type());
}

// The int32 bias of a product of inputs 0 and 3, whose scale is that of the sums.
Value RealBias(Call& n, int index, float factor = 1) {
  const Value bias = n.optional(index);
  return bias ? ir::DequantizeLinear(bias, {AsScalar(n.input(1)) * n.input(4) * factor, {}, -1})
              : bias;
}

Value QLinearConv(Call& n) {
  return QuantizedOutput(n, ConvOf(n, RealInput(n, 0), RealInput(n, 3), RealBias(n, 8)), 6);
}

Value QLinearMatMul(Call& n) {
  return QuantizedOutput(n, MatMul(RealInput(n, 0, -2), RealInput(n, 3, -1)), 6);
}

Value QGemm(Call& n) {
  const Value weights = RealInput(n, 3, n.Flag("transB") ? 0 : 1);
  const Value real = GemmOf(n, RealInput(n, 0), weights, RealBias(n, 6, n.Float("alpha", 1)));
  return n.optional(7) ? QuantizedOutput(n, real, 7) : real;
}

template <Op kOp>
Value QLinearBinary(Call& n) {
  return QuantizedOutput(n, Combine(kOp, RealInput(n, 0), RealInput(n, 3)), 6);
}

template <Value (*kFunction)(Call&, Value)>
Value QLinearUnary(Call& n) {
  return QuantizedOutput(n, kFunction(n, RealInput(n, 0)), 3);
}

template <Value (*kPool)(Call&, Value)>
Value InEitherLayout(Call& n, Value x) {
  return n.Flag("channels_last") ? MoveAxis(kPool(n, MoveAxis(x, -1, 1)), 1, -1) : kPool(n, x);
}

Value MeanOfSpace(Call& /*n*/, Value x) { return Reduce(Op::kMean, x, AxesFrom(x, 2), true); }
Value SigmoidOf(Call& /*n*/, Value x) { return Apply(Op::kLogistic, x); }
Value SoftmaxOfOpset(Call& n, Value x) {
  // Its axis is the last by default, even under the rules of the older opsets.
  return SoftmaxOf(n, Op::kSoftmax, x, n.Int("opset") < 13 && n.has("axis") ? 1 : 13);
}

Value LeakyReluOf(Call& n, Value x) {
  return Apply(Op::kLeakyRelu, x, LeakyReluAttributes{n.Float("alpha", 0.01F)});
}

Value QLinearConcat(Call& n) {
  std::vector<Value> parts = {RealInput(n, 2)};
  for (int i = 5; i < n.input_count(); i += 3) parts.push_back(RealInput(n, i));
  return QuantizedOutput(n, Concat(parts, n.Int("axis")), 0, 2);
}

Value QLinearWhere(Call& n) {
  return QuantizedOutput(n, Select(n.input(0), RealInput(n, 1), RealInput(n, 4)), 7, 1);
}

constexpr Operator kQuantizedOperators[] = {
    {"DequantizeLinear", DequantizeLinear},
    {"QuantizeLinear", QuantizeLinear},
    {"QLinearConv", QLinearConv},
    {"QLinearMatMul", QLinearMatMul},

    {"DequantizeLinear", DequantizeLinear, 1, kMicrosoft},
    {"QuantizeLinear", QuantizeLinear, 1, kMicrosoft},
    {"QGemm", QGemm, 1, kMicrosoft},
    {"QLinearAdd", QLinearBinary<Op::kAdd>, 1, kMicrosoft},
    {"QLinearAveragePool", QLinearUnary<InEitherLayout<AveragePoolOf>>, 1, kMicrosoft},
    {"QLinearConcat", QLinearConcat, 1, kMicrosoft},
    {"QLinearGlobalAveragePool", QLinearUnary<InEitherLayout<MeanOfSpace>>, 1, kMicrosoft},
    {"QLinearLeakyRelu", QLinearUnary<LeakyReluOf>, 1, kMicrosoft},
    {"QLinearMul", QLinearBinary<Op::kMul>, 1, kMicrosoft},
    {"QLinearSigmoid", QLinearUnary<SigmoidOf>, 1, kMicrosoft},
    {"QLinearSoftmax", QLinearUnary<SoftmaxOfOpset>, 1, kMicrosoft},
    {"QLinearWhere", QLinearWhere, 1, kMicrosoft},
};

}  // namespace

std::span<const Operator> QuantizedOperators() { return kQuantizedOperators; }

}  // namespace baton::onnx
