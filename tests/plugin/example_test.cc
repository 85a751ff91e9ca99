#include <atomic>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "backend/thread_pool.h"
#include "baton/inspect.h"
#include "graph/ops/elementwise.h"
#include "tests/plugin/fixture.h"
#include "tests/support/allocations.h"
#include "tests/support/random.h"

namespace baton::test {
namespace {

using ::testing::Field;
using ::testing::FloatNear;
using ::testing::Pointwise;

using Example = PluginTest;

// Arithmetic on inputs and constants whose shapes all broadcast together.
Graph RandomArithmetic(Random& random) {
  Shape full;
  for (int rank = random.Int(0, 6); rank > 0; --rank) full.push_back(random.Int(1, 3));
  if (full.rank() > 0 && random.OneIn(10)) full[random.Int(0, full.rank() - 1)] = 0;
  const auto any_shape = [&] {
    Shape shape;
    for (int axis = random.Int(0, full.rank()); axis < full.rank(); ++axis) {
      shape.push_back(random.OneIn(3) ? 1 : full[axis]);
    }
    return shape;
  };
  GraphBuilder b;
  std::vector<TensorId> values = {b.Input(any_shape()), b.Input(any_shape())};
  std::vector<TensorId> outputs;
  const auto any_value = [&] { return values[random.Int(0, std::ssize(values) - 1)]; };
  for (int nodes = random.Int(1, 8); nodes > 0; --nodes) {
    const Shape shape = any_shape();
    std::vector<float> constant(shape.elements());
    random.Fill(constant, 2);
    std::vector<TensorId> inputs = {any_value()};
    const Op op = random.Pick({Op::kAdd, Op::kSub, Op::kMul, Op::kLogistic});
    Attributes attributes;
    if (op != Op::kLogistic) {
      const TensorId other = random.OneIn(2) ? b.Constant(shape, constant) : any_value();
      inputs.insert(inputs.begin() + random.Int(0, 1), other);
      attributes =
          ArithmeticAttributes{random.Pick({Clamp(), kReluBounds, kRelu6Bounds, kReluN1To1Bounds})};
    }
    values.push_back(b.Add(op, inputs, attributes));
    if (nodes == 1 || random.OneIn(3)) outputs.push_back(values.back());
  }
  return b.Build(outputs);
}

TEST_F(Example, MatchesTheReferenceOnRandomArithmetic) {
  ASSERT_OK_AND_ASSIGN(const Delegate example, OpenOne(BATON_EXAMPLE_PLUGIN));
  ForEachSeed(100, [&](Random& random) {
    const Graph graph = RandomArithmetic(random);
    ASSERT_THAT(TryToLoad({graph}, {.delegates = {example}, .allow_fallback = false}), IsOk());
    ASSERT_OK_AND_ASSIGN(Interpreter reference, MakeInterpreter(graph, {{ReferenceDelegate()}}));
    for (int i = 0; i < 2; ++i) {
      random.Fill(reference.input(i).data<float>(), 4);
      SetInput(*interpreter, i, ValuesOf(reference.input(i)));
    }
    ASSERT_THAT(reference.Invoke(), IsOk());
    ASSERT_THAT(interpreter->Invoke(), IsOk());
    for (int i = 0; i < reference.output_count(); ++i) {
      EXPECT_THAT(GetOutput(*interpreter, i), Pointwise(FloatNear(1e-4), GetOutput(reference, i)));
    }
  });
}

TEST_F(Example, SaysWhyItRefusesANode) {
  GraphBuilder b;
  const TensorId bytes = b.Input({2}, Int8(1));
  const Graph graph = b.Build({b.Add(Op::kTanh, {b.Input({2})}), b.Add(Op::kAdd, {bytes, bytes})});
  ASSERT_THAT(LoadOn(OpenOne(BATON_EXAMPLE_PLUGIN), graph), IsOk());
  EXPECT_THAT(Refusals(), ElementsAre("the plugin has no TANH; it runs ADD, SUB, MUL and LOGISTIC",
                                      "input 0 is int8; the plugin takes float32"));
}

TEST_F(Example, ListsAKernelForEachNode) {
  ASSERT_THAT(LoadOn(OpenOne(BATON_EXAMPLE_PLUGIN), CountingChain(2)), IsOk());
  EXPECT_THAT(Profile(*interpreter),
              IsOkAnd(ElementsAre(Field(&KernelTime::name, " Delegate/add 0:0"),
                                  Field(&KernelTime::name, " Delegate/add 1:1"))));
}

TEST_F(Example, AllocatesNothingInARun) {
  if (!CanCountAllocations()) GTEST_SKIP();
  ASSERT_THAT(LoadOn(OpenOne(BATON_EXAMPLE_PLUGIN), CountingChain(3)), IsOk());
  ASSERT_EQ(partitions(), Partitions({{0, 1, 2}}));
  Status status;
  EXPECT_EQ(CountAllocations([&] { status = interpreter->Invoke(); }), 0);
  EXPECT_THAT(status, IsOk());
}

TEST_F(Example, RestoresWhatItSaved) {
  const auto graph_of = [](Op op) {
    GraphBuilder b;
    return b.Build({b.Add(op, {b.Input({}), b.Constant<float>({}, {3})})});
  };
  const Logger log = [](auto...) {};
  for (const char* path : {BATON_EXAMPLE_PLUGIN, BATON_FAULTY_PLUGIN}) {
    ASSERT_OK_AND_ASSIGN(const Delegate delegate, OpenOne(path));
    const Accelerator& plugin = AsAccelerator(delegate);
    ASSERT_OK_AND_ASSIGN(const auto compiled, plugin.Compile(graph_of(Op::kMul), log));
    ASSERT_OK_AND_ASSIGN(const SharedBytes saved, compiled->Save());
    EXPECT_THAT(plugin.Restore(graph_of(Op::kMul), saved.Slice(0, 5), log).status(),
                FailsWith(StatusCode::kInvalidArgument, "has 5 bytes, not 12"));

    // Only the saved bytes say that this multiplies.
    ASSERT_OK_AND_ASSIGN(const auto restored, plugin.Restore(graph_of(Op::kAdd), saved, log));
    ASSERT_OK_AND_ASSIGN(const auto executor, restored->Instantiate());
    const float x = 5;
    float y = 0;
    const std::byte* const inputs[] = {reinterpret_cast<const std::byte*>(&x)};
    std::byte* const outputs[] = {reinterpret_cast<std::byte*>(&y)};
    ASSERT_OK_AND_ASSIGN(const auto threads, ThreadPool::Create(1));
    const std::atomic<bool> cancelled = false;
    ASSERT_THAT(executor->Run({inputs, outputs, *threads, cancelled, {}}), IsOk());
    EXPECT_EQ(y, 15);
  }
}

}  // namespace
}  // namespace baton::test
