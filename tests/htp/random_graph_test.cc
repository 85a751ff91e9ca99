#include <map>
#include <vector>

#include <gtest/gtest.h>

#include "backend/accelerator.h"
#include "baton/diagnosis.h"
#include "baton/explain.h"
#include "graph/excerpt.h"
#include "tests/htp/fixture.h"
#include "tests/htp/quantized_graph.h"

namespace baton::test {
namespace {

// Any of the accepted groups, even some that no order of the graph would put in one partition.
std::vector<int> AnyGroups(const std::vector<Verdict>& verdicts, Random& random) {
  std::vector<int> nodes;
  std::map<int, bool> chosen;
  for (int node = 0; node < std::ssize(verdicts); ++node) {
    if (!verdicts[node].refusal.empty()) continue;
    if (chosen.emplace(verdicts[node].group, !random.OneIn(3)).first->second) nodes.push_back(node);
  }
  return nodes;
}

void ExpectAnyGroupsToCompile(const Graph& graph, const Accelerator& htp, Random& random) {
  const std::vector<Verdict> verdicts = htp.Validate(graph);
  const TensorTable tensors = MakeTensorTable(graph);
  const std::vector<int> uses = CountUses(graph);
  for (int trial = 0; trial < 3; ++trial) {
    const std::vector<int> nodes = AnyGroups(verdicts, random);
    if (nodes.empty()) continue;
    ASSERT_OK_AND_ASSIGN(const Excerpt excerpt, Excerpt::Of({graph, tensors, uses}, nodes));
    EXPECT_THAT(htp.Compile(excerpt.graph, [](LogLevel, std::string_view) {}).status(), IsOk())
        << ::testing::PrintToString(nodes);
  }
}

TEST(HtpRandomGraphs, AreMostlyAcceptedAndThenCompileAndAreRight) {
  int64_t nodes = 0;
  int64_t accepted = 0;
  ForEachSeed(100, [&](Random& random) {
    const Graph graph = AnyQuantizedGraph(random);
    SCOPED_TRACE(Describe(graph));
    ASSERT_OK_AND_ASSIGN(const Delegate htp, HtpDelegate({.settings = {{"vtcm_mb", "1"}}}));
    ExpectAnyGroupsToCompile(graph, dynamic_cast<const Accelerator&>(*htp), random);

    const Logger log = [](LogLevel, std::string_view message) {
      EXPECT_THAT(message, ::testing::Not(::testing::HasSubstr("failed to compile")));
    };
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter,
                         MakeInterpreter(graph, {.delegates = {htp}, .threads = 1, .log = log}));
    const Explanation explanation = Explain(interpreter);
    for (const Explanation::Node& node : explanation.entry.nodes) {
      ++nodes;
      if (node.backend == "htp") ++accepted;
    }
    ASSERT_OK_AND_ASSIGN(const DiffReport report, Diff(interpreter));
    for (const Difference& difference : report.differences) ADD_FAILURE() << difference.description;
  });
  EXPECT_GE(accepted, nodes * 9 / 10);
  RecordProperty("accepted", Text(accepted, " of ", nodes, " nodes"));
}

}  // namespace
}  // namespace baton::test
