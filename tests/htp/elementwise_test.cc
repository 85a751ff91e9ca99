#include "graph/ops/elementwise.h"

#include <cmath>

#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Its scale is up to `octaves` from a sketch's, and an int16 too may have any zero point.
Encoding WildEncoding(Sketch& sketch, float octaves) {
  Random& random = sketch.random();
  Encoding encoding = sketch.AnyEncoding();
  encoding.quantization.scales[0] *= std::exp2(random.Real(-octaves, octaves));
  const IntegerLimits limits = LimitsOf(encoding.type);
  if (random.OneIn(2)) {
    encoding.quantization.zero_points = {
        random.Pick({limits.min, limits.max, random.Int(limits.min, limits.max)})};
  }
  return encoding;
}

Shape AnyTensorShape(Sketch& sketch) {
  Random& random = sketch.random();
  const int rank = random.OneIn(2) ? 4 : random.Int(0, kMaxRank);
  Shape shape;
  for (int axis = 1; axis < rank; ++axis) shape.push_back(random.Int(1, rank > 4 ? 2 : 6));
  if (rank > 0) shape.push_back(sketch.AnyChannels());
  return shape;
}

// One that broadcasts to `shape`.
Shape AnyPartOf(Random& random, const Shape& shape) {
  if (random.OneIn(2)) return shape;
  Shape part;
  for (int64_t size : shape.dims().subspan(random.OneIn(2) ? 0 : random.Int(0, shape.rank()))) {
    part.push_back(random.OneIn(2) ? 1 : size);
  }
  return part;
}

Op AnyArithmetic(Random& random) {
  return random.Pick({Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMaximum, Op::kMinimum,
                      Op::kSquaredDifference, Op::kPrelu});
}

// Scales far apart may be refused, but only with their remedy.
void CheckOrRefuseScales(const Graph& graph, Random& random) {
  const std::string refusals = HtpRefusals(graph);
  if (refusals.empty()) return CheckOnHtp(graph, random);
  EXPECT_THAT(refusals, HasSubstr("give the output a larger scale"));
}

Graph OnTwoInputs(Op op, const Encoding& a, const Encoding& b, const Encoding& y) {
  GraphBuilder builder;
  const std::vector inputs = {builder.Input({2048}, a), builder.Input({2048}, b)};
  return builder.Build({builder.Add(op, inputs, {}, y)});
}

TEST(HtpElementwise, UnaryFunctionsAreExact) {
  Random random(1);
  for (Op op : {Op::kAbs, Op::kCeil, Op::kElu, Op::kErf, Op::kExp, Op::kFloor, Op::kGelu,
                Op::kHardSwish, Op::kLeakyRelu, Op::kLog, Op::kLogistic, Op::kNeg, Op::kReciprocal,
                Op::kRound, Op::kRsqrt, Op::kSign, Op::kSqrt, Op::kSquare, Op::kTanh}) {
    Sketch sketch(random, AnyQuantizedType(random));
    const TensorId x = sketch.Input(AnyTensorShape(sketch));
    const Attributes options = op == Op::kLeakyRelu ? LeakyReluAttributes{-0.3F} : Attributes();
    CheckOnHtp(sketch.Build({sketch.Add(op, {x}, options)}), random, 0);
  }
}

TEST(HtpElementwise, RelusAndQuantizeChangeTheEncoding) {
  ForEachSeed(40, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Encoding from = WildEncoding(sketch, 3);
    const TensorId x = sketch.builder().Input(AnyTensorShape(sketch), from);
    const Op op = random.OneIn(2)
                      ? Op::kQuantize
                      : random.Pick({Op::kRelu, Op::kRelu6, Op::kRelu0To1, Op::kReluN1To1});
    const DataType type = op == Op::kQuantize ? AnyQuantizedType(random) : from.type;
    const Encoding to = random.OneIn(4) ? from : sketch.AnyEncoding(type);
    CheckOnHtp(sketch.Build({sketch.builder().Add(op, {x}, {}, to)}), random,
               from.type == DataType::kInt16 ? 1 : 0);
  });
}

TEST(HtpElementwise, CastsAndUnquantizedFunctionsWrap) {
  ForEachSeed(12, [](Random& random) {
    GraphBuilder builder;
    const TensorId x = builder.Input({300}, {AnyQuantizedType(random)});
    const TensorId y = builder.Add(random.Pick({Op::kNeg, Op::kSquare, Op::kRelu}), {x});
    CheckOnHtp(builder.Build({builder.Add(Op::kCast, {y}, {}, {AnyQuantizedType(random)})}), random,
               0);
  });
}

TEST(HtpElementwise, ArithmeticBroadcastsEitherInput) {
  ForEachSeed(64, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Shape shape = AnyTensorShape(sketch);
    std::vector<TensorId> inputs;
    const int constant = random.Int(0, 3);
    for (int i : {0, 1}) {
      const Shape part = AnyPartOf(random, shape);
      inputs.push_back(i == constant ? sketch.Constant(part) : sketch.Input(part));
    }
    const ArithmeticAttributes options = {sketch.AnyActivation()};
    CheckOnHtp(sketch.Build({sketch.Add(AnyArithmetic(random), inputs, options)}), random);
  });
}

TEST(HtpElementwise, ArithmeticBroadcastsAlongAlternateAxes) {
  Random random(1);
  Sketch sketch(random, DataType::kInt8);
  const TensorId a = sketch.Input({2, 1, 3, 1, 2, 1, 2, 1});
  const TensorId b = sketch.Input({1, 3, 1, 2, 1, 2, 1, 5});
  CheckOnHtp(sketch.Build({sketch.Add(Op::kSub, {a, b})}), random);
}

TEST(HtpElementwise, ArithmeticIsWithinAStepOrRefusedAtAnyScales) {
  ForEachSeed(64, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const float octaves = random.Pick({1, 4, 12});
    const Encoding a = WildEncoding(sketch, octaves);
    const Encoding b = random.OneIn(3) ? a : WildEncoding(sketch, octaves);
    CheckOrRefuseScales(OnTwoInputs(AnyArithmetic(random), a, b, WildEncoding(sketch, octaves)),
                        random);
  });
}

TEST(HtpElementwise, LargeTermsThatCancelLeaveTheirDifference) {
  Random random(1);
  for (const auto& [from, to] : {std::pair(Int16(1), Int16(0.01F)), {Int8(1), Int8(1e-4F)}}) {
    // The same elements, with a scale that is a little larger.
    Encoding near = from;
    near.quantization.scales = {1.00005F};
    GraphBuilder builder;
    const TensorId x = builder.Input({1000}, from);
    const TensorId other = builder.Add(Op::kCast, {x}, {}, near);
    CheckOnHtp(builder.Build({builder.Add(Op::kSub, {other, x}, {}, to)}), random);
  }
}

TEST(HtpElementwise, DivisionRoundsTiesToEvenAndSaturatesAtZero) {
  GraphBuilder builder;
  const TensorId a = builder.Input({7}, Int8(1));
  const TensorId b = builder.Constant<int8_t>({7}, {6, 6, -3, 7, 0, 0, 0}, {{1}, {0}});
  const Graph graph = builder.Build({builder.Add(Op::kDiv, {a, b})});
  ASSERT_OK_AND_ASSIGN(Interpreter htp, MakeInterpreter(graph, {{*HtpDelegate()}, 1, false}));
  SetInput<int8_t>(htp, 0, {15, 21, 100, -128, 1, -1, 0});
  ASSERT_THAT(htp.Invoke(), IsOk());
  EXPECT_THAT(GetOutput<int8_t>(htp), ElementsAre(2, 4, -33, -18, 127, -128, -128));
}

TEST(HtpElementwise, AConstantMayHaveAScaleOfZero) {
  ForEachSeed(24, [](Random& random) {
    Sketch sketch(random, DataType::kInt16);
    const TensorId zeros = sketch.builder().Constant<int16_t>({2, 1}, {7, -7}, {{0}, {0}});
    const TensorId y = sketch.Add(AnyArithmetic(random), {zeros, sketch.Input({100})});
    CheckOnHtp(sketch.Build({y}), random);
  });
}

TEST(HtpElementwise, FlooredDivisionNeedsAConstantOfOneElement) {
  Random random(1);
  for (Op op : {Op::kFloorDiv, Op::kFloorMod}) {
    Sketch sketch(random, op == Op::kFloorDiv ? DataType::kInt16 : DataType::kUint8);
    CheckOnHtp(sketch.Build({sketch.Add(op, {sketch.Input({300}), sketch.Constant({1, 1})})}),
               random, 0);
    EXPECT_THAT(HtpRefusals(OnTwoInputs(op, Int8(1), Int8(1), Int8(1))),
                HasSubstr("neither input is a constant of one element"));
  }
}

TEST(HtpElementwise, BatchNormTakesAnyMultipliersAndOffsets) {
  ForEachSeed(30, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    Shape shape = AnyTensorShape(sketch);
    shape = shape.Extended(std::max(shape.rank(), 1));
    std::vector<float> multipliers;
    std::vector<float> offsets;
    for (int64_t c = 0; c < shape.back(); ++c) {
      const float multiplier = random.Real(-1, 1) * random.Pick({0.0F, 1e-30F, 1e-4F, 2.0F, 30.0F});
      multipliers.push_back(multiplier);
      offsets.push_back(random.Real(-4, 4) * random.Pick({0.0F, 1.0F, multiplier, 1e20F}));
    }
    GraphBuilder& builder = sketch.builder();
    const std::vector inputs = {builder.Input(shape, WildEncoding(sketch, 0)),
                                builder.Constant({shape.back()}, multipliers),
                                builder.Constant({shape.back()}, offsets)};
    CheckOnHtp(sketch.Build({sketch.Add(Op::kBatchNorm, inputs)}), random);
  });
}

TEST(HtpElementwise, RefusalsGiveTheRuleAndTheRemedy) {
  EXPECT_THAT(HtpRefusals(OnTwoInputs(Op::kMul, Int8(10), Int8(10), Int8(1e-3F))),
              AllOf(HasSubstr("the product of the inputs' scales over the output's"),
                    HasSubstr("give the output a larger scale")));
  EXPECT_THAT(HtpRefusals(OnTwoInputs(Op::kAdd, Int16(1), Int16(1), Int16(1e-3F))),
              HasSubstr("htp lets terms of up to 4194304 cancel"));
  EXPECT_THAT(HtpRefusals(OnTwoInputs(Op::kAdd, Int8(1e-6F), Int8(1), Int8(1e-6F))),
              HasSubstr("a step of input 1 is up to"));
  const Encoding plain = {DataType::kInt8};
  EXPECT_THAT(HtpRefusals(OnTwoInputs(Op::kAdd, plain, plain, plain)),
              HasSubstr("int8 without scales"));
  EXPECT_THAT(HtpRefusals(OnTwoInputs(Op::kMaximum, plain, plain, plain)), IsEmpty());

  GraphBuilder builder;
  const std::vector inputs = {builder.Input({2}, Int8(1)), builder.Constant<float>({2}, {1, 1}),
                              builder.Constant<float>({2}, {0, INFINITY})};
  EXPECT_THAT(HtpRefusals(builder.Build({builder.Add(Op::kBatchNorm, inputs)})),
              HasSubstr("the offset of channel 1 is not finite"));
}

}  // namespace
}  // namespace baton::test
