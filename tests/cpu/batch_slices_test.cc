#include "baton/inspect.h"
#include "graph/ops/image.h"
#include "graph/ops/reduction.h"
#include "kernels/cpu/cpu_backend.h"
#include "tests/cpu/comparison.h"
#include "tests/support/runner.h"

namespace baton::test {
namespace {

constexpr int64_t kTinyCacheBytes = 8 << 10;
constexpr ConvAttributes kKeepsSize = {.padding = Padding::kSame};

class BatchSlices : public Comparison {
 protected:
  static TensorId Convolve(Sketch& s, TensorId x, int64_t outputs) {
    return s.Weighted(Op::kConv2D, x, {outputs}, {});
  }

  static Interpreter OnCpu(const Graph& graph) {
    return *MakeInterpreter(graph, {{cpu::MakeBackend(set(), kTinyCacheBytes)}, 1});
  }

  static Graph WideInTheMiddle(int64_t batch) {
    Random random(0);
    Sketch s(random, DataType::kFloat32);
    const TensorId wide = Convolve(s, s.Input({batch, 8, 8, 1}), 64);
    return s.Build({Convolve(s, s.Add(Op::kMul, {wide, wide}), 1)});
  }
};
BATON_ON_EACH_KERNEL_SET(BatchSlices);

TEST_P(BatchSlices, HoldOneImageBetweenTheNodes) {
  constexpr int64_t kWideBytes = 8 * 8 * 64 * sizeof(float);
  EXPECT_LT(GetStatistics(OnCpu(WideInTheMiddle(10))).arena_bytes, 3 * kWideBytes);
}

TEST_P(BatchSlices, AreProfiledKernelByKernelForTheWholeBatch) {
  Interpreter cpu = OnCpu(WideInTheMiddle(10));
  const Result<std::vector<KernelTime>> profile = Profile(cpu);
  ASSERT_TRUE(profile.ok());
  ASSERT_EQ(std::ssize(*profile), 3);
  EXPECT_EQ(profile->front().multiply_accumulates, 10 * 8 * 8 * 64);
}

// One thread takes an image at a time, and three take both. A depthwise convolution sums in another
// order with a residual, which it must therefore take in both cases or in neither.
TEST_P(BatchSlices, FuseAlikeOnAnyThreads) {
  for (const bool shared : {false, true}) {
    Random random(0);
    Sketch s(random, DataType::kFloat32);
    const TensorId x = Convolve(s, s.Input({2, 6, 6, 4}), 16);
    const TensorId y = s.Weighted(Op::kDepthwiseConv2D, x, {16, {3, 3}}, kKeepsSize);
    const TensorId other = shared ? s.Constant({1, 6, 6, 16}) : s.Add(Op::kSoftmax, {x});
    Compare(s, {s.Add(Op::kAdd, {y, other})}, kTinyCacheBytes);
  }
}

// Each node in the middle either works within an image or, by a narrow margin, does not.
TEST_P(BatchSlices, GiveTheResultsOfTheWholeBatch) {
  ForEachSeed(40, [](Random& random) {
    Sketch s(random);
    const int batch = random.Pick({2, 3, 4, 6});
    const TensorId input = s.Input({batch, random.Int(6, 14), random.Int(12, 20), 4});
    const TensorId first = Convolve(s, input, 16);
    TensorId x = s.Weighted(Op::kDepthwiseConv2D, first, {16, {3, 3}}, kKeepsSize);
    const auto mean = [&](const std::vector<int32_t>& axes) {
      return s.Add(Op::kMean, {x, s.builder().Indices(axes)}, ReduceAttributes{.keep_dims = true});
    };
    switch (random.Int(0, 7)) {
      case 0:
        x = s.Add(Op::kMul, {x, mean({1, 2})});
        break;
      case 1:
        x = s.Add(Op::kAdd, {x, mean({0})});
        break;
      case 2:
        x = s.Add(Op::kAdd, {x, s.Constant({random.Pick({1, batch}), 1, 1, 16})});
        break;
      case 3:
        x = s.Add(Op::kConcatenation, {x, first}, AxisAttributes{.axis = random.Int(0, 3)});
        break;
      case 4:
        x = s.Pad(x, {random.Int(0, 1), 0, 1, 0, 0, 0, 0, 0});
        break;
      case 5:
        x = s.AnyPool(Op::kMaxPool2D, x);
        break;
      case 6:
        x = s.AnyResize(x);
        break;
      default:
        x = s.Add(Op::kAdd, {x, s.Input(s.shape(x))});
    }
    std::vector outputs = {Convolve(s, Convolve(s, x, 16), batch)};
    if (random.OneIn(2)) outputs.push_back(first);
    Compare(s, outputs, kTinyCacheBytes);
  });
}

}  // namespace
}  // namespace baton::test
