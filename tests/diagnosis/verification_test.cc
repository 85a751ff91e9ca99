#include <chrono>
#include <span>
#include <thread>

#include "graph/ops/interpreted.h"
#include "tests/diagnosis/faults.h"

namespace baton::test {
namespace {

using enum Op;
using Verification = DelegationTest;

TEST_F(Verification, MovesOnlyTheWrongNodeAndSaysSo) {
  Load({CountingChain(4)}, {Mock({.after_node = At(1, AddTo(0, 1))})});
  const std::span<float> input = interpreter->input(0).data<float>();
  input[1] = 100;
  EXPECT_THAT(VerifyDelegates(*interpreter), IsOkAnd(1));
  EXPECT_EQ(partitions(), (Partitions{{0}, {2, 3}}));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr(
                  "moved node 1 ADD \"t4\" to cpu; mock: it failed verification: its output")));
  input[0] = 5;
  EXPECT_THAT(Invoke(), ElementsAre(15, 110));
  EXPECT_THAT(VerifyDelegates(*interpreter), IsOkAnd(0));
}

TEST_F(Verification, ChecksTheBackendThatANodeMovesTo) {
  const auto wrong = At(1, AddTo(0, 1));
  Load({CountingChain(3)}, {Mock({.after_node = wrong}), Mock({.after_node = wrong})});
  EXPECT_THAT(VerifyDelegates(*interpreter), IsOkAnd(2));
  EXPECT_THAT(Invoke(), ElementsAre(6, 6));
}

TEST_F(Verification, FindsOnTheUsersInputWhatSeededDataMisses) {
  const auto overflow = [](const Graph& /*partition*/, const Operands& node) {
    for (float& x : node.output().values<float>()) x = std::min(x, 65504.0F);
  };
  Load({CountingChain(2)}, {Mock({.after_node = At(1, overflow)})});
  EXPECT_THAT(VerifyDelegates(*interpreter, Sample::kInputs), IsOkAnd(0));
  SetInput<float>(*interpreter, 0, {1, 1e5});
  EXPECT_THAT(VerifyDelegates(*interpreter, Sample::kSeeded), IsOkAnd(0));
  EXPECT_THAT(VerifyDelegates(*interpreter, Sample::kInputs), IsOkAnd(1));
}

TEST_F(Verification, WithoutFallbackAWrongNodeIsAnErrorAndNeverRuns) {
  const Delegate mock = Mock({.after_node = At(1, AddTo(0, 1))});
  ASSERT_THAT(TryToLoad({CountingChain(2)}, {.delegates = {mock}, .allow_fallback = false}),
              IsOk());
  EXPECT_THAT(VerifyDelegates(*interpreter), FailsWith(StatusCode::kUnimplemented, "node 1 ADD"));
  EXPECT_THAT(interpreter->Invoke(), FailsWith(StatusCode::kUnimplemented, "node 1 ADD"));
}

TEST_F(Verification, AndTheChoiceOfTheFastestLeaveStateAndOutputsAlone) {
  const auto handle = [](GraphBuilder& b) {
    return b.Add(kVarHandle, {}, HandleAttributes{0}, {DataType::kResource});
  };
  GraphBuilder start;
  start.AddWithOutputs(kAssignVariable, {handle(start), start.Constant<float>({1}, {0})}, {}, {});
  GraphBuilder b;
  b.AddWithOutputs(kCallOnce, {}, CallAttributes{{1}}, {});
  const TensorId variable = handle(b);
  const TensorId total = b.Add(kAdd, {b.Add(kReadVariable, {variable}, {}, {}), b.Input({1})});
  b.AddWithOutputs(kAssignVariable, {variable, total}, {}, {});
  Load({b.Build({total}), start.Build({})}, {Mock()});
  SetInput<float>(*interpreter, 0, {5});
  EXPECT_THAT(Invoke(), ElementsAre(5));
  EXPECT_THAT(VerifyDelegates(*interpreter, Sample::kInputs), IsOkAnd(0));
  EXPECT_THAT(ChooseFastest(*interpreter), IsOk());
  EXPECT_THAT(Diff(*interpreter).status(), IsOk());
  EXPECT_THAT(GetOutput(*interpreter), ElementsAre(5));
  EXPECT_THAT(Invoke(), ElementsAre(10));
}

// The loser sleeps for a thousand times as long as the winner works, so that no load can matter.
Status Dawdle(const Graph& /*partition*/, const Operands& /*node*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return {};
}

using Choice = DelegationTest;

TEST_F(Choice, PrefersTheCpuToASlowerDelegate) {
  Load({CountingChain(1)}, {Mock({.after_node = Dawdle})});
  ASSERT_THAT(ChooseFastest(*interpreter), IsOk());
  EXPECT_THAT(partitions(), IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(Invoke(), ElementsAre(1, 1));
}

TEST_F(Choice, WarnsOfALosersWrongNode) {
  Load({CountingChain(1)}, {Mock({.after_node = At(0, AddTo(0, 1))})});
  ASSERT_THAT(ChooseFastest(*interpreter), IsOk());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("mock is kept from 1 node; for node 0 ADD")));
}

TEST_F(Choice, ListsEachReasonIfNothingCanBeUsed) {
  const Delegate wrong = Mock({.after_node = At(0, AddTo(0, 1))});
  ASSERT_THAT(TryToLoad({CountingChain(1)}, {.delegates = {wrong}, .allow_fallback = false}),
              IsOk());
  EXPECT_THAT(
      ChooseFastest(*interpreter),
      FailsWith(StatusCode::kBackendFailure, "node 0 ADD \"t2\": mock: it failed verification"));
}

TEST_F(Choice, KeepsTheFastestDelegateThatIsRight) {
  const auto slow = Mock({.name = "slow", .after_node = Dawdle});
  const auto wrong = Mock({.name = "wrong", .after_node = At(0, AddTo(0, 1))});
  const auto fast = Mock({.name = "fast"});
  ASSERT_THAT(
      TryToLoad({CountingChain(1)}, {.delegates = {slow, wrong, fast}, .allow_fallback = false}),
      IsOk());
  ASSERT_THAT(ChooseFastest(*interpreter), IsOk());
  const int before = fast->runs;
  EXPECT_THAT(Invoke(), ElementsAre(1, 1));
  EXPECT_EQ(fast->runs, before + 1);
}

}  // namespace
}  // namespace baton::test
