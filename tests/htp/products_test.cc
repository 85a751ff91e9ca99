#include <cmath>
#include <functional>
#include <vector>

#include "graph/ops/convolution.h"
#include "graph/ops/matmul.h"
#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Of any type that goes with the sketch's, for sums of `depth` products. They may have zero points,
// and a scale for each index of `axis`.
TensorId AnyWeights(Sketch& s, const Shape& shape, int axis, int64_t depth) {
  using enum DataType;
  Random& random = s.random();
  const DataType type = s.type() == kUint8  ? kUint8
                        : s.type() == kInt8 ? random.Pick({kInt8, kInt8, kInt4})
                                            : random.Pick({kInt8, kInt4, kInt16});
  const auto [least, most] = LimitsOf(type);
  const int64_t middle = (least + most + 1) / 2;
  const int64_t spread = random.OneIn(2) ? 0 : (most - least) / 8;
  Quantization table = {.axis = axis};
  for (int64_t c = random.OneIn(3) ? 1 : shape[axis]; c > 0; --c) {
    table.scales.push_back(random.Real(1, 2) / (most - least) / std::sqrt(depth));
    table.zero_points.push_back(random.Int(middle - spread, middle + spread));
  }
  std::vector<std::byte> bytes(StorageBytes(type, shape.elements()));
  random.Fill(bytes);
  return s.builder().Constant(shape, {type, table}, bytes);
}

// For sums of `depth` products of two activations.
Encoding ProductEncoding(Sketch& s, int64_t depth) {
  Encoding encoding = s.AnyEncoding();
  encoding.quantization.scales[0] *= 3 * std::sqrt(depth);
  return encoding;
}

TensorId AnyBias(Sketch& s, int64_t channels) {
  if (s.random().OneIn(4)) return kNoTensor;
  std::vector<int32_t> bias(channels);
  for (int32_t& value : bias) value = s.random().Int(-900, 900);
  return s.builder().Indices(bias);
}

void CheckFilter(Sketch& s, Op op, const Shape& image, const Shape& filter,
                 const ConvAttributes& conv = {.padding = Padding::kSame}) {
  const int axis = op == Op::kDepthwiseConv2D ? 3 : 0;
  const TensorId x = s.Input(image);
  const TensorId weights = AnyWeights(s, filter, axis, filter.elements() / filter[axis]);
  CheckOnHtp(s.Build({s.Add(op, {x, weights, AnyBias(s, filter[axis])}, conv)}), s.random());
}

void ForEachSketch(int seeds, const std::function<void(Sketch&, Random&)>& body) {
  ForEachSeed(seeds, [&](Random& random) {
    Sketch s(random, AnyQuantizedType(random));
    body(s, random);
  });
}

TEST(HtpProducts, ConvolvesWithAnyWindowAndGroups) {
  ForEachSketch(40, [](Sketch& s, Random& random) {
    const int64_t groups = random.Pick({1, 1, 1, 2, 7});
    const auto channels = [&] { return groups == 1 ? s.AnyChannels() : groups * random.Int(1, 9); };
    const TensorId x = s.Image(channels());
    const Filter filter = {.outputs = channels(), .groups = groups};
    CheckOnHtp(s.Build({s.AnyConvolution(Op::kConv2D, x, filter, s.AnyActivation())}), random);
  });
}

TEST(HtpProducts, ConvolvesDepthwiseWithAnyMultiplier) {
  ForEachSketch(50, [](Sketch& s, Random& random) {
    const int64_t channels = s.AnyChannels();
    const TensorId x = s.Image(channels);
    const Filter filter = {channels * random.Pick({1, 1, 1, 2, 3})};
    CheckOnHtp(s.Build({s.AnyConvolution(Op::kDepthwiseConv2D, x, filter, s.AnyActivation())}),
               random);
  });
}

TEST(HtpProducts, TakesWeightsOfEachTypeWithAZeroPointForEachChannel) {
  ForEachSketch(40, [](Sketch& s, Random& random) {
    const int64_t depth = random.Int(1, 20);
    const Shape image = {1, random.Int(1, 6), random.Int(1, 20), 2 * depth};
    if (random.OneIn(2)) return CheckFilter(s, Op::kDepthwiseConv2D, image, {1, 2, 3, 2 * depth});
    CheckFilter(s, Op::kConv2D, image, {2 * random.Int(1, 30), 2, 3, depth * random.Int(1, 2)});
  });
}

TEST(HtpProducts, TransposesAConvolutionToAnySize) {
  ForEachSketch(40, [](Sketch& s, Random& random) {
    const Shape image = {random.Int(1, 2), random.Int(1, 5), random.Int(1, 9), random.Int(1, 9)};
    const Shape filter = {random.Int(1, 20), random.Int(1, 5), random.Int(1, 5), image[3]};
    const ConvAttributes conv = {.padding = random.Pick({Padding::kSame, Padding::kValid}),
                                 .stride = {random.Int(1, 4), random.Int(1, 4)},
                                 .dilation = {random.Pick({1, 1, 2}), random.Pick({1, 1, 3})},
                                 .activation = s.AnyActivation()};
    const auto any_size = [&](int64_t input, int stride) {
      return std::max(static_cast<int>(input) * stride + random.Pick({0, random.Int(-5, 9)}), 1);
    };
    const TensorId size = s.builder().Indices(
        {static_cast<int32_t>(image[0]), any_size(image[1], conv.stride.height),
         any_size(image[2], conv.stride.width), static_cast<int32_t>(filter[0])});
    const TensorId y = s.Add(
        Op::kTransposeConv,
        {s.Input(image), AnyWeights(s, filter, 0, image[3]), AnyBias(s, filter[0]), size}, conv);
    CheckOnHtp(s.Build({y}), random);
  });
}

TEST(HtpProducts, ConnectsRowsOfAnyRankToAnyType) {
  ForEachSketch(40, [](Sketch& s, Random& random) {
    const int64_t depth = random.Pick({random.Int(1, 9), random.Int(10, 700)});
    const Shape weights = {s.AnyChannels(), depth};
    const auto input = random.Pick<Shape>(
        {{depth}, {random.Int(1, 70), depth}, {2, 1, 3, 1, 2, depth}, {depth, 3}, {2, depth, 1}});
    const bool is_computed = random.OneIn(3);
    const FullyConnectedAttributes dense = {input.back() == depth && random.OneIn(2),
                                            s.AnyActivation()};
    const Encoding output =
        is_computed ? ProductEncoding(s, depth) : s.AnyEncoding(AnyQuantizedType(random));
    const TensorId y = s.builder().Add(
        Op::kFullyConnected,
        {s.Input(input), is_computed ? s.Input(weights) : AnyWeights(s, weights, 0, depth),
         AnyBias(s, weights[0])},
        dense, output);
    CheckOnHtp(s.Build({y}), random);
  });
}

void CheckMatMul(Sketch& s, Shape a, Shape b, MatMulSize size) {
  Random& random = s.random();
  const BatchMatMulAttributes matmul = {random.OneIn(3), random.OneIn(2)};
  const auto append = [](Shape& shape, int64_t rows, int64_t columns, bool transposed) {
    shape.push_back(transposed ? columns : rows);
    shape.push_back(transposed ? rows : columns);
  };
  append(a, size.rows, size.depth, matmul.transpose_a);
  append(b, size.depth, size.columns, matmul.transpose_b);
  if (random.OneIn(3)) {
    const TensorId weights = AnyWeights(s, b, b.rank() - (matmul.transpose_b ? 2 : 1), size.depth);
    return CheckOnHtp(s.Build({s.Add(Op::kBatchMatmul, {s.Input(a), weights}, matmul)}), random);
  }
  const bool is_mixed = s.type() == DataType::kInt16 && random.OneIn(2);
  const TensorId x = random.OneIn(5) ? s.Constant(a) : s.Input(a);
  const TensorId y = is_mixed ? s.builder().Input(b, s.AnyEncoding(DataType::kInt8)) : s.Input(b);
  const Encoding output = ProductEncoding(s, size.depth);
  CheckOnHtp(s.Build({s.builder().Add(Op::kBatchMatmul, {x, y}, matmul, output)}), random);
}

TEST(HtpProducts, MultipliesBroadcastAndTransposedMatrices) {
  ForEachSketch(40, [](Sketch& s, Random& random) {
    const auto batch = [&] {
      return random.Pick<Shape>({{}, {1}, {3}, {2, 1}, {2, 3}, {2, 1, 1, 1, 1, 3}});
    };
    const Shape a = batch();
    CheckMatMul(s, a, batch(), {random.Int(1, 14), random.Int(1, 40), s.AnyChannels()});
  });
}

TEST(HtpProducts, SumsDeepProductsInSlices) {
  ForEachSketch(4, [](Sketch& s, Random& random) {
    CheckMatMul(s, {}, {random.Int(1, 2)}, {1, random.Int(8200, 9000), 3});
  });
  ForEachSketch(3, [](Sketch& s, Random& /*random*/) {
    CheckFilter(s, Op::kConv2D, {1, 1, 2, 1001}, {3, 3, 3, 1001});
  });
}

TEST(HtpProducts, SumsMuchDilatedWindowsRowByRow) {
  const ConvAttributes atrous = {.padding = Padding::kSame, .dilation = {60, 60}};
  ForEachSketch(2, [&](Sketch& s, Random& /*random*/) {
    CheckFilter(s, Op::kConv2D, {1, 62, 1, 70}, {3, 3, 3, 70}, atrous);
  });
  ForEachSketch(2, [&](Sketch& s, Random& /*random*/) {
    CheckFilter(s, Op::kDepthwiseConv2D, {1, 62, 1, 33}, {1, 3, 3, 33}, atrous);
  });
}

TEST(HtpProducts, FitsALayerOfAnyDepthInOneMegabyte) {
  ForEachSketch(3, [](Sketch& s, Random& /*random*/) {
    const TensorId y = s.Add(Op::kBatchMatmul, {s.Input({4, 300000}), s.Input({300000, 2})});
    EXPECT_EQ(HtpRefusals(s.Build({y}), {.vtcm_bytes = 1 << 20}), "");
  });
}

TEST(HtpProducts, AddsBiasesThatLeaveNoRoomIn32Bits) {
  ForEachSketch(20, [](Sketch& s, Random& random) {
    const Op op = random.Pick({Op::kConv2D, Op::kDepthwiseConv2D});
    const Filter filter = {.outputs = 35, .huge_bias = INT32_MAX};
    CheckOnHtp(s.Build({s.AnyConvolution(op, s.Image(35), filter, {})}), random);
  });
}

// A FULLY_CONNECTED of one row, whose weights all equal `weight`.
template <typename T>
std::vector<T> SumsOnHtp(const Encoding& encoding, const std::vector<T>& row, T weight,
                         const std::vector<int32_t>& bias, const Encoding& output) {
  GraphBuilder builder;
  const TensorId x = builder.Input({std::ssize(row)}, encoding);
  const TensorId weights =
      builder.Constant({std::ssize(bias), std::ssize(row)},
                       std::vector(bias.size() * row.size(), weight), encoding.quantization);
  const TensorId y = builder.Add(Op::kFullyConnected, {x, weights, builder.Indices(bias)},
                                 FullyConnectedAttributes{}, output);
  Interpreter interpreter = *MakeInterpreter(
      builder.Build({y}), {{htp::MakeDelegate({}, "test", Shuffling(0))}, 1, false});
  SetInput(interpreter, 0, encoding.type, std::as_bytes(std::span(row)));
  EXPECT_THAT(interpreter.Invoke(), IsOk());
  const std::span sums = interpreter.output(0).data<T>();
  return {sums.begin(), sums.end()};
}

TEST(HtpProducts, RoundsTiesToEvenAndSaturates) {
  // (5 - 3) * (7 - 3) + (2 - 3) * (7 - 3) is 4, and a step is 4.
  EXPECT_EQ(SumsOnHtp<uint8_t>(Uint8(1, 3), {5, 2}, 7, {0, 2, 6, -10, -99, 9999}, Uint8(4, 11)),
            (std::vector<uint8_t>{12, 13, 13, 9, 0, 255}));
}

TEST(HtpProducts, SumsTheLargestProductsExactly) {
  // 6 * 2^30 in steps of 2^20.
  EXPECT_EQ(SumsOnHtp<int16_t>(Int16(1), std::vector<int16_t>(6, -32768), -32768, {0, 1 << 20},
                               Int16(0x1p20F)),
            (std::vector<int16_t>{6144, 6145}));
  // 70,000 * 255 * 255 is 67.8 steps of 2^26.
  EXPECT_EQ(
      SumsOnHtp<int8_t>(Int8(1, -128), std::vector<int8_t>(70000, 127), 127, {0}, Int8(0x1p26F, 0)),
      (std::vector<int8_t>{68}));
}

TEST(HtpProducts, SaysWhyItRefusesANode) {
  const auto refusal = [](bool is_constant, const ConvAttributes& conv, float output_scale) {
    GraphBuilder builder;
    const TensorId x = builder.Input({1, 2, 2, 1}, Int8(1));
    const TensorId filter =
        is_constant ? builder.Constant({1, 2, 1, 1}, std::vector<int8_t>{1, 2}, {{1}, {0}})
                    : builder.Input({1, 2, 1, 1}, Int8(1));
    return HtpRefusals(
        builder.Build({builder.Add(Op::kConv2D, {x, filter}, conv, Int8(output_scale))}));
  };
  EXPECT_EQ(refusal(true, {}, 1e30F), "");
  EXPECT_THAT(refusal(false, {}, 1),
              HasSubstr("input 1 is computed in the run; htp needs the filter to be a constant"));
  EXPECT_THAT(refusal(true, {}, 1e-5F),
              AllOf(HasSubstr("input 0's scale times input 1's over the output's is "),
                    HasSubstr("give the output a larger scale")));
  EXPECT_THAT(refusal(true, {.padding = Padding::kSame, .dilation = {70000, 1}}, 1),
              HasSubstr("its window spans 70001 pixels; htp's limit is 65535"));
}

TEST(HtpProducts, RefusesStridesWhosePhasesWouldNotFit) {
  const auto refusal = [](int stride) {
    GraphBuilder builder;
    const TensorId x = builder.Input({1, 1, 1, 1}, Int8(1));
    const TensorId filter = builder.Constant({1, 1, 1, 1}, std::vector<int8_t>{1}, {{1}, {0}});
    return HtpRefusals(builder.Build({builder.Add(Op::kTransposeConv, {x, filter},
                                                  ConvAttributes{.stride = {stride, stride}})}));
  };
  EXPECT_THAT(refusal(3000), HasSubstr("it needs 9000000 sums for each pixel or row"));
  EXPECT_THAT(refusal(INT32_MAX), HasSubstr("its strides round the output up to"));
}

}  // namespace
}  // namespace baton::test
