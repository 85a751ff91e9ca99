// What the tuned kernels cannot do, or cannot do exactly, runs on the reference kernels.

#include "graph/ops/convolution.h"
#include "graph/ops/reduction.h"
#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

class Fallback : public Comparison {
 protected:
  Random random = Random(0);
};
BATON_ON_EACH_KERNEL_SET(Fallback);

TEST_P(Fallback, WeightsOrABiasThatAreInputs) {
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Image(4);
  const TensorId y = s.Add(Op::kConv2D, {x, s.Input({3, 1, 1, 4})});
  Check(s,
        {s.Add(Op::kRelu, {y}),
         s.Add(Op::kDepthwiseConv2D, {x, s.Constant({1, 1, 1, 4}), s.Input({4})})},
        {"CONV_2D: reference", "RELU: elementwise", "DEPTHWISE_CONV_2D: reference"});
}

TEST_P(Fallback, ASumThatCouldOverflow) {
  Sketch s(random, DataType::kInt8);
  const TensorId bias = s.builder().Indices({INT32_MAX, INT32_MIN});
  Check(s, {s.Add(Op::kFullyConnected, {s.Input({9, 5}), s.Constant({2, 5}), bias})},
        {"FULLY_CONNECTED: reference"});
}

TEST_P(Fallback, AZeroPointForEachChannelExceptInADepthwiseFilter) {
  Sketch s(random, DataType::kInt8);
  const auto weights = [&](const Shape& shape, int axis) {
    return s.builder().Constant<int8_t>(shape, {-128, 127, 40, -7},
                                        {{0.004F, 0.008F}, {3, -20}, axis});
  };
  const TensorId x = s.Input({1, 4, 5, 2});
  Check(s,
        {s.Add(Op::kConv2D, {x, weights({2, 1, 1, 2}, 0)}),
         s.Add(Op::kDepthwiseConv2D, {x, weights({1, 1, 2, 2}, 3)})},
        {"CONV_2D: reference", "DEPTHWISE_CONV_2D: depthwise"});
}

TEST_P(Fallback, ADilationFarWiderThanTheImage) {
  Sketch s(random, DataType::kFloat32);
  const ConvAttributes dilated = {.padding = Padding::kSame, .dilation = {100'000, 100'000}};
  Check(s, {s.Weighted(Op::kConv2D, s.Image(3), {4, {3, 3}}, dilated)}, {"CONV_2D: reference"});
}

TEST_P(Fallback, Int16WithWeightsOfInt16OrWithAZeroPoint) {
  Sketch s(random, DataType::kInt16);
  const auto weights = [&](int32_t zero) {
    return s.builder().Constant<int8_t>({1, 1, 1, 2}, {-128, 127}, {{0.004F}, {zero}});
  };
  const TensorId x = s.Image(2);
  Check(s,
        {s.Add(Op::kConv2D, {x, weights(-3)}), s.Add(Op::kDepthwiseConv2D, {x, weights(5)}),
         s.Add(Op::kFullyConnected, {x, s.Constant({3, 2})}), s.AnyResize(x)},
        {"CONV_2D: reference", "DEPTHWISE_CONV_2D: reference", "FULLY_CONNECTED: reference",
         "RESIZE_BILINEAR: reference"});
}

TEST_P(Fallback, AScaleForEachChannel) {
  Sketch s(random, DataType::kFloat32);
  const Encoding channels = {DataType::kInt8, {{0.02F, 0.05F}, {0, 9}, 1}};
  const TensorId bytes = s.builder().Add(Op::kQuantize, {s.Input({7, 2})}, {}, channels);
  Check(s, {s.Add(Op::kDequantize, {bytes})}, {"QUANTIZE: reference", "DEQUANTIZE: reference"});
}

TEST_P(Fallback, AMeanOverAxesApartOrAnArgMaxOverAnOuterAxis) {
  Sketch s(random, DataType::kUint8);
  const TensorId x = s.Input({3, 4, 5});
  Check(s,
        {s.Add(Op::kMean, {x, s.builder().Indices({0, 2})}),
         s.builder().Add(Op::kArgMax, {x, s.builder().Indices({1})}, {}, {DataType::kInt32})},
        {"MEAN: reference", "ARG_MAX: reference"});
}

TEST_P(Fallback, ASoftmaxWhoseBetaIsNotPositive) {
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Input({2, 9});
  Check(s,
        {s.Add(Op::kSoftmax, {x}, SoftmaxAttributes{0}),
         s.Add(Op::kSoftmax, {x}, SoftmaxAttributes{-40})},
        {"SOFTMAX: reference", "SOFTMAX: reference"});
}

TEST_P(Fallback, EmptyTensors) {
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Input({1, 0, 4, 3});
  const TensorId border = s.Pad(x, {0, 0, 1, 1, 0, 0, 0, 0});
  Check(s, {s.Weighted(Op::kConv2D, border, {5}, {}), s.Weighted(Op::kConv2D, x, {5}, {})},
        {"PAD: reference", "CONV_2D: gemm", "CONV_2D: reference"});
}

}  // namespace
}  // namespace baton::test
