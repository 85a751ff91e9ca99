#include "graph/ops/image.h"

#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Op EitherPool(Random& random) { return random.Pick({Op::kMaxPool2D, Op::kAveragePool2D}); }

Graph GlobalPool(Op op, Size2D size, int64_t channels, const Encoding& from, const Encoding& to) {
  GraphBuilder builder;
  const TensorId x = builder.Input({1, size.height, size.width, channels}, from);
  return builder.Build({builder.Add(op, {x}, PoolAttributes{.window = size}, to)});
}

TEST(HtpImage, PaddingAndBordersTakeNoPartInAPool) {
  ForEachSeed(60, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Op op = EitherPool(random);
    const TensorId x = sketch.Image(random.OneIn(8) ? random.Int(128, 300) : sketch.AnyChannels());
    const TensorId y = random.OneIn(2) ? sketch.AnyPool(op, x) : sketch.AnyPoolWithBorder(op, x);
    const bool is_exact = op == Op::kMaxPool2D && sketch.type() != DataType::kInt16;
    CheckOnHtp(sketch.Build({y}), random, is_exact ? 0 : 1);
  });
}

TEST(HtpImage, AnAverageOnTheEdgeHasFewerTerms) {
  GraphBuilder builder;
  const TensorId x = builder.Input({1, 1, 4, 1}, Uint8(1, 10));
  const Graph graph =
      builder.Build({builder.Add(Op::kAveragePool2D, {x}, PoolAttributes{Padding::kSame, {3, 3}})});
  ASSERT_OK_AND_ASSIGN(Interpreter htp, MakeInterpreter(graph, {{*HtpDelegate()}, 1, false}));
  SetInput<uint8_t>(htp, 0, {20, 40, 90, 0});
  ASSERT_THAT(htp.Invoke(), IsOk());
  EXPECT_THAT(GetOutput<uint8_t>(htp), ElementsAre(30, 50, 43, 45));
}

TEST(HtpImage, APadBeforeAPoolDoesTakePart) {
  ForEachSeed(10, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const TensorId x = sketch.Pad(sketch.Image(sketch.AnyChannels()), {0, 0, 1, 2, 2, 1, 0, 0});
    CheckOnHtp(sketch.Build({sketch.AnyPool(EitherPool(random), x)}), random);
  });
}

TEST(HtpImage, LargeWindowsSlideToo) {
  ForEachSeed(6, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const TensorId x = sketch.Input({random.Int(1, 2), 50, 45, random.Int(1, 10)});
    const PoolAttributes pool = {random.Pick({Padding::kSame, Padding::kValid}),
                                 {random.Int(33, 50), random.Int(33, 45)},
                                 {random.Int(7, 20), random.Int(7, 20)},
                                 sketch.AnyActivation()};
    CheckOnHtp(sketch.Build({sketch.Add(EitherPool(random), {x}, pool)}), random);
  });
}

TEST(HtpImage, AWindowMayBeFarLargerThanItsImage) {
  Random random(1);
  for (Op op : {Op::kMaxPool2D, Op::kAveragePool2D}) {
    Sketch sketch(random, DataType::kInt8);
    const PoolAttributes pool = {Padding::kSame, {INT32_MAX, INT32_MAX}};
    CheckOnHtp(sketch.Build({sketch.Add(op, {sketch.Input({1, 3, 4, 5})}, pool)}), random);
  }
}

TEST(HtpImage, AnAveragesSumMayPass32Bits) {
  Random random(1);
  // Every element is above the zero point, by 32,768 on average.
  const Encoding positive = {DataType::kInt16, {{1}, {-32768}}};
  for (Size2D size : {Size2D{300, 300}, Size2D{2, 70000}}) {
    CheckOnHtp(GlobalPool(Op::kAveragePool2D, size, 1, positive, Int16(2)), random);
  }
}

TEST(HtpImage, AGlobalPoolNeedNotFitInVtcm) {
  for (Op op : {Op::kMaxPool2D, Op::kAveragePool2D}) {
    EXPECT_THAT(HtpRefusals(GlobalPool(op, {1100, 1100}, 1, Int8(1), Int8(1)), {1 << 20}),
                IsEmpty());
  }
}

TEST(HtpImage, BilinearResizeFollowsEachConvention) {
  ForEachSeed(30, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const TensorId x = sketch.Image(random.OneIn(10) ? 300 : sketch.AnyChannels());
    const TensorId size = sketch.builder().Indices({random.Int(1, 24), random.Int(1, 24)});
    const auto resize = random.Pick<ResizeAttributes>({{}, {true, false}, {false, true}});
    CheckOnHtp(sketch.Build({sketch.Add(Op::kResizeBilinear, {x, size}, resize)}), random);
  });
}

TEST(HtpImage, AResizeWritesItsPartOfAConcatenation) {
  Random random(1);
  Sketch sketch(random, DataType::kInt8);
  GraphBuilder& builder = sketch.builder();
  const TensorId x = sketch.Input({1, 3, 4, 20});
  const TensorId resized = builder.Add(Op::kResizeBilinear, {x, builder.Indices({7, 9})});
  const TensorId other = builder.Input({1, 7, 9, 5}, builder.encoding(x));
  CheckOnHtp(sketch.Build({builder.Add(Op::kConcatenation, {other, resized}, AxisAttributes{3})}),
             random);
}

TEST(HtpImage, RefusesAnAxisThatIsTooLongToList) {
  constexpr int32_t kWidth = (1 << 22) + 1;
  for (Op op :
       {Op::kAveragePool2D, Op::kMaxPool2D, Op::kResizeBilinear, Op::kResizeNearestNeighbor}) {
    GraphBuilder b;
    const TensorId x = b.Input({1, 1, kWidth, 1}, Int8(1));
    const TensorId y = op == Op::kAveragePool2D || op == Op::kMaxPool2D
                           ? b.Add(op, {x}, PoolAttributes{Padding::kSame, {1, 3}})
                           : b.Add(op, {x, b.Indices({1, kWidth})});
    EXPECT_THAT(HtpRefusals(b.Build({y})), HasSubstr("htp's limit is 4194304 along an axis"));
  }
}

TEST(HtpImage, RefusesAnOutputWhoseScaleIsTooSmall) {
  EXPECT_THAT(HtpRefusals(GlobalPool(Op::kAveragePool2D, {2, 2}, 1, Int8(1), Int8(1e-6F))),
              AllOf(HasSubstr("input 0's scale over the output's"),
                    HasSubstr("give the output a larger scale")));
  GraphBuilder builder;
  const std::vector inputs = {builder.Input({1, 2, 2, 1}, Int16(1)), builder.Indices({3, 3})};
  EXPECT_THAT(
      HtpRefusals(builder.Build({builder.Add(Op::kResizeBilinear, inputs, {}, Int16(1e-3F))})),
      HasSubstr("the interpolation's terms reach"));
}

}  // namespace
}  // namespace baton::test
