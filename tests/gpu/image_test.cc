#include "graph/ops/image.h"

#include <cstdint>
#include <vector>

#include "tests/gpu/any_tensor.h"
#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::SizeIs;

using GpuImage = GpuTest;
BATON_ON_EACH_GPU_ROUTE(GpuImage);

TEST_P(GpuImage, PoolsGiveTheCpusBytesWithOrWithoutAPadBeforeThem) {
  ForEachSeed(30, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    TensorId x = s.Image(random.Int(1, 9));
    if (random.OneIn(2)) {
      x = s.Pad(x, {0, 0, random.Int(0, 3), random.Int(0, 3), random.Int(0, 3), 1, 0, 0});
    }
    std::vector<TensorId> outputs = {s.AnyPool(Op::kMaxPool2D, x),
                                     s.AnyPool(Op::kAveragePool2D, x)};
    if (s.is_float()) outputs.push_back(s.AnyPool(Op::kL2Pool2D, x));
    Check(s.Build(outputs), random, {.steps = 0});
  });
}

TEST_P(GpuImage, PoolsLeaveOutTheirBordersButNotAPadBeforeThem) {
  ForEachSeed(3, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    const TensorId x = s.Image(random.Int(1, 9));
    const TensorId padded = s.Pad(x, {0, 0, random.Int(0, 2), 1, 1, random.Int(0, 2), 0, 0});
    std::vector<TensorId> outputs;
    for (Op op : {Op::kMaxPool2D, Op::kAveragePool2D}) {
      outputs.insert(outputs.end(), {s.AnyPoolWithBorder(op, x), s.AnyPoolWithBorder(op, padded)});
    }
    Check(s.Build(outputs), random, {.steps = 0});
  });
}

TEST_P(GpuImage, APaddedMaxPoolIsOneKernelThatDoesNotRequantize) {
  Random random(1);
  Sketch s(random, DataType::kInt8);
  const TensorId padded = s.Pad(s.Input({2, 9, 8, 5}), {0, 0, 1, 1, 1, 1, 0, 0});
  const PoolAttributes pool = {.window = {3, 3}, .stride = {2, 2}};
  EXPECT_THAT(
      Check(s.Build({s.builder().Add(Op::kMaxPool2D, {padded}, pool)}), random, {.steps = 0}),
      ElementsAre(" Delegate/pad 0 -> pooling_2d 1:0"));
}

TEST_P(GpuImage, AWindowMayBeFarLargerThanItsImage) {
  Random random(1);
  GraphBuilder b;
  const PoolAttributes pool = {Padding::kSame, {INT32_MAX, INT32_MAX}, {1, INT32_MAX}};
  Check(b.Build({b.Add(Op::kAveragePool2D, {b.Input({1, 3, 4, 2})}, pool)}), random);
}

TEST_P(GpuImage, APoolOverAllOfALargeImageTakesTwoKernels) {
  for (Op op : {Op::kAveragePool2D, Op::kMaxPool2D, Op::kL2Pool2D}) {
    Random random(1);
    Sketch s(random, op == Op::kL2Pool2D ? DataType::kFloat32 : DataType::kUint8);
    const TensorId y =
        s.builder().Add(op, {s.Input({2, 40, 33, 6})}, PoolAttributes{.window = {40, 33}});
    EXPECT_THAT(Check(s.Build({y}), random, {.steps = 0}), SizeIs(2));
  }
}

TEST_P(GpuImage, AChainOfMovesAndPoolsReadsAndWritesHalves) {
  Random random(1);
  Sketch s(random, DataType::kFloat32);
  const TensorId x = s.Add(Op::kMaxPool2D, {s.Input({2, 8, 6, 5})},
                           PoolAttributes{.window = {2, 2}, .stride = {2, 2}});
  const TensorId joined =
      s.Add(Op::kConcatenation, {x, s.Pad(x, {0, 0, 0, 0, 0, 0, 1, 2})}, AxisAttributes{3});
  Check(s.Build({s.AnyResize(joined)}), random, {Precision::kFloat16});
}

TEST_P(GpuImage, ResizesFromTheCpusPositions) {
  ForEachSeed(30, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    const TensorId x = s.Image(random.Int(1, 9));
    const TensorId size = s.builder().Indices({random.Int(1, 30), random.Int(1, 30)});
    const ResizeAttributes resize = {random.OneIn(2), random.OneIn(2)};
    Check(s.Build({s.AnyResize(x), s.builder().Add(Op::kResizeNearestNeighbor, {x, size}, resize)}),
          random, {.steps = 0});
  });
}

}  // namespace
}  // namespace baton::test
