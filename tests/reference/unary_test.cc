#include <cmath>

#include "graph/ops/elementwise.h"
#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;

TEST(Unary, ClampsInEveryType) {
  const std::pair<Op, Numbers> cases[] = {{kRelu, {0, 0, 0.75, 3, 7}},
                                          {kRelu0To1, {0, 0, 0.75, 1, 1}},
                                          {kRelu6, {0, 0, 0.75, 3, 6}},
                                          {kReluN1To1, {-1, -0.5, 0.75, 1, 1}}};
  for (const Encoding& type : RealEncodings()) {
    for (const auto& [op, reals] : cases) {
      EXPECT_THAT(RunOp(op, {Reals(type, {5}, {-2, -0.5, 0.75, 3, 7})}),
                  Gives(Reals(type, {5}, reals)));
    }
  }
  EXPECT_THAT(RunOp(kRelu6, {Floats({3}, {NAN, INFINITY, -INFINITY})}),
              Gives(Floats({3}, {NAN, 6, 0})));
}

TEST(Logistic, IsRightAtBothEndsAndInEveryType) {
  EXPECT_THAT(RunOp(kLogistic, {Floats({7}, {-INFINITY, -200, -1, 0, 2, 200, NAN})}),
              Gives(Floats({7}, {0, 0, 0.26894142, 0.5, 0.88079708, 1, NAN}), 2e-7));
  const auto run = [](const Encoding& type) {
    return RunOp(kLogistic, {Reals(type, {5}, {-20, -1, 0, 2, 20})});
  };
  EXPECT_THAT(run(Int8(0.25, 3)), Gives(Stored(Int8(0x1p-8, -128), {5}, {-128, -59, 0, 97, 127})));
  EXPECT_THAT(run(Uint8(0.25, 99)), Gives(Stored(Uint8(0x1p-8), {5}, {0, 69, 128, 225, 255})));
  EXPECT_THAT(run(Int16(0.25)), Gives(Stored(Int16(0x1p-15), {5}, {0, 8813, 16384, 28862, 32767})));
}

TEST(Unary, ComputesEachFunctionOfFloats) {
  const std::pair<Op, Numbers> cases[] = {
      {kAbs, {INFINITY, 2.5, 0, 0.25, 1.5, INFINITY}},
      {kCeil, {-INFINITY, -2, 0, 1, 2, INFINITY}},
      {kCos, {NAN, -0.80114362, 1, 0.96891242, 0.0707372, NAN}},
      {kElu, {-1, -0.917915, 0, 0.25, 1.5, INFINITY}},
      {kErf, {-1, -0.99959305, 0, 0.27632639, 0.96610515, 1}},
      {kExp, {0, 0.082085, 1, 1.28402542, 4.48168907, INFINITY}},
      {kFloor, {-INFINITY, -3, 0, 0, 1, INFINITY}},
      {kGelu, {0, -0.01552416, 0, 0.14967658, 1.3997892, INFINITY}},
      {kHardSwish, {0, -0.20833333, 0, 0.13541667, 1.125, INFINITY}},
      {kLog, {NAN, NAN, -INFINITY, -1.38629436, 0.40546511, INFINITY}},
      {kNeg, {INFINITY, 2.5, 0, -0.25, -1.5, -INFINITY}},
      {kReciprocal, {0, -0.4, INFINITY, 4, 0.66666667, 0}},
      {kRound, {-INFINITY, -2, 0, 0, 2, INFINITY}},
      {kRsqrt, {NAN, NAN, INFINITY, 2, 0.81649658, 0}},
      {kSign, {-1, -1, 0, 1, 1, 1}},
      {kSin, {NAN, -0.59847214, 0, 0.24740396, 0.99749499, NAN}},
      {kSqrt, {NAN, NAN, 0, 0.5, 1.22474487, INFINITY}},
      {kSquare, {INFINITY, 6.25, 0, 0.0625, 2.25, INFINITY}},
      {kTanh, {-1, -0.9866143, 0, 0.24491866, 0.90514825, 1}}};
  const Array x = Floats({6}, {-INFINITY, -2.5, 0, 0.25, 1.5, INFINITY});
  for (const auto& [op, reals] : cases)
    EXPECT_THAT(RunOp(op, {x}), Gives(Floats({6}, reals), 1e-6));
  EXPECT_THAT(RunOp(kGelu, {x}, GeluAttributes{.approximate = true}),
              Gives(Floats({6}, {0, -0.01508427, 0, 0.14967535, 1.39957158, INFINITY}), 1e-6));
}

TEST(Unary, ComputesOnTheNumbersThatQuantizedElementsStandFor) {
  for (const Encoding& type : RealEncodings()) {
    const Array x = Reals(type, {3}, {-4, 0.25, 4});
    EXPECT_THAT(RunOp(kAbs, {x}), Gives(Reals(type, {3}, {4, 0.25, 4})));
    EXPECT_THAT(
        RunOp(kErf, {x}),
        Gives(Reals(type, {3}, {-1, type.quantization.empty() ? 0.27632639 : 0.25, 1}), 1e-6));
    EXPECT_THAT(RunOp(kReciprocal, {x}), Gives(Reals(type, {3}, {-0.25, 4, 0.25})));
    EXPECT_THAT(RunOp(kLeakyRelu, {x}, LeakyReluAttributes{1.5}),
                Gives(Reals(type, {3}, {-6, 0.25, 4})));
  }
  // The float16 numbers 4 and 0.25.
  EXPECT_THAT(RunOp(kReciprocal, {Stored({DataType::kFloat16}, {1}, {0x4400})}),
              Gives(Stored({DataType::kFloat16}, {1}, {0x3400})));
  EXPECT_THAT(RunOp(kRsqrt, {Reals(Int8(0.25, -9), {3}, {0, 0.25, 4})}),
              Gives(Stored(Int8(0.125), {3}, {127, 16, 4})));
  EXPECT_THAT(RunOp(kTanh, {Reals(Int16(0.25), {3}, {-20, 0.25, 20})}),
              Gives(Stored(Int16(0x1p-15), {3}, {-32768, 8025, 32767})));
}

TEST(Unary, IsExactOnPlainIntegersAndWraps) {
  const Array x = Int32s({4}, {INT32_MIN, -16'777'217, 0, 3});
  EXPECT_THAT(RunOp(kAbs, {x}), Gives(Int32s({4}, {INT32_MIN, 16'777'217, 0, 3})));
  EXPECT_THAT(RunOp(kRelu, {x}), Gives(Int32s({4}, {0, 0, 0, 3})));
  EXPECT_THAT(RunOp(kSign, {x}), Gives(Int32s({4}, {-1, -1, 0, 1})));
  EXPECT_THAT(RunOp(kSquare, {x}), Gives(Int32s({4}, {0, 33'554'433, 0, 9})));
  for (const auto& [type, least] :
       {std::pair<DataType, int64_t>{DataType::kInt8, INT8_MIN}, {DataType::kInt64, INT64_MIN}}) {
    const auto min = static_cast<long double>(least);
    EXPECT_THAT(RunOp(kNeg, {Stored({type}, {2}, {min, 5})}),
                Gives(Stored({type}, {2}, {min, -5})));
  }
  EXPECT_THAT(RunOp(kLogicalNot, {Stored({DataType::kBool}, {2}, {0, 1})}),
              Gives(Stored({DataType::kBool}, {2}, {1, 0})));
}

}  // namespace
}  // namespace baton::test
