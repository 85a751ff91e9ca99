#include "graph/ops/reduction.h"

#include <limits>
#include <span>
#include <vector>

#include "graph/ops/image.h"
#include "graph/ops/normalization.h"
#include "tests/gpu/any_tensor.h"
#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

class GpuReduction : public GpuTest {
 protected:
  static void CheckOn(const Graph& graph, const std::vector<float>& input,
                      const GpuCheck& check = {}) {
    ASSERT_OK_AND_ASSIGN(Interpreter gpu,
                         MakeInterpreter(graph, {{Gpu(check.precision)}, 1, false}));
    SetInput(gpu, 0, DataType::kFloat32, std::as_bytes(std::span(input)));
    CheckRun(graph, gpu, check);
  }
};
BATON_ON_EACH_GPU_ROUTE(GpuReduction);

TensorId AnyAxesOf(Sketch& s, const Shape& shape) {
  Shape axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (s.random().OneIn(2)) axes.push_back(axis);
  }
  return IndicesOf(s, axes);
}

// Sometimes with an axis that is long enough to be cut into parts.
Shape AnyShapeToFold(Random& random, int least_rank) {
  if (!random.OneIn(3)) return AnyShapeOfRank(random, random.Int(least_rank, 5));
  Shape shape = AnyShapeOfRank(random, random.Int(1, 3));
  shape[random.Int(0, shape.rank() - 1)] = random.Int(1030, 1200);
  return shape;
}

TEST_P(GpuReduction, FoldsAnyAxesIntoTheCpusBytes) {
  ForEachSeed(30, [](Random& random) {
    Sketch s(random);
    const Shape shape = AnyShapeToFold(random, 0);
    const std::vector inputs = {s.Input(shape), AnyAxesOf(s, shape)};
    const ReduceAttributes options = {!random.OneIn(3)};
    std::vector<TensorId> outputs;
    for (Op op : {Op::kMean, Op::kSum, Op::kReduceMax, Op::kReduceMin}) {
      outputs.push_back(s.Add(op, inputs, options));
    }
    // A sum that happens to be near 0 has the rounding errors of its terms.
    Check(s.Build(outputs), random, {.share = 2e-4, .steps = 0});
  });
}

TEST_P(GpuReduction, MultipliesAndFoldsBools) {
  ForEachSeed(10, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Shape shape = {random.Int(1, 2), random.Int(1, 2), random.Int(1, 6)};
    const TensorId axes = AnyAxesOf(s, shape);
    const TensorId truths = b.Input(shape, {DataType::kBool});
    const ReduceAttributes options = {.keep_dims = true};
    Check(s.Build({s.Add(Op::kReduceProd, {s.Input(shape), axes}, options),
                   b.Add(Op::kReduceAny, {truths, axes}, options),
                   b.Add(Op::kReduceAll, {truths, axes}, options)}),
          random);
  });
}

TEST_P(GpuReduction, FoldsNoElementsAsTheCpuDoes) {
  for (DataType type : {DataType::kFloat32, DataType::kInt8}) {
    Random random(1);
    Sketch s(random, type);
    GraphBuilder& b = s.builder();
    const TensorId x = s.Input({2, 0, 3});
    const TensorId truths = b.Input({2, 0, 3}, {DataType::kBool});
    const TensorId axis = b.Indices({1});
    std::vector outputs = {b.Add(Op::kReduceAny, {truths, axis}),
                           b.Add(Op::kReduceAll, {truths, axis})};
    for (Op op : {Op::kMean, Op::kSum, Op::kReduceMax, Op::kReduceMin, Op::kReduceProd}) {
      outputs.push_back(s.Add(op, {x, axis}));
    }
    Check(s.Build(outputs), random, {.share = 0, .steps = 0});
  }
}

TEST_P(GpuReduction, AMeanInHalvesMayHaveASumFarBeyondTheirRange) {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kAbs, {b.Input({1, 100, 100, 3})});
  const Graph graph = b.Build({b.Add(Op::kNeg, {b.Add(Op::kMean, {x, b.Indices({1, 2})})})});
  Random random(1);
  EXPECT_THAT(Check(graph, random, {.precision = Precision::kFloat16, .input_limit = 6e4F}),
              SizeIs(3));
}

TEST_P(GpuReduction, ALongSumStaysAccurate) {
  GraphBuilder b;
  const TensorId mean = b.Add(Op::kMean, {b.Input({300000, 1}), b.Indices({0})});
  CheckOn(b.Build({mean}), std::vector(300000, 0.1F));
}

TEST_P(GpuReduction, FindsTheFirstOfEqualExtremes) {
  ForEachSeed(20, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Shape shape = AnyShapeToFold(random, 1);
    const TensorId x = random.OneIn(4) ? b.Input(shape, {DataType::kBool}) : s.Input(shape);
    const TensorId axis = b.Indices({random.Int(-shape.rank(), shape.rank() - 1)});
    Check(s.Build({b.Add(Op::kArgMax, {x, axis}, {}, {DataType::kInt32}),
                   b.Add(Op::kArgMin, {x, axis}, {}, {DataType::kInt64})}),
          random);
  });
}

TEST_P(GpuReduction, ANanIsAnExtremeOnlyIfItComesFirst) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kLeast = -std::numeric_limits<float>::infinity();
  GraphBuilder b;
  const std::vector inputs = {b.Input({3, 3}), b.Indices({1})};
  CheckOn(b.Build({b.Add(Op::kArgMax, inputs, {}, {DataType::kInt32})}),
          {kNan, 1, 2, 1, kNan, 2, kLeast, kNan, kLeast});
}

TEST_P(GpuReduction, ExtremesAreTheCpusAmongInfinitiesAndNans) {
  using Limits = std::numeric_limits<float>;
  constexpr float kNumbers[] = {-Limits::infinity(), Limits::lowest(),   -1,
                                Limits::max(),       Limits::infinity(), Limits::quiet_NaN()};
  std::vector<float> pairs;
  for (float first : kNumbers) {
    for (float second : kNumbers) pairs.insert(pairs.end(), {first, second});
  }
  GraphBuilder b;
  const TensorId rows = b.Input({std::ssize(pairs) / 2, 2});
  const TensorId image = b.Add(Op::kReshape, {rows, b.Indices({1, -1, 2, 1})});
  std::vector outputs = {b.Add(Op::kMaxPool2D, {image}, PoolAttributes{.window = {1, 2}}),
                         b.Add(Op::kSoftmax, {rows})};
  for (const std::vector<TensorId>& inputs :
       {std::vector{rows, b.Indices({1})}, std::vector{image, b.Indices({2})}}) {
    for (Op op : {Op::kReduceMax, Op::kReduceMin}) outputs.push_back(b.Add(op, inputs));
    for (Op op : {Op::kArgMax, Op::kArgMin}) {
      outputs.push_back(b.Add(op, inputs, {}, {DataType::kInt32}));
    }
  }
  CheckOn(b.Build(outputs), pairs, {.share = 0});
}

TEST_P(GpuReduction, SumsAlongAnAxisInEitherDirection) {
  ForEachSeed(30, [](Random& random) {
    GraphBuilder b;
    const Shape shape = AnyShapeToFold(random, 1);
    const std::vector inputs = {b.Input(shape), b.Indices({random.Int(0, shape.rank() - 1)})};
    Check(b.Build({b.Add(Op::kCumsum, inputs, CumsumAttributes{random.OneIn(2), random.OneIn(2)})}),
          random);
  });
}

TEST_P(GpuReduction, SoftmaxIsStableForAnyLengthAndBeta) {
  ForEachSeed(30, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    const Shape shape = {random.Int(2, 5), random.Pick({1, 3, 21, 64, 65, 1001, 1500})};
    const TensorId x = s.Input(shape);
    const SoftmaxAttributes options = {random.Pick({1.0F, 1.0F, 0.3F, 40.0F, 0.0F, -2.0F})};
    const Encoding chances = s.is_float() ? Encoding() : Int8(1.0F / 256, -128);
    Check(s.Build(
              {s.builder().Add(Op::kSoftmax, {x}, options, chances), s.Add(Op::kLogSoftmax, {x})}),
          random, {.input_limit = random.Pick({3.0F, 1e4F})});
  });
}

TEST_P(GpuReduction, ASoftmaxOfShortRowsIsOneKernel) {
  Random random(1);
  GraphBuilder b;
  EXPECT_THAT(Check(b.Build({b.Add(Op::kSoftmax, {b.Input({2, 9, 64})})}), random), SizeIs(1));
}

TEST_P(GpuReduction, NormalizesByTheChannelsAround) {
  ForEachSeed(12, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    const Shape shape = {2, random.Int(1, 3), random.Pick({random.Int(2, 20), 1100})};
    const TensorId x = s.Input(shape);
    std::vector outputs = {s.Add(Op::kL2Normalization, {x})};
    const LocalResponseAttributes options = {random.Pick({0, 1, 2, 5, INT32_MAX}), 1.5F, 0.2F,
                                             0.75F};
    if (s.is_float() && shape.back() <= 20) {
      outputs.push_back(s.Add(Op::kLocalResponseNormalization, {x}, options));
    }
    Check(s.Build(outputs), random);
  });
}

TEST_P(GpuReduction, NormalizesBatchesAndLayers) {
  Random random(1);
  for (const auto& [type, channels] : {std::pair{DataType::kFloat32, 7},
                                       {DataType::kFloat32, 1100},
                                       {DataType::kFloat32, 1},
                                       {DataType::kInt8, 18}}) {
    Sketch s(random, type);
    const TensorId x = s.Input({2, 3, channels});
    const TensorId multipliers = s.Reals({channels});
    const TensorId offsets = s.Reals({channels});
    Check(s.Build({s.Add(Op::kBatchNorm, {x, multipliers, offsets}),
                   s.Add(Op::kLayerNorm, {x, multipliers, offsets}, LayerNormAttributes{0.1F}),
                   s.Add(Op::kLayerNorm, {x}, LayerNormAttributes{0.1F, false}),
                   s.Add(Op::kL2Normalization, {x}, L2NormAttributes{20})}),
          random);
  }
}

TEST_P(GpuReduction, NormalizesZerosToZeros) {
  GraphBuilder b;
  CheckOn(b.Build({b.Add(Op::kL2Normalization, {b.Input({2, 2})})}), {0, 0, 3e-7F, 4e-7F});
}

TEST_P(GpuReduction, RefusesIntegersThatAFloatMayNotHold) {
  GraphBuilder b;
  const TensorId sum = b.Add(Op::kSum, {b.Input({4}, {DataType::kInt32}), b.Indices({0})});
  EXPECT_THAT(Refusals(b.Build({sum})), HasSubstr("input 0 is int32; the GPU runs SUM on"));
}

}  // namespace
}  // namespace baton::test
