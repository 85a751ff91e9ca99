// Random graphs, on delegates that accept random nodes and fail at random ones.

#include <algorithm>
#include <set>

#include "runtime/model_impl.h"
#include "tests/delegation/fixture.h"
#include "tests/support/random_graph.h"

namespace baton::test {
namespace {

std::vector<int> SomeNodes(Random& random, int nodes, int percent) {
  std::vector<int> chosen;
  for (int node = 0; node < nodes; ++node) {
    if (random.Int(1, 100) <= percent) chosen.push_back(node);
  }
  return chosen;
}

void CopyInputs(const Interpreter& from, const Interpreter& to) {
  for (int i = 0; i < from.input_count(); ++i) {
    std::ranges::copy(from.input(i).bytes(), to.input(i).bytes().begin());
  }
}

// The mock computes as the reference does. So does the CPU on quantized graphs, and on float ones
// the reference takes its place, so that every result can be held to the same bytes.
TEST(DelegationProperty, AlwaysGivesTheCpusResults) {
  int partitions = 0;
  int failed_runs = 0;
  ForEachSeed(150, [&](Random& random) {
    Sketch sketch(random);
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, random.Int(2, 24)));
    SCOPED_TRACE(Describe(graph));
    const int nodes = static_cast<int>(graph.nodes.size());
    const Delegate host = sketch.is_float() ? ReferenceDelegate() : CpuDelegate();
    std::vector<Delegate> delegates;
    std::vector<MockBehaviour> mocks(random.Int(1, 3));
    const bool runs_fail = random.OneIn(4);
    for (MockBehaviour& mock : mocks) {
      mock.accepts = Among(SomeNodes(random, nodes, random.Pick({30, 70, 100})));
      mock.fails_to_compile = Among(SomeNodes(random, nodes, random.Pick({0, 10, 50})));
      mock.fails_to_run = Among(SomeNodes(random, nodes, runs_fail ? 10 : 0));
      if (random.OneIn(4)) mock.max_nodes = random.Int(1, 5);
      delegates.push_back(Mock(mock));
    }
    delegates.push_back(host);

    ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(graph));
    ASSERT_OK_AND_ASSIGN(Interpreter plain, Interpreter::Create(model, {{host}, 1}));
    ASSERT_OK_AND_ASSIGN(Interpreter delegated, Interpreter::Create(model, {delegates, 1}));
    std::set<int> placed;
    for (const std::vector<int>& partition : PartitionsOf(delegated)) {
      placed.insert(partition.begin(), partition.end());
      ++partitions;
    }
    for (const Node& node : Model::Impl::Of(model).module.graphs.front().nodes) {
      const int index = node.origins.front();
      const bool has_taker = std::ranges::any_of(mocks, [&](const MockBehaviour& mock) {
        return mock.accepts(index) && !mock.fails_to_compile(index);
      });
      EXPECT_EQ(placed.contains(index), has_taker) << "node " << index;
    }

    FillElements(random, plain.input(0).type(), plain.input(0).bytes());
    CopyInputs(plain, delegated);
    ASSERT_THAT(plain.Invoke(), IsOk());
    for (int failures = 0; !delegated.Invoke().ok(); ++failures, ++failed_runs) {
      ASSERT_TRUE(runs_fail && failures < nodes * std::ssize(mocks));
    }
    for (int i = 0; i < plain.output_count(); ++i) {
      EXPECT_TRUE(std::ranges::equal(delegated.output(i).bytes(), plain.output(i).bytes())) << i;
    }
  });
  EXPECT_GT(partitions, 300);
  EXPECT_GT(failed_runs, 10);
}

}  // namespace
}  // namespace baton::test
