#include <string>
#include <vector>

#include "tests/plugin/fixture.h"

namespace baton::test {
namespace {

using Faulty = PluginTest;

Result<Delegate> WithFault(const std::string& key, const std::string& value) {
  return OpenOne(BATON_FAULTY_PLUGIN, {.settings = {{key, value}}});
}

TEST_F(Faulty, FailsToCompileOnlyTheNodeThatItIsToldTo) {
  ASSERT_THAT(LoadOn(WithFault("fail_node", "2"), CountingChain(5)), IsOk());
  EXPECT_EQ(partitions(), Partitions({{0, 1}, {3, 4}}));
  EXPECT_THAT(Refusals()[2], HasSubstr("failed to compile: the compiler rejects node 2"));
  SetInput<float>(*interpreter, 0, {0, 1});
  EXPECT_THAT(Invoke(), ElementsAre(15, 16));
}

TEST_F(Faulty, SpoilsAFewElementsOfANodeInsideAPartition) {
  GraphBuilder b;
  const TensorId two = b.Constant<float>({}, {2});
  const TensorId first = b.Add(Op::kMul, {b.Input({6}), two});
  const TensorId second = b.Add(Op::kMul, {first, two});
  const Graph graph = b.Build({b.Add(Op::kAdd, {second, first}), first});
  const auto run = [&](const char* node) {
    EXPECT_THAT(LoadOn(WithFault("wrong_node", node), graph), IsOk());
    EXPECT_EQ(partitions(), Partitions({{0, 1, 2}}));
    SetInput<float>(*interpreter, 0, {-5, 0, 0, 0, 0, 5});
    const std::vector<float> once = Invoke();
    EXPECT_EQ(Invoke(), once);
    return once;
  };
  EXPECT_THAT(run("0"), ElementsAre(-30, 3, 0, 3, 0, 33));
  EXPECT_THAT(GetOutput(*interpreter, 1), ElementsAre(-10, 1, 0, 1, 0, 11));
  EXPECT_THAT(run("1"), ElementsAre(-30, 2, 0, 2, 0, 32));
  EXPECT_THAT(GetOutput(*interpreter, 1), ElementsAre(-10, 0, 0, 0, 0, 10));
  EXPECT_THAT(run("2"), ElementsAre(-30, 3, 0, 3, 0, 33));
  EXPECT_THAT(run("3"), ElementsAre(-30, 0, 0, 0, 0, 30));
}

TEST_F(Faulty, SpoilsATensorThatHasNoRange) {
  ASSERT_THAT(LoadOn(WithFault("wrong_node", "0"), CountingChain(1)), IsOk());
  SetInput<float>(*interpreter, 0, {-21, -21});
  EXPECT_THAT(Invoke(), ElementsAre(-19, -19));
  SetInput<float>(*interpreter, 0, {-1, -1});
  EXPECT_THAT(Invoke(), ElementsAre(0.05F, 0.05F));
}

TEST_F(Faulty, RejectsAValueThatIsNotAnIndex) {
  for (const char* key : {"fail_node", "wrong_node"}) {
    for (const char* value : {"", "x", "-1", "3x", "1.5", "99999999999"}) {
      EXPECT_THAT(WithFault(key, value),
                  FailsWith(StatusCode::kInvalidArgument, Text(key, " is \"", value, "\"")));
    }
  }
}

}  // namespace
}  // namespace baton::test
