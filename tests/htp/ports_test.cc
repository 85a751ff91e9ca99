#include <limits>

#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

TEST(HtpPorts, QuantizeAndDequantizeAsTheReferenceDoes) {
  ForEachSeed(12, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    GraphBuilder& b = sketch.builder();
    const TensorId stored = sketch.Add(Op::kQuantize, {b.Input({3, random.Int(1, 300)})});
    const TensorId flat = b.Add(Op::kReshape, {stored, b.Indices({-1})});
    CheckOnHtp(b.Build({stored, b.Add(Op::kDequantize, {flat}, {}, {})}), random, /*steps=*/0);
  });
}

TEST(HtpPorts, RoundTiesToEvenAndSaturate) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kQuantize, {b.Input({7})}, {}, Int8(0.5F, 1))});
  ASSERT_OK_AND_ASSIGN(Interpreter htp, MakeInterpreter(graph, {{*HtpDelegate()}, 1, false}));
  SetInput<float>(htp, 0, {0.25F, 0.75F, -0.75F, 1e30F, kInfinity, -kInfinity, kInfinity * 0});
  ASSERT_THAT(htp.Invoke(), IsOk());
  EXPECT_THAT(GetOutput<int8_t>(htp), ::testing::ElementsAre(1, 3, -1, 127, 127, -128, -128));
}

}  // namespace
}  // namespace baton::test
