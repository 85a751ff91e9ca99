#include "graph/ops/reduction.h"

#include <cmath>
#include <string>
#include <vector>

#include "graph/ops/normalization.h"
#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Shape AnyShapeToFold(Random& random, int least_rank) {
  const int rank = random.Int(least_rank, random.OneIn(3) ? kMaxRank : 4);
  Shape shape;
  while (shape.rank() < rank) shape.push_back(random.Int(1, rank > 4 ? 3 : 6));
  if (rank > 0) shape[random.OneIn(2) ? rank - 1 : random.Int(0, rank - 1)] = random.Int(1, 70);
  return shape;
}

// The same encoding with steps `factor` times as large.
Encoding Coarser(Encoding encoding, double factor) {
  encoding.quantization.scales.front() *= static_cast<float>(factor);
  return encoding;
}

// Every reduction of `x`, each with steps that suit its results.
std::vector<TensorId> AllReductions(Sketch& sketch, TensorId x, const std::vector<int32_t>& axes) {
  GraphBuilder& b = sketch.builder();
  const Shape shape = sketch.shape(x);
  double count = 1;
  for (int32_t axis : axes) count *= static_cast<double>(shape[axis]);
  const std::vector inputs = {x, b.Indices(axes)};
  const ReduceAttributes options = {sketch.random().OneIn(2)};
  std::vector outputs = {sketch.Add(Op::kMean, inputs, options),
                         b.Add(Op::kSum, inputs, options, Coarser(b.encoding(x), std::sqrt(count))),
                         sketch.Add(Op::kReduceMax, inputs, options),
                         b.Add(Op::kReduceMin, inputs, options)};
  if (axes.empty()) return outputs;
  const TensorId axis = b.Indices({axes.back()});
  outputs.push_back(b.Add(Op::kArgMax, {x, axis}, {}, {DataType::kInt32}));
  outputs.push_back(b.Add(Op::kArgMin, {x, axis}, {}, {DataType::kInt64}));
  return outputs;
}

template <typename Out, typename In>
std::vector<Out> ResultOnHtp(const Graph& graph, const std::vector<In>& input) {
  Result<Interpreter> htp = MakeInterpreter(graph, {{*HtpDelegate()}, 1, false});
  EXPECT_THAT(htp.status(), IsOk());
  if (!htp.ok()) return {};
  SetInput(*htp, 0, input);
  EXPECT_THAT(htp->Invoke(), IsOk());
  return GetOutput<Out>(*htp);
}

TEST(HtpReduction, FoldsAnyAxes) {
  ForEachSeed(30, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Shape shape = AnyShapeToFold(random, 0);
    std::vector<int32_t> axes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (random.OneIn(2)) axes.push_back(axis);
    }
    CheckOnHtp(sketch.Build(AllReductions(sketch, sketch.Input(shape), axes)), random);
  });
}

TEST(HtpReduction, FoldsLongAxesInStages) {
  Random random(1);
  for (const Shape& shape : {Shape{2, 70001, 1}, Shape{1, 1024, 130}, Shape{1, 23456, 3}}) {
    Sketch sketch(random, AnyQuantizedType(random));
    CheckOnHtp(sketch.Build(AllReductions(sketch, sketch.Input(shape), {1})), random);
  }
}

TEST(HtpReduction, SumsBeyond32BitsExactly) {
  constexpr int kCount = 1 << 19;
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kMean, {b.Input({kCount}, Int16(1)), b.Indices({0})})});
  EXPECT_THAT(ResultOnHtp<int16_t>(graph, std::vector<int16_t>(kCount, -32767)),
              ElementsAre(-32767));
}

TEST(HtpReduction, RoundsAMeanHalfwayToEven) {
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kMean, {b.Input({3, 2}, Int8(1)), b.Indices({1})})});
  EXPECT_THAT((ResultOnHtp<int8_t, int8_t>(graph, {0, 1, 1, 2, -128, -127})),
              ElementsAre(0, 2, -128));
}

TEST(HtpSoftmax, FollowsTheReferenceAtAnyTemperature) {
  ForEachSeed(30, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    GraphBuilder& b = sketch.builder();
    const TensorId x = sketch.Input(random.OneIn(8) ? Shape{2, 9000} : AnyShapeToFold(random, 1));
    const SoftmaxAttributes options = {random.Pick({1.0F, 1.0F, 0.1F, 7.0F, 300.0F, 0.0F, -2.0F})};
    const Encoding shares =
        random.Pick({Int8(0x1p-8F, -128), Uint8(0.001F, 3), Int16(0x1p-15F), Int16(1e-7F)});
    const Encoding logs = random.Pick({Int8(0x1p-4F, 127), Uint8(0.01F, 255), Int16(3e-4F)});
    CheckOnHtp(
        b.Build({b.Add(Op::kSoftmax, {x}, options, shares), b.Add(Op::kLogSoftmax, {x}, {}, logs)}),
        random);
  });
}

TEST(HtpSoftmax, SharesOneAmongItsRow) {
  GraphBuilder b;
  const TensorId x = b.Input({2, 3}, Int8(std::log(2.0F)));
  const Graph graph = b.Build({b.Add(Op::kSoftmax, {x}, {}, Int16(0x1p-15F))});
  EXPECT_THAT((ResultOnHtp<int16_t, int8_t>(graph, {5, 6, 5, -128, 127, 0})),
              ElementsAre(8192, 16384, 8192, 0, 32767, 0));
}

TEST(HtpNormalization, FollowsTheReferenceWithEveryOption) {
  ForEachSeed(30, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    GraphBuilder& b = sketch.builder();
    const Shape shape = random.OneIn(8) ? Shape{2, 5000} : AnyShapeToFold(random, 1);
    const TensorId x = sketch.Input(shape);
    L2NormAttributes l2;
    if (random.OneIn(2)) l2.least_norm = random.Pick({0.0F, 1e-12F, 6.0F});
    const LayerNormAttributes layer = {random.Pick({1e-5F, 1e-3F, 2.0F}), !random.OneIn(3)};
    const auto maybe = [&] { return random.OneIn(3) ? kNoTensor : sketch.Reals({shape.back()}); };
    CheckOnHtp(b.Build({b.Add(Op::kL2Normalization, {x}, l2, Coarser(sketch.AnyEncoding(), 0.25)),
                        sketch.Add(Op::kLayerNorm, {x, maybe(), maybe()}, layer)}),
               random);
  });
}

TEST(HtpNormalization, ScalesTheShortestAndTheLongestRowsToOne) {
  GraphBuilder b;
  const TensorId x = b.Input({4, 2}, Int16(0.1F));
  const Graph graph = b.Build({b.Add(Op::kL2Normalization, {x}, {}, Int16(0x1p-15F))});
  EXPECT_THAT((ResultOnHtp<int16_t, int16_t>(graph, {3, -4, 0, 0, -1, 0, -32768, -32768})),
              ElementsAre(19661, -26214, 0, 0, -32768, 0, -23170, -23170));
}

TEST(HtpNormalization, CentresTheLongestRowOfTheWidestElements) {
  constexpr int kCount = 1 << 15;
  GraphBuilder b;
  const Graph graph =
      b.Build({b.Add(Op::kLayerNorm, {b.Input({kCount}, Int16(1))}, {}, Int16(0.01F))});
  std::vector<int16_t> row(kCount, -32768);
  row[0] = 32767;
  // One outlier lies sqrt(count - 1) deviations from the mean, and the others its reciprocal.
  std::vector<int16_t> wanted(kCount, -1);
  wanted[0] = 18102;
  EXPECT_EQ(ResultOnHtp<int16_t>(graph, row), wanted);
}

TEST(HtpReduction, SaysWhatItRefuses) {
  GraphBuilder b;
  const TensorId x = b.Input({3, 2}, Int16(1));
  const TensorId large = b.Constant<float>({2}, {1, 1e9F});
  const std::string refusals = HtpRefusals(b.Build({
      b.Add(Op::kSum, {x, b.Indices({0})}, {}, Int16(1e-6F)),
      b.Add(Op::kSoftmax, {x}, {}, Int16(1e-9F)),
      b.Add(Op::kLayerNorm, {x, b.Input({2})}),
      b.Add(Op::kLayerNorm, {x, large}),
      b.Add(Op::kLayerNorm, {x, kNoTensor, large}),
      b.Add(Op::kLayerNorm, {b.Input({40000}, Int16(1))}),
  }));
  EXPECT_THAT(refusals, HasSubstr("input 0's scale over the output's is 1e+06"));
  EXPECT_THAT(refusals, HasSubstr("output 0 has the scale 1e-09; htp needs at least"));
  EXPECT_THAT(refusals, HasSubstr("htp needs the multipliers to be a constant"));
  EXPECT_THAT(refusals, HasSubstr("multiplier 1 over the output's scale is 1e+09"));
  EXPECT_THAT(refusals, HasSubstr("offset 1 over the output's scale is 1e+09"));
  EXPECT_THAT(refusals, HasSubstr("rows of 40000; htp centres at most 32768 elements of int16"));
}

}  // namespace
}  // namespace baton::test
