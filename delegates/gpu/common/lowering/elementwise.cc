// Operators on each element. All but SELECT become slots, and so usually no kernel of their own.

#include "graph/ops/elementwise.h"

#include <cmath>
#include <span>

#include "base/errors.h"
#include "delegates/gpu/common/lowering.h"
#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

using enum Function;

constexpr Units kTruthUnits = {.whole = Clamp{0, 1}};

Result<Value> RealInput(Builder& b, int index) {
  if (HasPlainIntegers(b.node())) {
    return Unimplemented("its ", b.node().input(index).type(),
                         " operands have no scale, so they wrap; the GPU's arithmetic does not");
  }
  return b.Input(index);
}

Status LowerUnary(Builder& b, Function function, float parameter = 0) {
  BATON_ASSIGN_OR_RETURN(const Value x, RealInput(b, 0));
  return b.SetOutput(b.Apply(function, x, parameter));
}

template <Function kFunction>
Status Unary(Builder& b) {
  return LowerUnary(b, kFunction);
}

Status Gelu(Builder& b) {
  return LowerUnary(b, b.node().attributes<GeluAttributes>().approximate ? kGeluByTanh : kGelu);
}

Status LeakyRelu(Builder& b) {
  return LowerUnary(b, kPrelu, b.node().attributes<LeakyReluAttributes>().alpha);
}

Status Reciprocal(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  const Value one = b.Constant({}, [](std::span<float> number) { number[0] = 1; });
  return b.SetOutput(b.Combine(kDiv, one, x));
}

constexpr Clamp kNoBounds = {};

template <const Clamp& kBounds>
Status Recode(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  return b.SetOutput(x, kBounds);
}

Status LowerBinary(Builder& b, Function function) {
  BATON_ASSIGN_OR_RETURN(const Value x, RealInput(b, 0));
  BATON_ASSIGN_OR_RETURN(const Value y, RealInput(b, 1));
  return b.SetOutput(b.Combine(function, x, y),
                     b.node().attributes<ArithmeticAttributes>().activation);
}

template <Function kFunction>
Status Binary(Builder& b) {
  return LowerBinary(b, kFunction);
}

Status AddAll(Builder& b) {
  BATON_ASSIGN_OR_RETURN(Value sum, RealInput(b, 0));
  for (int i = 1; i < b.node().input_count(); ++i) {
    BATON_ASSIGN_OR_RETURN(const Value term, RealInput(b, i));
    sum = b.Combine(kAdd, sum, term);
  }
  return b.SetOutput(sum);
}

Status LowerTest(Builder& b, Function function, int first) {
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(first));
  BATON_ASSIGN_OR_RETURN(const Value y, b.Input(1 - first));
  return b.SetOutput(b.Combine(function, x, y).In(kTruthUnits));
}

template <Function kFunction, int kFirst = 0>
Status Test(Builder& b) {
  return LowerTest(b, kFunction, kFirst);
}

Status Not(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  return b.SetOutput(b.Apply(kEqual, x, 0).In(kTruthUnits));
}

Status Choose(Builder& b) {
  const Shape& shape = b.node().output().shape;
  Call call = {.shader = "select", .shape = shape, .units = Units::Of(b.node().output())};
  for (int i = 0; i < 3; ++i) {
    BATON_ASSIGN_OR_RETURN(Value operand, b.Input(i));
    if (i > 0 && !SameEncoding(b.node().input(i), b.node().output())) {
      return Unimplemented("input ", i,
                           " is quantized unlike the output; the GPU needs them alike");
    }
    // Unlike broadcasting, SELECT lines up the first axes.
    Shape aligned = operand.shape.elements() == 1 ? Shape() : operand.shape;
    while (b.node().op() == Op::kSelect && aligned.rank() < shape.rank()) aligned.push_back(1);
    call.inputs.push_back(
        b.Rearrange(operand, shape, shape, BroadcastStrides(aligned, shape.rank())));
  }
  return b.SetOutput(b.Run(call));
}

// It works on the elements as they are stored, whatever their quantization.
Status CastNumbers(Builder& b) {
  const TensorView& from = b.node().input(0);
  const TensorView& to = b.node().output();
  BATON_ASSIGN_OR_RETURN(Value x, b.Input(0));
  if (!from.quantization().empty() || !to.quantization().empty()) {
    return Unimplemented(
        "an operand has a scale, which CAST ignores; the GPU takes it without one");
  }
  if (to.type() == DataType::kBool) return b.SetOutput(b.Apply(kNotEqual, x, 0).In(kTruthUnits));
  if (to.type() == DataType::kFloat16) {
    return Unimplemented("output 0 is float16, whose rounding the GPU would not keep");
  }
  if (!kWholeTypes.contains(to.type())) return b.SetOutput(x);
  const Clamp range = *Units::Of(to).whole;
  if (!x.units.whole || x.units.whole->min < range.min || x.units.whole->max > range.max) {
    return Unimplemented("not every ", from.type(), " fits in ", to.type(),
                         "; the GPU casts only to an integer type that holds them all");
  }
  return b.SetOutput(x);
}

// In the reference's own steps, so that a number on the edge of a level goes the same way.
Status FakeQuant(Builder& b) {
  const auto& options = b.node().attributes<FakeQuantAttributes>();
  const auto steps = static_cast<float>((1 << options.bits) - (options.narrow_range ? 2 : 1));
  const float scale = (options.max - options.min) / steps;
  const float zero = std::round(reference::Clamped(-options.min / scale, {0, steps}));
  const Clamp range = {-zero * scale, (steps - zero) * scale};
  BATON_ASSIGN_OR_RETURN(const Value x, b.Input(0));
  const Value above = b.Apply(kSub, b.Convert(x, {}, range), range.min);
  const Value level = b.Apply(kRoundHalfUp, above.In({1 / scale}));
  return b.SetOutput(b.Apply(kAdd, level.In({scale}), range.min));
}

constexpr Lowering kElementwiseLowerings[] = {
    {Op::kAbs, kRealTypes, Unary<kAbs>},
    {Op::kAdd, kRealTypes, Binary<kAdd>},
    {Op::kAddN, kFloatType, AddAll},
    {Op::kAtan2, kFloatType, Binary<kAtan2>},
    {Op::kCast, kMovableTypes, CastNumbers},
    {Op::kCeil, kRealTypes, Unary<kCeil>},
    {Op::kCos, kRealTypes, Unary<kCos>},
    {Op::kDequantize, kRealTypes | TypeSet{DataType::kFloat16}, Recode<kNoBounds>},
    {Op::kDiv, kRealTypes, Binary<kDiv>},
    {Op::kElu, kRealTypes, Unary<kElu>},
    {Op::kEqual, kMovableTypes, Test<kEqual>},
    {Op::kErf, kRealTypes, Unary<kErf>},
    {Op::kExp, kRealTypes, Unary<kExp>},
    {Op::kFakeQuant, kFloatType, FakeQuant},
    {Op::kFloor, kRealTypes, Unary<kFloor>},
    {Op::kFloorDiv, kFloatType, Binary<kFloorDiv>},
    {Op::kFloorMod, kFloatType, Binary<kFloorMod>},
    {Op::kGelu, kRealTypes, Gelu},
    {Op::kGreater, kRealTypes, Test<kLess, 1>},
    {Op::kGreaterEqual, kRealTypes, Test<kLessEqual, 1>},
    {Op::kHardSwish, kRealTypes, Unary<kHardSwish>},
    {Op::kLeakyRelu, kRealTypes, LeakyRelu},
    {Op::kLess, kRealTypes, Test<kLess>},
    {Op::kLessEqual, kRealTypes, Test<kLessEqual>},
    {Op::kLog, kRealTypes, Unary<kLog>},
    {Op::kLogicalAnd, kBoolType, Test<kMinimum>},
    {Op::kLogicalNot, kBoolType, Not},
    {Op::kLogicalOr, kBoolType, Test<kMaximum>},
    {Op::kLogistic, kRealTypes, Unary<kLogistic>},
    {Op::kMaximum, kRealTypes, Binary<kMaximum>},
    {Op::kMinimum, kRealTypes, Binary<kMinimum>},
    {Op::kMul, kRealTypes, Binary<kMul>},
    {Op::kNeg, kRealTypes, Unary<kNeg>},
    {Op::kNotEqual, kMovableTypes, Test<kNotEqual>},
    {Op::kPow, kFloatType, Binary<kPow>},
    {Op::kPrelu, kRealTypes, Binary<kPrelu>},
    {Op::kQuantize, kRealTypes, Recode<kNoBounds>},
    {Op::kReciprocal, kRealTypes, Reciprocal},
    {Op::kRelu, kRealTypes, Recode<kReluBounds>},
    {Op::kRelu0To1, kRealTypes, Recode<kRelu0To1Bounds>},
    {Op::kRelu6, kRealTypes, Recode<kRelu6Bounds>},
    {Op::kReluN1To1, kRealTypes, Recode<kReluN1To1Bounds>},
    {Op::kRound, kRealTypes, Unary<kRound>},
    {Op::kRsqrt, kRealTypes, Unary<kRsqrt>},
    {Op::kSelect, kMovableTypes, Choose},
    {Op::kSelectV2, kMovableTypes, Choose},
    {Op::kSign, kFloatType, Unary<kSign>},
    {Op::kSin, kRealTypes, Unary<kSin>},
    {Op::kSqrt, kRealTypes, Unary<kSqrt>},
    {Op::kSquare, kRealTypes, Unary<kSquare>},
    {Op::kSquaredDifference, kRealTypes, Binary<kSquaredDifference>},
    {Op::kSub, kRealTypes, Binary<kSub>},
    {Op::kTanh, kRealTypes, Unary<kTanh>},
};

}  // namespace

std::span<const Lowering> ElementwiseLowerings() { return kElementwiseLowerings; }

}  // namespace baton::gpu
