// Dynamic quantization, and the products of integers that go with it.

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "builder/quantization.h"
#include "import/idioms/products.h"
#include "import/idioms/quantizing.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// The bytes, their scale and their zero point, for a range that spans x and 0.
std::vector<Value> QuantizeByOwnRange(Value x) {
  // A reduction over all axes needs no particular layout, where flattening would.
  const Value all = x.outline() && x.rank() > 0 ? x : Flat(x);
  const Value least = Minimum(Reduce(Op::kReduceMin, all, AxesFrom(all, 0), false), 0);
  const Value most = Maximum(Reduce(Op::kReduceMax, all, AxesFrom(all, 0), false), 0);
  const Value scale = Select(Equal(least, most), 1, (most - least) / 255);
  const Value zero_point =
      Cast(Apply(Op::kRound, Clip(-least / scale, {0, 255})), DataType::kUint8);
  return {QuantizeLinear(x, {scale, zero_point}, DataType::kUint8), scale, zero_point};
}

// An operand of a product as int8, and its zero point as int32, both moved by as much.
struct SignedBytes {
  Value bytes;
  Value zero_point;
};

SignedBytes AsSigned(Value x, Value zero_point) {
  ir::Builder& b = x.builder();
  if (!kByteTypes.contains(x.type())) {
    b.Fail(InvalidArgument("it multiplies ", x.type(), ", but takes ", kByteTypes));
  }
  const Value wide =
      zero_point ? Cast(zero_point, DataType::kInt32) : Scalar(b, 0, DataType::kInt32);
  if (x.type() == DataType::kInt8) return {x, wide};
  return {Cast(Cast(x, DataType::kInt16) - 128, DataType::kInt8), wide - 128};
}

// The sums of (a - its zero point) * (b - its zero point), multiplied out so that the product
// itself is of bytes.
Value IntegerProduct(Value a, Value b, Value a_zero_point, Value b_zero_point) {
  if (a.rank() == 1)
    return Squeeze(IntegerProduct(Unsqueeze(a, {0}), b, a_zero_point, b_zero_point),
                   {b.rank() == 1 ? -1 : -2});
  if (b.rank() == 1)
    return Squeeze(IntegerProduct(a, Unsqueeze(b, {1}), a_zero_point, b_zero_point), {-1});
  // A vector of them has one for each row.
  if (a_zero_point && a_zero_point.rank() == 1) a_zero_point = Unsqueeze(a_zero_point, {1});
  const SignedBytes left = AsSigned(a, a_zero_point);
  const SignedBytes right = AsSigned(b, b_zero_point);
  const Quantization unit = {{1}, {0}};
  const Value raw =
      a.builder().Emit(Op::kBatchMatmul, {Relabel(left.bytes, unit), Relabel(right.bytes, unit)},
                       {}, {DataType::kInt32});
  const auto sums = [](Value bytes, int64_t axis) {
    return Reduce(Op::kSum, Cast(bytes, DataType::kInt32), Shape{axis}, true);
  };
  const Value depth = AsScalar(Cast(Dim(b, -2), DataType::kInt32));
  return raw - right.zero_point * sums(left.bytes, -1) -
         left.zero_point * (sums(right.bytes, -2) - right.zero_point * depth);
}

// Input 0 or 1 of a ConvInteger less its zero point, as floats.
Value Centred(Call& n, int index) {
  const Value x = AsFloat(n.input(index));
  const Value zero_point = n.optional(index + 2);
  return zero_point ? x - AlongAxis(AsFloat(zero_point), 0, index == 0 ? 1 : x.rank()) : x;
}

// Floats add integers exactly up to 2^24, so the input is convolved in digits that keep below that.
Value ConvInteger(Call& n) {
  const Value filter = Centred(n, 1);
  const int rank = filter.rank();
  const Value norms = Reduce(Op::kSum, Apply(Op::kAbs, filter), AxesFrom(filter, 1), false);
  std::optional<double> gain = Reduce(Op::kReduceMax, norms, Shape{0}, false).Scalar();
  if (!gain) {
    gain = 255;
    for (int axis = 1; axis < rank; ++axis) *gain *= static_cast<double>(filter.FixedSize(axis));
  }
  const double base = std::exp2(std::floor(std::log2(0x1p24 / std::clamp(*gain, 1.0, 0x1p24))));
  if (!(base >= 2)) return n.Lacks("integer convolutions with so many weights for one output");

  Value rest = Centred(n, 0);
  Value sum = Scalar(n.builder(), 0, DataType::kInt32);
  for (int64_t unit = 1; unit < 256; unit *= static_cast<int64_t>(base)) {
    const bool is_last = static_cast<double>(unit) * base >= 256;
    const Value digit = is_last ? rest : Combine(Op::kFloorMod, rest, base);
    sum = sum + Cast(ConvOf(n, digit, filter, {}), DataType::kInt32) * unit;
    if (!is_last) rest = (rest - digit) / base;
  }
  return sum;
}

// DynamicProduct as one node. It is absent unless everything about the weights is constant.
Value DynamicLinear(Value x, Value weights, Value scale, Value zero_point, Value bias) {
  if (!weights.info().constant || weights.rank() != 2 || !kByteTypes.contains(weights.type()) ||
      x.type() != DataType::kFloat32 || !x.outline() || x.rank() == 0) {
    return {};
  }
  const auto fits = [&](Value v) {
    return v.is_constant() && v.rank() <= 1 &&
           (v.outline()->elements() == 1 || v.size(0) == weights.size(1));
  };
  if (!fits(scale) || (zero_point && !fits(zero_point))) return {};
  const Value real = DequantizeLinear(weights, {scale, zero_point, 1});
  if (!real.made_by(Op::kDequantize) || !real.is_constant()) return {};
  return LinearOnRoundedInput(x, Transpose(real.operand(0), {1, 0}), bias, true);
}

Value ScaledProduct(Value sums, Value scales, Value bias) {
  const Value product = AsFloat(sums) * scales;
  return bias ? product + bias : product;
}

Value DynamicQuantizeMatMul(Call& n) {
  return DynamicProduct(n.input(0), n.input(1), n.input(2), n.optional(3), n.optional(4));
}

Value MatMulIntegerToFloat(Call& n) {
  return ScaledProduct(IntegerProduct(n.input(0), n.input(1), n.optional(4), n.optional(5)),
                       n.input(2) * n.input(3), n.optional(6));
}

constexpr Operator kIntegerOperators[] = {
    {"ConvInteger", ConvInteger},
    {"DynamicQuantizeLinear", [](Call& n) { return n.SetAll(QuantizeByOwnRange(n.input(0))); }},
    {"MatMulInteger",
     [](Call& n) { return IntegerProduct(n.input(0), n.input(1), n.optional(2), n.optional(3)); }},
    {"DynamicQuantizeMatMul", DynamicQuantizeMatMul, 1, kMicrosoft},
    {"MatMulIntegerToFloat", MatMulIntegerToFloat, 1, kMicrosoft},
};

// Follows a node's inputs back to the nodes that wrote them.
class Ancestry {
 public:
  explicit Ancestry(Scope& scope) : scope_(scope) {}

  // Null unless a standard `op` wrote this input of `node`, which may itself be null.
  const NodeProto* Writer(const NodeProto* node, size_t input, std::string_view op) {
    const Scope::Binding* binding = scope_.FindOwn(Input(node, input));
    if (binding == nullptr || binding->producer == nullptr ||
        binding->producer->op != OperatorId{{}, op})
      return nullptr;
    positions_[binding->producer] = binding->position;
    return binding->producer;
  }

  // The DynamicQuantizeLinear that gives a product its first operand and that one's zero point.
  const NodeProto* Rounding(const NodeProto* product) {
    const NodeProto* rounding = Writer(product, 0, "DynamicQuantizeLinear");
    const bool fits = rounding != nullptr && rounding->outputs.size() == 3 &&
                      !rounding->outputs[1].empty() && !rounding->outputs[2].empty() &&
                      Input(product, 0) == rounding->outputs[0] &&
                      Input(product, 2) == rounding->outputs[2];
    return fits ? rounding : nullptr;
  }

  Value Operand(const NodeProto* node, size_t input) {
    const Held held = scope_.Find(Input(node, input));
    if (!held.is_sequence()) return held.tensor;
    // An inner graph has given the name to something else since.
    return scope_.builder().Fail(InvalidArgument(Quoted(Input(node, input)), " has two values"));
  }

  // Makes the next nodes stand for these of the file, where they are not null, and for that of `n`.
  void StandFor(std::initializer_list<const NodeProto*> nodes, const Call& n) const {
    if (scope_.is_inlined()) return;
    std::vector<int> origins;
    for (const NodeProto* node : nodes) {
      if (node != nullptr) origins.push_back(positions_.at(node));
    }
    origins.push_back(n.position());
    scope_.builder().set_origins(std::move(origins));
  }

 private:
  static std::string_view Input(const NodeProto* node, size_t input) {
    return node != nullptr && input < node->inputs.size() ? node->inputs[input] : "";
  }

  Scope& scope_;
  std::map<const NodeProto*, int> positions_;
};

}  // namespace

Value DynamicProduct(Value x, Value weights, Value scale, Value zero_point, Value bias) {
  if (const Value fused = DynamicLinear(x, weights, scale, zero_point, bias)) return fused;
  const std::vector<Value> rounded = QuantizeByOwnRange(x);
  return ScaledProduct(IntegerProduct(rounded[0], weights, rounded[2], zero_point),
                       rounded[1] * scale, bias);
}

// Cast(MatMulInteger(bytes, weights, zero point, ...)) * (scale * the weights' scale), where one
// DynamicQuantizeLinear gives the bytes, the scale and the zero point.
Value FuseDynamicProduct(Call& n) {
  Ancestry ancestry(n.scope());
  const size_t side = ancestry.Writer(&n.node(), 0, "Cast") != nullptr ? 0 : 1;
  const NodeProto* cast = ancestry.Writer(&n.node(), side, "Cast");
  const NodeProto* scales = ancestry.Writer(&n.node(), 1 - side, "Mul");
  const NodeProto* product = ancestry.Writer(cast, 0, "MatMulInteger");
  const NodeProto* rounding = ancestry.Rounding(product);
  if (!n.ok() || scales == nullptr || rounding == nullptr) return {};
  const size_t own_scale = scales->inputs[0] == rounding->outputs[1] ? 0 : 1;
  if (scales->inputs[own_scale] != rounding->outputs[1]) return {};
  const Value weights = ancestry.Operand(product, 1);
  const Value scale = ancestry.Operand(scales, 1 - own_scale);
  if (!weights.is_constant() || !scale.is_constant()) return {};
  ancestry.StandFor({product, rounding, cast, scales}, n);
  return DynamicLinear(ancestry.Operand(rounding, 0), weights, scale, ancestry.Operand(product, 3),
                       {});
}

// Cast(ConvInteger(bytes, filter, zero point, ...) + bias), with or without the bias. Sums that end
// as floats need only a float's precision, so one convolution does, and nothing becomes an integer.
Value FuseDynamicConvolution(Call& n) {
  Scope& scope = n.scope();
  Ancestry ancestry(scope);
  const NodeProto* sum = ancestry.Writer(&n.node(), 0, "Add");
  const NodeProto* product = ancestry.Writer(sum != nullptr ? sum : &n.node(), 0, "ConvInteger");
  const NodeProto* rounding = ancestry.Rounding(product);
  if (!n.ok() || rounding == nullptr) return {};

  ancestry.StandFor({rounding}, n);
  const Value scale = scope.Find(rounding->outputs[1]).tensor;
  const Value least = -AsFloat(ancestry.Operand(product, 2));
  const Value steps = Apply(Op::kRound, ancestry.Operand(rounding, 0) / scale);
  const Value centred = Minimum(Maximum(steps, least), least + 255);

  ancestry.StandFor({product, sum}, n);
  Call convolution(scope, *product, n.position(), n.opset());
  const Value sums = ConvOf(convolution, centred, Centred(convolution, 1), {});
  return sum != nullptr ? sums + AsFloat(ancestry.Operand(sum, 1)) : sums;
}

std::span<const Operator> IntegerOperators() { return kIntegerOperators; }

}  // namespace baton::onnx
