// Whole graphs, where fusions, views and steps that write over their inputs meet.

#include "tests/support/random_graph.h"

#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

using RandomGraph = Comparison;
BATON_ON_EACH_KERNEL_SET(RandomGraph);

TEST_P(RandomGraph, MatchesTheReference) {
  int64_t nodes = 0;
  int64_t steps = 0;
  ForEachSeed(50, [&](Random& random) {
    Sketch s(random);
    const int size = random.Int(3, 12);
    nodes += size;
    steps += std::ssize(Compare(s, GrowRandomGraph(s, size)));
  });
  EXPECT_LT(steps, nodes) << "nothing was fused";
}

}  // namespace
}  // namespace baton::test
