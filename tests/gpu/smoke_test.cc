#include "graph/ops/elementwise.h"
#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using GpuSmoke = GpuTest;
BATON_ON_EACH_GPU_ROUTE(GpuSmoke);

TEST_P(GpuSmoke, RunsKernelsThatReadConstantsHalvesAndEachOthersResults) {
  for (Precision precision : {Precision::kFloat32, Precision::kFloat16}) {
    Random random(1);
    Sketch s(random, DataType::kFloat32);
    const TensorId x = s.Input({2, 30, 7});
    const TensorId y = s.Add(Op::kTanh, {s.Add(Op::kMul, {x, s.Constant({7})})});
    const TensorId z = s.Add(Op::kAdd, {y, s.Input({30, 1})}, ArithmeticAttributes{kReluBounds});
    EXPECT_THAT(
        Check(s.Build({s.Add(Op::kSub, {z, y})}), random, {precision}),
        ::testing::ElementsAre(" Delegate/mul 0 -> tanh 1:0", " Delegate/add 2 -> sub 3:1"));
  }
}

}  // namespace
}  // namespace baton::test
