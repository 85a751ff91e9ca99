#include "passes/passes.h"

#include "builder/movement.h"
#include "graph/folding_allowance.h"
#include "graph/ops/interpreted.h"
#include "graph/ops/reduce_window.h"
#include "passes/rewrite.h"
#include "tests/support/graph_builder.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using enum Op;
using enum StatusCode;

std::vector<int> Origins(const Graph& graph) {
  std::vector<int> origins;
  origins.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) origins.push_back(node.origins.front());
  return origins;
}

class Passes : public ::testing::Test, protected GraphBuilder {
 protected:
  TensorId Ones(const Shape& shape) {
    return Constant(shape, std::vector<float>(shape.elements(), 1));
  }
  TensorId HalfOne(const Shape& shape) {
    constexpr uint16_t kOne[] = {0x3c00};
    return Constant(shape, {DataType::kFloat16}, std::as_bytes(std::span(kOne)));
  }
  TensorId Widen(TensorId id) { return Add(kDequantize, {id}, {}, {}); }
};

TEST_F(Passes, ReadConstantHalfWeightsInPlaceButNothingElse) {
  const TensorId x = Input({1, 1, 1, 1});
  const TensorId half = HalfOne({1, 1, 1, 1});
  const TensorId matrix = HalfOne({1, 1});
  const TensorId wide = Widen(half);
  const TensorId bias = Widen(HalfOne({1}));
  const TensorId fed = Widen(Input({1, 1}, {DataType::kFloat16}));
  const TensorId bytes = Widen(Constant<int8_t>({1, 1}, {1}, {{1}, {0}}));
  Graph graph = Build({Add(kConv2D, {x, wide, bias}), Add(kDepthwiseConv2D, {x, wide}),
                       Add(kFullyConnected, {x, Widen(matrix)}), Add(kFullyConnected, {x, fed}),
                       Add(kFullyConnected, {x, bytes}), Add(kAdd, {x, wide})});
  ASSERT_THAT(ReadHalfWeightsInPlace(graph), IsOk());

  std::vector<TensorId> weights;
  for (const Node& node : graph.nodes) {
    if (node.op != kDequantize) weights.push_back(node.inputs[1]);
    if (node.op == kConv2D) weights.push_back(node.inputs[2]);
  }
  EXPECT_THAT(weights, ElementsAre(half, bias, half, matrix, fed, bytes, wide));
}

TEST_F(Passes, ReadSparseHalfWeightsInPlace) {
  const TensorId half = HalfOne({1, 1, 1, 1});
  const TensorId x = Input({1, 1, 1, 1});
  Graph graph = Build({Add(kTransposeConv, {x, Widen(Add(kDensify, {half}))})});
  ASSERT_THAT(ReadHalfWeightsInPlace(graph), IsOk());
  EXPECT_THAT(graph.nodes.back().inputs, ElementsAre(x, half));
}

TEST_F(Passes, RemoveWhatNoOutputNeedsAndKeepTheOrder) {
  const TensorId first = Add(kRelu, {Input({1, 1})});
  Add(kRelu, {Add(kRelu6, {first})});
  Graph graph = Build({Add(kFullyConnected, {first, Ones({1, 1}), kNoTensor})});
  ASSERT_THAT(RemoveUnusedNodes(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(0, 3));
}

TEST_F(Passes, FoldChainsOfConstantsIntoShapesThatLaterNodesRead) {
  const TensorId shape =
      Add(kConcatenation, {Add(kReshape, {Indices({3}), Indices({1})}), Indices({2})});
  Graph graph = Build({Add(kReshape, {Input({6}), shape})});
  ASSERT_THAT(FoldConstants(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(2));
  EXPECT_EQ(graph.tensors[shape].shape, Shape{2});
  ASSERT_OK_AND_ASSIGN(const Interpreter interpreter, MakeInterpreter(graph));
  EXPECT_THAT(interpreter.output(0).shape(), ElementsAre(3, 2));
}

TEST_F(Passes, LeaveAConstantNodeThatCannotBeComputed) {
  Graph graph = Build({Add(kRelu, {Add(kAdd, {Ones({2}), Ones({3})})})});
  ASSERT_THAT(FoldConstants(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(0, 1));
}

TEST_F(Passes, LeaveAHugeResultOfSmallConstants) {
  const auto tiled = [&](int32_t side) {
    return Add(kTile, {Ones({1, 1}), Constant<int32_t>({2}, {side, side})});
  };
  Graph graph = Build({tiled(4), tiled(1 << 14)});
  ASSERT_THAT(FoldConstants(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(1));
}

TEST_F(Passes, LeaveAHugeWindowOnThePaddingOfOneConstant) {
  const ReduceWindowAttributes windows = {.window = {1 << 20}, .pad_before = {(1 << 20) + 1000}};
  Graph graph = Build({Add(kStablehloReduceWindow, {Ones({1}), Ones({})}, windows)});
  const FoldingAllowance allowance(0);
  ASSERT_THAT(FoldConstants(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(0));
}

TEST_F(Passes, FoldOnlyTheStartOfALongChainOfSums) {
  TensorId x = Add(kFullyConnected, {Input({1, 1}), Ones({1, 1})});
  for (int i = 0; i < 100; ++i) x = Add(kAdd, {x, Ones({1})});
  Graph graph = Build({x});
  ir::Declare(Shape{1, 1}, graph.tensors[graph.inputs.front()]);
  ASSERT_THAT(FoldMultiplyAdds(graph), IsOk());
  EXPECT_EQ(graph.nodes.front().origins.size(), 65U);
  EXPECT_EQ(graph.nodes.size(), 37U);
}

TEST_F(Passes, CountTheLongNamesThatCompositesWouldCopy) {
  Module module = {{{}, Build({Add(kRelu, {Add(kRelu, {Input({1})})})})}};
  module.graphs[1].tensors[1].name.resize(1 << 20);
  GraphBuilder caller;
  TensorId x = caller.Input({1});
  for (int i = 0; i < 300; ++i) x = caller.Add(kStablehloComposite, {x}, CallAttributes{{1}});
  module.graphs[0] = caller.Build({x});
  int64_t inlined = (1 << 20) - 10000;
  EXPECT_THAT(InlineComposites(module, module.graphs[0], inlined),
              FailsWith(kResourceExhausted, "composites expand"));
}

TEST_F(Passes, KeepANodeOnWhichARuleFailsOrChangesTheRank) {
  for (const int64_t size : {5, 6}) {
    Graph graph = Build({Add(kRelu, {Ones({2, 3})})});
    const auto flatten = [&](const ir::Value& y, Rewriter&) { return Reshape(y, {size}); };
    ASSERT_THAT(Rewriter::Apply(flatten, graph), IsOk());
    ASSERT_EQ(graph.nodes.size(), 1U);
    EXPECT_EQ(graph.nodes.front().op, kRelu);
    EXPECT_EQ(graph.nodes.front().outputs, graph.outputs);
  }
}

TEST_F(Passes, KeepAResizeFromRegroupingAConvolution) {
  const TensorId x = Add(kRelu, {Input({1, 4, 4, 2})});
  for (const Graph& graph : {Build({Add(kConv2D, {x, Ones({4, 1, 1, 2})})}),
                             Build({Add(kDepthwiseConv2D, {x, Ones({1, 1, 1, 4})})})}) {
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(graph));
    EXPECT_THAT(interpreter.Resize({{0, {1, 4, 4, 4}}}),
                FailsWith(kInvalidArgument, "has 4 channels, but the filter takes 2"));
    EXPECT_THAT(interpreter.Resize({{0, {3, 5, 6, 2}}}), IsOk());
  }
}

Status Canonicalize(Graph& graph) {
  Module module = {.graphs = {graph}};
  const Status status = Canonicalize(module);
  graph = module.graphs.front();
  return status;
}

TEST_F(Passes, NeitherWidenHalfWeightsNorComputeUnusedConstants) {
  const TensorId wide = Widen(HalfOne({1, 1}));
  Add(kAdd, {Ones({2}), Ones({3})});
  Graph graph = Build({Add(kFullyConnected, {Input({1, 1}), wide})});
  ASSERT_THAT(Canonicalize(graph), IsOk());
  EXPECT_THAT(Origins(graph), ElementsAre(2));
  EXPECT_FALSE(graph.tensors[wide].constant.has_value());
}

TEST_F(Passes, CanLeaveNoNodeButNeverSeeABrokenGraph) {
  Graph constant = Build({Add(kRelu, {Ones({1})})});
  ASSERT_THAT(Canonicalize(constant), IsOk());
  EXPECT_THAT(Origins(constant), IsEmpty());
  Graph broken = Build({Add(kConv2D, {Input({1}), 99})});
  EXPECT_THAT(Canonicalize(broken), FailsWith(kInvalidArgument, "tensor 99 does not exist"));
}

}  // namespace
}  // namespace baton::test
