#include "graph/ops/stablehlo.h"

#include "graph/ops/elementwise.h"
#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum StatusCode;

Array Grid() { return Floats({3, 4}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}); }

TEST(StablehloPad, PadsAroundAndBetweenElementsAndCrops) {
  const auto pad = [](const Array& input, const StablehloPadAttributes& margins) {
    return RunOp(Op::kStablehloPad, {input, Floats({}, {-1})}, margins);
  };
  EXPECT_THAT(pad(Floats({2}, {1, 2}), {{1}, {2}, {1}}),
              Gives(Floats({6}, {-1, 1, -1, 2, -1, -1})));
  EXPECT_THAT(pad(Grid(), {{-2, -1}, {1, -2}, {0, 1}}),
              Gives(Floats({2, 4}, {-1, 9, -1, 10, -1, -1, -1, -1})));
  EXPECT_THAT(pad(Floats({2}, {1, 2}), {{-5}, {4}, {0}}), Gives(Floats({1}, {-1})));
  EXPECT_THAT(pad(Floats({2}, {1, 2}), {{-5}, {0}, {0}}), Gives(Floats({0}, {})));
  EXPECT_THAT(pad(Floats({0}, {}), {{1}, {1}, {3}}), Gives(Floats({2}, {-1, -1})));
  EXPECT_THAT(pad(Grid(), {{0, 0}, {0, 0}, {0, -1}}), Refuses(kInvalidArgument, "[0,-1] between"));
  EXPECT_THAT(pad(Grid(), {{0}, {0}, {0}}), Refuses(kInvalidArgument, "cannot be padded"));
}

OpCall GatherSlices(const Array& indices, const SliceStackAttributes& attributes) {
  return RunOp(Op::kStablehloGather, {Grid(), indices}, attributes);
}

TEST(StablehloGather, StacksSlicesAndMovesThemInside) {
  // Columns, stacked along the last axis.
  EXPECT_THAT(GatherSlices(Int32s({2}, {3, 1}), {{0}, {1}, {1}, 1, {3, 1}}),
              Gives(Floats({3, 2}, {3, 1, 7, 5, 11, 9})));
  // Blocks at (column, row) = (1, 0) and (9, -4), with the vectors along axis 0.
  EXPECT_THAT(GatherSlices(Stored({DataType::kInt64}, {2, 2}, {1, 9, 0, -4}),
                           {{1, 2}, {}, {1, 0}, 0, {2, 2}}),
              Gives(Floats({2, 2, 2}, {1, 2, 5, 6, 2, 3, 6, 7})));
  EXPECT_THAT(GatherSlices(Int32s({2}, {2, 1}), {{}, {0, 1}, {0, 1}, 0, {1, 1}}),
              Gives(Floats({}, {9})));
}

TEST(StablehloGather, RefusesAxesThatDoNotAddUp) {
  const std::pair<SliceStackAttributes, const char*> cases[] = {
      {{{0}, {1}, {1}, 2, {3, 1}}, "axis 2 of the indices"},
      {{{0}, {1}, {0, 1}, 1, {3, 1}}, "an index for each"},
      {{{2}, {1}, {1}, 1, {3, 1}}, "slice axes [2]"},
      {{{}, {1, 1}, {1}, 1, {3, 1}}, "dropped axes [1,1]"},
      {{{0}, {1}, {-1}, 1, {3, 1}}, "indexed axes [-1]"},
      {{{0}, {}, {1}, 1, {3, 1}}, "number 2"},
      {{{0}, {1}, {1}, 1, {4, 1}}, "no slice of shape [4,1]"},
      {{{0}, {1}, {1}, 1, {3, 2}}, "no slice of shape [3,2]"}};
  for (const auto& [attributes, cause] : cases) {
    EXPECT_THAT(GatherSlices(Int32s({2}, {0, 0}), attributes), Refuses(kInvalidArgument, cause));
  }
}

TEST(StablehloScatter, CombinesUpdatesAndDropsThoseOutside) {
  // Pairs at -1, 1, 1, 4 and far outside.
  const auto scatter = [](std::optional<Combiner> function, int64_t pairs = 5) {
    Numbers updates = {9, 2, 7, 8, 3, 4, 5, 9, 9, 9};
    updates.resize(2 * pairs);
    return RunOp(
        Op::kStablehloScatter,
        {Int32s({5}, {1, 2, 6, 4, 3}), Stored({DataType::kInt64}, {5, 1}, {-1, 1, 1, 4, INT64_MIN}),
         Int32s({pairs, 2}, updates)},
        SliceStackAttributes{{1}, {}, {0}, 1, {}, function});
  };
  EXPECT_THAT(scatter({}), Gives(Int32s({5}, {2, 3, 4, 4, 5})));
  EXPECT_THAT(scatter(Combiner::kAdd), Gives(Int32s({5}, {3, 12, 18, 4, 8})));
  EXPECT_THAT(scatter(Combiner::kMultiply), Gives(Int32s({5}, {2, 42, 192, 4, 15})));
  EXPECT_THAT(scatter(Combiner::kMinimum), Gives(Int32s({5}, {1, 2, 4, 4, 3})));
  EXPECT_THAT(scatter(Combiner::kMaximum), Gives(Int32s({5}, {2, 7, 8, 4, 5})));
  EXPECT_THAT(scatter({}, 4), Refuses(kInvalidArgument, "must match axis 0 of the indices [5,1]"));
}

TEST(StablehloArithmetic, TreatsUint64AsUnsigned) {
  const auto pair = [](long double a, long double b) {
    return Stored({DataType::kUint64}, {2}, {a, b});
  };
  const Array a = pair(0x3p62, 6);
  const Array b = pair(0x1p62, 3);
  EXPECT_THAT(RunOp(Op::kAdd, {a, b}), Gives(pair(0, 9)));
  EXPECT_THAT(RunOp(Op::kMul, {a, pair(2, 7)}), Gives(pair(0x1p63, 42)));
  EXPECT_THAT(RunOp(Op::kMaximum, {a, b}), Gives(a));
  EXPECT_THAT(RunOp(Op::kMinimum, {a, b}), Gives(b));
  EXPECT_THAT(RunOp(Op::kStablehloAnd, {a, b}), Gives(pair(0x1p62, 2)));
  EXPECT_THAT(RunOp(Op::kAdd, {a, b}, ArithmeticAttributes{kReluBounds}),
              Refuses(kUnimplemented, "activation on uint64"));
}

TEST(StablehloScatter, ComparesUnsignedNumbers) {
  for (const auto& [type, large] : {std::pair{DataType::kUint16, 0x1p15},
                                    {DataType::kUint32, 0x1p31},
                                    {DataType::kUint64, 0x1p63}}) {
    EXPECT_THAT(
        RunOp(Op::kStablehloScatter,
              {Stored({type}, {2}, {1, 2}), Int32s({1, 1}, {1}), Stored({type}, {1}, {large})},
              SliceStackAttributes{.dropped_axes = {0},
                                   .indexed_axes = {0},
                                   .vector_axis = 1,
                                   .function = Combiner::kMaximum}),
        Gives(Stored({type}, {2}, {1, large})));
  }
}

TEST(StablehloScatter, NamesAnIndexOutOfRangeIfItChecksThem) {
  const auto scatter = [](int index) {
    return RunOp(
        Op::kStablehloScatter,
        {Int32s({3}, {1, 2, 3}), Int32s({2, 1}, {0, 1.0L * index}), Int32s({2}, {7, 8})},
        SliceStackAttributes{
            .dropped_axes = {0}, .indexed_axes = {0}, .vector_axis = 1, .checks_indices = true});
  };
  EXPECT_THAT(scatter(2), Gives(Int32s({3}, {7, 2, 8})));
  EXPECT_THAT(scatter(3),
              Refuses(kInvalidArgument, "index 3 is out of range for an axis of size 3"));
  EXPECT_THAT(scatter(-1), Refuses(kInvalidArgument, "index -1 is out of range"));
}

TEST(StablehloScatter, WritesAColumn) {
  EXPECT_THAT(RunOp(Op::kStablehloScatter, {Grid(), Int32s({1}, {2}), Floats({3, 1}, {-1, -2, -3})},
                    SliceStackAttributes{{0}, {1}, {1}, 1}),
              Gives(Floats({3, 4}, {0, 1, -1, 3, 4, 5, -2, 7, 8, 9, -3, 11})));
}

}  // namespace
}  // namespace baton::test
