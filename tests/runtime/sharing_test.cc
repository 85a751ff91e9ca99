// What several interpreters of one model share.

#include <algorithm>
#include <latch>
#include <thread>
#include <vector>

#include "baton/inspect.h"
#include "tests/runtime/packed_bytes.h"
#include "tests/support/allocations.h"
#include "tests/support/random_graph.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

constexpr int kInterpreters = 8;

void RunBeside(const Interpreter& alone, const Model& model) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model, {.threads = 2}));
  SetInput(interpreter, 0, alone.input(0).type(), alone.input(0).bytes());
  for (int run = 0; run < 3; ++run) ASSERT_THAT(interpreter.Invoke(), IsOk());
  for (int i = 0; i < alone.output_count(); ++i) {
    EXPECT_TRUE(std::ranges::equal(interpreter.output(i).bytes(), alone.output(i).bytes())) << i;
  }
  EXPECT_EQ(PackedBytes(interpreter), PackedBytes(alone));
}

TEST(Sharing, EightThreadsLoadAndRunOneModelAtOnce) {
  ForEachSeed(12, [](Random& random) {
    Sketch sketch(random);
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, 16));
    ASSERT_OK_AND_ASSIGN(Interpreter alone, MakeInterpreter(graph, {.threads = 2}));
    FillElements(random, alone.input(0).type(), alone.input(0).bytes());
    ASSERT_THAT(alone.Invoke(), IsOk());

    ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(graph));
    std::latch start(kInterpreters);
    std::vector<std::jthread> threads;
    for (int i = 0; i < kInterpreters; ++i) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        RunBeside(alone, model);
      });
    }
  });
}

TEST(Sharing, EachInterpreterAfterTheFirstAddsItsArenaAndLittleElse) {
  if (HeapBytesInUse() == 0) GTEST_SKIP() << "the heap cannot be measured";
  for (DataType type : {DataType::kFloat32, DataType::kInt8, DataType::kUint8}) {
    Random random(1);
    Sketch sketch(random, type);
    TensorId x = sketch.Input({1, 9, 9, 192});
    for (int layer = 0; layer < 3; ++layer) {
      x = sketch.Weighted(Op::kConv2D, x, {.outputs = 192, .size = {3, 3}}, {});
      x = sketch.Weighted(Op::kDepthwiseConv2D, x, {.outputs = 192, .size = {3, 3}},
                          {.padding = Padding::kSame});
    }
    ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(sketch.Build({x})));

    std::vector<Interpreter> interpreters;
    for (int i = 0; i < kInterpreters; ++i) {
      const int64_t before = HeapBytesInUse();
      ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model, {.threads = 1}));
      ASSERT_THAT(interpreter.Invoke(), IsOk());
      const int64_t rest = HeapBytesInUse() - before - GetStatistics(interpreter).arena_bytes;
      EXPECT_TRUE(i == 0 ? rest > 900'000 : rest < 40'000) << "number " << i << " adds " << rest;
      interpreters.push_back(std::move(interpreter));
    }
  }
}

}  // namespace
}  // namespace baton::test
