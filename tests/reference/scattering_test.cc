#include "graph/ops/scattering.h"

#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

TEST(ScatterNd, AddsUpdatesAtTheSamePlace) {
  const Array rows = Int32s({3, 1}, {2, 0, 2});
  using enum DataType;
  for (DataType type : {kFloat32, kInt8, kInt16, kInt32, kInt64}) {
    EXPECT_THAT(
        RunOp(kScatterNd, {rows, Stored({type}, {3, 2}, {1, 2, 3, 4, 5, -6}), Indices({3, 2})}),
        Gives(Stored({type}, {3, 2}, {3, 4, 0, 0, 6, -4})));
  }
  EXPECT_THAT(RunOp(kScatterNd, {rows, Int32s({3}, {INT32_MAX, 7, 1}), Indices({3})}),
              Gives(Int32s({3}, {7, 0, INT32_MIN})));
  const Array truths = Stored({kBool}, {3}, {1, 0, 1});
  EXPECT_THAT(RunOp(kScatterNd, {rows, truths, Indices({3})}),
              Gives(Stored({kBool}, {3}, {0, 0, 1})));
  EXPECT_THAT(RunOp(kScatterNd, {rows, truths, Indices({2})}),
              Refuses(kInvalidArgument, "index 2 is outside an axis of size 2", {{kBool}}));
  EXPECT_THAT(RunOp(kScatterNd, {rows, truths, Indices({3, 2})}),
              Refuses(kInvalidArgument, "must be [3,2]", {{kBool}}));
}

TEST(SparseToDense, PlacesOneValueOrOneForEachIndex) {
  const auto run = [](const Array& indices, const Numbers& shape, const Array& values) {
    return RunOp(kSparseToDense, {indices, Indices(shape), values, Int32s({}, {9})});
  };
  const Array one = Int32s({}, {1});
  EXPECT_THAT(run(Int32s({2, 2}, {1, 0, 0, 1}), {2, 2}, Int32s({2}, {5, 6})),
              Gives(Int32s({2, 2}, {9, 6, 5, 9})));
  EXPECT_THAT(run(Int32s({2}, {0, 2}), {3}, one), Gives(Int32s({3}, {1, 9, 1})));
  EXPECT_THAT(run(one, {2}, one), Gives(Int32s({2}, {9, 1})));
  EXPECT_THAT(run(one, {1}, one), Refuses(kInvalidArgument, "index 1 is outside"));
  EXPECT_THAT(run(one, {2, 2}, one), Refuses(kInvalidArgument, "must be [1,2]"));
}

TEST(SparseToDense, ChecksTheOrderOnlyIfAsked) {
  const auto run = [](const Numbers& indices, bool ordered) {
    return RunOp(
        kSparseToDense,
        {Int32s({3, 2}, indices), Indices({2, 2}), Int32s({3}, {1, 2, 3}), Int32s({}, {9})},
        SparseToDenseAttributes{ordered});
  };
  EXPECT_THAT(run({0, 0, 0, 1, 1, 0}, true), Gives(Int32s({2, 2}, {1, 2, 3, 9})));
  EXPECT_THAT(run({1, 0, 0, 1, 1, 0}, false), Gives(Int32s({2, 2}, {9, 2, 3, 9})));
  EXPECT_THAT(run({0, 0, 1, 0, 0, 1}, true),
              Refuses(kInvalidArgument, "entry 2 of the indices belongs before entry 1"));
  EXPECT_THAT(run({0, 1, 0, 1, 1, 0}, true),
              Refuses(kInvalidArgument, "entry 1 of the indices repeats entry 0"));
}

TEST(OneHot, TurnsNothingOnForAnIndexOutsideTheDepth) {
  const auto run = [](int depth, int axis) {
    return RunOp(
        kOneHot,
        {Int32s({3}, {1, -1, 2}), Indices(Numbers(1, depth)), Floats({}, {5}), Floats({}, {7})},
        AxisAttributes{axis});
  };
  EXPECT_THAT(run(2, -1), Gives(Floats({3, 2}, {7, 5, 7, 7, 7, 7})));
  EXPECT_THAT(run(2, 0), Gives(Floats({2, 3}, {7, 7, 7, 5, 7, 7})));
  EXPECT_THAT(run(-2, 0), Refuses(kInvalidArgument, "negative", {{}}));
}

TEST(DynamicUpdateSlice, KeepsTheUpdateInside) {
  const Array x = Floats({2, 3}, {1, 2, 3, 4, 5, 6});
  const Array update = Floats({1, 2}, {8, 9});
  EXPECT_THAT(RunOp(kDynamicUpdateSlice, {x, update, Int32s({2}, {1, 0})}),
              Gives(Floats({2, 3}, {1, 2, 3, 8, 9, 6})));
  EXPECT_THAT(RunOp(kDynamicUpdateSlice, {x, update, Int32s({2}, {-4, 7})}),
              Gives(Floats({2, 3}, {1, 8, 9, 4, 5, 6})));
  EXPECT_THAT(RunOp(kDynamicUpdateSlice, {update, x, Indices({0, 0})}),
              Refuses(kInvalidArgument, "[2,3] does not fit in [1,2]"));
}

TEST(MatrixDiag, MakesOrReplacesDiagonals) {
  const Array diagonals = Floats({2, 2}, {1, 2, 3, 4});
  EXPECT_THAT(RunOp(kMatrixDiag, {diagonals}), Gives(Floats({2, 2, 2}, {1, 0, 0, 2, 3, 0, 0, 4})));
  EXPECT_THAT(RunOp(kMatrixDiag, {Stored(Int8(1, 3), {2}, {1, 2})}),
              Gives(Stored(Int8(1, 3), {2, 2}, {1, 0, 0, 2})));
  const Array tall = Floats({2, 3, 2}, Numbers(12, 9));
  EXPECT_THAT(RunOp(kMatrixSetDiag, {tall, diagonals}),
              Gives(Floats({2, 3, 2}, {1, 9, 9, 2, 9, 9, 3, 9, 9, 4, 9, 9})));
  EXPECT_THAT(RunOp(kMatrixSetDiag, {diagonals, diagonals}),
              Refuses(kInvalidArgument, "must be [2]"));
}

}  // namespace
}  // namespace baton::test
