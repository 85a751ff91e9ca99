#include "baton/explain.h"

#include <string>
#include <utility>
#include <vector>

#include "graph/ops/interpreted.h"
#include "tests/delegation/fixture.h"

namespace baton::test {
namespace {

using ::testing::FieldsAre;
using ::testing::Optional;
using ::testing::SizeIs;

class Explaining : public DelegationTest {
 protected:
  Explanation::Graph entry() const { return Explain(*interpreter).entry; }
};

std::vector<std::string> BackendsOf(const Explanation::Graph& graph) {
  std::vector<std::string> backends;
  for (const Explanation::Node& node : graph.nodes) backends.push_back(node.backend);
  return backends;
}

TEST_F(Explaining, GivesEachNodeItsBackendAndTheRefusalsBeforeIt) {
  Load({CountingChain(5)},
       {Mock({.name = "npu", .accepts = Among({0, 1, 2}), .nodes_per_kernel = 2}),
        Mock({.name = "gpu", .fails_to_compile = Among({3})})});
  EXPECT_THAT(Explain(*interpreter).backends, ElementsAre("npu", "gpu", "cpu"));
  const Explanation::Graph graph = entry();
  EXPECT_THAT(BackendsOf(graph), ElementsAre("npu", "npu", "npu", "cpu", "gpu"));
  EXPECT_THAT(graph.nodes[0].refusals, IsEmpty());
  EXPECT_THAT(graph.nodes[3].refusals,
              ElementsAre(FieldsAre("npu", "npu does not want it"),
                          FieldsAre("gpu", "it failed to compile: error 1002")));
  EXPECT_EQ(graph.nodes[3].partition, std::nullopt);
  EXPECT_EQ(graph.nodes[4].partition, 1);
  EXPECT_EQ(graph.nodes[4].step, 2);
  EXPECT_THAT(graph.partitions, ElementsAre(FieldsAre("npu", ElementsAre(0, 1, 2), 2, 0, 8, 8),
                                            FieldsAre("gpu", ElementsAre(4), 1, 0, 8, 8)));
}

TEST_F(Explaining, CallsANodeConstantIfItIsFoldedPreparedOrUnused) {
  GraphBuilder b;
  const TensorId x = b.Input({2});
  const TensorId folded = b.Add(Op::kNeg, {b.Constant<float>({1}, {1})});
  const TensorId shape = b.Add(Op::kShape, {x}, {}, {DataType::kInt32});
  b.Add(Op::kAbs, {x});
  const TensorId sum = b.Add(Op::kAdd, {x, folded});
  Load({b.Build({sum, shape})}, {Mock()});
  const Explanation::Graph graph = entry();
  EXPECT_THAT(BackendsOf(graph), ElementsAre("constant", "constant", "constant", "mock"));
  EXPECT_THAT(graph.partitions.at(0).nodes, ElementsAre(3));
  EXPECT_TRUE(graph.tensors[folded].constant);
  EXPECT_FALSE(graph.tensors[sum].constant);
}

TEST_F(Explaining, GivesASplitNodeTheLeastPreferredOfItsBackends) {
  // The accelerator cannot have the middle part, which has state.
  GraphBuilder body;
  const TensorId before = body.Add(Op::kNeg, {body.Input({2})});
  const TensorId after = body.Add(Op::kAbs, {body.Add(Op::kAdd, {before, body.Variable({2})})});
  GraphBuilder b;
  const TensorId y = b.Add(Op::kStablehloComposite, {b.Input({2})}, CallAttributes{{1}});
  Load({b.Build({y}), body.Build({after})}, {Mock()});
  const Explanation::Graph graph = entry();
  ASSERT_THAT(BackendsOf(graph), ElementsAre("cpu"));
  EXPECT_THAT(graph.nodes[0].refusals, ElementsAre(FieldsAre("mock", HasSubstr("state"))));
  ASSERT_THAT(graph.partitions, SizeIs(2));
  EXPECT_THAT(graph.partitions[1].nodes, ElementsAre(0));
  EXPECT_THAT(Explain(*interpreter).subgraphs, IsEmpty());
}

TEST_F(Explaining, GivesASplitNodeTheRefusalOfThePartThatComputes) {
  GraphBuilder body;
  const TensorId real = body.Add(Op::kDequantize, {body.Input({2}, Int8(0.1F))}, {}, {});
  const TensorId sum = body.Add(Op::kAdd, {real, body.Variable({2})});
  GraphBuilder b;
  const TensorId x = b.Input({2}, Int8(0.1F));
  const TensorId y = b.Add(Op::kStablehloComposite, {x}, CallAttributes{{1}}, {});
  Load({b.Build({y}), body.Build({sum})}, {Mock({.accepts = Among({})})});
  EXPECT_THAT(entry().nodes[0].refusals, ElementsAre(FieldsAre("mock", HasSubstr("state"))));
}

TEST_F(Explaining, CountsArithmeticAtThePresentShapes) {
  GraphBuilder b;
  const TensorId weights = b.Constant({3, 4}, std::vector<float>(12));
  const TensorId y = b.Add(Op::kFullyConnected, {b.Input({1, 4}), weights, kNoTensor});
  Load({b.Build({y})}, {Mock()});
  ASSERT_THAT(interpreter->Resize({{0, {5, 4}}}), IsOk());
  const Explanation::Graph graph = entry();
  EXPECT_EQ(graph.nodes[0].multiply_accumulates, 60);
  EXPECT_THAT(graph.tensors[y].shape, Optional(ElementsAre(5, 3)));
  EXPECT_THAT(graph.partitions, ElementsAre(FieldsAre("mock", ElementsAre(0), 1, 60, 80, 60)));
}

TEST_F(Explaining, LaysOutTheArena) {
  Load({CountingChain(3)}, {Mock({.accepts = Among({0, 2})})});
  const Explanation::Graph graph = entry();
  const auto output_of = [&](int node) { return graph.nodes[node].outputs[0]; };
  // The CPU's node works in place.
  EXPECT_THAT(graph.blocks,
              ElementsAre(FieldsAre(0, 8, 0, 2, graph.inputs),
                          FieldsAre(64, 8, 0, 2, ElementsAre(output_of(0), output_of(1))),
                          FieldsAre(128, 8, 2, 2, graph.outputs)));
  EXPECT_EQ(graph.arena_bytes, 136);
}

// Its node 1 has a shape that depends on data, and its node 2 passes that to graph 1 or 2.
Graph BranchingOnDynamicShapes() {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kNeg, {b.Input({2})});
  const TensorId y = b.Add(Op::kReshape, {x, b.Input({1}, {DataType::kInt32})});
  return b.Build(
      {b.Add(Op::kIf, {b.Input({1}, {DataType::kBool}), y}, CallAttributes{{2, 1}}, {})});
}

TEST_F(Explaining, FollowsCallsAndExplainsEachGraphOnce) {
  const auto branching = [](std::vector<int> callees) {
    GraphBuilder b;
    const TensorId x = b.Input({2});
    const TensorId condition =
        b.Add(Op::kLess, {b.Add(Op::kSum, {x, b.Indices({0})}), b.Constant<float>({1}, {0})}, {},
              {DataType::kBool});
    return b.Build({b.Add(Op::kIf, {condition, x}, CallAttributes{std::move(callees)}, {})});
  };
  Load({branching({3, 3}), CountingChain(1), CountingChain(2), branching({2, 2})}, {Mock()});
  const Explanation explanation = Explain(*interpreter);
  EXPECT_THAT(explanation.entry.nodes[2].calls, ElementsAre(3, 3));
  ASSERT_THAT(explanation.subgraphs, SizeIs(2));
  EXPECT_EQ(explanation.subgraphs[0].index, 2);
  EXPECT_THAT(BackendsOf(explanation.subgraphs[0]), ElementsAre("mock", "mock"));
  EXPECT_THAT(BackendsOf(explanation.subgraphs[1]), ElementsAre("mock", "mock", "cpu"));
  EXPECT_THAT(ToText(explanation), HasSubstr("\nSubgraph 2 has 2 nodes, 1 partition and"));
}

TEST_F(Explaining, SpeaksOfTheSelectedSignature) {
  ASSERT_OK_AND_ASSIGN(model, MakeModel(Module{{CountingChain(1), CountingChain(3)}, {{"b", 1}}}));
  ASSERT_OK_AND_ASSIGN(interpreter, Interpreter::Create(*model, {.signature = "b"}));
  EXPECT_EQ(entry().index, 1);
  EXPECT_THAT(BackendsOf(entry()), ElementsAre("cpu", "cpu", "cpu"));
}

TEST_F(Explaining, ClaimsNoShapeThatDependsOnData) {
  Load({BranchingOnDynamicShapes(), CountingChain(1), CountingChain(1)}, {Mock()});
  const Explanation explanation = Explain(*interpreter);
  const Explanation::Node& reshape = explanation.entry.nodes[1];
  EXPECT_THAT(reshape.refusals,
              ElementsAre(FieldsAre("mock", HasSubstr("output 0 depends on data"))));
  EXPECT_EQ(explanation.entry.tensors[reshape.outputs[0]].shape, std::nullopt);
  EXPECT_THAT(BackendsOf(explanation.subgraphs.at(0)), ElementsAre("undecided"));
  EXPECT_THAT(ToText(explanation), HasSubstr("leaves out the arithmetic"));
  EXPECT_THAT(ToText(explanation), HasSubstr("the shapes of its arguments are not known"));
}

TEST_F(Explaining, LeavesNodesUndecidedUntilTheInputsAreResized) {
  GraphBuilder b;
  const TensorId x = b.Input({3});
  Graph graph = b.Build({b.Add(Op::kAdd, {x, b.Constant<float>({2}, {1, 2})})});
  graph.tensors[x].has_open_dimensions = true;
  Load({std::move(graph)}, {Mock()});
  EXPECT_FALSE(entry().prepared);
  EXPECT_THAT(BackendsOf(entry()), ElementsAre("undecided"));
  EXPECT_EQ(entry().tensors[x].shape, std::nullopt);
  EXPECT_THAT(ToText(Explain(*interpreter), true), ::testing::EndsWith("resized first.\n"));
  ASSERT_THAT(interpreter->Resize({{0, {2}}}), IsOk());
  EXPECT_THAT(BackendsOf(entry()), ElementsAre("mock"));
}

TEST_F(Explaining, SummarizesInTextAndGroupsRefusalsByReason) {
  GraphBuilder b;
  const auto dense = [&](TensorId x, int64_t from, int64_t to) {
    const TensorId weights = b.Constant({to, from}, std::vector<float>(to * from));
    return b.Add(Op::kFullyConnected, {x, weights, kNoTensor});
  };
  TensorId x = dense(b.Input({1, 300}), 300, 10);
  for (const Op op : {Op::kAbs, Op::kAbs, Op::kNeg, Op::kTanh, Op::kAbs}) x = b.Add(op, {x});
  Load({b.Build({dense(x, 10, 100)})},
       {Mock({.name = "npu", .accepts = Among({0, 4, 6}), .fails_to_compile = Among({6})})});
  Explanation explanation = Explain(*interpreter);
  explanation.entry.arena_bytes = 3 << 19;
  explanation.entry.nodes[3].name = "minus\x1b[2J";
  explanation.entry.nodes[6].name = "logits";
  const std::string summary = R"(The graph has 7 nodes, 2 partitions and an arena of 1.5 MB.

  Backend  Nodes         Arithmetic
  npu          2  28.6%    3.0 kMAC  75.0%
  cpu          5  71.4%    1.0 kMAC  25.0%

  Partition  Backend  Kernels      In   Out  Nodes
          0  npu            1  1.2 kB  40 B  0
          1  npu            1    40 B  40 B  4

In each run, 1.3 kB cross between backends: 1.2 kB into partitions and 80 B out.

npu refused 5 nodes:

  npu does not want it
    3  ABS  nodes 1-2, 5
    1  NEG  node 3 "minus\x1b[2J"

  it failed to compile: error 1002
    1  FULLY_CONNECTED  node 6 "logits"
)";
  EXPECT_EQ(ToText(explanation), summary);
  EXPECT_EQ(ToText(explanation, true), summary + R"(
[npu Op Support]: FULLY_CONNECTED | True
[npu Op Support]: ABS | False
[npu Op Support]: ABS | False
[npu Op Support]: NEG | False
[npu Op Support]: TANH | True
[npu Op Support]: ABS | False
[npu Op Support]: FULLY_CONNECTED | False
)");
}

TEST_F(Explaining, ShortensLongLists) {
  Load({CountingChain(200)}, {Mock({.accepts = [](int node) { return node % 2 == 0; }})});
  Explanation explanation = Explain(*interpreter);
  EXPECT_THAT(ToText(explanation), HasSubstr("  22\n  and 88 more\n"));
  EXPECT_THAT(ToText(explanation), HasSubstr("nodes 1, 3, 5, 7, 9, 11, 13, 15 and 92 more\n"));
  for (int i = 1; i < 200; i += 2) {
    explanation.entry.nodes[i].refusals[0].reason = std::to_string(i / 4);
  }
  EXPECT_THAT(ToText(explanation), HasSubstr("\n  and 60 nodes with 30 other reasons\n"));
}

TEST_F(Explaining, HandlesAnEmptyGraph) {
  Load({GraphBuilder().Build({})}, {Mock()});
  EXPECT_EQ(ToText(Explain(*interpreter), true),
            "The graph has 0 nodes, 0 partitions and an arena of 0 B.\n");
  EXPECT_EQ(ToJson(Explain(*interpreter)),
            R"({"backends": ["mock", "cpu"], "index": 0, "prepared": true, "arena_bytes": 0, )"
            R"("inputs": [], "outputs": [], "partitions": [], "nodes": [], "tensors": [], )"
            R"("blocks": [], "subgraphs": []})"
            "\n");
}

}  // namespace
}  // namespace baton::test
