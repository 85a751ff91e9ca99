#include "delegates/htp/compiler/builders/elementwise_binary.h"

#include <cmath>
#include <optional>

#include "base/errors.h"
#include "delegates/htp/compiler/builders/elementwise_unary.h"
#include "delegates/htp/compiler/builders/moves.h"
#include "delegates/htp/executor/kernels/elementwise.h"
#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "kernels/reference/walk.h"

namespace baton::htp {
namespace {

// An input's scale over the output's.
double RatioOf(const Operands& node, int i) {
  return StepOf(node.input(i)) / StepOf(node.output());
}

Status SetRatio(const Operands& node, int i, Scale& scale) {
  BATON_ASSIGN_OR_RETURN(scale,
                         MakeScale(RatioOf(node, i), i == 0 ? "input 0's scale over the output's"
                                                            : "input 1's scale over the output's"));
  return {};
}

// Sets the weights and the scale of a * factors[0] + b * factors[1]. A change of one in that moves
// the output by up to `gain` steps.
Status SetSum(const Operands& node, std::array<double, 2> factors, double gain,
              BinaryParameters& parameters) {
  const auto reach = [&](int i) { return std::abs(factors[i]) * gain * ReachOf(node.input(i)); };
  BATON_RETURN_IF_ERROR(CheckCancellation(std::min(reach(0), reach(1)), "both inputs"));
  const int larger = std::abs(factors[1]) > std::abs(factors[0]) ? 1 : 0;
  const double largest = std::abs(factors[larger]);
  // The sum is off by less than one of its units, which must stay within half a step.
  const int headroom = HeadroomOf(ElementOf(node.output().type()));
  if (const double most = std::min<double>(kMostMultiplier, 1 << (headroom - 1));
      !(largest * gain < most)) {
    return Unimplemented("a step of input ", larger, " is up to ", largest * gain,
                         " of the output's; htp needs it to be less than ", most,
                         " (give the output a larger scale)");
  }
  for (int i : {0, 1}) {
    parameters.weights[i] = largest == 0 ? 0 : std::lround(factors[i] / largest * INT32_MAX);
  }
  BATON_ASSIGN_OR_RETURN(parameters.scales[0],
                         MakeScale(std::ldexp(largest, -headroom), "the sum's multiplier"));
  return {};
}

// For bytes, plain products are precise enough as long as they leave room for fine steps.
Status SetAddition(const Operands& node, BinaryParameters& parameters) {
  const std::array factors = {RatioOf(node, 0),
                              RatioOf(node, 1) * (node.op() == Op::kSub ? -1 : 1)};
  int exponent = 0;
  std::frexp(std::max(factors[0] + std::abs(factors[1]), 0x1p-8), &exponent);
  const int bits = 31 - 8 - exponent;
  if (node.output().type() == DataType::kInt16 || bits < kFineBits) {
    parameters.function = BinaryFunction::kSum;
    return SetSum(node, factors, 1, parameters);
  }
  parameters.function = BinaryFunction::kShortSum;
  for (int i : {0, 1}) parameters.weights[i] = std::lround(std::ldexp(factors[i], bits));
  parameters.shift = bits - kFineBits;
  return {};
}

Status SetSquaredDifference(const Operands& node, BinaryParameters& parameters) {
  constexpr double kRootUnits = 1 << (kRootBits - kFineBits);
  const double per_real = kRootUnits / std::sqrt(StepOf(node.output()));
  // The square's slope, where it leaves the output's range.
  const double gain = 2 * std::sqrt(ReachOf(node.output())) / kRootUnits;
  parameters.function = BinaryFunction::kSquaredSum;
  return SetSum(node, {StepOf(node.input(0)) * per_real, -StepOf(node.input(1)) * per_real}, gain,
                parameters);
}

Status SetProduct(const Operands& node, BinaryParameters& parameters) {
  BATON_ASSIGN_OR_RETURN(parameters.scales[0],
                         MakeScale(RatioOf(node, 0) * StepOf(node.input(1)),
                                   "the product of the inputs' scales over the output's"));
  return {};
}

Status SetQuotient(const Operands& node, BinaryParameters& parameters) {
  if (StepOf(node.input(1)) == 0) {
    return Unimplemented("input 1 has a scale of 0; htp needs a divisor that is not all zeros ",
                         "(mend the model's weights)");
  }
  // Beyond these, every quotient but 0 saturates, or every one but infinity is 0.
  const double multiplier = std::clamp(RatioOf(node, 0) / StepOf(node.input(1)), 0x1p-33, 0x1p33);
  parameters.function = BinaryFunction::kQuotient;
  if (StepOf(node.input(0)) == 0) return {};
  BATON_ASSIGN_OR_RETURN(parameters.scales[0], MakeScale(std::ldexp(multiplier, -kQuotientBits),
                                                         "the quotient's multiplier"));
  return {};
}

Status SetFunction(const Operands& node, BinaryParameters& parameters) {
  switch (node.op()) {
    case Op::kAdd:
    case Op::kSub:
      return SetAddition(node, parameters);
    case Op::kSquaredDifference:
      return SetSquaredDifference(node, parameters);
    case Op::kMul:
      parameters.function = BinaryFunction::kProduct;
      return SetProduct(node, parameters);
    case Op::kPrelu:
      parameters.function = BinaryFunction::kPrelu;
      BATON_RETURN_IF_ERROR(SetProduct(node, parameters));
      return SetRatio(node, 0, parameters.scales[1]);
    case Op::kDiv:
      return SetQuotient(node, parameters);
    case Op::kMaximum:
    case Op::kMinimum:
      parameters.function =
          node.op() == Op::kMaximum ? BinaryFunction::kMaximum : BinaryFunction::kMinimum;
      BATON_RETURN_IF_ERROR(SetRatio(node, 0, parameters.scales[0]));
      return SetRatio(node, 1, parameters.scales[1]);
    default:
      return Unimplemented("neither input is a constant of one element; htp computes ",
                           Name(node.op()), " only by a table of one input (run it on the CPU)");
  }
}

Result<BinaryParameters> ParametersOf(const Operands& node) {
  BinaryParameters parameters = {};
  for (int i : {0, 1}) parameters.zero_points[i] = ZeroPointOf(node.input(i));
  parameters.rounding =
      RoundingOf(node.output(), node.attributes<ArithmeticAttributes>().activation);
  BATON_RETURN_IF_ERROR(SetFunction(node, parameters));
  return parameters;
}

// Arithmetic on such integers wraps, and dividing them by 0 is an error.
Status CheckQuantized(const Operands& node, bool by_table) {
  const Op op = node.op();
  const bool divides = op == Op::kDiv || op == Op::kFloorDiv || op == Op::kFloorMod;
  const bool is_exact = op == Op::kMaximum || op == Op::kMinimum || op == Op::kPrelu;
  if (!HasPlainIntegers(node) || is_exact || (by_table && !divides)) return {};
  return Unimplemented("its operands are ", node.output().type(),
                       " without scales; htp's arithmetic rounds and saturates (quantize them)");
}

// The input that the output is a function of, if the other is a constant of one element.
std::optional<int> OnlyVariable(const Operands& node) {
  for (int i : {1, 0}) {
    if (node.input(i).is_constant() && node.input(i).elements() == 1) return 1 - i;
  }
  return std::nullopt;
}

// Of the two inputs and the output, with one rank.
using BinaryShapes = std::array<Shape, 3>;

// The tensors' own axes where those will do, so that bands of rows flow from layer to layer.
BinaryShapes ShapesOf(const Operands& node) {
  const Shape& output = node.output().shape;
  if (output.rank() <= kRank) {
    return {node.input(0).shape.Extended(kRank), node.input(1).shape.Extended(kRank),
            output.Extended(kRank)};
  }
  const auto walk =
      reference::BroadcastWalk(node.input(0).shape, node.input(1).shape, output).Merged();
  BinaryShapes shapes;
  for (size_t k = 0; k < shapes.size(); ++k) {
    for (int axis = 0; axis < walk.shape.rank(); ++axis) {
      shapes[k].push_back(walk.strides[k][axis] == 0 ? 1 : walk.shape[axis]);
    }
    shapes[k] = shapes[k].Extended(std::max(kRank, walk.shape.rank()));
  }
  return shapes;
}

// The shape in which the kernel reads an input.
Shape Spread(const Shape& input, const Shape& output) {
  if (output.rank() > kRank) return output;
  // A short vector is repeated along a row, which then is one run.
  Shape spread = input;
  if (input.back() > 1 && input.back() < kFewChannels) spread[2] = output[2];
  return spread;
}

}  // namespace

Status LowerBinary(Builder& builder) {
  const Operands node = builder.node();
  const std::optional<int> variable = OnlyVariable(node);
  // A table of int16 is large, and so is the last resort.
  const Result<BinaryParameters> parameters = ParametersOf(node);
  const bool by_table = variable && (node.output().type() != DataType::kInt16 || !parameters.ok() ||
                                     HasPlainIntegers(node));
  BATON_RETURN_IF_ERROR(CheckQuantized(node, by_table));
  if (by_table) {
    Tabulate(builder, *variable);
    return {};
  }
  BATON_RETURN_IF_ERROR(parameters.status());
  const BinaryShapes shapes = ShapesOf(node);
  std::vector<Read> reads;
  for (int i : {0, 1}) {
    const Value input = builder.Input(i).As(DimsOf(shapes[i]));
    reads.push_back(
        Read::Broadcast(Broadcast(builder, input, shapes[i], Spread(shapes[i], shapes[2]))));
  }
  builder.Add({Opcode::kBinary, Parameters::Of(*parameters), std::move(reads),
               builder.Output().As(DimsOf(shapes[2]))});
  return {};
}

}  // namespace baton::htp
