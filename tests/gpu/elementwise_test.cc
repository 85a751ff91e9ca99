#include "graph/ops/elementwise.h"

#include <cmath>
#include <vector>

#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using enum Op;
using ::testing::HasSubstr;

class GpuElementwise : public GpuTest {
 protected:
  // Each output is held to its own size, so a small result cannot hide behind a large one.
  static void CheckOn(const Graph& graph, const std::vector<std::vector<float>>& columns) {
    ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {{Gpu()}, 1, false}));
    for (const std::vector<float>& operands : columns) {
      SCOPED_TRACE(::testing::PrintToString(operands));
      for (int i = 0; i < gpu.input_count(); ++i) SetInput<float>(gpu, i, {operands[i]});
      CheckRun(graph, gpu);
    }
  }
};
BATON_ON_EACH_GPU_ROUTE(GpuElementwise);

// The functions do not depend on how tensors are stored, and each is another kernel to compile.
using GpuFunctions = GpuElementwise;
BATON_ON_EACH_GPU_API(GpuFunctions);

TEST_P(GpuFunctions, FunctionsOfOneOperandAreRightNearZeroAndFarFromIt) {
  GraphBuilder b;
  const TensorId x = b.Input({1});
  std::vector<TensorId> outputs;
  for (Op op :
       {kAbs, kCeil,       kCos,   kElu,   kErf,   kExp,  kFloor, kHardSwish, kLog,    kLogistic,
        kNeg, kReciprocal, kRelu6, kRound, kRsqrt, kSign, kSin,   kSqrt,      kSquare, kTanh}) {
    outputs.push_back(b.Add(op, {x}));
  }
  outputs.push_back(b.Add(kLeakyRelu, {x}, LeakyReluAttributes{0.2}));
  outputs.push_back(b.Add(kFakeQuant, {x}, FakeQuantAttributes{-1, 3, 4}));
  CheckOn(b.Build(outputs), {{0},
                             {1e-4},
                             {-1e-4},
                             {0.09},
                             {-0.7},
                             {0.5},
                             {1.5},
                             {-2.5},
                             {4},
                             {-11},
                             {50},
                             {-50},
                             {200},
                             {-200},
                             {9000}});
}

TEST_P(GpuFunctions, LargeArgumentsSaturateAndNeverGiveNan) {
  GraphBuilder b;
  const TensorId x = b.Input({1});
  const Graph graph =
      b.Build({b.Add(kTanh, {x}), b.Add(kLogistic, {x}), b.Add(kExp, {x}), b.Add(kElu, {x}),
               b.Add(kGelu, {x}), b.Add(kGelu, {x}, GeluAttributes{true})});
  CheckOn(graph,
          {{0.3}, {-1}, {12}, {89}, {-104}, {1e4}, {-1e4}, {1e15}, {-1e15}, {3e38}, {-3e38}});
}

TEST_P(GpuFunctions, FunctionsOfTwoOperandsAreRightForEverySign) {
  GraphBuilder b;
  const std::vector<TensorId> inputs = {b.Input({1}), b.Input({1})};
  std::vector<TensorId> outputs;
  for (Op op :
       {kAtan2, kDiv, kFloorDiv, kFloorMod, kMaximum, kMinimum, kPow, kPrelu, kSquaredDifference}) {
    outputs.push_back(b.Add(op, inputs));
  }
  for (Op op : {kEqual, kNotEqual, kGreater, kGreaterEqual, kLess, kLessEqual}) {
    outputs.push_back(b.Add(op, inputs, {}, {DataType::kBool}));
  }
  CheckOn(b.Build(outputs), {{6, 3},
                             {-6, 3},
                             {-2, -3},
                             {7, -2},
                             {2.5, 2.5},
                             {-1.5, 0.4},
                             {0, 2},
                             {0, -1},
                             {0.01, 9},
                             {100, 0.75}});
}

TEST_P(GpuFunctions, TheRemainderOfADivisionIsExact) {
  GraphBuilder b;
  const std::vector<TensorId> inputs = {b.Input({1}), b.Input({1})};
  CheckOn(b.Build({b.Add(kFloorDiv, inputs), b.Add(kFloorMod, inputs)}),
          {{1, 0.1}, {6, 0.2}, {1e10, 3}, {-1e30, 7e-5}, {5, INFINITY}, {-5, INFINITY}, {5, 0}});
}

TEST_P(GpuElementwise, LogicSelectsAndCasts) {
  Random random(1);
  GraphBuilder b;
  const Encoding truth = {DataType::kBool};
  const TensorId p = b.Input({3, 1, 5}, truth);
  const TensorId q = b.Add(kLogicalOr, {b.Add(kLogicalNot, {p}), b.Input({2, 5}, truth)});
  const TensorId x = b.Input({3, 2, 5});
  const TensorId both = b.Add(kLogicalAnd, {q, b.Input({1}, truth)});
  Check(b.Build({b.Add(kSelectV2, {p, x, b.Input({2, 1})}, {}, {}),
                 b.Add(kSelect, {b.Input({3}, truth), x, b.Add(kCast, {both}, {}, {})}, {}, {}),
                 b.Add(kCast, {q}, {}, {DataType::kInt32})}),
        random);
}

TEST_P(GpuElementwise, BroadcastsBetweenAnyRanksInEitherOrder) {
  ForEachSeed(25, [](Random& random) {
    Shape shape;
    for (int rank = random.Int(0, 6); rank > 0; --rank) shape.push_back(random.Pick({2, 3, 5}));
    const auto some_axes = [&] {
      Shape own;
      for (int axis = random.OneIn(2) ? 0 : random.Int(0, shape.rank()); axis < shape.rank();
           ++axis) {
        own.push_back(random.OneIn(3) ? 1 : shape[axis]);
      }
      return own;
    };
    Sketch s(random, DataType::kFloat32);
    const TensorId x = s.Input(some_axes());
    const TensorId y = random.OneIn(3) ? s.Constant(some_axes()) : s.Input(some_axes());
    Check(s.Build({s.Add(kSub, {x, y}), s.Add(kSub, {y, x})}), random);
  });
}

TEST_P(GpuElementwise, TakesOneTensorAsBothOperandsAndKeepsAnOutputThatIsAlsoRead) {
  Random random(1);
  GraphBuilder b;
  const TensorId x = b.Input({3, 6});
  const TensorId square = b.Add(kMul, {x, x});
  const TensorId sum = b.Add(kAddN, {square, x, square});
  Check(b.Build({b.Add(kAdd, {sum, sum}), square, x}), random);
}

TEST_P(GpuElementwise, GivesTheCpusBytesForQuantizedChains) {
  ForEachSeed(4, [](Random& random) {
    Sketch s(random, random.Pick({DataType::kInt8, DataType::kUint8}));
    TensorId x = s.builder().Add(kQuantize, {s.builder().Input({9, 7})}, {}, s.AnyEncoding());
    x = s.Add(kAdd, {x, s.Input({9, 7})}, ArithmeticAttributes{s.AnyActivation()});
    x = s.Add(kRelu6, {s.Add(kMul, {x, s.Constant({7})})});
    Check(s.Build({x, s.builder().Add(kDequantize, {x}, {}, {})}), random,
          {.share = 0, .steps = 0});
  });
}

TEST_P(GpuElementwise, KeepsASquareThatIsBeyondTheRangeOfAHalf) {
  Random random(1);
  GraphBuilder b;
  const TensorId square = b.Add(kSquare, {b.Input({40})});
  const TensorId half = b.Add(kMul, {square, b.Constant<float>({1}, {0.5})});
  Check(b.Build({b.Add(kSqrt, {half}), b.Add(kSub, {square, half})}), random,
        {.precision = Precision::kFloat16, .input_limit = 2000});
}

TEST_P(GpuElementwise, KeepsMasksProductsAndSumsThatLaterNodesBringBackIntoRange) {
  Random random(1);
  GraphBuilder b;
  const TensorId x = b.Input({2, 4});
  const TensorId masked = b.Add(kAdd, {x, b.Constant<float>({2, 1}, {0, -1e9})});
  const TensorId product = b.Add(kMul, {b.Add(kNeg, {x}), b.Add(kAbs, {x})});
  const TensorId sums =
      b.Add(kFullyConnected, {x, b.Constant<float>({2, 4}, {90, 1, 2, 3, 80, -5, 0, 70})});
  Check(b.Build({b.Add(kMaximum, {masked, b.Add(kNeg, {masked})}),
                 b.Add(kSub, {product, b.Add(kNeg, {product})}), b.Add(kL2Normalization, {sums})}),
        random, {.precision = Precision::kFloat16, .input_limit = 30000});
}

TEST_P(GpuElementwise, RunsOnEmptyTensors) {
  Random random(1);
  GraphBuilder b;
  EXPECT_TRUE(Check(b.Build({b.Add(kAdd, {b.Input({0, 3}), b.Input({3})})}), random).empty());
}

TEST_P(GpuElementwise, RefusesWhatFloatsWouldGetWrong) {
  const auto refusals = [](Op op, const Encoding& input, const Encoding& output) {
    GraphBuilder b;
    const TensorId x = b.Input({2}, input);
    return Refusals(
        b.Build({b.Add(op, op == kAdd ? std::vector{x, x} : std::vector{x}, {}, output)}));
  };
  const Encoding int32 = {DataType::kInt32};
  const Encoding int16 = {DataType::kInt16};
  EXPECT_THAT(refusals(kAdd, int32, int32),
              HasSubstr("input 0 is int32; the GPU runs ADD on float32"));
  EXPECT_THAT(refusals(kAdd, int16, int16), HasSubstr("have no scale, so they wrap"));
  EXPECT_THAT(refusals(kCast, {}, int32), HasSubstr("not every float32 fits in int32"));
}

}  // namespace
}  // namespace baton::test
