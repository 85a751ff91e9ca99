// Operators that compute each output element from the inputs' elements at the same position.

#include "graph/ops/elementwise.h"

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

Status BroadcastInputs(const Operands& node) {
  Shape shape;
  for (int i = 0; i < node.input_count(); ++i) {
    BATON_ASSIGN_OR_RETURN(shape, Broadcast(shape, node.input(i).shape));
  }
  node.output().shape = shape;
  return {};
}

Status Binary(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 0));
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 1));
  if (node.attributes<ArithmeticAttributes>().activation == Clamp()) return BroadcastInputs(node);
  if (kComplexTypes.contains(node.output().type())) {
    return InvalidArgument("complex numbers have no order, so they take no activation");
  }
  if (node.output().type() == DataType::kUint64) {
    return Unimplemented("Baton lacks a fused activation on uint64");
  }
  return BroadcastInputs(node);
}

Status AddN(const Operands& node) {
  for (int i = 1; i < node.input_count(); ++i) {
    BATON_RETURN_IF_ERROR(CheckLikeOutput(node, i));
    BATON_RETURN_IF_ERROR(CheckShape(node, i, node.input(0).shape));
  }
  return SameAsInput(node);
}

Status Comparison(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckType(node, 1, {node.input(0).type()}));
  BATON_RETURN_IF_ERROR(CheckPerTensor(node.input(0), "an input"));
  BATON_RETURN_IF_ERROR(CheckPerTensor(node.input(1), "an input"));
  BATON_RETURN_IF_ERROR(CheckOutputType(node, {DataType::kBool}));
  return BroadcastInputs(node);
}

Status CheckChoices(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckType(node, 0, {DataType::kBool}));
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 1));
  return CheckLikeOutput(node, 2);
}

// The condition is for each element, for each index of the first axis, or for all.
Status Select(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckChoices(node));
  const Shape& condition = node.input(0).shape;
  const Shape& shape = node.output().shape = node.input(1).shape;
  // Converters mix [] and [1] for single elements.
  if (condition.elements() == 1 && shape.elements() == 1 && node.input(2).elements() == 1)
    return {};
  BATON_RETURN_IF_ERROR(CheckShape(node, 2, shape));
  if (condition == shape || condition.rank() == 0 ||
      (shape.rank() > 0 && condition == Shape{shape[0]})) {
    return {};
  }
  return InvalidArgument("the condition is ", condition, ", but must be a scalar, or match ", shape,
                         " or its first axis");
}

Status SelectV2(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckChoices(node));
  return BroadcastInputs(node);
}

constexpr TypeSet kBools = {DataType::kBool};
constexpr TypeSet kUint64s = {DataType::kUint64};
constexpr TypeSet kFloats = kFloatType | kHalfTypes | TypeSet{DataType::kFloat64};
constexpr TypeSet kReals = kRealTypes | kHalfTypes;
constexpr TypeSet kOrdered = kFloats | kWholeTypes;
constexpr TypeSet kEquatable = kOrdered | kBools | TypeSet{DataType::kString};
constexpr TypeSet kTerms = kOrdered | kBools | kUint64s;
constexpr TypeSet kFactors = kTerms | TypeSet{DataType::kComplex64};

constexpr OpDefinition kElementwiseOps[] = {
    {Op::kAbs, "ABS", {1}, kOrdered, SameAsInput},
    {Op::kCeil, "CEIL", {1}, kReals, SameAsInput},
    {Op::kCos, "COS", {1}, kFloats, SameAsInput},
    {Op::kElu, "ELU", {1}, kReals, SameAsInput},
    {Op::kErf, "ERF", {1}, kReals, SameAsInput},
    {Op::kExp, "EXP", {1}, kReals, SameAsInput},
    {Op::kFloor, "FLOOR", {1}, kReals, SameAsInput},
    {Op::kGelu, "GELU", {1}, kReals, SameAsInput},
    {Op::kHardSwish, "HARD_SWISH", {1}, kReals, SameAsInput},
    {Op::kLeakyRelu, "LEAKY_RELU", {1}, kReals, SameAsInput},
    {Op::kLog, "LOG", {1}, kReals, SameAsInput},
    {Op::kLogicalNot, "LOGICAL_NOT", {1}, kBools, SameAsInput},
    {Op::kLogistic, "LOGISTIC", {1}, kReals, SameAsInput},
    {Op::kNeg, "NEG", {1}, kOrdered, SameAsInput},
    {Op::kReciprocal, "RECIPROCAL", {1}, kReals, SameAsInput},
    {Op::kRelu, "RELU", {1}, kOrdered, SameAsInput},
    {Op::kRelu0To1, "RELU_0_TO_1", {1}, kReals, SameAsInput},
    {Op::kRelu6, "RELU6", {1}, kReals, SameAsInput},
    {Op::kReluN1To1, "RELU_N1_TO_1", {1}, kReals, SameAsInput},
    {Op::kRound, "ROUND", {1}, kReals, SameAsInput},
    {Op::kRsqrt, "RSQRT", {1}, kReals, SameAsInput},
    {Op::kSign, "SIGN", {1}, kOrdered, SameAsInput},
    {Op::kSin, "SIN", {1}, kFloats, SameAsInput},
    {Op::kSqrt, "SQRT", {1}, kReals, SameAsInput},
    {Op::kSquare, "SQUARE", {1}, kOrdered, SameAsInput},
    {Op::kTanh, "TANH", {1}, kReals, SameAsInput},

    {Op::kAdd, "ADD", {2}, kTerms, Binary},
    {Op::kAddN, "ADD_N", {1, Arity::kAny}, kFloatType | kIndexTypes, AddN},
    {Op::kAtan2, "ATAN2", {2}, kFloats, Binary},
    {Op::kBitwiseXor, "BITWISE_XOR", {2}, kWholeTypes, Binary},
    {Op::kDiv, "DIV", {2}, kOrdered, Binary},
    {Op::kFloorDiv, "FLOOR_DIV", {2}, kOrdered, Binary},
    {Op::kFloorMod, "FLOOR_MOD", {2}, kOrdered, Binary},
    {Op::kLogicalAnd, "LOGICAL_AND", {2}, kBools, Binary},
    {Op::kLogicalOr, "LOGICAL_OR", {2}, kBools, Binary},
    {Op::kMaximum, "MAXIMUM", {2}, kTerms, Binary},
    {Op::kMinimum, "MINIMUM", {2}, kTerms, Binary},
    {Op::kMul, "MUL", {2}, kFactors, Binary},
    {Op::kPow, "POW", {2}, kFloats | kIndexTypes, Binary},
    {Op::kPrelu, "PRELU", {2}, kReals, Binary},
    {Op::kRightShift, "RIGHT_SHIFT", {2}, kWholeTypes, Binary},
    {Op::kSquaredDifference, "SQUARED_DIFFERENCE", {2}, kReals | kIndexTypes, Binary},
    {Op::kStablehloAnd, "STABLEHLO_AND", {2}, kWholeTypes | kBools | kUint64s, Binary},
    {Op::kStablehloShiftLeft, "STABLEHLO_SHIFT_LEFT", {2}, kWholeTypes, Binary},
    {Op::kSub, "SUB", {2}, kOrdered, Binary},

    {Op::kEqual, "EQUAL", {2}, kEquatable, Comparison},
    {Op::kGreater, "GREATER", {2}, kOrdered, Comparison},
    {Op::kGreaterEqual, "GREATER_EQUAL", {2}, kOrdered, Comparison},
    {Op::kLess, "LESS", {2}, kOrdered, Comparison},
    {Op::kLessEqual, "LESS_EQUAL", {2}, kOrdered, Comparison},
    {Op::kNotEqual, "NOT_EQUAL", {2}, kEquatable, Comparison},
    {Op::kSelect, "SELECT", {3}, kPlainTypes, Select, {}, {1}, 1},
    {Op::kSelectV2, "SELECT_V2", {3}, kPlainTypes, SelectV2, {}, {1}, 1},
};

}  // namespace

std::optional<Clamp> ReluBounds(Op op) {
  switch (op) {
    case Op::kRelu:
      return kReluBounds;
    case Op::kRelu0To1:
      return kRelu0To1Bounds;
    case Op::kRelu6:
      return kRelu6Bounds;
    case Op::kReluN1To1:
      return kReluN1To1Bounds;
    default:
      return std::nullopt;
  }
}

bool HasPlainIntegers(const Operands& node) {
  const DataType type = node.input(0).type();
  if (!kQuantizedTypes.contains(type)) return (kWholeTypes | kBools | kUint64s).contains(type);
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.input(i).quantization().empty()) return false;
  }
  return node.output().quantization().empty();
}

std::span<const OpDefinition> ElementwiseOps() { return kElementwiseOps; }

}  // namespace baton
