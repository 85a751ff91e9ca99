#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/memory_budget.h"
#include "graph/node_limit.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/ops/interpreted.h"
#include "graph/ops/matmul.h"
#include "graph/ops/reduce_window.h"
#include "runtime/model_impl.h"
#include "tests/runtime/module_fixture.h"
#include "tests/support/allocations.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

constexpr int64_t kLimit = 100'000;
constexpr int32_t kTooManyFloats = kLimit / sizeof(float) + 1;

auto IsOverTheLimit() { return FailsWith(kResourceExhausted, "memory limit of 100000"); }

TensorId Ones(GraphBuilder& b, const std::vector<int32_t>& shape) {
  return b.Add(kFill, {b.Indices(shape), b.Constant<float>({}, {1})}, {}, {});
}

class MemoryLimit : public ModuleTest {
 protected:
  // Only the model is made under the budget. Its interpreters have to find it there.
  Status Create(std::vector<Graph> graphs) {
    {
      const MemoryBudget::Scope limited(budget.get());
      model = *MakeModel(Module{std::move(graphs)});
    }
    Result<Interpreter> made = Interpreter::Create(*model, {.threads = 1});
    if (!made.ok()) return made.status();
    interpreter = *std::move(made);
    return {};
  }

  void TearDown() override {
    interpreter.reset();
    model.reset();
    EXPECT_THAT(budget->Take(kLimit), IsOk()) << "not all was given back";
    EXPECT_THAT(budget->Take(1), IsOverTheLimit()) << "too much was given back";
  }

  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(kLimit);
};

Graph Negated(int64_t size) {
  GraphBuilder b;
  return b.Build({b.Add(kNeg, {b.Input({size})})});
}

TEST_F(MemoryLimit, RefusesAResizeAndChangesNothing) {
  ASSERT_THAT(Create({Negated(1)}), IsOk());
  SetInput<float>(*interpreter, 0, {2});
  EXPECT_THAT(interpreter->Resize({{0, {kTooManyFloats}}}), IsOverTheLimit());
  EXPECT_THAT(Invoke(), ElementsAre(-2));
  EXPECT_EQ(CountAllocations([&] { ASSERT_TRUE(interpreter->Invoke().ok()); }), 0);
}

TEST_F(MemoryLimit, IsSharedByAModelsInterpreters) {
  ASSERT_THAT(Create({Negated(kTooManyFloats / 3)}), IsOk());
  EXPECT_THAT(Interpreter::Create(*model).status(), IsOverTheLimit());
  interpreter.reset();
  EXPECT_THAT(Interpreter::Create(*model).status(), IsOk());
}

TEST_F(MemoryLimit, CoversFoldedConstants) {
  GraphBuilder b;
  EXPECT_THAT(Create({b.Build({Ones(b, {kTooManyFloats})})}), IsOverTheLimit());
}

TEST_F(MemoryLimit, CoversPackedWeights) {
  GraphBuilder b;
  const TensorId weights = b.Constant({200, 200}, std::vector<float>(40'000));
  EXPECT_THAT(Create({b.Build({b.Add(kFullyConnected, {b.Input({1, 200}), weights})})}),
              IsOverTheLimit());
}

TEST_F(MemoryLimit, CoversTheKernelsTablesThoughTheArenaIsSmall) {
  GraphBuilder b;
  TensorId x = b.Input({1, 1, 1000, 1});
  for (int i = 0; i < 20; ++i) x = b.Add(kMaxPool2D, {x}, PoolAttributes{Padding::kSame, {1, 3}});
  EXPECT_THAT(Create({b.Build({x})}), FailsWith(kResourceExhausted, "the kernels' tables"));
}

TEST_F(MemoryLimit, RefusesTheWidestImageWithoutListingItsColumns) {
  GraphBuilder b;
  const TensorId y = b.Add(kResizeBilinear, {b.Input({1, 1, 1, 1}), b.Indices({1, INT32_MAX})});
  EXPECT_THAT(Create({b.Build({y})}), FailsWith(kResourceExhausted, "the arena"));
}

TEST_F(MemoryLimit, CoversDynamicTensorsAndLetsThemUseItAll) {
  GraphBuilder b;
  const TensorId size = b.Input({1}, {DataType::kInt32});
  ASSERT_THAT(Create({b.Build({b.Add(kFill, {size, b.Constant<float>({}, {1})}, {}, {})})}),
              IsOk());
  const auto fill = [&](int32_t count) {
    SetInput<int32_t>(*interpreter, 0, {count});
    return interpreter->Invoke();
  };
  EXPECT_THAT(fill(kTooManyFloats), IsOverTheLimit());
  EXPECT_THAT(fill(11'000), IsOk());
  EXPECT_THAT(fill(12'000), IsOk());  // With room to spare, it would not fit beside the last.
}

TEST_F(MemoryLimit, KeepsNoShapeThatIsOverTheLimits) {
  GraphBuilder b;
  const TensorId size = b.Input({3}, {DataType::kInt32});
  ASSERT_THAT(Create({b.Build({b.Add(kFill, {size, b.Constant<float>({}, {1})}, {}, {})})}),
              IsOk());
  SetInput<int32_t>(*interpreter, 0, {INT32_MAX, INT32_MAX, INT32_MAX});
  EXPECT_THAT(interpreter->Invoke(), FailsWith(kResourceExhausted, "over the limit"));
  EXPECT_THAT(interpreter->output(0).shape(), ElementsAre(0));
}

TEST_F(MemoryLimit, EndsALoopThatGrowsForEver) {
  GraphBuilder main;
  main.AddWithOutputs(kWhile, {main.Input({1})}, CallAttributes{{1, 2}}, {{}});
  GraphBuilder condition;
  condition.Input({1});
  const TensorId always = condition.Constant({}, {DataType::kBool}, std::array{std::byte{1}});
  GraphBuilder body;
  const TensorId x = body.Input({1});
  ASSERT_THAT(Create({main.Build({1}), condition.Build({always}),
                      body.Build({body.Add(kConcatenation, {x, x})})}),
              IsOk());
  EXPECT_THAT(interpreter->Invoke(), IsOverTheLimit());
}

TEST_F(MemoryLimit, CoversVariables) {
  GraphBuilder b;
  const TensorId handle = b.Add(kVarHandle, {}, HandleAttributes{0}, {DataType::kResource});
  b.AddWithOutputs(kAssignVariable, {handle, b.Input({kTooManyFloats * 2 / 3})}, {}, {});
  ASSERT_THAT(Create({b.Build({})}), IsOk());
  EXPECT_THAT(interpreter->Invoke(), IsOverTheLimit());
}

TEST_F(MemoryLimit, CoversEmptyVariables) {
  GraphBuilder b;
  const TensorId handle = b.Input({}, {DataType::kInt32});
  b.AddWithOutputs(kAssignVariable, {handle, b.Input({0})}, {}, {});
  ASSERT_THAT(Create({b.Build({})}), IsOk());
  Status status;
  for (int32_t id = 0; id < 1000 && status.ok(); ++id) {
    SetInput<int32_t>(*interpreter, 0, {id});
    status = interpreter->Invoke();
  }
  EXPECT_THAT(status, IsOverTheLimit());
}

TEST_F(MemoryLimit, CoversTheStringsThatAHashTableCopies) {
  GraphBuilder b;
  const TensorId table = b.Add(kHashtable, {}, HandleAttributes{0}, {DataType::kResource});
  const TensorId keys = b.Constant<int64_t>({2}, {1, 2});
  b.AddWithOutputs(kHashtableImport, {table, keys, b.Input({2}, {DataType::kString})}, {}, {});
  ASSERT_THAT(Create({b.Build({})}), IsOk());
  const std::string text(kLimit / 2, 'x');
  SetInput<std::string_view>(*interpreter, 0, {text, text});
  EXPECT_THAT(interpreter->Invoke(), IsOverTheLimit());
  SetInput<std::string_view>(*interpreter, 0, {text, ""});
  EXPECT_THAT(interpreter->Invoke(), IsOk());
}

TEST(MaxMemory, CoversAFilesTablesAndThenItsInterpreters) {
  const auto chain = [](int nodes, int32_t size) {
    TfliteWriter writer;
    TensorId x = writer.Input({size});
    for (int i = 0; i < nodes; ++i) x = writer.Add(wire::BuiltinOperator::NEG, {x});
    writer.Output(x);
    return writer.Finish();
  };
  EXPECT_THAT(Model::FromBuffer(chain(100, 1), {.max_memory = kLimit}).status(), IsOverTheLimit());
  const std::vector<std::byte> file = chain(1, kTooManyFloats);
  ASSERT_OK_AND_ASSIGN(const Model limited, Model::FromBuffer(file, {.max_memory = kLimit}));
  EXPECT_THAT(Interpreter::Create(limited).status(), IsOverTheLimit());
  EXPECT_THAT(Interpreter::Create(*Model::FromBuffer(file)).status(), IsOk());
  EXPECT_THAT(Model::FromBuffer(file, {.max_memory = -1}).status(),
              FailsWith(kInvalidArgument, "max_memory"));
}

TEST(LimitOnAStream, CountsWhatIsRead) {
  EXPECT_THAT(Model::FromFile("/dev/zero", {.max_memory = kLimit}).status(), IsOverTheLimit());
}

TEST(NodeLimit, IsNamed) {
  EXPECT_THAT(AdmitNodes(1 << 20), IsOk());
  EXPECT_THAT(AdmitNodes((1 << 20) + 1), FailsWith(kResourceExhausted, "limit of 1048576"));
}

using WorkAtLoad = ModuleTest;

TEST_F(WorkAtLoad, LeavesAVastProductOfConstantsForTheRun) {
  GraphBuilder b;
  const TensorId large = Ones(b, {1024, 1024});
  const TensorId small = Ones(b, {64, 64});
  Load({b.Build({b.Add(kBatchMatmul, {large, large}), b.Add(kBatchMatmul, {small, small})})});
  EXPECT_EQ(Model::Impl::Of(*model).module.graphs[0].nodes.size(), 1);
  EXPECT_EQ(interpreter->output(0).data<const float>()[0], 0);
  EXPECT_EQ(interpreter->output(1).data<const float>()[0], 64);
}

TEST_F(WorkAtLoad, LeavesVastWorkOnTinyTensorsForTheRun) {
  GraphBuilder b;
  const TensorId one = b.Constant<float>({1}, {1});
  const TensorId windows =
      b.Add(kStablehloReduceWindow, {one, one},
            ReduceWindowAttributes{.window = {1 << 20}, .pad_after = {(1 << 20) + 1000}});
  const TensorId scalar =
      b.Add(kSparseToDense,
            {b.Constant<int32_t>({1 << 29, 0}, {}), b.Indices({}), b.Constant<float>({}, {1}), one},
            {}, {});
  Load({b.Build({windows, scalar})});
  EXPECT_EQ(Model::Impl::Of(*model).module.graphs[0].nodes.size(), 2);
}

TEST_F(WorkAtLoad, RefusesCallsThatMultiplyAtEachLevel) {
  constexpr int kLevels = 31;
  std::vector<Graph> graphs;
  for (int level = 0; level < kLevels; ++level) {
    GraphBuilder b;
    const TensorId choice = b.Input({}, {DataType::kBool});
    const TensorId x = b.Input({1});
    const auto call = [&](TensorId argument) {
      if (level + 1 == kLevels) return argument;
      const CallAttributes next = {{level + 1, level + 1}};
      return b.AddWithOutputs(kIf, {choice, choice, argument}, next, {{}, {}}).front();
    };
    const TensorId longer = b.Add(kConcatenation, {x, b.Constant<float>({1}, {0})});
    const TensorId first = call(x);
    const TensorId second = call(longer);
    graphs.push_back(b.Build({b.Add(kAdd, {first, call(x)}), second}));
  }
  ASSERT_OK_AND_ASSIGN(const Model nested, MakeModel(Module{std::move(graphs)}));
  EXPECT_THAT(Interpreter::Create(nested).status(),
              FailsWith(kResourceExhausted, "each call's shapes is over the limit"));
}

using LongUse = ModuleTest;

TEST_F(LongUse, KeepsMemoryFlatOverRunsAndResizes) {
  if (HeapBytesInUse() == 0) GTEST_SKIP() << "the heap cannot be measured";
  GraphBuilder b;
  const TensorId filter = b.Constant({4, 3, 3, 4}, std::vector<float>(144, 1));
  const TensorId y = b.Add(kConv2D, {b.Input({1, 3, 3, 4}), filter}, ConvAttributes());
  const TensorId handle = b.Add(kVarHandle, {}, HandleAttributes{0}, {DataType::kResource});
  b.AddWithOutputs(kAssignVariable, {handle, y}, {}, {});
  const TensorId zero = b.Add(kEqual, {y, b.Constant<float>({}, {0})}, {}, {DataType::kBool});
  Load({b.Build({b.Add(kWhere, {zero}, {}, {DataType::kInt64})})});
  const auto run = [&](int count) {
    for (int i = 0; i < count; ++i) {
      const int turn = i / 20;
      ASSERT_TRUE(interpreter->Resize({{0, {1 + turn % 2, 3 + turn % 3, 3 + turn % 5, 4}}}).ok());
      ASSERT_TRUE(interpreter->Invoke().ok());
    }
  };
  // The blocks that malloc keeps for a thread count as used until that thread ends.
  std::thread(run, 1200).join();
  const int64_t before = HeapBytesInUse();
  std::thread(run, 100'200).join();
  EXPECT_LT(HeapBytesInUse() - before, 4 << 10);
}

}  // namespace
}  // namespace baton::test
