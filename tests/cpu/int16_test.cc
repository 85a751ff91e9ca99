// The operators that are tuned for int16 activations.

#include <vector>

#include "base/text.h"
#include "graph/op_definition.h"
#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

class Shorts : public Comparison {
 protected:
  // With any zero point.
  static Encoding Shifted(Sketch& s) {
    Encoding encoding = s.AnyEncoding(DataType::kInt16);
    encoding.quantization.zero_points = {
        s.random().Pick({0, INT16_MIN, s.random().Int(-999, 999)})};
    return encoding;
  }

  // Every element is -32768, yet it is no constant that could be folded.
  static TensorId Least(Sketch& s, const Shape& shape) {
    const Encoding encoding = Int16(1);
    const TensorId least = s.builder().Constant<int16_t>({1}, {INT16_MIN}, encoding.quantization);
    return s.builder().Add(Op::kMinimum, {s.builder().Input(shape, encoding), least}, {}, encoding);
  }

  // One channel of the largest products. Its bias leaves 7 of their sum, so any error shows.
  static TensorId LargestSum(Sketch& s, Op op, const Shape& shape) {
    const TensorId x = Least(s, shape);
    const TensorId weights =
        s.builder().Constant(shape, std::vector<int8_t>(shape.elements(), INT8_MIN), {{1}, {0}});
    const TensorId bias = s.builder().Constant<int64_t>({1}, {7 - (shape.elements() << 22)});
    return s.builder().Add(op, {x, weights, bias}, {}, Int16(1));
  }
};
BATON_ON_EACH_KERNEL_SET(Shorts);

TEST_P(Shorts, Convolve) {
  ForEachSeed(50, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const int64_t groups = random.Pick({1, 1, 1, 2, 3});
    const TensorId x = s.Image(groups * random.Pick({random.Int(1, 12), random.Int(1, 70)}));
    const Filter filter = {.outputs = groups * random.Int(1, 36), .groups = groups};
    Check(s, {s.AnyConvolution(Op::kConv2D, x, filter, s.AnyActivation())}, {"CONV_2D: gemm"});
  });
}

TEST_P(Shorts, ConvolveDepthwise) {
  ForEachSeed(50, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const int64_t channels = s.AnyChannels();
    const int multiplier = random.Pick({1, 1, 1, 3});
    const TensorId x = s.Image(channels);
    Check(s,
          {s.AnyConvolution(Op::kDepthwiseConv2D, x, {channels * multiplier}, s.AnyActivation())},
          {multiplier == 1 ? "DEPTHWISE_CONV_2D: depthwise" : "DEPTHWISE_CONV_2D: gemm"});
  });
}

TEST_P(Shorts, ConnectFully) {
  ForEachSeed(20, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const TensorId x = s.Input({random.Int(1, 9), random.Int(1, random.Pick({100, 1600}))});
    const Filter filter = {s.AnyChannels()};
    Check(s, {s.Weighted(Op::kFullyConnected, x, filter, {.activation = s.AnyActivation()})},
          {"FULLY_CONNECTED: gemm"});
  });
}

TEST_P(Shorts, MultiplyAnInputThatHasAZeroPoint) {
  ForEachSeed(40, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const Op op = random.Pick({Op::kConv2D, Op::kDepthwiseConv2D, Op::kFullyConnected});
    const int64_t channels = random.Int(1, 20);
    const Encoding encoding = {DataType::kInt16, {{5e-5F}, {random.Pick({INT16_MIN, -9, 12'345})}}};
    const TensorId x = s.builder().Input({1, 13, 14, channels}, encoding);
    const TensorId y = op == Op::kFullyConnected ? s.Weighted(op, x, {channels}, {})
                                                 : s.AnyConvolution(op, x, {channels}, {});
    Check(s, {y}, {Text(Name(op), ": gemm")});
  });
}

TEST_P(Shorts, ConvolveTransposedAnInputThatHasAZeroPoint) {
  ForEachSeed(10, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const TensorId x = s.builder().Input({1, 4, 5, 3}, {DataType::kInt16, {{5e-5F}, {-20'000}}});
    const ConvAttributes conv = {random.Pick({Padding::kSame, Padding::kValid}), {2, 2}};
    Check(s, {s.Weighted(Op::kTransposeConv, x, {6, {3, random.Int(2, 4)}}, conv)},
          {"TRANSPOSE_CONV: phased gemm"});
  });
}

TEST_P(Shorts, SumTheLargestProductsExactly) {
  Random random(0);
  const auto check = [&](Op op, const Shape& shape, const char* algorithm) {
    Sketch s(random, DataType::kInt16);
    Check(s, {LargestSum(s, op, shape)}, {"MINIMUM: elementwise", Text(Name(op), ": ", algorithm)});
  };
  for (int depth : {511, 512, 70'001}) check(Op::kFullyConnected, {1, depth}, "gemm");
  check(Op::kConv2D, {1, 5, 3, 67}, "gemm");
  check(Op::kDepthwiseConv2D, {1, 6, 43, 1}, "depthwise");
  check(Op::kDepthwiseConv2D, {1, 16, 32, 1}, "gemm");
}

TEST_P(Shorts, FusePaddingAResidualAndAnActivation) {
  ForEachSeed(20, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const Op op = random.Pick({Op::kConv2D, Op::kDepthwiseConv2D});
    const int64_t channels = s.AnyChannels();
    const TensorId padded = s.Pad(s.Image(channels), {0, 0, 1, 2, 2, 0, 0, 0});
    const TensorId y = s.AnyConvolution(op, padded, {channels}, s.AnyActivation());
    const TensorId other = s.builder().Input(s.shape(y), Shifted(s));
    const ArithmeticAttributes add = {s.AnyActivation()};
    Check(s, {s.builder().Add(Op::kAdd, {y, other}, add, Shifted(s))},
          {Text("PAD ", Name(op), " ADD: ", op == Op::kConv2D ? "gemm" : "depthwise")});
  });
}

TEST_P(Shorts, Pool) {
  ForEachSeed(20, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const Shape image = {1, random.Int(1, 9), random.Int(1, 12), s.AnyChannels()};
    const TensorId x = s.builder().Input(image, Shifted(s));
    Check(s, {s.AnyPool(Op::kMaxPool2D, x), s.AnyPool(Op::kAveragePool2D, x)},
          {"MAX_POOL_2D: max pool", "AVERAGE_POOL_2D: average pool"});
  });
}

TEST_P(Shorts, LeaveAnAverageThatFloatsWouldRoundToTheReference) {
  Random random(0);
  Sketch s(random, DataType::kInt16);
  const TensorId x = s.builder().Input({1, 17, 17, 9}, {DataType::kInt16, {{1e-4F}, {INT16_MIN}}});
  const auto average = [&](Size2D window) {
    return s.builder().Add(Op::kAveragePool2D, {x}, PoolAttributes{.window = window});
  };
  Check(s, {average({16, 16}), average({16, 17})},
        {"AVERAGE_POOL_2D: average pool", "AVERAGE_POOL_2D: reference"});
}

TEST_P(Shorts, CombineElementwise) {
  ForEachSeed(40, [](Random& random) {
    Sketch s(random, DataType::kInt16);
    const Op op = random.Pick({Op::kAdd, Op::kSub, Op::kMul, Op::kPrelu, Op::kDiv, Op::kMaximum,
                               Op::kMinimum, Op::kSquaredDifference});
    const Shape shape = {random.Pick({1, 3, 400}), s.AnyChannels()};
    const TensorId a = s.builder().Input(shape, Shifted(s));
    const TensorId b = s.builder().Input(random.Pick<Shape>({shape, {shape[1]}, {1}}), Shifted(s));
    Check(s, {s.builder().Add(op, {a, b}, {}, Shifted(s))}, {Text(Name(op), ": elementwise")});
  });
}

TEST_P(Shorts, Convert) {
  ForEachSeed(10, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    GraphBuilder& b = s.builder();
    const TensorId x = b.Add(Op::kQuantize, {s.Input({s.AnyChannels()})}, {}, Shifted(s));
    const TensorId bytes = b.Add(Op::kQuantize, {x}, {}, s.AnyEncoding(DataType::kInt8));
    const StepNames steps = {"QUANTIZE: elementwise",   "QUANTIZE: elementwise",
                             "QUANTIZE: elementwise",   "RELU: elementwise",
                             "DEQUANTIZE: elementwise", "CAST: elementwise"};
    Check(s,
          {b.Add(Op::kQuantize, {bytes}, {}, Shifted(s)), b.Add(Op::kRelu, {x}, {}, Shifted(s)),
           s.Add(Op::kDequantize, {x}), s.Add(Op::kCast, {x})},
          steps);
  });
}

}  // namespace
}  // namespace baton::test
