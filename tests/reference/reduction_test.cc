#include "graph/ops/reduction.h"

#include <cfloat>
#include <cmath>

#include "graph/ops/normalization.h"
#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

TEST(Sum, AddsDownColumnsInOrder) {
  // A float32 that has reached 2^24 loses each 1 that is added to it.
  constexpr double kLarge = 1 << 24;
  EXPECT_THAT(RunOp(Op::kSum, {Floats({3, 2}, {kLarge, 1, 1, 1, 1, kLarge}), Indices({0})}),
              Gives(Floats({2}, {kLarge, kLarge + 2})));
}

TEST(Mean, AveragesAnySetOfAxesInEveryType) {
  for (const Encoding& type : RealEncodings()) {
    const auto run = [&](const Numbers& axes, bool keep_dims = false) {
      return RunOp(kMean, {Reals(type, {2, 2, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), Indices(axes)},
                   ReduceAttributes{keep_dims});
    };
    EXPECT_THAT(run({1, 2}), Gives(Reals(type, {2, 2}, {2, 3, 6, 7})));
    EXPECT_THAT(run({0, -1, 3}, true), Gives(Reals(type, {1, 2, 1, 1}, {3.5, 5.5})));
    EXPECT_THAT(run({0, 1, 2, 3}), Gives(Reals(type, {}, {4.5})));
    EXPECT_THAT(run({}), Gives(Reals(type, {2, 2, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8})));
  }
}

// The means are 0.75 and 1.25, which are 1.5 and 2.5 steps of the output.
TEST(Mean, RoundsOnceIntoTheOutputsEncoding) {
  EXPECT_THAT(RunOp(kMean, {Stored(Int8(0.5, 10), {2, 2}, {11, 12, 12, 13}), Indices({1})}),
              Gives(Stored(Int8(0.5, -1), {2}, {1, 1})));
  EXPECT_THAT(RunOp(kMean, {Stored(Uint8(1), {2}, {1, 2}), Indices({0})}),
              Gives(Stored(Uint8(0.125, 3), {}, {15})));
}

TEST(Mean, OfNothingIsNanOrTheZeroPoint) {
  EXPECT_THAT(RunOp(kMean, {Floats({0, 1}, {}), Indices({0})}), Gives(Floats({1}, {NAN})));
  EXPECT_THAT(RunOp(kMean, {Stored(Int8(1, 4), {0, 1}, {}), Indices({0})}),
              Gives(Stored(Int8(1, 4), {1}, {4})));
}

TEST(Reduce, FoldsEveryType) {
  std::vector<Encoding> types = RealEncodings();
  types.insert(types.end(), {{DataType::kInt32}, {DataType::kInt64}});
  for (const Encoding& type : types) {
    const auto run = [&](Op op, double axis) {
      return RunOp(op, {Reals(type, {2, 3}, {1, -2, 4, -3, -6, -1}), Indices({axis})});
    };
    EXPECT_THAT(run(kSum, 1), Gives(Reals(type, {2}, {3, -10})));
    EXPECT_THAT(run(kReduceProd, 1), Gives(Reals(type, {2}, {-8, -18})));
    EXPECT_THAT(run(kReduceMax, 1), Gives(Reals(type, {2}, {4, -1})));
    EXPECT_THAT(run(kReduceMin, 0), Gives(Reals(type, {3}, {-3, -6, -1})));
  }
}

TEST(Reduce, WrapsIntegersButNotTheirMeanWhichItTruncates) {
  const Array rows = Int32s({2, 2}, {INT32_MAX, 1, -3, 0});
  EXPECT_THAT(RunOp(kSum, {rows, Indices({1})}), Gives(Int32s({2}, {INT32_MIN, -3})));
  EXPECT_THAT(RunOp(kMean, {rows, Indices({1})}), Gives(Int32s({2}, {1 << 30, -1})));
}

TEST(Reduce, RequantizesAndSaturates) {
  const Array rows = Reals(Int8(0.5, 10), {2, 2}, {1, 2, 50, 40});
  EXPECT_THAT(RunOp(kSum, {rows, Indices({1})}), Gives(Stored(Int8(0.25, -1), {2}, {11, 127})));
  EXPECT_THAT(RunOp(kReduceMax, {rows, Indices({1})}), Gives(Stored(Int8(2), {2}, {1, 25})));
}

TEST(Reduce, GivesTheIdentityForNothingAndIgnoresNansInExtremes) {
  const auto run = [](Op op, const Array& x) { return RunOp(op, {x, Indices({0})}); };
  EXPECT_THAT(run(kReduceProd, Floats({0}, {})), Gives(Floats({}, {1})));
  EXPECT_THAT(run(kReduceMax, Floats({0}, {})), Gives(Floats({}, {-FLT_MAX})));
  EXPECT_THAT(run(kReduceMin, Int32s({0}, {})), Gives(Int32s({}, {INT32_MAX})));
  EXPECT_THAT(run(kReduceMax, Floats({2}, {NAN, -INFINITY})), Gives(Floats({}, {-INFINITY})));
}

TEST(Reduce, FindsAnyOrAll) {
  const Encoding type = {DataType::kBool};
  const Array rows = Stored(type, {3, 2}, {0, 0, 0, 1, 1, 1});
  const Array none = Stored(type, {0}, {});
  EXPECT_THAT(RunOp(kReduceAny, {rows, Indices({1})}), Gives(Stored(type, {3}, {0, 1, 1})));
  EXPECT_THAT(RunOp(kReduceAll, {rows, Indices({1})}), Gives(Stored(type, {3}, {0, 0, 1})));
  EXPECT_THAT(RunOp(kReduceAny, {none, Indices({0})}), Gives(Stored(type, {}, {0})));
  EXPECT_THAT(RunOp(kReduceAll, {none, Indices({0})}), Gives(Stored(type, {}, {1})));
}

TEST(Cumsum, RunsEitherWayWithOrWithoutEachElement) {
  for (const Encoding& type :
       {Encoding(), Encoding{DataType::kInt32}, Encoding{DataType::kInt64}}) {
    const auto grid = [&](const Numbers& elements) { return Stored(type, {2, 3}, elements); };
    const auto run = [&](double axis, CumsumAttributes options) {
      return RunOp(kCumsum, {grid({1, 2, 3, 4, 5, 6}), Int32s({}, {axis})}, options);
    };
    EXPECT_THAT(run(0, {}), Gives(grid({1, 2, 3, 5, 7, 9})));
    EXPECT_THAT(run(-1, {.exclusive = true}), Gives(grid({0, 1, 3, 0, 4, 9})));
    EXPECT_THAT(run(1, {.reverse = true}), Gives(grid({6, 5, 3, 15, 11, 6})));
    EXPECT_THAT(run(1, {true, true}), Gives(grid({5, 3, 0, 11, 6, 0})));
    EXPECT_THAT(run(2, {}), Refuses(kInvalidArgument, "axis 2 does not exist"));
  }
}

TEST(Segments, SumsSortedIds) {
  const Array data = Floats({3, 2}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(RunOp(kSegmentSum, {data, Int32s({3}, {0, 0, 2})}),
              Gives(Floats({3, 2}, {4, 6, 0, 0, 5, 6})));
  EXPECT_THAT(RunOp(kSegmentSum, {data, Int32s({3}, {0, 2, 1})}),
              Refuses(kInvalidArgument, "segment id 1 is below 2"));
  EXPECT_THAT(RunOp(kSegmentSum, {data, Int32s({2}, {0, 1})}),
              Refuses(kInvalidArgument, "input 1 is [2], but must be [3]"));
}

TEST(Segments, FoldsUnsortedIdsAndDropsNegativeOnes) {
  const auto run = [](Op op, const Encoding& type, double segments = 3) {
    return RunOp(op, {Stored(type, {2, 2}, {2, 3, 4, 5}), Int32s({2, 2}, {2, -1, 2, 0}),
                      Int32s({}, {segments})});
  };
  const Encoding ints = {DataType::kInt32};
  EXPECT_THAT(run(kUnsortedSegmentSum, ints), Gives(Int32s({3}, {5, 0, 6})));
  EXPECT_THAT(run(kUnsortedSegmentProd, {}), Gives(Floats({3}, {5, 1, 8})));
  EXPECT_THAT(run(kUnsortedSegmentMax, {}), Gives(Floats({3}, {5, -FLT_MAX, 4})));
  EXPECT_THAT(run(kUnsortedSegmentMin, ints), Gives(Int32s({3}, {5, INT32_MAX, 2})));
  EXPECT_THAT(run(kUnsortedSegmentSum, {}, 2),
              Refuses(kInvalidArgument, "segment id 2 is out of range; it must be below 2"));
}

TEST(L2Normalization, GivesRowsOfUnitLengthAndLeavesZeros) {
  const Numbers rows = {3, -4, 0, 0};
  EXPECT_THAT(RunOp(kL2Normalization, {Floats({2, 2}, rows)}),
              Gives(Floats({2, 2}, {0.6, -0.8, 0, 0}), 1e-7));
  EXPECT_THAT(RunOp(kL2Normalization, {Reals(Uint8(0.25, 99), {2, 2}, rows)}),
              Gives(Stored(Uint8(0x1p-7, 128), {2, 2}, {205, 26, 128, 128})));
  EXPECT_THAT(RunOp(kL2Normalization, {Floats({}, {1})}), Refuses(kInvalidArgument, "rank 1"));
}

TEST(L2Normalization, DividesByNoLessThanItsLeastNorm) {
  for (const Encoding& type : RealEncodings()) {
    EXPECT_THAT(RunOp(kL2Normalization, {Reals(type, {2, 2}, {0, -8, 1, 2})}, L2NormAttributes{4}),
                Gives(Reals(type, {2, 2}, {0, -1, 0.25, 0.5})));
  }
  EXPECT_THAT(RunOp(kL2Normalization, {Floats({2}, {3e-9, 4e-9})}, L2NormAttributes{1e-12F}),
              Gives(Floats({2}, {0.6, 0.8}), 2e-7));
  EXPECT_THAT(RunOp(kL2Normalization, {Floats({1}, {1})}, L2NormAttributes{-1}),
              Refuses(kInvalidArgument, "least norm is -1"));
}

TEST(BatchNorm, MultipliesAndAddsAlongTheLastAxisInEveryType) {
  const Array multipliers = Floats({2}, {2, -0.5});
  const Array offsets = Floats({2}, {0.25, 3});
  for (const Encoding& type : RealEncodings()) {
    EXPECT_THAT(RunOp(kBatchNorm, {Reals(type, {2, 2}, {1, 2, -3, 9}), multipliers, offsets}),
                Gives(Reals(type, {2, 2}, {2.25, 2, -5.75, -1.5})));
  }
  // 2.25 and 2.75 are ties, and 200.25 is beyond the output's range.
  EXPECT_THAT(RunOp(kBatchNorm, {Reals(Int8(1), {2, 2}, {1, 1, 100, 0}), multipliers,
                                 Floats({2}, {0.25, 3.25})}),
              Gives(Stored(Int8(0.5, 1), {2, 2}, {5, 7, 127, 7})));
  EXPECT_THAT(RunOp(kBatchNorm, {Floats({2, 1}, {1, 2}), multipliers, offsets}),
              Refuses(kInvalidArgument, "input 1 is [2], but must be [1]"));
  EXPECT_THAT(RunOp(kBatchNorm, {offsets, multipliers, Int32s({2}, {1, 2})}),
              Refuses(kUnimplemented, "input 2 is int32"));
}

// The rows have means of 4 and -10, and variances of 9 and 0.
TEST(LayerNorm, StandardizesEachRowAndThenAppliesTheVectorsThatItHas) {
  const Array multipliers = Floats({2}, {2, -4});
  const Array offsets = Floats({2}, {1, 0.5});
  const LayerNormAttributes options = {.epsilon = 7};
  for (const Encoding& type : RealEncodings()) {
    const Array x = Reals(type, {2, 2}, {1, 7, -10, -10});
    EXPECT_THAT(RunOp(kLayerNorm, {x}, options), Gives(Reals(type, {2, 2}, {-0.75, 0.75, 0, 0})));
    EXPECT_THAT(RunOp(kLayerNorm, {x, multipliers, offsets}, options),
                Gives(Reals(type, {2, 2}, {-0.5, -2.5, 1, 0.5})));
    EXPECT_THAT(RunOp(kLayerNorm, {x, std::nullopt, offsets}, options),
                Gives(Reals(type, {2, 2}, {0.25, 1.25, 1, 0.5})));
  }
  EXPECT_THAT(
      RunOp(kLayerNorm, {Floats({2}, {1, 7}), multipliers}, LayerNormAttributes{.centred = false}),
      Gives(Floats({2}, {0.4, -5.6}), 1e-6));
  EXPECT_THAT(RunOp(kLayerNorm, {Floats({2}, {10001, 10007})}), Gives(Floats({2}, {-1, 1}), 1e-7));
  EXPECT_THAT(RunOp(kLayerNorm, {offsets}, LayerNormAttributes{-1}),
              Refuses(kInvalidArgument, "epsilon is -1"));
}

// The windows' squares sum to 5, 14 and 13.
TEST(LocalResponseNormalization, DividesByAPowerOfTheNeighbours) {
  const auto run = [](int radius) {
    return RunOp(kLocalResponseNormalization, {Floats({1, 1, 2, 3}, {1, 2, 3, 0, 0, 2})},
                 LocalResponseAttributes{.radius = radius, .bias = 1, .alpha = 2, .beta = 0.5});
  };
  EXPECT_THAT(run(1), Gives(Floats({1, 1, 2, 3}, {1 / std::sqrt(11), 2 / std::sqrt(29),
                                                  3 / std::sqrt(27), 0, 0, 2.0 / 3}),
                            2e-7));
  EXPECT_THAT(run(-1), Refuses(kInvalidArgument, "radius is -1"));
}

TEST(LogSoftmax, KeepsWhatASoftmaxWouldUnderflow) {
  EXPECT_THAT(RunOp(kLogSoftmax, {Floats({2, 3}, {1, 2, 3, 0, 1000, -INFINITY})}),
              Gives(Floats({2, 3}, {-2.407606, -1.407606, -0.407606, -1000, 0, -INFINITY}), 5e-7));
  EXPECT_THAT(RunOp(kLogSoftmax, {Reals(Int8(0.25, 3), {3}, {1, 2, 3})}),
              Gives(Stored(Int8(0.0625, 127), {3}, {88, 104, 120})));
}

TEST(Softmax, NormalizesEachRowWithoutOverflow) {
  const Array rows = Floats({3, 3}, {1, 2, 3, 1001, 1002, 1003, 0, -INFINITY, 0});
  EXPECT_THAT(RunOp(kSoftmax, {rows}),
              Gives(Floats({3, 3}, {0.09003057, 0.24472847, 0.66524096, 0.09003057, 0.24472847,
                                    0.66524096, 0.5, 0, 0.5}),
                    2e-7));
}

TEST(Softmax, ScalesByBetaOfEitherSign) {
  const Array rows = Floats({2, 2}, {0, 1, 0, 1000});
  EXPECT_THAT(RunOp(kSoftmax, {rows}, SoftmaxAttributes{2}),
              Gives(Floats({2, 2}, {0.11920292, 0.88079708, 0, 1}), 2e-7));
  EXPECT_THAT(RunOp(kSoftmax, {rows}, SoftmaxAttributes{-2}),
              Gives(Floats({2, 2}, {0.88079708, 0.11920292, 1, 0}), 2e-7));
}

TEST(Softmax, GivesQuantizedProbabilities) {
  const auto run = [](const Encoding& type) {
    return RunOp(kSoftmax, {Reals(type, {2, 3}, {1, 2, 3, -20, 20, -20})});
  };
  const Array wide = Stored(Int16(0x1p-15), {2, 3}, {2950, 8019, 21799, 0, 32767, 0});
  EXPECT_THAT(run(Int8(0.25, 3)),
              Gives(Stored(Int8(0x1p-8, -128), {2, 3}, {-105, -65, 42, -128, 127, -128})));
  EXPECT_THAT(run(Uint8(0.25, 99)), Gives(Stored(Uint8(0x1p-8), {2, 3}, {23, 63, 170, 0, 255, 0})));
  EXPECT_THAT(run(Int16(0.25)), Gives(wide));
  EXPECT_THAT(run(Int8(0.25, 3)), Gives(wide));
}

}  // namespace
}  // namespace baton::test
