#include "graph/ops/reduce_window.h"

#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum DataType;

OpCall Slide(Combiner function, const Array& input, long double initial, const Numbers& window,
             const Numbers& strides = {1, 1}, const Numbers& dilations = {1, 1}) {
  return RunOp(Op::kReduceWindow,
               {input, Stored(input.encoding, {}, {initial}), Indices(window), Indices(strides),
                Indices(dilations)},
               ReduceWindowAttributes{.function = function});
}

TEST(ReduceWindow, AppliesEachFunctionInEachType) {
  for (DataType type : {kFloat32, kFloat64, kInt8, kUint8, kInt16, kInt32, kInt64}) {
    const Array x = Stored({type}, {2, 3}, {1, 2, 3, 4, 5, 0});
    const auto gives = [&](const Numbers& y) { return Gives(Stored({type}, {1, 2}, y)); };
    EXPECT_THAT(Slide(Combiner::kAdd, x, 10, {2, 2}), gives({22, 20}));
    EXPECT_THAT(Slide(Combiner::kMultiply, x, 2, {2, 2}), gives({80, 0}));
    EXPECT_THAT(Slide(Combiner::kMinimum, x, 9, {2, 2}), gives({1, 0}));
    EXPECT_THAT(Slide(Combiner::kMaximum, x, 4, {2, 1}, {1, 2}), gives({4, 4}));
  }
  const Array flags = Stored({kBool}, {1, 4}, {1, 1, 0, 0});
  EXPECT_THAT(Slide(Combiner::kAll, flags, 1, {1, 2}), Gives(Stored({kBool}, {1, 3}, {1, 0, 0})));
  EXPECT_THAT(Slide(Combiner::kAny, flags, 0, {1, 2}), Gives(Stored({kBool}, {1, 3}, {1, 1, 0})));
}

TEST(ReduceWindow, DilatesWrapsAndChecksItsWindow) {
  const Array x = Int32s({1, 4}, {1, 2, INT32_MAX, 8});
  EXPECT_THAT(Slide(Combiner::kAdd, x, 0, {1, 2}, {1, 1}, {1, 2}),
              Gives(Int32s({1, 2}, {INT32_MIN, 10})));
  EXPECT_THAT(Slide(Combiner::kAdd, x, 0, {1, 5}), Gives(Int32s({1, 0}, {})));
  EXPECT_THAT(
      Slide(Combiner::kAdd, x, 0, {1, 2}, {1, 0}),
      Refuses(StatusCode::kInvalidArgument, "its stride is [1,0], but must list 2 numbers"));
}

TEST(ReduceWindow, SpreadsPadsAndCropsItsInput) {
  const auto run = [](int before, int after) {
    return RunOp(
        Op::kStablehloReduceWindow, {Floats({3}, {10, 20, 40}), Floats({}, {1})},
        ReduceWindowAttributes{
            .window = {2}, .input_dilations = {2}, .pad_before = {before}, .pad_after = {after}});
  };
  EXPECT_THAT(run(2, -1), Gives(Floats({5}, {3, 12, 12, 22, 22})));
  EXPECT_THAT(run(-2, 1), Gives(Floats({3}, {22, 42, 42})));
}

}  // namespace
}  // namespace baton::test
