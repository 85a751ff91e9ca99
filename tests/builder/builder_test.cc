#include "builder/builder.h"

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "builder/arithmetic.h"
#include "builder/lists.h"
#include "builder/movement.h"
#include "builder/quantization.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "tests/support/formula.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ir::kOpen;
using ir::Value;
using enum DataType;

TEST(Builder, ComputesWhatFollowsFromConstantsAndFixedSizes) {
  Formula f;
  const Value x = f.Input({{2, 3}, {1, 2, 3, 4, 5, 6}}, Shape{kOpen, 3});
  EXPECT_EQ((Dim(x, -1) * 2 + 1).Scalar(), 7);
  EXPECT_FALSE(Dim(x, 0).is_constant());
  EXPECT_EQ(x * 1 + 0, x);
  const Value y = Reshape(x, {3, Dim(x, 0)}) * (f.Constant({{}, {4}}) - 2);
  EXPECT_EQ(y.outline(), Shape({3, kOpen}));
  f.Expect(y, {{3, 2}, {2, 4, 6, 8, 10, 12}});
}

TEST(Builder, LeavesAHugeResultOfSmallConstants) {
  ir::Builder b({});
  EXPECT_TRUE(Fill(b.Indices({4, 4}), 1, kFloat32).is_constant());
  EXPECT_TRUE(Fill(b.Indices({1 << 14, 1 << 14}), 1, kFloat32).made_by(Op::kFill));
}

TEST(Builder, KeepsItsFirstFailure) {
  Formula f;
  const Value x = f.Input({{2}, {1, 2}});
  const Value broken = x + f.Input({{2}, {1, 2}, kInt32});
  const Value later = MoveAxis(ir::Concat({Slice(broken, {{3, 1}}), x}, 5), 1, 0) + Dim(broken, 2);
  EXPECT_THAT(f.Run(later).status(), FailsWith(StatusCode::kInvalidArgument, "float32 and int32"));
}

TEST(Builder, WidensATypeThatAnOperatorLacks) {
  Formula f;
  f.Expect(Reduce(Op::kSum, f.Input({{2}, {65535, 3}, kUint16}), Shape{0}, false),
           {{}, {2}, kUint16});
  f.Expect(Apply(Op::kSqrt, f.Input({{1}, {9}, kFloat64})), {{1}, {3}, kFloat64});
  f.Expect(Less(f.Input({{2}, {0, 1}, kBool}), f.Input({{}, {1}, kBool})), {{2}, {1, 0}, kBool});
}

TEST(Builder, ClipsWithoutLosingNan) {
  Formula f;
  f.Expect(Clip(f.Input({{3}, {-9, 9, std::nan("")}}), {-2, 3}), {{3}, {-2, 3, std::nan("")}});
}

TEST(Builder, MovesWeightsBehindTheirDequantize) {
  Formula f;
  const Value stored = f.Constant({{2, 2}, {1, 2, 3, 4}, kInt8});
  const Value weights = Dequantize(stored, {{1, 10}, {0, 1}});
  const Value moved = Unsqueeze(Transpose(weights, {1, 0}), {0});
  EXPECT_EQ(f.Operators(moved), "DEQUANTIZE");
  EXPECT_EQ(moved.operand(0).info().quantization.axis, 2);
  f.Expect(moved, {{1, 2, 2}, {1, 20, 2, 30}});
  // No axis is left for the scales.
  EXPECT_THAT(Reshape(weights, {4}).Reals(), testing::Optional(testing::ElementsAre(1, 2, 20, 30)));
}

TEST(Builder, PutsValuesInThePlacesOfTheGraphsTensors) {
  Graph graph = {.tensors = {{"x"}, {"y"}, {"same"}}, .inputs = {0}, .outputs = {1, 2}};
  graph.file = std::make_shared<FileGraph>(FileGraph{{}, {false, false, false}});
  ir::Builder b(graph);
  const Value y = Apply(Op::kExp, -b[0]);
  b.Assign(1, y);
  b.Assign(2, y);
  ASSERT_THAT(b.Finish(graph), IsOk());
  ASSERT_EQ(graph.nodes.size(), 3U);
  EXPECT_THAT(graph.nodes[1].outputs, testing::ElementsAre(1));
  EXPECT_EQ(graph.tensors[1].name, "y");
  EXPECT_EQ(graph.nodes[2].op, Op::kIdentity);
  EXPECT_THAT(graph.nodes[2].inputs, testing::ElementsAre(1));
  EXPECT_THAT(graph.outputs, testing::ElementsAre(1, 2));
}

TEST(Lists, KnowEntriesThatWereCopied) {
  Formula f;
  ir::Builder& b = f.builder();
  const Value x = f.Input({{1, 2, 1}, {0, 0}}, Shape{kOpen, 2, kOpen});
  const Value list = List(b, {5, Dims(x, -2), Gather(ShapeOf(x), b.Constant<int64_t>({}, {0}), 0)});
  EXPECT_EQ(OutlineFrom(list), Shape({5, 2, kOpen, kOpen}));
  EXPECT_TRUE(IsSizeOf(list, 2, x, 2));
  EXPECT_TRUE(IsSizeOf(list, 3, x, 0));
  EXPECT_FALSE(IsSizeOf(list, 3, x, 2));
  EXPECT_EQ(KnownEntry(list, 4), std::nullopt);
  f.Expect(Entry(list, 2), Vector({1}));
}

TEST(Outlines, KeepFixedSizesBesideOpenOnes) {
  Random random(1);
  Formula f;
  ir::Builder& b = f.builder();
  const Value x = f.Input(RandomReals(random, {1, 7, 5, 4}), Shape{kOpen, 7, kOpen, 4});
  const Value filter = f.Constant(RandomReals(random, {2, 3, 3, 4}));
  EXPECT_EQ(b.Emit(Op::kConv2D, {x, filter}).outline(), Shape({kOpen, 5, kOpen, 2}));
  EXPECT_EQ(Slice(x, {{1, 1, -1, 2}, {2, 1}}).outline(), Shape({kOpen, 3, kOpen, 4}));
  EXPECT_EQ(Split(x, 3, b.Indices({1, -1}), 2)[1].outline(), Shape({kOpen, 7, kOpen, 3}));
}

TEST(Outlines, NeverPassTheLimitsOfAShape) {
  Formula f;
  const Value x = f.Input({{1}, {0}}, ir::OfRank(1));
  EXPECT_FALSE(ir::IsFixed(Reshape(x, {INT32_MAX, INT32_MAX, INT32_MAX}).outline()));
}

TEST(Outlines, CannotBeAssumedBeyondTheLimitsOfAShape) {
  Formula f;
  const Value x = f.Input({{1, 1, 1}, {0}}, Shape{1 << 30, kOpen, kOpen});
  f.builder().Assume(x, Shape{kOpen, 1 << 30, kOpen});
  EXPECT_THAT(f.builder().status(), FailsWith(StatusCode::kResourceExhausted, "limit"));
  EXPECT_EQ(x.outline(), Shape({1 << 30, kOpen, kOpen}));
}

TEST(Outlines, LeaveOpenHowManyElementsAnUncomputedSearchFinds) {
  ir::Builder b({});
  const Value flags = Fill(b.Indices({1 << 13, 1, 1, 1, 1, 1, 1, 1025}), 1, kBool);
  ASSERT_TRUE(flags.is_constant());
  EXPECT_EQ(b.Emit(Op::kWhere, {flags}, {}, {kInt64}).outline(), Shape({kOpen, 8}));
}

// One random operator from rank 4 to rank 4, which any sizes will do for.
Value Step(Random& random, Formula& f, Value x) {
  ir::Builder& b = f.builder();
  const int axis = random.Int(-4, 3);
  const Padding padding = Padding::kSame;
  switch (random.Int(0, 15)) {
    case 0:
      return MoveAxis(x, axis, random.Int(0, 3));
    case 1:
      return ir::Concat({x, Slice(x, {{axis, -1}})}, axis);
    case 2:
      return Slice(x, {{axis, -1, INT64_MIN, -random.Int(1, 2)}});
    case 3:
      return Unsqueeze(Reduce(Op::kSum, x, Shape{axis}, false), {random.Int(-4, 3)});
    case 4:
      return x - Reduce(Op::kMean, x, Shape{axis}, true);
    case 5:
      return Gather(x, f.Any(random, Vector({0, 0})), axis);
    case 6:
      return Split(ir::Concat({x, x}, axis), axis, b.Indices({1, -1}), 2)[random.Int(0, 1)];
    case 7:
      return Reshape(x, {Dim(x, axis), -1, 1, 1});
    case 8:
      return Expand(Reduce(Op::kReduceMax, x, Shape{-2}, true), List(b, {3, Dim(x, -1)}));
    case 9:
      return Apply(Op::kMaxPool2D, x, PoolAttributes{padding, {2, 3}, {2, 1}});
    case 10:
      return b.Emit(Op::kConv2D, {x, Fill(List(b, {2, 3, 1, Dim(x, 3)}), 1, kFloat32)},
                    ConvAttributes{padding, {1, 2}});
    case 11:
      return b.Emit(Op::kBatchMatmul, {x, MoveAxis(x, -1, -2)});
    case 12:
      return b.Emit(Op::kPad, {x, f.Any(random, RandomIntegers(random, {4, 2}, 0, 1))});
    case 13:
      return b.Emit(Op::kTile, {x, f.Any(random, Vector(RandomList(random, 4, 1, 2)))});
    case 14:
      return b.Emit(Op::kResizeBilinear, {x, f.Any(random, Vector({2, 3}))});
    default:
      return Squeeze(Slice(ir::Stack({x, x}, axis), {{axis, 1}}), {axis});
  }
}

// Formula::Run compares each tensor's shape with its outline, after it has resized the inputs.
TEST(Outlines, AgreeWithTheShapesOfARun) {
  ForEachSeed(100, [](Random& random) {
    Formula f;
    Value x = f.Input(random, RandomReals(random, RandomList(random, 4, 1, 3)));
    for (int i = 0; i < 4; ++i) x = Step(random, f, x);
    ASSERT_OK_AND_ASSIGN(const Grid result, f.Run(x));
    EXPECT_EQ(result.shape.rank(), x.rank());
  });
}

}  // namespace
}  // namespace baton::test
