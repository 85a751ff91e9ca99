#include "runtime/delegation/partitioner.h"

#include <algorithm>
#include <vector>

#include <gmock/gmock.h>

#include "tests/support/random.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

struct Task {
  int backend;
  std::vector<int> needs = {};
  int group = kNoNode;
};

Staging StageTasks(const std::vector<Task>& tasks) {
  Dependencies dependencies;
  std::vector<Claim> claims;
  for (const Task& task : tasks) {
    dependencies.AddNode();
    for (int earlier : task.needs) dependencies.Require(earlier);
    claims.push_back({task.backend, task.group});
  }
  return FormStages(dependencies, claims);
}

auto StageOf(int backend, const std::vector<int>& nodes) { return FieldsAre(backend, nodes); }

TEST(Partitioner, HasNoStageForAnEmptyGraph) { EXPECT_TRUE(StageTasks({}).stages.empty()); }

TEST(Partitioner, RunsAHostNodeEarlyOrLateSoAsNotToSplitAPartition) {
  EXPECT_THAT(StageTasks({{0}, {kHost}, {kHost, {0}}, {0, {0, 1}}}).stages,
              ElementsAre(StageOf(kHost, {1}), StageOf(0, {0, 3}), StageOf(kHost, {2})));
}

TEST(Partitioner, SplitsWhereAPathLeavesTheAcceleratorAndComesBack) {
  EXPECT_THAT(StageTasks({{0}, {kHost, {0}}, {0, {0, 1}}}).stages,
              ElementsAre(StageOf(0, {0}), StageOf(kHost, {1}), StageOf(0, {2})));
}

TEST(Partitioner, StartsWithTheAcceleratorThatOthersWaitFor) {
  EXPECT_THAT(StageTasks({{0}, {1}, {0, {1}}}).stages,
              ElementsAre(StageOf(1, {1}), StageOf(0, {0, 2})));
}

TEST(Partitioner, HoldsANodeBackToKeepItsGroupWhole) {
  EXPECT_THAT(StageTasks({{0}, {0, {}, 1}, {kHost, {0}}, {0, {1, 2}, 1}}).stages,
              ElementsAre(StageOf(0, {0}), StageOf(kHost, {2}), StageOf(0, {1, 3})));
}

TEST(Partitioner, NamesAGroupThatAnotherNodeHasToInterrupt) {
  EXPECT_EQ(StageTasks({{0}, {0, {0}, 1}, {kHost, {1}}, {0, {2}, 1}}).tangled_group, 1);
}

// No order can have fewer stages of an accelerator than one path enters.
TEST(Partitioner, MakesTheFewestPartitionsOnRandomGraphs) {
  ForEachSeed(300, [](Random& random) {
    std::vector<Task> tasks;
    std::vector<int> entered;
    for (int node = 0, size = random.Int(1, 30); node < size; ++node) {
      Task task = {random.OneIn(3) ? kHost : 0};
      int most = task.backend == 0 ? 1 : 0;
      for (int edges = node == 0 ? 0 : random.Int(0, 2); edges > 0; --edges) {
        const int earlier = task.needs.emplace_back(random.Int(0, node - 1));
        const bool enters = task.backend == 0 && tasks[earlier].backend == kHost;
        most = std::max(most, entered[earlier] + (enters ? 1 : 0));
      }
      tasks.push_back(task);
      entered.push_back(most);
    }

    const std::vector<Stage> stages = StageTasks(tasks).stages;
    EXPECT_EQ(std::ranges::count(stages, 0, &Stage::backend), std::ranges::max(entered));
    std::vector<int> runs(tasks.size());
    for (const Stage& stage : stages) {
      for (int node : stage.nodes) {
        EXPECT_EQ(tasks[node].backend, stage.backend);
        for (int earlier : tasks[node].needs) EXPECT_EQ(runs[earlier], 1);
        ++runs[node];
      }
    }
    EXPECT_THAT(runs, ::testing::Each(1));
  });
}

}  // namespace
}  // namespace baton::test
