// The delegate as a whole: graphs, resizes, threads, the cache and its settings.

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "baton/diagnosis.h"
#include "baton/explain.h"
#include "export/tflite.h"
#include "tests/gpu/fixture.h"
#include "tests/support/random_graph.h"

namespace baton::test {
namespace {

using enum Op;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

using GpuDelegation = GpuTest;
BATON_ON_EACH_GPU_ROUTE(GpuDelegation);

Graph ScaledTanh(const Shape& shape) {
  GraphBuilder b;
  return b.Build({b.Add(kTanh, {b.Add(kMul, {b.Input(shape), b.Constant<float>({1}, {0.5})})})});
}

void FillInput(Interpreter& interpreter, uint64_t seed) {
  Random random(seed);
  FillElements(random, interpreter.input(0).type(), interpreter.input(0).bytes());
}

TEST_P(GpuDelegation, DiffFindsNothingInRandomGraphs) {
  ForEachSeed(4, [](Random& random) {
    Sketch s(random);
    const Graph graph = s.Build(GrowRandomGraph(s, random.Int(3, 7)));
    SCOPED_TRACE(Describe(graph));
    const Precision precision = random.Pick({Precision::kFloat32, Precision::kFloat16});
    ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {{Gpu(precision)}, 1, false}));
    EXPECT_EQ(Explain(gpu).entry.partitions.size(), 1);
    ASSERT_OK_AND_ASSIGN(const DiffReport report, Diff(gpu));
    for (const Difference& difference : report.differences) ADD_FAILURE() << difference.description;
  });
}

TEST_P(GpuDelegation, IsRightAfterEachResizeAndOnEachNewInput) {
  const Graph graph = ScaledTanh({2, 3});
  ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {{Gpu()}, 1, false}));
  uint64_t seed = 0;
  for (const std::vector<int64_t>& shape : {std::vector<int64_t>{2, 3}, {70, 9}, {1, 1}, {2, 3}}) {
    ASSERT_THAT(gpu.Resize({{0, shape}}), IsOk());
    for (int run = 0; run < 10; ++run) {
      FillInput(gpu, ++seed);
      CheckRun(graph, gpu);
    }
  }
}

TEST_P(GpuDelegation, MayBeCreatedRunAndDestroyedOnThreeThreads) {
  const Graph graph = ScaledTanh({5, 6});
  std::optional<Interpreter> gpu;
  std::thread([&] {
    ASSERT_OK_AND_ASSIGN(gpu, MakeInterpreter(graph, {{OpenGpu({})}, 1, false}));
  }).join();
  ASSERT_TRUE(gpu);
  FillInput(*gpu, 1);
  std::thread([&] { CheckRun(graph, *gpu); }).join();
  std::thread([&] { gpu.reset(); }).join();
}

TEST_P(GpuDelegation, RunsInterpretersOfOneModelAtOnce) {
  const Graph graph = ScaledTanh({50, 6});
  ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(graph));
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([&, thread, delegate = Gpu()] {
      ASSERT_OK_AND_ASSIGN(Interpreter gpu, Interpreter::Create(model, {{delegate}, 1, false}));
      for (int run = 0; run < 10; ++run) {
        FillInput(gpu, 10 * thread + run);
        CheckRun(graph, gpu);
      }
    });
  }
}

TEST_P(GpuDelegation, CompilesAndTunesNothingFromAWarmCache) {
  Random random(1);
  Sketch s(random, DataType::kFloat32);
  const TensorId y =
      s.Weighted(kConv2D, s.Input({1, 64, 64, 64}), {64, {3, 3}}, {.padding = Padding::kSame});
  const Graph graph = s.Build({y});
  ASSERT_OK_AND_ASSIGN(const SharedBytes file, ExportTflite(graph));
  const std::string folder = Text(::testing::TempDir(), "baton_gpu_cache_", getpid());

  std::vector<std::string> logs(2);
  std::vector<std::vector<float>> results;
  for (std::string& log : logs) {
    ASSERT_OK_AND_ASSIGN(const Model model, Model::FromBuffer(file.span()));
    InterpreterOptions options = {{OpenGpu({})}, 1, false};
    options.cache_directory = folder;
    options.log = [&](LogLevel /*level*/, std::string_view line) { log += Text(line, "\n"); };
    ASSERT_OK_AND_ASSIGN(Interpreter gpu, Interpreter::Create(model, options));
    FillInput(gpu, 1);
    ASSERT_THAT(gpu.Invoke(), IsOk());
    results.push_back(GetOutput(gpu));
  }
  std::filesystem::remove_all(folder);
  EXPECT_THAT(logs[0], ContainsRegex("compiled [1-9], tuned 1"));
  EXPECT_THAT(logs[1], HasSubstr("compiled 0, tuned 0"));
  EXPECT_THAT(logs[1], Not(HasSubstr("compiling")));
  EXPECT_TRUE(results[0] == results[1]);
}

TEST_P(GpuDelegation, LeavesTheModelToTheCpuIfTheChosenDeviceIsMissing) {
  ASSERT_OK_AND_ASSIGN(
      Interpreter interpreter,
      MakeInterpreter(ScaledTanh({2}), {{OpenGpu({.settings = {{"device", "99"}}})}}));
  EXPECT_THAT(Explain(interpreter).entry.nodes.front().refusals.at(0).reason,
              HasSubstr("is unavailable: there is no device 99"));
  EXPECT_THAT(interpreter.Invoke(), IsOk());
}

TEST(GpuSettings, AWrongOneIsAnErrorThatSaysWhatItMayBe) {
  const auto open = [](const std::string& key, const std::string& value) {
    return GpuDelegate({.settings = {{key, value}}}).status();
  };
  using enum StatusCode;
  EXPECT_THAT(open("storage", "texture"), FailsWith(kInvalidArgument, "must be buffer or image"));
  EXPECT_THAT(open("tuning", "yes"), FailsWith(kInvalidArgument, "must be on or off"));
  EXPECT_THAT(open("device", "-1"), FailsWith(kInvalidArgument, "a device's number"));
  EXPECT_THAT(open("colour", "red"), FailsWith(kInvalidArgument, "no option \"colour\""));
}

}  // namespace
}  // namespace baton::test
