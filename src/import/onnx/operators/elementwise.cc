// Operators that compute each element from the inputs' elements at the same position.

#include "graph/ops/elementwise.h"

#include <cfloat>
#include <vector>

#include "import/idioms/functions.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

template <Op kOp>
Value Unary(Call& n) {
  return Apply(kOp, n.input(0));
}

template <Value (*kFunction)(Value)>
Value Unary(Call& n) {
  return kFunction(n.input(0));
}

template <Op kOp>
Value Binary(Call& n) {
  return Combine(kOp, n.input(0), n.input(1));
}

template <Value (*kFunction)(Value, Value)>
Value Binary(Call& n) {
  return kFunction(n.input(0), n.input(1));
}

template <Op kOp>
Value Variadic(Call& n) {
  Value result = n.input(0);
  for (int i = 1; i < n.input_count(); ++i) result = Combine(kOp, result, n.input(i));
  return result;
}

Value Mean(Call& n) { return Variadic<Op::kAdd>(n) / n.input_count(); }

Value Mul(Call& n) {
  const Value product = Binary<Op::kMul>(n);
  const Value fused = FuseDynamicProduct(n);
  return fused ? fused : product;
}

Value Mod(Call& n) { return n.Flag("fmod") ? Binary<ir::Fmod>(n) : Binary<Op::kFloorMod>(n); }

Value BitShift(Call& n) {
  if (n.input(0).type() == DataType::kUint64) return n.Lacks("shifts of uint64");
  const Op op =
      n.Choice<Op>("direction", {{"LEFT", Op::kStablehloShiftLeft}, {"RIGHT", Op::kRightShift}});
  // A negative count shifts every bit out.
  return Combine(op, n.input(0), Select(Less(n.input(1), 0), 64, n.input(1)));
}

Value Where(Call& n) { return Select(n.input(0), n.input(1), n.input(2)); }

Value IsInf(Call& n) {
  return ir::IsInf(n.input(0), n.Flag("detect_positive", true), n.Flag("detect_negative", true));
}

Value CastTo(Call& n, DataType type) {
  n.Ignore({"saturate", "round_mode"});  // They are about the 8-bit floats.
  const Value x = n.input(0);
  if ((type == DataType::kString) != (x.type() == DataType::kString)) {
    return n.Lacks("casts to and from strings");
  }
  const Value fused = type == DataType::kFloat32 ? FuseDynamicConvolution(n) : Value();
  return fused ? fused : Cast(x, type);
}

Value Clip(Call& n) {
  Value x = n.input(0);
  // An infinite bound lets one of the ReLUs stand for it.
  Clamp bounds;
  if (n.opset() < 11) {
    if (const float min = n.Float("min", -FLT_MAX); min > -FLT_MAX) bounds.min = min;
    if (const float max = n.Float("max", FLT_MAX); max < FLT_MAX) bounds.max = max;
    return ir::Clip(x, bounds);
  }
  const Value min = n.optional(1);
  const Value max = n.optional(2);
  if (x.type() == DataType::kFloat32 && (!min || min.Scalar()) && (!max || max.Scalar())) {
    if (min) bounds.min = static_cast<float>(*min.Scalar());
    if (max) bounds.max = static_cast<float>(*max.Scalar());
    return ir::Clip(x, bounds);
  }
  if (min) x = Maximum(AsScalar(min), x);
  return max ? Minimum(AsScalar(max), x) : x;
}

Value LeakyRelu(Call& n) {
  return Apply(Op::kLeakyRelu, n.input(0), LeakyReluAttributes{n.Float("alpha", 0.01F)});
}

Value PRelu(Call& n) {
  const Value x = n.input(0);
  return x.is_float() ? Binary<Op::kPrelu>(n) : Select(Less(x, 0), x * n.input(1), x);
}

Value ThresholdedRelu(Call& n) {
  const Value x = n.input(0);
  return Select(Greater(x, n.Float("alpha", 1)), x, 0);
}

Value Selu(Call& n) {
  return ir::Elu(n.input(0), n.Float("alpha", 1.67326319F), n.Float("gamma", 1.05070102F));
}

Value Celu(Call& n) {
  const double alpha = n.Float("alpha", 1);
  return ir::Elu(n.input(0), alpha, 1, 1 / alpha);
}

Value HardSigmoid(Call& n) {
  return ir::HardSigmoid(n.input(0), n.Float("alpha", 0.2F), n.Float("beta", 0.5F));
}

Value Softsign(Value x) { return x / (Apply(Op::kAbs, x) + 1); }
Value Mish(Value x) { return x * Apply(Op::kTanh, Softplus(x)); }

Value Swish(Call& n, float default_alpha) {
  const Value x = n.input(0);
  return x * Apply(Op::kLogistic, x * n.Float("alpha", default_alpha));
}

Value Gelu(Call& n) {
  const bool approximate = n.Choice<bool>("approximate", {{"none", false}, {"tanh", true}});
  return Apply(Op::kGelu, n.input(0), GeluAttributes{approximate});
}

template <bool kApproximate>
Value BiasedGelu(Call& n) {
  const Value bias = n.optional(1);
  return Apply(Op::kGelu, bias ? n.input(0) + bias : n.input(0), GeluAttributes{kApproximate});
}

Value Shrink(Call& n) {
  const Value input = n.input(0);
  const Value x = input.is_float() ? input : Cast(input, DataType::kFloat64);
  const float bias = n.Float("bias", 0);
  const float lambda = n.Float("lambd", 0.5F);
  return Cast(Select(Less(x, -lambda), x + bias, Select(Greater(x, lambda), x - bias, 0)),
              input.type());
}

Value Dropout(Call& n) {
  n.Ignore({"ratio", "seed"});
  const Value x = n.input(0);
  const Value ratio = n.optional(1);
  const Value trains = n.optional(2);
  if (trains && trains.Scalar() != 0 && !(ratio && ratio.Scalar() == 0)) {
    return n.Lacks("dropout that may be in training mode");
  }
  if (n.wants(1)) n.Set(1, Fill(ShapeOf(x), 1, n.opset() < 10 ? x.type() : DataType::kBool));
  return x;
}

// What ONNX Runtime's optimizer has folded into a product. `numbers` are its attributes, in order.
Value FusedActivation(Call& n, Value x, const std::vector<float>& numbers) {
  const std::string_view name = n.String("activation");
  if (name == "Relu") return Apply(Op::kRelu, x);
  if (name == "Sigmoid") return Apply(Op::kLogistic, x);
  if (name == "Tanh") return Apply(Op::kTanh, x);
  if (name == "HardSwish") return Apply(Op::kHardSwish, x);
  if (name == "LeakyRelu" && !numbers.empty()) {
    return Apply(Op::kLeakyRelu, x, LeakyReluAttributes{numbers[0]});
  }
  if (name == "Clip" && numbers.size() == 2) return ir::Clip(x, {numbers[0], numbers[1]});
  if (name == "HardSigmoid" && numbers.size() == 2)
    return ir::HardSigmoid(x, numbers[0], numbers[1]);
  return n.Lacks("the fused activation ", Quoted(name), " with ",
                 Counted(std::ssize(numbers), "parameter"));
}

Value FusedConv(Call& n) {
  const Value y = ConvOf(n, n.input(0), n.input(1), n.optional(2));
  return FusedActivation(n, n.optional(3) ? y + n.input(3) : y, n.Floats("activation_params"));
}

Value FusedGemm(Call& n) {
  std::vector<float> numbers;
  for (std::string_view name : {"activation_alpha", "activation_beta"}) {
    if (n.has(name)) numbers.push_back(n.Float(name));
  }
  return FusedActivation(n, GemmOf(n, n.input(0, 2), n.input(1, 2), n.optional(2)), numbers);
}

constexpr Operator kElementwiseOperators[] = {
    {"Abs", Unary<Op::kAbs>},
    {"Acos", Unary<ir::Acos>},
    {"Acosh", Unary<ir::Acosh>},
    {"Asin", Unary<ir::Asin>},
    {"Asinh", Unary<ir::Asinh>},
    {"Atan", Unary<ir::Atan>},
    {"Atanh", Unary<ir::Atanh>},
    {"BitwiseNot", Unary<ir::BitwiseNot>},
    {"Ceil", Unary<Op::kCeil>},
    {"Cos", Unary<Op::kCos>},
    {"Cosh", Unary<ir::Cosh>},
    {"Erf", Unary<Op::kErf>},
    {"Exp", Unary<Op::kExp>},
    {"Expm1", Unary<ir::Expm1>},
    {"Floor", Unary<Op::kFloor>},
    {"IsInf", IsInf},
    {"IsNaN", Unary<ir::IsNan>},
    {"Log", Unary<Op::kLog>},
    {"Log1p", Unary<ir::Log1p>},
    {"Neg", Unary<Op::kNeg>},
    {"Not", Unary<Op::kLogicalNot>},
    {"Reciprocal", Unary<Op::kReciprocal>},
    {"Round", Unary<Op::kRound>},
    {"Sign", Unary<Op::kSign>},
    {"Sin", Unary<Op::kSin>},
    {"Sinh", Unary<ir::Sinh>},
    {"Sqrt", Unary<Op::kSqrt>},
    {"Tan", Unary<ir::Tan>},

    {"Celu", Celu},
    {"Clip", Clip},
    {"Dropout", Dropout, 7},
    {"Elu", [](Call& n) { return ir::Elu(n.input(0), n.Float("alpha", 1)); }},
    {"GeGLU", [](Call& n) { return Gelu(n) * n.input(1); }},
    {"Gelu", Gelu},
    {"HardSigmoid", HardSigmoid},
    {"HardSwish", Unary<Op::kHardSwish>},
    {"LeakyRelu", LeakyRelu},
    {"Mish", Unary<Mish>},
    {"PRelu", PRelu, 7},
    {"Relu", Unary<Op::kRelu>},
    {"Selu", Selu, 6},
    {"Shrink", Shrink},
    {"Sigmoid", Unary<Op::kLogistic>},
    {"Softplus", Unary<ir::Softplus>},
    {"Softsign", Unary<Softsign>},
    {"SwiGLU", [](Call& n) { return Swish(n, 1) * n.input(1); }},
    {"Swish", [](Call& n) { return Swish(n, 1); }},
    {"Tanh", Unary<Op::kTanh>},
    {"ThresholdedRelu", ThresholdedRelu},
    {"BiasGelu", BiasedGelu<false>, 1, kMicrosoft},
    {"FastGelu", BiasedGelu<true>, 1, kMicrosoft},
    {"FusedConv", FusedConv, 1, kMicrosoft},
    {"FusedGemm", FusedGemm, 1, kMicrosoft},
    {"Gelu", Unary<Op::kGelu>, 1, kMicrosoft},
    {"QuickGelu", [](Call& n) { return Swish(n, 1.702F); }, 1, kMicrosoft},

    {"Add", Binary<Op::kAdd>},
    {"And", Binary<Op::kLogicalAnd>},
    {"BitShift", BitShift},
    {"BitwiseAnd", Binary<ir::BitwiseAnd>},
    {"BitwiseOr", Binary<ir::BitwiseOr>},
    {"BitwiseXor", Binary<ir::BitwiseXor>},
    {"Div", Binary<Op::kDiv>},
    {"Equal", Binary<Op::kEqual>},
    {"Greater", Binary<Op::kGreater>},
    {"GreaterOrEqual", Binary<Op::kGreaterEqual>},
    {"Less", Binary<Op::kLess>},
    {"LessOrEqual", Binary<Op::kLessEqual>},
    {"Max", Variadic<Op::kMaximum>},
    {"Mean", Mean},
    {"Min", Variadic<Op::kMinimum>},
    {"Mod", Mod},
    {"Mul", Mul},
    {"Or", Binary<Op::kLogicalOr>},
    {"Pow", Binary<ir::Pow>},
    {"Sub", Binary<Op::kSub>},
    {"Sum", Variadic<Op::kAdd>},
    {"Where", Where},
    {"Xor", Binary<Op::kNotEqual>},

    {"Cast", [](Call& n) { return CastTo(n, n.Type("to")); }, 6},
    {"CastLike", [](Call& n) { return CastTo(n, n.input(1).type()); }},
};

}  // namespace

std::span<const Operator> ElementwiseOperators() { return kElementwiseOperators; }

}  // namespace baton::onnx
