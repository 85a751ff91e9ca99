#include <algorithm>

#include "baton/inspect.h"
#include "graph/ops/interpreted.h"
#include "tests/delegation/fixture.h"
#include "tests/support/allocations.h"

namespace baton::test {
namespace {

using enum Op;
using HandOver = DelegationTest;

TEST_F(HandOver, GivesEachNodeToTheFirstDelegateThatAcceptsIt) {
  Load({CountingChain(5)}, {Mock({.accepts = Among({0, 1})}), Mock({.accepts = Among({1, 2, 3})})});
  EXPECT_EQ(partitions(), (Partitions{{0, 1}, {2, 3}}));
  SetInput<float>(*interpreter, 0, {0, 100});
  EXPECT_THAT(Invoke(), ElementsAre(15, 115));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(CountAllocations([&] { ASSERT_TRUE(interpreter->Invoke().ok()); }), 0);
}

TEST_F(HandOver, LeavesNothingForADelegateAfterTheCpu) {
  Load({CountingChain(2)}, {CpuDelegate(), Mock()});
  EXPECT_THAT(partitions(), IsEmpty());
}

TEST_F(HandOver, WarnsOfADelegateThatTakesNothing) {
  Load({CountingChain(2)}, {Mock({.accepts = Among({})})});
  EXPECT_THAT(warnings,
              ElementsAre("mock takes no node; for node 0 ADD \"t2\": mock does not want it"));
}

TEST_F(HandOver, KeepsAnOutputThatIsAlsoConsumedInsideThePartition) {
  GraphBuilder b;
  const TensorId x = b.Input({2});
  const TensorId twice = b.Add(kAdd, {x, x});
  Load({b.Build({b.Add(kMul, {twice, twice}), twice, x})}, {Mock()});
  SetInput<float>(*interpreter, 0, {1, 3});
  EXPECT_THAT(Invoke(), ElementsAre(4, 36));
  EXPECT_THAT(GetOutput(*interpreter, 1), ElementsAre(2, 6));
  EXPECT_EQ(partitions(), (Partitions{{0, 1}}));
}

TEST_F(HandOver, CompilesAgainForNewShapesAndTheValuesThatFollowFromThem) {
  GraphBuilder b;
  const TensorId x = b.Add(kRelu, {b.Input({2})});
  const TensorId size = b.Add(kCast, {b.Add(kShape, {x}, {}, {DataType::kInt32})}, {}, {});
  Load({b.Build({b.Add(kAdd, {x, size})})}, {Mock()});
  EXPECT_EQ(partitions(), (Partitions{{0, 3}}));
  EXPECT_THAT(Invoke(), ElementsAre(2, 2));
  ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
  EXPECT_THAT(Invoke(), ElementsAre(3, 3, 3));
}

TEST_F(HandOver, SharesProgramsBetweenTheInterpretersOfAModel) {
  const auto mock = Mock();
  Load({CountingChain(2)}, {mock});
  ASSERT_OK_AND_ASSIGN(Interpreter other, Interpreter::Create(*model, {{mock}}));
  EXPECT_EQ(mock->compilations, 1);
  interpreter.reset();
  ASSERT_THAT(other.Invoke(), IsOk());
  EXPECT_THAT(GetOutput(other), ElementsAre(3, 3));
}

TEST_F(HandOver, KeepsNodesWhoseShapesDependOnDataOnTheCpu) {
  GraphBuilder b;
  const TensorId found = b.Add(kWhere, {b.Add(kRelu, {b.Input({3})})}, {}, {DataType::kInt64});
  Load({b.Build({b.Add(kCast, {found}, {}, {})})}, {Mock()});
  EXPECT_EQ(partitions(), (Partitions{{0}}));
  SetInput<float>(*interpreter, 0, {1, -1, 1});
  EXPECT_THAT(Invoke(), ElementsAre(0, 2));
}

Graph FirstBelow(float limit) {
  GraphBuilder b;
  const TensorId first = b.Add(kSlice, {b.Input({2}), b.Indices({0}), b.Indices({1})});
  return b.Build({b.Add(kLess, {first, b.Constant<float>({1}, {limit})}, {}, {DataType::kBool})});
}

Graph Looping() {
  GraphBuilder b;
  return b.Build({b.Add(kWhile, {b.Input({2})}, CallAttributes{{1, 2}})});
}

TEST_F(HandOver, ReachesIntoALoop) {
  Load({Looping(), FirstBelow(10), CountingChain(2)}, {Mock()});
  EXPECT_EQ(partitions(1), (Partitions{{0, 1}}));
  EXPECT_EQ(partitions(2), (Partitions{{0, 1}}));
  EXPECT_THAT(Invoke(), ElementsAre(12, 12));
}

TEST_F(HandOver, CompilesNothingDuringALoopWhoseShapesChange) {
  GraphBuilder body;
  const TensorId x = body.Add(kAdd, {body.Input({2}), body.Constant<float>({1}, {1})});
  const auto mock = Mock();
  Load({Looping(), FirstBelow(3), body.Build({body.Add(kConcatenation, {x, x})})}, {mock});
  const int at_load = mock->compilations;
  EXPECT_EQ(Invoke(), std::vector<float>(16, 3));
  EXPECT_EQ(mock->compilations, at_load);
}

TEST_F(HandOver, ReachesIntoBothBranches) {
  GraphBuilder b;
  const TensorId condition = b.Input({}, {DataType::kBool});
  Load({b.Build({b.Add(kIf, {condition, b.Input({2})}, CallAttributes{{1, 2}}, {})}),
        CountingChain(1), CountingChain(3)},
       {Mock()});
  EXPECT_EQ(partitions(1), (Partitions{{0}}));
  EXPECT_EQ(partitions(2), (Partitions{{0, 1, 2}}));
  EXPECT_THAT(Invoke(), ElementsAre(6, 6));
}

// Two layers, each of which adds its variable to its input and keeps the sum.
TEST_F(HandOver, DoesNotBreakAtEachVariableOfAStreamingModel) {
  const auto handle = [](GraphBuilder& b, int id) {
    return b.Add(kVarHandle, {}, HandleAttributes{id}, {DataType::kResource});
  };
  GraphBuilder start;
  GraphBuilder b;
  b.AddWithOutputs(kCallOnce, {}, CallAttributes{{1}}, {});
  TensorId x = b.Input({1});
  for (int id : {0, 1}) {
    start.AddWithOutputs(kAssignVariable, {handle(start, id), start.Constant<float>({1}, {1})}, {},
                         {});
    const TensorId variable = handle(b, id);
    x = b.Add(kAdd, {x, b.Add(kReadVariable, {variable}, {}, {})});
    b.AddWithOutputs(kAssignVariable, {variable, x}, {}, {});
  }
  Load({b.Build({x}), start.Build({})}, {Mock()});
  EXPECT_EQ(partitions(), (Partitions{{3, 7}}));
  SetInput<float>(*interpreter, 0, {1});
  EXPECT_THAT(Invoke(), ElementsAre(3));
  EXPECT_THAT(Invoke(), ElementsAre(6));
}

TEST_F(HandOver, NeverReadsAVariableBeforeTheAssignmentThatComesFirst) {
  GraphBuilder b;
  const TensorId variable = b.Add(kVarHandle, {}, HandleAttributes{0}, {DataType::kResource});
  b.AddWithOutputs(kAssignVariable, {variable, b.Add(kNeg, {b.Input({1})})}, {}, {});
  Load({b.Build({b.Add(kAbs, {b.Add(kReadVariable, {variable}, {}, {})})})}, {Mock()});
  SetInput<float>(*interpreter, 0, {7});
  EXPECT_THAT(Invoke(), ElementsAre(7));
}

TEST_F(HandOver, CanBeCancelledInsideAPartitionAndBetweenTwo) {
  for (int last_to_run : {0, 1}) {
    std::vector<int> ran;
    const auto cancel_once = [&](const Graph& /*partition*/, const Operands& node) {
      ran.push_back(node.node().origins.front());
      if (std::ssize(ran) == last_to_run + 1) interpreter->Cancel();
      return Status();
    };
    Load({CountingChain(4)}, {Mock({.accepts = Among({0, 1, 3}), .after_node = cancel_once})});
    EXPECT_THAT(interpreter->Invoke(), FailsWith(StatusCode::kCancelled, "cancelled"));
    EXPECT_EQ(ran.back(), last_to_run);
    EXPECT_THAT(Invoke(), ElementsAre(10, 10));
    EXPECT_EQ(partitions(), (Partitions{{0, 1}, {3}}));
  }
}

TEST_F(HandOver, ShowsEachPartitionAsANodeOfTheDump) {
  Load({CountingChain(3)}, {Mock({.accepts = Among({1, 2})})});
  const std::string dump = Dump(*interpreter);
  EXPECT_THAT(dump, HasSubstr("has 7 tensors and 4 nodes"));
  EXPECT_THAT(dump, HasSubstr("Node   3 Operator Custom Name MockDelegate\n"
                              "  Input Tensors:[2,3,5]\n"
                              "  Output Tensors:[6]\n"));
}

TEST_F(HandOver, ProfilesEachKernelAndTransfer) {
  Load({CountingChain(4)}, {Mock({.accepts = Among({1, 2, 3}), .nodes_per_kernel = 2})});
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(*interpreter));
  std::vector<std::string> names;
  for (const KernelTime& kernel : kernels) names.push_back(kernel.name);
  ASSERT_THAT(names, ElementsAre("ADD 0", "Transfer/upload", " Delegate/op 1 -> op 2:0",
                                 " Delegate/op 3:1", "Transfer/download"));
  EXPECT_DOUBLE_EQ(kernels[3].microseconds, 3e-6);
}

TEST_F(HandOver, ProfilesAKernelOfALoopOnceWithItsTotal) {
  Load({Looping(), FirstBelow(10), CountingChain(1)}, {Mock()});
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(*interpreter));
  EXPECT_EQ(kernels.front().name, "WHILE 0");
  const auto add = std::ranges::find(kernels, " Delegate/op 0:0 in subgraph 2", &KernelTime::name);
  ASSERT_NE(add, kernels.end());
  EXPECT_NEAR(add->microseconds, 10 * 2e-6, 1e-12);
}

}  // namespace
}  // namespace baton::test
