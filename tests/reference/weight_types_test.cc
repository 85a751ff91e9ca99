#include "graph/ops/convolution.h"
#include "graph/ops/matmul.h"
#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;

// Multiplies one row by each row of `weights`, in every operator that can.
void ExpectProducts(Array row, Array weights, const std::optional<Array>& bias, Array output) {
  EXPECT_THAT(RunOp(kFullyConnected, {row, weights, bias}), Gives(output));
  if (!bias) {
    EXPECT_THAT(RunOp(kBatchMatmul, {row, weights}, BatchMatMulAttributes{.transpose_b = true}),
                Gives(output));
  }
  for (Array* array : {&row, &weights, &output}) {
    array->shape = {array->shape[0], 1, 1, array->shape[1]};
  }
  EXPECT_THAT(RunOp(kConv2D, {row, weights, bias}), Gives(output));
  EXPECT_THAT(RunOp(kTransposeConv, {row, weights, bias}), Gives(output));
}

// The sums are 2^33 + 7620000 and -6.
TEST(WeightTypes, Int16SumsAndBiasesMayPass32Bits) {
  const Array row = Stored(Int16(0.5), {1, 2}, {30000, -30000});
  const Array weights =
      Stored({DataType::kInt8, {{1, 0x1p20F}, {0, 0}}}, {2, 2}, {127, -127, 1, 1});
  ExpectProducts(row, weights, Stored({DataType::kInt64}, {2}, {0x1p33, -6}),
                 Stored(Int16(0x1p19F), {1, 2}, {8199, -6}));
  ExpectProducts(row, weights, Int32s({2}, {0, 5}), Stored(Int16(0x1p19F), {1, 2}, {7, 5}));
  const Array least = Stored(Int16(1), {1, 4}, Numbers(4, -32768));
  ExpectProducts(least, least, std::nullopt, Stored(Int16(0x1p20F), {1, 1}, {4096}));
}

// The weights are 1, -2, 7 and -8, 3, 0.
TEST(WeightTypes, Int4RowsMayStartInsideAByte) {
  const Array weights = Stored({DataType::kInt4, {{1}, {0}}}, {2, 3}, {0xE1, 0x87, 0x03});
  for (const Encoding& type : {Int8(1, 5), Int16(1)}) {
    ExpectProducts(Reals(type, {1, 3}, {1, 2, 3}), weights, std::nullopt,
                   Reals(type, {1, 2}, {18, -2}));
  }
}

TEST(WeightTypes, FullyConnectedMayWidenItsOutput) {
  for (const Encoding& type : {Int8(1, 5), Uint8(1, 128)}) {
    const Array row = Reals(type, {1, 2}, {100, -50});
    EXPECT_THAT(RunOp(kFullyConnected, {row, row}), Gives(Stored(Int16(0.5), {1, 1}, {25000})));
  }
}

// The rows have the scales 1, 0.5 and none, and become {127, 0, -3}, {0, 1, 127} and zeros.
TEST(Hybrid, QuantizesEachRowByItselfAndRoundsHalvesAwayFromZero) {
  const Numbers rows = {127, 0.4, -2.5, 0, 0.5, 63.5, 0, 0, 0};
  const Numbers sums = {-85.5, 3178.5, 1};
  const Array bias = Floats({1}, {1});
  EXPECT_THAT(
      RunOp(kFullyConnected, {Floats({3, 3}, rows), Stored(Int8(0.5), {1, 3}, {1, 10, 100}), bias}),
      Gives(Floats({3, 1}, sums)));
  EXPECT_THAT(RunOp(kConv2D, {Floats({3, 1, 3, 1}, rows),
                              Stored(Int8(0.5), {1, 1, 3, 1}, {1, 10, 100}), bias}),
              Gives(Floats({3, 1, 1, 1}, sums)));
  EXPECT_THAT(RunOp(kBatchMatmul,
                    {Floats({3, 2}, {127, 0, 0.4, 0.5, -2.5, 63.5}),
                     Stored(Int8(0.5), {3, 1}, {1, 10, 100})},
                    BatchMatMulAttributes{.transpose_a = true}),
              Gives(Floats({2, 1}, {-86.5, 3177.5})));
}

// With a zero point the row is {255, 1, 2} steps of 1. Without, it is {127, 0, 1} of 255 / 127.
TEST(Hybrid, GivesRowsAZeroPointWhereTfliteDoes) {
  const Numbers row = {255, 0.6, 2.4};
  const Numbers weights = {1, 10, 100};
  const long double symmetric = 227 * 255.0 / 127;
  const auto run = [&](Op op, const Shape& shape, const Attributes& attributes = {}) {
    return RunOp(op, {Floats(shape, row), Stored(Int8(1), shape, weights)}, attributes);
  };
  EXPECT_THAT(run(kFullyConnected, {1, 3}), Gives(Floats({1, 1}, {symmetric}), 1e-3));
  EXPECT_THAT(run(kConv2D, {1, 1, 1, 3}), Gives(Floats({1, 1, 1, 1}, {symmetric}), 1e-3));
  EXPECT_THAT(run(kFullyConnected, {1, 3}, FullyConnectedAttributes{.asymmetric_inputs = true}),
              Gives(Floats({1, 1}, {465})));
  EXPECT_THAT(run(kBatchMatmul, {1, 3}, BatchMatMulAttributes{false, true, true}),
              Gives(Floats({1, 1}, {465})));
  EXPECT_THAT(run(kDepthwiseConv2D, {1, 1, 3, 1}), Gives(Floats({1, 1, 1, 1}, {465})));
  EXPECT_THAT(run(kTransposeConv, {1, 1, 1, 3}), Gives(Floats({1, 1, 1, 1}, {465})));
  const Encoding per_channel = {DataType::kInt8, {{1, 2}, {0, 0}}};
  EXPECT_THAT(RunOp(kConv2D, {Floats({1, 1, 1, 3}, row),
                              Stored(per_channel, {2, 1, 1, 3}, {1, 10, 100, 0, 1, 0})}),
              Gives(Floats({1, 1, 1, 2}, {465, 2})));
}

// The weights are 1, -2, 7, -8 and 3, 0, 0, 1.
TEST(Hybrid, ScalesEachBlockOfWeightsByItself) {
  const Encoding blocks = {DataType::kInt4, {{1, 0.5, 2, 4}, {0, 0, 0, 0}, 0, 2}};
  const Array weights = Constant(Stored(blocks, {2, 4}, {0xE1, 0x87, 0x03, 0x10}));
  EXPECT_THAT(RunOp(kFullyConnected, {Floats({1, 4}, {255, 1, 2, 3}), weights}),
              Gives(Floats({1, 2}, {248, 1542})));
  EXPECT_THAT(RunOp(kBatchMatmul, {Floats({1, 2}, {1, 2}), weights}),
              Refuses(StatusCode::kUnimplemented, "blockwise weights only in FULLY_CONNECTED"));
}

TEST(Densify, CopiesWhatTheImporterMadeDense) {
  EXPECT_THAT(RunOp(kDensify, {Floats({3}, {1, 0, 2})}), Gives(Floats({3}, {1, 0, 2})));
  EXPECT_THAT(RunOp(kDensify, {Floats({1}, {1})}),
              Refuses(StatusCode::kUnimplemented, "output 0 is int8", {Int8(1)}));
}

// The input spans 255, so its step is 1. It becomes {-3, 252}, {0, 2} and {2, 0}, and the weights
// stand for {0.5, 5} and {2, -2}.
TEST(Hybrid, MayGiveAllRowsOneScaleAndThenRoundsHalvesToEven) {
  const Encoding channels = {DataType::kInt8, {{0.5, 2}, {-7, 100}}};
  EXPECT_THAT(RunOp(kFullyConnected,
                    {Floats({3, 2}, {-3, 252, 0.5, 1.5, 2.5, -0.5}),
                     Stored(channels, {2, 2}, {-6, 3, 101, 99})},
                    FullyConnectedAttributes{.asymmetric_inputs = true, .one_input_scale = true}),
              Gives(Floats({3, 2}, {1258.5, -510, 10, -4, 1, 4})));
}

}  // namespace
}  // namespace baton::test
