#include <cmath>
#include <limits>
#include <map>

#include "graph/ops/interpreted.h"
#include "tests/diagnosis/faults.h"

namespace baton::test {
namespace {

using enum Op;
using ::testing::Field;
using ::testing::StartsWith;

class Diffing : public DelegationTest {
 protected:
  DiffReport Report(Sample sample = Sample::kSeeded) {
    Result<DiffReport> report = Diff(*interpreter, {sample, /*reproduce=*/true});
    EXPECT_THAT(report.status(), IsOk());
    return report.ok() ? *std::move(report) : DiffReport();
  }

  // For each difference, the nodes that show it.
  Partitions Suspects(Sample sample = Sample::kSeeded) {
    Partitions suspects;
    for (const Difference& difference : Report(sample).differences)
      suspects.push_back(difference.nodes);
    return suspects;
  }
};

TEST_F(Diffing, FindsNothingInARightDelegate) {
  Load({CountingChain(4)}, {Mock({.accepts = Among({1, 2})})});
  const DiffReport report = Report();
  EXPECT_THAT(report.differences, IsEmpty());
  EXPECT_EQ(report.checked_nodes, 4);
  EXPECT_EQ(report.unchecked_nodes, 0);
  EXPECT_FALSE(report.reproducer);
}

TEST_F(Diffing, NamesTheWrongNodeAndItsWorstElementAndNoneAfterIt) {
  Load({CountingChain(5)}, {Mock({.after_node = At(2, AddTo(1, 0.5))})});
  SetInput<float>(*interpreter, 0, {0, 2});
  const DiffReport report = Report(Sample::kInputs);
  ASSERT_EQ(report.differences.size(), 1);
  const Difference& difference = report.differences.front();
  EXPECT_EQ(difference.node, 2);
  EXPECT_EQ(difference.backend, "mock");
  EXPECT_THAT(difference.position, ElementsAre(1));
  EXPECT_EQ(difference.actual, 8.5);
  EXPECT_EQ(difference.expected, 8);
  EXPECT_THAT(
      difference.description,
      StartsWith("node 2 ADD \"t6\" is wrong on mock: its output, float32 [2], has 1 of 2 "
                 "elements wrong; the worst, at [1], is 8.5 but should be 8: an error of 0.5"));
}

TEST_F(Diffing, GivesAReproducerOfThatNodeAlone) {
  Load({CountingChain(5)}, {Mock({.after_node = At(2, AddTo(1, 0.5))})});
  SetInput<float>(*interpreter, 0, {0, 2});
  const Reproducer reproducer = Report(Sample::kInputs).reproducer.value();
  ASSERT_OK_AND_ASSIGN(const Model small, Model::FromBuffer(reproducer.model));
  ASSERT_OK_AND_ASSIGN(Interpreter alone, Interpreter::Create(small, {{Mock()}}));
  EXPECT_EQ(PartitionsOf(alone), (Partitions{{0}}));
  SetInput(alone, 0, reproducer.inputs.at(0).type, reproducer.inputs.at(0).bytes);
  ASSERT_THAT(alone.Invoke(), IsOk());
  EXPECT_THAT(GetOutput(alone), ElementsAre(6, 8));
  EXPECT_TRUE(std::ranges::equal(alone.output(0).bytes(), reproducer.outputs.at(0).bytes));
  EXPECT_LT(reproducer.outputs.at(0).tolerance, 0.001);
}

TEST_F(Diffing, ListsEveryWrongNodeInOrderAcrossDelegates) {
  Load({CountingChain(5)}, {Mock({.accepts = Among({3, 4}), .after_node = At(3, AddTo(0, 1))}),
                            Mock({.after_node = At(1, AddTo(0, 1))})});
  EXPECT_EQ(Suspects(), (Partitions{{1}, {3}}));
}

TEST_F(Diffing, TreatsANewNanOrInfinityAsWrong) {
  for (float value : {std::nanf(""), -std::numeric_limits<float>::infinity()}) {
    Load({CountingChain(3)},
         {Mock({.precision = Precision::kFloat16, .after_node = At(1, AddTo(0, value))})});
    EXPECT_EQ(Suspects(), (Partitions{{1}}));
  }
}

TEST_F(Diffing, LetsBackendsDifferInWhatBecomesOfAnOldNan) {
  GraphBuilder b;
  const auto drop_nan = [](const Graph& /*partition*/, const Operands& node) {
    for (float& x : node.output().values<float>()) x = std::isnan(x) ? 0 : x;
  };
  Load({b.Build({b.Add(kRelu, {b.Add(kSqrt, {b.Input({16})})})})},
       {Mock({.after_node = At(1, drop_nan)})});
  EXPECT_THAT(Suspects(), IsEmpty());
}

TEST_F(Diffing, FindsANewNanBesideAnOldOne) {
  GraphBuilder b;
  Load({b.Build({b.Add(kTanh, {b.Input({2})})})},
       {Mock({.after_node = At(0, AddTo(1, std::nanf("")))})});
  SetInput<float>(*interpreter, 0, {std::nanf(""), 1});
  EXPECT_EQ(Suspects(Sample::kInputs), (Partitions{{0}}));
}

TEST_F(Diffing, HoldsEachElementOfASumToItsOwnSize) {
  for (const std::vector<float>& input : {std::vector<float>{10000, 10003}, {0.5, -1e9}}) {
    Load({CountingChain(1)}, {Mock({.after_node = At(0, AddTo(0, 0.15))})});
    SetInput(*interpreter, 0, input);
    EXPECT_EQ(Suspects(Sample::kInputs), (Partitions{{0}}));
  }
}

TEST_F(Diffing, FindsADelegateThatKeepsItsFirstResult) {
  std::map<const Graph*, float> first;
  const auto lazy = [&](const Graph& partition, const Operands& node) {
    *node.output().as<float>() =
        first.emplace(&partition, *node.output().as<float>()).first->second;
  };
  Load({CountingChain(1)}, {Mock({.after_node = At(0, lazy)})});
  EXPECT_EQ(Suspects(), (Partitions{{0}}));
}

TEST_F(Diffing, LeavesALoopThatSeededDataKeepsGoing) {
  GraphBuilder condition;
  const TensorId below = condition.Add(
      kLess, {condition.Input({1}), condition.Constant<float>({1}, {100})}, {}, {DataType::kBool});
  GraphBuilder body;
  const TensorId x = body.Input({1});
  GraphBuilder b;
  Load({b.Build({b.Add(kWhile, {b.Input({1})}, CallAttributes{{1, 2}})}), condition.Build({below}),
        body.Build({body.Add(kMul, {x, x})})},
       {Mock()});
  EXPECT_EQ(Report().checked_nodes, 2);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("has not ended after 10000 rounds")));
}

TEST_F(Diffing, BoundsTheRoundsOfNestedLoopsTogether) {
  const auto number = [](GraphBuilder& b, float value) { return b.Constant<float>({1}, {value}); };
  const auto count = [&](GraphBuilder& b, int body) {
    return b.Add(kWhile, {number(b, 0)}, CallAttributes{{1, body}});
  };
  GraphBuilder condition;
  const TensorId below =
      condition.Add(kLess, {condition.Input({1}), number(condition, 9000)}, {}, {DataType::kBool});
  GraphBuilder outer;
  const TensorId step = outer.Add(kMinimum, {count(outer, 3), number(outer, 1)});
  GraphBuilder inner;
  GraphBuilder b;
  Load({b.Build({b.Add(kAdd, {b.Input({1}), count(b, 2)})}), condition.Build({below}),
        outer.Build({outer.Add(kAdd, {outer.Input({1}), step})}),
        inner.Build({inner.Add(kAdd, {inner.Input({1}), number(inner, 1)})})},
       {Mock()});
  Report();
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("not ended after 100000 rounds in all")));
}

TEST_F(Diffing, AllowsForThePrecisionInUse) {
  for (Precision precision : {Precision::kFloat32, Precision::kFloat16}) {
    Load({CountingChain(3)},
         {Mock({.precision = precision, .after_node = At(1, AddTo(0, 0.002))})});
    EXPECT_EQ(Suspects().size(), precision == Precision::kFloat32 ? 1 : 0);
  }
}

TEST_F(Diffing, AllowsOneStepOfAQuantizedResultButNotTwo) {
  for (int steps : {1, 2}) {
    GraphBuilder b;
    const auto shift = [&](const Graph& /*partition*/, const Operands& node) {
      *node.output().as<int8_t>() = static_cast<int8_t>(*node.output().as<int8_t>() - steps);
    };
    Load({b.Build({b.Add(kRelu, {b.Input({4}, Int8(0.1))})})},
         {Mock({.after_node = At(0, shift)})});
    EXPECT_EQ(Suspects().size(), steps - 1);
  }
}

TEST_F(Diffing, ForgivesAnEdgeThatRoundingCanCrossAndNothingElse) {
  for (int64_t element : {0, 1}) {
    GraphBuilder b;
    const TensorId x = b.Input({64});
    Load({b.Build({b.Add(kFloor, {x})})},
         {Mock({.precision = Precision::kFloat16, .after_node = At(0, AddTo(element, 1))})});
    std::vector<float> values(64, 0.5);
    values[0] = 2.9999;
    SetInput(*interpreter, 0, values);
    EXPECT_EQ(Suspects(Sample::kInputs).size(), element);
  }
}

// Each node is off by a rounding, and (x + 1000) - 1000 makes that large beside the result.
TEST_F(Diffing, TellsRoundingThatBuildsUpFromAFault) {
  GraphBuilder b;
  const TensorId large = b.Constant<float>({1}, {1000});
  const auto round_up = [](const Graph& /*partition*/, const Operands& node) {
    for (float& x : node.output().values<float>()) x *= 1 + 0x1p-21F;
    return Status();
  };
  Load({b.Build({b.Add(kSub, {b.Add(kAdd, {b.Input({8}), large}), large})})},
       {Mock({.after_node = round_up, .nodes_per_kernel = 2})});
  EXPECT_THAT(Suspects(), IsEmpty());
}

TEST_F(Diffing, FindsAFaultOfAFusionThatLaterNodesWouldHide) {
  GraphBuilder b;
  TensorId x = b.Input({2});
  for (Op op : {kNeg, kAbs, kExp, kTanh}) x = b.Add(op, {x});
  const auto when_fused = [](const Graph& partition, const Operands& node) {
    if (HidesInput(partition, node)) AddTo(0, 0.1)(partition, node);
  };
  Load({b.Build({b.Add(kSign, {x})})},
       {Mock({.after_node = At(3, when_fused), .nodes_per_kernel = 2})});
  const DiffReport report = Report();
  ASSERT_EQ(report.differences.size(), 1);
  EXPECT_EQ(report.differences[0].node, 3);
  EXPECT_THAT(report.differences[0].nodes, ElementsAre(2, 3));
  EXPECT_THAT(report.differences[0].description,
              HasSubstr("it is right alone, but not together with node 2 EXP"));
}

// Node 9 writes over its input, which only matters to node 20, the other reader.
TEST_F(Diffing, ShrinksAFaultOfSharedMemoryToItsNodes) {
  GraphBuilder b;
  TensorId x = b.Input({2});
  TensorId skip = kNoTensor;
  for (int node = 0; node < 30; ++node) {
    if (node == 9) skip = x;
    x = b.Add(kAdd, {x, node == 20 ? skip : b.Constant<float>({1}, {1})});
  }
  const auto in_place = [](const Graph& partition, const Operands& node) {
    if (HidesInput(partition, node)) std::copy_n(node.output().data, 8, node.input(0).data);
  };
  Load({b.Build({x})}, {Mock({.after_node = At(9, in_place)})});
  const DiffReport report = Report();
  EXPECT_THAT(report.differences, ElementsAre(Field(&Difference::nodes, ElementsAre(8, 9, 20))));
  EXPECT_EQ(report.reproducer.value().inputs.size(), 2);
}

TEST_F(Diffing, FindsADelegateThatOverwritesItsInput) {
  const auto scribble = [](const Graph& /*partition*/, const Operands& node) {
    *node.input(0).as<float>() = 77;
  };
  Load({CountingChain(2)}, {Mock({.after_node = At(1, scribble)})});
  EXPECT_THAT(Report().differences, ElementsAre(Field(&Difference::description,
                                                      HasSubstr("overwrote its input, tensor 2"))));
}

TEST_F(Diffing, FindsAFaultThatShowsOnlyInASecondRun) {
  int runs = 0;
  const auto stale = [&](const Graph& partition, const Operands& node) {
    if (runs++ % 2 == 1) AddTo(0, 1)(partition, node);
  };
  Load({CountingChain(2)}, {Mock({.after_node = At(1, stale)})});
  EXPECT_EQ(Suspects(), (Partitions{{1}}));
}

TEST_F(Diffing, NamesTheNodeThatFailsInARun) {
  Load({CountingChain(6)}, {Mock({.fails_to_run = Among({4})})});
  EXPECT_EQ(Suspects(), (Partitions{{4}}));
  EXPECT_EQ(partitions(), (Partitions{{0, 1, 2, 3, 4, 5}}));
}

TEST_F(Diffing, LooksIntoABranchWhetherOrNotItIsTaken) {
  for (bool taken : {false, true}) {
    GraphBuilder b;
    const TensorId condition = b.Input({}, {DataType::kBool});
    Load({b.Build({b.Add(kIf, {condition, b.Input({2})}, CallAttributes{{1, 2}}, {})}),
          CountingChain(3), CountingChain(1)},
         {Mock({.after_node = At(2, AddTo(0, 1))})});
    interpreter->input(0).data<bool>()[0] = taken;
    EXPECT_THAT(Report(Sample::kInputs).differences,
                ElementsAre(Field(&Difference::description,
                                  StartsWith("node 2 ADD \"t6\" of subgraph 1 is wrong"))));
  }
}

TEST_F(Diffing, FindsSeededDataThatAnIntegerDivisionAccepts) {
  GraphBuilder b;
  const TensorId x = b.Input({32}, {DataType::kInt32});
  Load({b.Build({b.Add(kDiv, {x, x})})}, {Mock()});
  EXPECT_EQ(Report().checked_nodes, 1);
  EXPECT_THAT(Diff(*interpreter, {Sample::kInputs}).status(),
              FailsWith(StatusCode::kInvalidArgument, "node 0 DIV"));
}

TEST_F(Diffing, CountsTheNodesThatSeededDataCannotReach) {
  GraphBuilder b;
  const TensorId x = b.Input({2}, {DataType::kInt32});
  const TensorId quotient = b.Add(kDiv, {x, b.Add(kSub, {x, x})});
  Load({b.Build({b.Add(kNeg, {quotient})})}, {Mock()});
  const DiffReport report = Report();
  EXPECT_EQ(report.checked_nodes, 1);
  EXPECT_EQ(report.unchecked_nodes, 2);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("give it a real input")));
}

}  // namespace
}  // namespace baton::test
