#include <atomic>
#include <thread>

#include "graph/ops/interpreted.h"
#include "runtime/interpreter_impl.h"
#include "tests/runtime/module_fixture.h"
#include "tests/support/allocations.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

// Graphs from one float vector to another.
Graph Doubled() {
  GraphBuilder b;
  const TensorId x = b.Input({2});
  return b.Build({b.Add(kAdd, {x, x})});
}

Graph Repeated() {
  GraphBuilder b;
  const TensorId x = b.Input({2});
  return b.Build({b.Add(kConcatenation, {x, x})});
}

Graph Unchanged() {
  GraphBuilder b;
  return b.Build({b.Input({2})});
}

// RELU of what `op` gives for (selector, vector), so that a node follows the call.
Graph Branching(Op op, const std::vector<int>& branches) {
  GraphBuilder b;
  const TensorId selector = b.Input({}, {op == kIf ? DataType::kBool : DataType::kInt32});
  return b.Build(
      {b.Add(kRelu, {b.Add(op, {selector, b.Input({2})}, CallAttributes{branches}, {})})});
}

using ControlFlow = ModuleTest;

TEST_F(ControlFlow, IfKnowsAShapeThatBothBranchesGive) {
  Load({Branching(kIf, {1, 2}), Doubled(), Unchanged()});
  ASSERT_THAT(interpreter->Resize({{1, {3}}}), IsOk());
  EXPECT_THAT(interpreter->output(0).shape(), ElementsAre(3));
  SetInput<float>(*interpreter, 1, {1, -2, 3});
  EXPECT_THAT(Invoke(), ElementsAre(1, 0, 3));
  interpreter->input(0).data<bool>()[0] = true;
  EXPECT_THAT(Invoke(), ElementsAre(2, 0, 6));
}

TEST_F(ControlFlow, IfFindsOtherShapesInTheRun) {
  Load({Branching(kIf, {1, 2}), Repeated(), Doubled()});
  EXPECT_TRUE(interpreter->output(0).bytes().empty());
  SetInput<float>(*interpreter, 1, {1, 2});
  for (int round = 0; round < 2; ++round) {
    interpreter->input(0).data<bool>()[0] = false;
    EXPECT_THAT(Invoke(), ElementsAre(2, 4));
    interpreter->input(0).data<bool>()[0] = true;
    EXPECT_THAT(Invoke(), ElementsAre(1, 2, 1, 2));
  }
  EXPECT_EQ(CountAllocations([&] { ASSERT_TRUE(interpreter->Invoke().ok()); }), 0);
}

TEST_F(ControlFlow, CaseTakesTheLastBranchForAnIndexOutOfRange) {
  Load({Branching(kStablehloCase, {1, 2, 3}), Doubled(), Unchanged(), Repeated()});
  SetInput<float>(*interpreter, 1, {1, 2});
  const std::pair<int32_t, std::vector<float>> cases[] = {
      {0, {2, 4}}, {1, {1, 2}}, {7, {1, 2, 1, 2}}, {-1, {1, 2, 1, 2}}};
  for (const auto& [index, wanted] : cases) {
    SetInput<int32_t>(*interpreter, 0, {index});
    EXPECT_EQ(Invoke(), wanted) << index;
  }
}

// while (count > 0) (count, a, b) = (count - 1, step(a, b)...)
template <typename StepOf>
std::vector<Graph> Loop(StepOf step) {
  const auto inputs = [](GraphBuilder& b) {
    return std::vector{b.Input({}), b.Input({1}), b.Input({1})};
  };
  GraphBuilder main;
  const std::vector<TensorId> results =
      main.AddWithOutputs(kWhile, inputs(main), CallAttributes{{1, 2}}, {{}, {}, {}});
  GraphBuilder condition;
  const TensorId left = inputs(condition)[0];
  const TensorId more =
      condition.Add(kGreater, {left, condition.Constant<float>({}, {0})}, {}, {DataType::kBool});
  GraphBuilder body;
  const std::vector<TensorId> state = inputs(body);
  const auto [a, b] = step(body, state[1], state[2]);
  const TensorId fewer = body.Add(kSub, {state[0], body.Constant<float>({}, {1})});
  return {main.Build({results[1], results[2]}), condition.Build({more}), body.Build({fewer, a, b})};
}

TEST_F(ControlFlow, WhileCarriesValuesThatChangePlaces) {
  Load(Loop(
      [](GraphBuilder& g, TensorId a, TensorId b) { return std::pair(b, g.Add(kAdd, {a, b})); }));
  EXPECT_THAT(interpreter->output(0).shape(), ElementsAre(1));
  SetInput<float>(*interpreter, 2, {1});
  for (const auto& [count, fibonacci] : {std::pair(10.0F, 55), {0, 0}, {1, 1}, {7, 13}}) {
    SetInput<float>(*interpreter, 0, {count});
    EXPECT_THAT(Invoke(), ElementsAre(fibonacci));
    EXPECT_THAT(ValuesOf(interpreter->input(2)), ElementsAre(1));
  }
  EXPECT_EQ(CountAllocations([&] { ASSERT_TRUE(interpreter->Invoke().ok()); }), 0);
}

TEST_F(ControlFlow, WhileLetsShapesChangeBetweenRounds) {
  Load(Loop([](GraphBuilder& g, TensorId a, TensorId b) {
    return std::pair(g.Add(kConcatenation, {a, b}), g.Add(kAdd, {b, b}));
  }));
  SetInput<float>(*interpreter, 2, {1});
  SetInput<float>(*interpreter, 0, {4});
  EXPECT_THAT(Invoke(), ElementsAre(0, 1, 2, 4, 8));
  SetInput<float>(*interpreter, 0, {1});
  EXPECT_THAT(Invoke(), ElementsAre(0, 1));
}

TEST_F(ControlFlow, AnotherThreadCancelsAnEndlessLoop) {
  Load(Loop(
      [](GraphBuilder& g, TensorId a, TensorId b) { return std::pair(g.Add(kAdd, {a, b}), b); }));
  SetInput<float>(*interpreter, 2, {2});
  SetInput<float>(*interpreter, 0, {1e30});  // Taking 1 off changes nothing.
  std::atomic<bool> ended = false;
  std::thread canceller([&] {
    while (!ended) {
      interpreter->Cancel();
      std::this_thread::yield();
    }
  });
  EXPECT_THAT(interpreter->Invoke(), FailsWith(kCancelled, "cancelled"));
  ended = true;
  canceller.join();

  interpreter->Cancel();  // With no run in progress, it does nothing.
  SetInput<float>(*interpreter, 0, {3});
  EXPECT_THAT(Invoke(), ElementsAre(6));
}

TEST_F(ControlFlow, ACompositeBecomesItsDecomposition) {
  GraphBuilder body;
  const TensorId in = body.Input({2});
  const TensorId sum = body.Add(kStablehloComposite, {in}, CallAttributes{{2}});
  GraphBuilder main;
  const std::vector<TensorId> outputs = main.AddWithOutputs(kStablehloComposite, {main.Input({2})},
                                                            CallAttributes{{1}}, {{}, {}, {}, {}});
  Load(
      {main.Build(outputs), body.Build({sum, sum, in, body.Constant<float>({1}, {9})}), Doubled()});
  SetInput<float>(*interpreter, 0, {1, 2});
  EXPECT_THAT(Invoke(), ElementsAre(2, 4));
  EXPECT_THAT(GetOutput(*interpreter, 1), ElementsAre(2, 4));
  EXPECT_THAT(GetOutput(*interpreter, 2), ElementsAre(1, 2));
  EXPECT_THAT(GetOutput(*interpreter, 3), ElementsAre(9));
  std::vector<Op> ops;
  for (const Node& node : Interpreter::Impl::Of(*interpreter).selected().graph().nodes) {
    ops.push_back(node.op);
  }
  EXPECT_THAT(ops, ElementsAre(kAdd, kIdentity, kIdentity));
}

TEST_F(ControlFlow, RefusesCallsThatCannotWork) {
  EXPECT_THAT(MakeModel(Module{{Branching(kIf, {1, 5}), Doubled()}}),
              FailsWith(kInvalidArgument, "node 0 IF \"t2\": it calls subgraph 5"));
  EXPECT_THAT(MakeModel(Module{{Branching(kIf, {})}}),
              FailsWith(kInvalidArgument, "which subgraph"));
  EXPECT_THAT(MakeModel(Module{{Branching(kReshape, {5})}}),
              FailsWith(kInvalidArgument, "cannot call a subgraph"));
  EXPECT_THAT(MakeModel(Module{{Branching(kIf, {0, 0})}}),
              FailsWith(kInvalidArgument, "subgraph 0 takes (bool, float32), not (float32)"));

  const auto calling = [](int callee) {
    GraphBuilder b;
    return b.Build({b.Add(kStablehloComposite, {b.Input({2})}, CallAttributes{{callee}})});
  };
  EXPECT_THAT(MakeModel(Module{{calling(1), calling(0)}}),
              FailsWith(kUnimplemented, "calls itself"));
  Module deep;
  for (int i = 1; i <= 32; ++i) deep.graphs.push_back(calling(i));
  deep.graphs.push_back(Doubled());
  EXPECT_THAT(MakeModel(deep), FailsWith(kResourceExhausted, "limit of 32"));
}

}  // namespace
}  // namespace baton::test
