#include "graph/ops/convolution.h"
#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

// `size` is the output's height and width.
TensorId Transposed(Sketch& s, const Shape& image, const Filter& filter, Size2D size,
                    const ConvAttributes& attributes) {
  // A convolution that nothing reads, for weights and a bias of the right magnitude.
  const TensorId x = s.Input(image);
  const TensorId unread = s.Weighted(Op::kConv2D, x, filter, {.padding = Padding::kSame});
  std::vector<TensorId> inputs = s.Build({}).nodes.back().inputs;
  inputs.push_back(s.builder().Indices({static_cast<int32_t>(image[0]), size.height, size.width,
                                        static_cast<int32_t>(filter.outputs)}));
  return s.builder().Add(Op::kTransposeConv, inputs, attributes, s.builder().encoding(unread));
}

class TransposedConvolution : public Comparison {
 protected:
  static void CheckEachType(const Shape& image, const Filter& filter, Size2D size,
                            const ConvAttributes& attributes) {
    ForEachSeed(1, [&](Random& random) {
      for (DataType type :
           {DataType::kFloat32, DataType::kInt8, DataType::kUint8, DataType::kInt16}) {
        Sketch s(random, type);
        Check(s, {Transposed(s, image, filter, size, attributes)}, {"TRANSPOSE_CONV: phased gemm"});
      }
    });
  }
};
BATON_ON_EACH_KERNEL_SET(TransposedConvolution);

TEST_P(TransposedConvolution, TakesAnyPhasesAndAnyOutputSize) {
  ForEachSeed(160, [](Random& random) {
    Sketch s = random.OneIn(4) ? Sketch(random, DataType::kInt16) : Sketch(random);
    const Size2D stride = {random.Int(1, 4), random.Int(1, 4)};
    const Size2D taps = {stride.height + random.Int(0, 4), stride.width + random.Int(0, 4)};
    const Shape image = {random.Int(1, 2), random.Int(1, 5), random.Int(1, 9), random.Int(1, 9)};
    const auto any_size = [&](int64_t input, int step) {
      return std::max(static_cast<int>(input) * step + random.Pick({0, random.Int(-5, 9)}), 1);
    };
    const Size2D size = {any_size(image[1], stride.height), any_size(image[2], stride.width)};
    const ConvAttributes attributes = {.padding = random.Pick({Padding::kSame, Padding::kValid}),
                                       .stride = stride,
                                       .activation = s.AnyActivation()};
    Check(s, {Transposed(s, image, {s.AnyChannels(), taps}, size, attributes)},
          {"TRANSPOSE_CONV: phased gemm"});
  });
}

TEST_P(TransposedConvolution, CutsALongSignalIntoBandsWhicheverWayItRuns) {
  CheckEachType({1, 701, 1, 100}, {1, {16, 1}}, {5608, 1}, {Padding::kSame, {8, 1}});
  CheckEachType({2, 1, 400, 50}, {3, {1, 4}}, {1, 1600}, {Padding::kValid, {1, 4}});
}

TEST_P(TransposedConvolution, SharesBandsOfRowsAmongThreads) {
  CheckEachType({2, 23, 19, 48}, {5, {3, 3}}, {46, 38}, {Padding::kSame, {2, 2}});
  CheckEachType({1, 33, 40, 16}, {1, {2, 2}}, {66, 80}, {Padding::kSame, {2, 2}});
}

TEST_P(TransposedConvolution, SharesPiecesOfTheWeightsAmongThreads) {
  CheckEachType({1, 3, 1, 200}, {130, {4, 1}}, {8, 1}, {Padding::kValid, {2, 1}});
}

TEST_P(TransposedConvolution, FusesARelu) {
  ForEachSeed(3, [](Random& random) {
    Sketch s(random);
    const TensorId y = Transposed(s, {1, 3, 3, 4}, {5, {2, 2}}, {6, 6}, {.stride = {2, 2}});
    Check(s, {s.builder().Add(Op::kRelu, {y})}, {"TRANSPOSE_CONV RELU: phased gemm"});
  });
}

TEST_P(TransposedConvolution, LeavesPhasesWithoutTapsAndSumsThatCouldOverflow) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kInt8);
    Check(s,
          {Transposed(s, {1, 2, 2, 3}, {2, {1, 1}}, {4, 4}, {.stride = {2, 2}}),
           Transposed(s, {1, 1, 1, 70000}, {1}, {1, 1}, {})},
          {"TRANSPOSE_CONV: reference", "TRANSPOSE_CONV: reference"});
  });
}

}  // namespace
}  // namespace baton::test
