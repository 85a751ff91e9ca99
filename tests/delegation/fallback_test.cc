#include <span>

#include "graph/ops/interpreted.h"
#include "tests/delegation/fixture.h"

namespace baton::test {
namespace {

using enum StatusCode;
using Fallback = DelegationTest;

TEST_F(Fallback, MovesOnlyTheNodesThatFailToCompile) {
  Load({CountingChain(8)}, {Mock({.fails_to_compile = Among({2, 3, 6})})});
  EXPECT_EQ(partitions(), (Partitions{{0, 1}, {4, 5}, {7}}));
  EXPECT_THAT(Invoke(), ElementsAre(36, 36));
  ASSERT_EQ(warnings.size(), 3);
  EXPECT_EQ(warnings[0], "moved node 2 ADD \"t6\" to cpu; mock: it failed to compile: error 1002");
}

TEST_F(Fallback, FindsTheNodeToBlameInLogarithmicallyManyTries) {
  const auto mock = Mock({.fails_to_compile = Among({93})});
  Load({CountingChain(256)}, {mock});
  EXPECT_LE(mock->compilations, 1 + 2 * 8 + 2);
}

TEST_F(Fallback, OffersAFailedNodeToTheNextDelegate) {
  Load({CountingChain(3)}, {Mock({.fails_to_compile = Among({1})}), Mock({.name = "second"})});
  EXPECT_EQ(partitions(), (Partitions{{0}, {1}, {2}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("to second")));
}

TEST_F(Fallback, SplitsAPartitionThatFailsWithNoNodeToBlame) {
  Load({CountingChain(4)}, {Mock({.max_nodes = 3})});
  EXPECT_EQ(partitions(), (Partitions{{0, 1}, {2, 3}}));
  EXPECT_THAT(Invoke(), ElementsAre(10, 10));
}

TEST_F(Fallback, NeverSplitsAGroup) {
  Load({CountingChain(6)}, {Mock({.fails_to_compile = Among({2}), .groups = {{0, 1, 2, 3}}})});
  EXPECT_EQ(partitions(), (Partitions{{4, 5}}));
}

TEST_F(Fallback, GivesUpAGroupThatAnotherNodeInterrupts) {
  Load({CountingChain(4)}, {Mock({.accepts = Among({0, 2, 3}), .groups = {{0, 2}}})});
  EXPECT_EQ(partitions(), (Partitions{{3}}));
  EXPECT_THAT(Invoke(), ElementsAre(10, 10));
}

TEST_F(Fallback, LoadsWithADelegateThatCompilesNothing) {
  Load({CountingChain(20)}, {Mock({.max_nodes = 0})});
  EXPECT_THAT(Invoke(), ElementsAre(210, 210));
  ASSERT_EQ(warnings.size(), 6);
  EXPECT_EQ(warnings.back(), "moved 15 more nodes");
}

TEST_F(Fallback, AFailureInARunIsAnErrorAndTheNextRunUsesTheNextBackend) {
  Load({CountingChain(4)}, {Mock({.accepts = Among({0, 2, 3}), .fails_to_run = Among({3})})});
  const std::span<float> input = interpreter->input(0).data<float>();
  const std::span<float> output = interpreter->output(0).data<float>();
  input[0] = 100;
  EXPECT_THAT(interpreter->Invoke(),
              FailsWith(kBackendFailure,
                        "mock failed to run the 2 nodes from node 2 ADD \"t6\": the device was "
                        "lost; the next run uses the next backend"));
  input[1] = 200;
  ASSERT_THAT(interpreter->Invoke(), IsOk());
  EXPECT_THAT(output, ElementsAre(110, 210));
  EXPECT_EQ(partitions(), (Partitions{{0}}));
  ASSERT_THAT(interpreter->Resize({{0, {1}}}), IsOk());
  EXPECT_THAT(Invoke(), ElementsAre(10));
}

TEST_F(Fallback, PointersHoldThroughOneFailureAfterAnother) {
  Load({CountingChain(1)},
       {Mock({.fails_to_run = Among({0})}), Mock({.fails_to_run = Among({0})})});
  const std::span<float> input = interpreter->input(0).data<float>();
  const std::span<float> output = interpreter->output(0).data<float>();
  EXPECT_FALSE(interpreter->Invoke().ok());
  EXPECT_FALSE(interpreter->Invoke().ok());
  input[0] = 5;
  ASSERT_THAT(interpreter->Invoke(), IsOk());
  EXPECT_THAT(output, ElementsAre(6, 1));
}

TEST_F(Fallback, RecoversFromAFailureInACalledGraph) {
  GraphBuilder b;
  const TensorId condition = b.Input({}, {DataType::kBool});
  Load({b.Build({b.Add(Op::kIf, {condition, b.Input({2})}, CallAttributes{{1, 2}}, {})}),
        CountingChain(1), CountingChain(3)},
       {Mock({.fails_to_run = Among({2})})});
  EXPECT_THAT(interpreter->Invoke(), FailsWith(kBackendFailure, "subgraph 2: mock failed"));
  EXPECT_THAT(Invoke(), ElementsAre(6, 6));
  EXPECT_EQ(partitions(1), (Partitions{{0}}));
}

TEST_F(Fallback, WhenOffListsEachNodeAndItsReason) {
  const Delegate mock = Mock({.accepts = Among({1, 2}), .fails_to_compile = Among({2})});
  EXPECT_THAT(TryToLoad({CountingChain(3)}, {.delegates = {mock}, .allow_fallback = false}),
              FailsWith(kUnimplemented,
                        "fallback is off, but 2 nodes would need it:\n"
                        "  node 0 ADD \"t2\": mock: mock does not want it\n"
                        "  node 2 ADD \"t6\": mock: it failed to compile: error 1002"));
}

TEST_F(Fallback, WhenOffAllowsASecondDelegateButNoFailure) {
  const auto load_with = [&](const Delegate& first) {
    return TryToLoad({CountingChain(2)}, {.delegates = {first, Mock()}, .allow_fallback = false});
  };
  EXPECT_THAT(load_with(Mock({.accepts = Among({0})})), IsOk());
  EXPECT_THAT(load_with(CpuDelegate()), IsOk());
  EXPECT_THAT(load_with(Mock({.fails_to_compile = Among({0})})), FailsWith(kUnimplemented, "1002"));
}

TEST_F(Fallback, WhenOffKeepsAPartitionThatFailsInARun) {
  ASSERT_THAT(TryToLoad({CountingChain(1)}, {.delegates = {Mock({.fails_to_run = Among({0})})},
                                             .allow_fallback = false}),
              IsOk());
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(interpreter->Invoke(), FailsWith(kBackendFailure, "the device was lost"));
  }
}

}  // namespace
}  // namespace baton::test
