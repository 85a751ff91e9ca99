// The operators that multiply by weights.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/matmul.h"
#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;

class GpuProducts : public GpuTest {
 protected:
  // Sums of bytes are exact. Those of int16 pass 2^24.
  static std::vector<std::string> CheckSketch(Sketch& s, const std::vector<TensorId>& outputs) {
    return Check(s.Build(outputs), s.random(), {.steps = s.type() == DataType::kInt16 ? 1 : 0});
  }

  static Sketch AnySketch(Random& random) {
    return random.OneIn(6) ? Sketch(random, DataType::kInt16) : Sketch(random);
  }
};
BATON_ON_EACH_GPU_ROUTE(GpuProducts);

TEST_P(GpuProducts, ConvolvesWithAnyWindow) {
  ForEachSeed(4, [](Random& random) {
    Sketch s = AnySketch(random);
    const TensorId x = s.Image(s.AnyChannels());
    CheckSketch(s, {s.AnyConvolution(Op::kConv2D, x, {s.AnyChannels()}, s.AnyActivation())});
  });
}

TEST_P(GpuProducts, ConvolvesGroupsThatShareSlicesOrDoNot) {
  ForEachSeed(1, [](Random& random) {
    for (const bool aligned : {true, false}) {
      Sketch s = AnySketch(random);
      const int64_t groups = random.Int(2, 4);
      const auto any_size = [&] { return aligned ? 4 * random.Int(1, 3) : random.Int(1, 7); };
      const TensorId x = s.Image(groups * any_size());
      const Filter filter = {.outputs = groups * any_size(), .groups = groups};
      const auto kernels = CheckSketch(s, {s.AnyConvolution(Op::kConv2D, x, filter, {})});
      if (aligned) {
        EXPECT_THAT(kernels, SizeIs(1));
      }
    }
  });
}

TEST_P(GpuProducts, ConvolvesDepthwiseWithAnyMultiplier) {
  ForEachSeed(3, [](Random& random) {
    Sketch s = AnySketch(random);
    const int64_t channels = s.AnyChannels();
    const TensorId x = s.Image(channels);
    const Filter filter = {channels * random.Pick({1, 2, 3, 5})};
    CheckSketch(s, {s.AnyConvolution(Op::kDepthwiseConv2D, x, filter, s.AnyActivation())});
  });
}

// These are large enough for the largest tiles, which a software device takes from a 64th of the
// size that a GPU does, and no tile divides them.
TEST_P(GpuProducts, FillsTilesUpToEveryEdge) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const int64_t height = 2 * (HasRealGpu() ? random.Int(29, 33) : random.Int(5, 6)) + 1;
    const TensorId x = s.Input({3, height, HasRealGpu() ? 31 : 5, random.Int(2, 6)});
    const TensorId y = s.Weighted(Op::kConv2D, x, {random.Int(49, 52), {3, 2}}, {Padding::kSame});
    const auto depthwise = [&](int stride) {
      return s.Weighted(Op::kDepthwiseConv2D, y, {s.shape(y).back(), {3, random.Int(1, 3)}},
                        {random.Pick({Padding::kSame, Padding::kValid}), {stride, 1}});
    };
    CheckSketch(s, {depthwise(1), depthwise(2), s.Weighted(Op::kConv2D, y, {27}, {})});
  });
}

TEST_P(GpuProducts, TakesInAPadAndHasRoomForAResidualTail) {
  ForEachSeed(1, [](Random& random) {
    for (const Op op : {Op::kConv2D, Op::kDepthwiseConv2D}) {
      Sketch s(random, DataType::kInt8);
      const TensorId padded = s.Pad(s.Image(6), {0, 0, 2, random.Int(0, 2), 1, 3, 0, 0});
      TensorId y = s.AnyConvolution(op, padded, {6}, kReluBounds);
      y = s.Add(Op::kAdd, {y, s.Input(s.shape(y))});
      y = s.Add(Op::kAdd, {s.Add(Op::kMul, {y, s.Constant({6})}), s.Constant({6})});
      // A step of difference in one of the later operators may grow in the next.
      EXPECT_THAT(Check(s.Build({y}), random, {.steps = 2}), ElementsAre(HasSubstr("pad 0 -> ")));
    }
  });
}

TEST_P(GpuProducts, KeepsANanOutOfTheWindowsThatDoNotCoverIt) {
  Random random(1);
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Input({1, 5, 5, 3});
  const Graph graph = s.Build({s.Weighted(Op::kConv2D, x, {3, {3, 3}}, {Padding::kSame}),
                               s.Weighted(Op::kDepthwiseConv2D, x, {3, {3, 3}}, {Padding::kSame})});
  ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {{Gpu()}, 1, false}));
  std::vector<float> image(75, 1);
  image.front() = image.back() = std::numeric_limits<float>::quiet_NaN();
  SetInput(gpu, 0, DataType::kFloat32, std::as_bytes(std::span(image)));
  CheckRun(graph, gpu);
}

TEST_P(GpuProducts, ConnectsRowsOfAnyShape) {
  ForEachSeed(2, [](Random& random) {
    Sketch s = AnySketch(random);
    const TensorId x = s.Input({random.Int(1, 3), random.Int(1, 20), s.AnyChannels()});
    const ConvAttributes attributes = {.activation = s.AnyActivation()};
    CheckSketch(s, {s.Weighted(Op::kFullyConnected, x, {s.AnyChannels()}, attributes)});
  });
}

TEST_P(GpuProducts, CutsOnlyALongSumIntoParts) {
  ForEachSeed(1, [](Random& random) {
    const auto kernels = [&](int64_t depth) {
      Sketch s(random, DataType::kInt8);
      const TensorId x = s.Input({random.Int(1, 3), depth});
      return CheckSketch(s, {s.Weighted(Op::kFullyConnected, x, {random.Int(1, 12)}, {})});
    };
    EXPECT_THAT(kernels(2048), SizeIs(1));
    EXPECT_THAT(kernels(random.Int(2049, 3000)), SizeIs(2));
  });
}

TEST_P(GpuProducts, TakesFiltersAndBiasesThatAreComputed) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const TensorId x = s.Image(6);
    const TensorId bias = s.Input({12});
    const ConvAttributes same = {Padding::kSame};
    CheckSketch(s, {s.Add(Op::kConv2D, {x, s.Input({12, 2, 3, 6}), bias}, same),
                    s.Add(Op::kDepthwiseConv2D, {x, s.Input({1, 2, 3, 12}), bias}, same),
                    s.Add(Op::kFullyConnected, {s.Input({2, 3, 2}), s.Input({12, 6}), bias},
                          FullyConnectedAttributes())});
  });
}

TEST_P(GpuProducts, RoundsAHybridInputAndScalesItsWeightsByChannelOrByBlock) {
  ForEachSeed(1, [](Random& random) {
    GraphBuilder b;
    const auto weights = [&](const Shape& shape, DataType type, int groups, int block_size = 0) {
      Quantization table = {.zero_points = std::vector<int32_t>(groups), .block_size = block_size};
      for (int i = 0; i < groups; ++i) table.scales.push_back(random.Real(0.01F, 0.1F));
      std::vector<std::byte> bytes(StorageBytes(type, shape.elements()));
      random.Fill(bytes);
      return b.Constant(shape, {type, table}, bytes);
    };
    const TensorId rows = b.Input({3, 64});
    const TensorId images = b.Input({2, 13, 12, 8});
    const auto connect = [&](TensorId filter) {
      return b.Add(Op::kFullyConnected, {rows, filter}, FullyConnectedAttributes());
    };
    Check(b.Build({connect(weights({5, 64}, DataType::kInt8, 1)),
                   connect(weights({5, 64}, DataType::kInt4, 10, 32)),
                   b.Add(Op::kConv2D, {images, weights({3, 1, 1, 8}, DataType::kInt8, 3)},
                         ConvAttributes())}),
          random);
  });
}

// The input's step is 1 and its zero point is odd, so each of its halves is a tie.
TEST_P(GpuProducts, RoundsAllTheRowsOfAHybridInputAlikeIfAsked) {
  GraphBuilder b;
  const TensorId weights = b.Constant<int8_t>({2, 2}, {-6, 3, 101, 99}, {{0.5, 2}, {-7, 100}});
  const Graph graph = b.Build(
      {b.Add(Op::kFullyConnected, {b.Input({3, 2}), weights},
             FullyConnectedAttributes{.asymmetric_inputs = true, .one_input_scale = true})});
  Random random(1);
  Check(graph, random);
  ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {{Gpu()}, 1, false}));
  SetInput<float>(gpu, 0, {-3, 252, 0.5, 1.5, 2.5, -0.5});
  CheckRun(graph, gpu);
}

TEST_P(GpuProducts, MultipliesBatchesThatBroadcastEitherWay) {
  ForEachSeed(3, [](Random& random) {
    Sketch s(random, random.Pick({DataType::kFloat32, DataType::kInt8}));
    const BatchMatMulAttributes options = {random.OneIn(2), random.OneIn(2)};
    const int64_t depth = random.Int(1, 9);
    const auto operand = [&](bool depth_first) {
      Shape shape;
      for (int axis = random.Int(0, 3); axis > 0; --axis)
        shape.push_back(random.Pick({1, axis + 1}));
      const int64_t other = random.Int(1, 13);
      shape.push_back(depth_first ? depth : other);
      shape.push_back(depth_first ? other : depth);
      return shape;
    };
    const TensorId left = s.Input(operand(options.transpose_a));
    const Shape shape = operand(!options.transpose_b);
    const TensorId right = random.OneIn(2) ? s.Constant(shape) : s.Input(shape);
    CheckSketch(s, {s.builder().Add(Op::kBatchMatmul, {left, right}, options,
                                    s.is_float() ? Encoding() : Int8(0.4F, 3))});
  });
}

TEST_P(GpuProducts, MultipliesATensorByItself) {
  Random random(1);
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Input({2, 5, 5});
  CheckSketch(s, {s.Add(Op::kBatchMatmul, {x, x}, BatchMatMulAttributes()),
                  s.Add(Op::kBatchMatmul, {x, x}, BatchMatMulAttributes{.transpose_b = true})});
}

TEST_P(GpuProducts, TransposesAConvolutionToAnySize) {
  ForEachSeed(2, [](Random& random) {
    Sketch s = AnySketch(random);
    const TensorId x = s.Image(random.Int(1, 9));
    const Filter filter = {s.AnyChannels(), {random.Int(1, 5), random.Int(1, 5)}};
    // A convolution that nothing reads, for weights and a bias of the right magnitude.
    const TensorId unread = s.Weighted(Op::kConv2D, x, filter, {Padding::kSame});
    std::vector<TensorId> inputs = s.Build({}).nodes.back().inputs;
    const ConvAttributes attributes = {.padding = random.Pick({Padding::kSame, Padding::kValid}),
                                       .stride = {random.Int(1, 4), random.Int(1, 4)},
                                       .activation = s.AnyActivation()};
    const Shape image = s.shape(x);
    const auto any_size = [&](int64_t input, int stride) {
      return std::max(static_cast<int>(input) * stride + random.Pick({0, random.Int(-5, 5)}), 1);
    };
    inputs.push_back(s.builder().Indices(
        {static_cast<int32_t>(image[0]), any_size(image[1], attributes.stride.height),
         any_size(image[2], attributes.stride.width), static_cast<int32_t>(filter.outputs)}));
    CheckSketch(
        s, {s.builder().Add(Op::kTransposeConv, inputs, attributes, s.builder().encoding(unread))});
  });
}

TEST_P(GpuProducts, ConvolvesVolumesBothWays) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const auto few = [&] { return random.Int(1, 3); };
    const int64_t inputs = random.Int(1, 6);
    const int64_t outputs = random.Int(1, 9);
    const TensorId x = s.Input({few(), few() + few(), few() + 1, few() + few(), inputs});
    const TensorId filter = s.Constant({few(), few(), few(), inputs, outputs});
    const Conv3DAttributes conv = {Padding::kSame, {few(), few(), few()}, {few(), few(), few()}};
    const TensorId y = s.Add(Op::kConv3D, {x, filter, s.Constant({outputs})}, conv);
    CheckSketch(s, {y, s.Add(Op::kConv3DTranspose, {y, filter, s.Constant({inputs})}, conv)});
  });
}

TEST_P(GpuProducts, StoresHalvesButSumsBeyondTheirRange) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    GraphBuilder& b = s.builder();
    // The first 64 products come to about 300,000, and the others take nearly all of it back.
    std::vector<float> weights(size_t{8} * 128);
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = i % 128 < 64 ? 100 : -99.5F;
    const TensorId fifty =
        b.Add(Op::kMaximum, {s.Input({1, 4, 5, 128}), b.Constant({1}, std::vector<float>{50})});
    const TensorId y =
        b.Add(Op::kConv2D, {fifty, b.Constant({8, 1, 1, 128}, weights)}, ConvAttributes());
    const TensorId z = s.AnyConvolution(Op::kDepthwiseConv2D, y, {8}, {});
    Check(s.Build({z}), random, {Precision::kFloat16});
  });
}

TEST_P(GpuProducts, SaysWhyItRefuses) {
  const auto refusal = [](Op op, const Shape& shape, const Encoding& input, const Encoding& weights,
                          const Attributes& attributes, const Encoding& output) {
    GraphBuilder b;
    return Refusals(
        b.Build({b.Add(op, {b.Input(shape, input), b.Input(shape, weights)}, attributes, output)}));
  };
  EXPECT_THAT(refusal(Op::kFullyConnected, {2, 32}, {}, Int8(1),
                      FullyConnectedAttributes{.int4_inputs = Int4Inputs()}, {}),
              HasSubstr("rounds the input to int4"));
  EXPECT_THAT(refusal(Op::kFullyConnected, {2, 3}, Int8(1), {DataType::kInt8, {{1, 2}, {0, 0}}},
                      FullyConnectedAttributes(), Int8(1)),
              HasSubstr("input 1 has a scale for each channel"));
  EXPECT_THAT(refusal(Op::kBatchMatmul, {2, 2}, Int8(1), Int8(1), BatchMatMulAttributes(),
                      {DataType::kInt32}),
              HasSubstr("output 0 is int32"));
  EXPECT_THAT(refusal(Op::kConv2D, {1, 5, 1, 1}, {}, {},
                      ConvAttributes{.padding = Padding::kSame, .dilation = {1 << 30, 1}}, {}),
              HasSubstr("its window spans 4294967297"));
}

}  // namespace
}  // namespace baton::test
