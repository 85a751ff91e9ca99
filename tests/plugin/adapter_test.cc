#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "baton/inspect.h"
#include "graph/ops/convolution.h"
#include "graph/ops/reduce_window.h"
#include "tests/plugin/fixture.h"

namespace baton::test {
namespace {

using Adapter = PluginTest;
using ::testing::Contains;
using ::testing::Each;
using ::testing::Field;

// What the latest `validate` was shown, a line for each node.
std::vector<std::string> shown;

std::string Spell(const BatonPluginTensor& tensor) {
  std::string text = Text(tensor.type_name, std::span<const int64_t>(tensor.dims, tensor.rank));
  for (int32_t i = 0; i < tensor.scale_count; ++i) {
    text += Text("(", tensor.scales[i], ",", tensor.zero_points[i], ")");
  }
  if (tensor.data != nullptr && tensor.type == kBatonPluginInt8) {
    text += Text("=", static_cast<const int8_t*>(tensor.data)[tensor.bytes - 1]);
  }
  return text;
}

void Observe(void* /*delegate*/, const BatonPluginGraph* graph,
             const BatonPluginVerdicts* /*verdicts*/) {
  shown.clear();
  for (const BatonPluginNode* node : std::span(graph->nodes, graph->node_count)) {
    std::string& line = shown.emplace_back(Text(node->op, " ", node->file_index));
    for (int32_t id : std::span(node->inputs, node->input_count)) {
      line += Text(" ", Spell(*graph->tensors[id]));
    }
    line += Text(" -> ", Spell(*graph->tensors[node->outputs[0]]));
    for (const BatonPluginOption* option : std::span(node->options, node->option_count)) {
      line += Text(" ", option->name, "=", option->text);
      for (double number : std::span(option->numbers, option->number_count)) line += Text(number);
    }
  }
}

TEST_F(Adapter, ShowsNodesInTfliteTerms) {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kRelu, {b.Input({1, 4, 4, 1}, Int8(0.5, 3))});
  const TensorId filter = b.Constant<int8_t>({2, 1, 1, 1}, {5, 7}, {{0.25, 2}, {0, 0}});
  const ConvAttributes conv = {.stride = {2, 1}, .activation = kRelu6Bounds};
  table.validate = Observe;
  ASSERT_THAT(LoadLinked(b.Build({b.Add(Op::kConv2D, {x, filter}, conv, Int8(1))})), IsOk());

  ASSERT_THAT(shown, ElementsAre("RELU 0 int8[1,4,4,1](0.5,3) -> int8[1,4,4,1](0.5,3)",
                                 HasSubstr("CONV_2D 1 int8[1,4,4,1](0.5,3) "
                                           "int8[2,1,1,1](0.25,0)(2,0)=7 int32[2](0.125,0)(1,0) "
                                           "-> int8[1,2,4,2](1,0)")));
  for (const char* option : {"padding=VALID", "stride_h=2", "fused_activation_function=RELU6"}) {
    EXPECT_THAT(shown[1], HasSubstr(option));
  }
}

TEST_F(Adapter, RefusesANodeUnlessAllItsOperatorsAreAccepted) {
  GraphBuilder b;
  const std::vector<uint16_t> one = {0x3c00};
  const TensorId half =
      b.Constant({1, 1, 1, 1}, {DataType::kFloat16}, std::as_bytes(std::span(one)));
  const TensorId filter = b.Add(Op::kDequantize, {half}, {}, {});
  table.validate = [](void*, const BatonPluginGraph* graph, const BatonPluginVerdicts* verdicts) {
    for (int32_t i = 0; i < graph->node_count; ++i) {
      verdicts->accept(verdicts, i);
      const std::string_view op = graph->nodes[i]->op;
      if (op != "CONV_2D") verdicts->refuse(verdicts, i, "no %s", graph->nodes[i]->op);
    }
  };
  const TensorId y = b.Add(Op::kConv2D, {b.Input({1, 2, 2, 1}), filter}, ConvAttributes());
  ASSERT_THAT(LoadLinked(b.Build({y})), IsOk());
  EXPECT_EQ(Refusals()[1], "no DEQUANTIZE");
}

TEST_F(Adapter, WithholdsWhatTheInterfaceCannotSay) {
  GraphBuilder b;
  const TensorId words = b.Input({2}, {DataType::kString});
  const TensorId same = b.Add(Op::kEqual, {words, words}, {}, {DataType::kBool});
  const TensorId x = b.Add(Op::kCast, {same}, {}, {});
  const TensorId sum = b.Add(Op::kStablehloReduceWindow, {x, b.Constant<float>({}, {0})},
                             ReduceWindowAttributes{.window = {2}});
  table.validate = Observe;
  ASSERT_THAT(LoadLinked(b.Build({sum})), IsOk());
  EXPECT_THAT(shown, ElementsAre(HasSubstr("CAST 1 bool[2] -> float32[2]")));
  EXPECT_THAT(Refusals(), ElementsAre(HasSubstr("a string tensor"), HasSubstr("no verdict"),
                                      HasSubstr("name a subgraph")));
}

TEST_F(Adapter, MakesSenseOfCarelessVerdicts) {
  table.validate = [](void*, const BatonPluginGraph*, const BatonPluginVerdicts* verdicts) {
    verdicts->accept(verdicts, -1);
    verdicts->accept(verdicts, 4);
    verdicts->refuse(verdicts, 0, "%s", "");
    verdicts->refuse(verdicts, 1, "two\nlines,\033[0m \"quoted\"\n");
    verdicts->accept(verdicts, 3);
  };
  ASSERT_THAT(LoadLinked(CountingChain(4)), IsOk());
  EXPECT_THAT(Refusals(), ElementsAre(HasSubstr("without saying why"), "two lines, [0m \"quoted\"",
                                      HasSubstr("no verdict"), ""));
}

TEST_F(Adapter, ReportsEachFailureInWords) {
  table.run = [](void*, void*, const BatonPluginRun*, const BatonPluginCall* call) {
    return call->fail(call, kBatonPluginFailure, "lost device %d", 2);
  };
  ASSERT_THAT(LoadLinked(CountingChain(1)), IsOk());
  EXPECT_THAT(interpreter->Invoke(), FailsWith(StatusCode::kBackendFailure, "lost device 2"));

  table.create_executor = [](void*, void**, const BatonPluginCall*) { return 1002; };
  ASSERT_THAT(LoadLinked(CountingChain(1)), IsOk());
  EXPECT_THAT(Refusals(), ElementsAre(HasSubstr("returned status 1002 without saying why")));

  table.create = [](const BatonPluginSettings*, void**, const BatonPluginCall* call) {
    return call->fail(call, kBatonPluginOutOfMemory, "the device is full");
  };
  EXPECT_THAT(PluginDelegate(table),
              FailsWith(StatusCode::kResourceExhausted,
                        "cannot open the plugin example: the device is full"));
}

TEST_F(Adapter, PassesOnWhatACompilerLogs) {
  table.compile = [](void* delegate, auto* partition, void** program, const BatonPluginCall* call) {
    call->log(call, "compiling %d nodes", partition->node_count);
    return GetExamplePlugin()->compile(delegate, partition, program, call);
  };
  std::vector<std::string> lines;
  const Logger log = [&](LogLevel, std::string_view line) { lines.emplace_back(line); };
  ASSERT_OK_AND_ASSIGN(const Delegate delegate, PluginDelegate(table));
  ASSERT_THAT(MakeInterpreter(CountingChain(2), {.delegates = {delegate}, .log = log}), IsOk());
  EXPECT_THAT(lines, Contains("compiling 2 nodes"));
}

TEST_F(Adapter, LetsARunSeeThatItIsCancelled) {
  static Interpreter* running;
  table.run = [](void* program, void* executor, const BatonPluginRun* run, auto* call) {
    EXPECT_FALSE(run->is_cancelled(run));
    running->Cancel();
    const BatonPluginStatus status = GetExamplePlugin()->run(program, executor, run, call);
    EXPECT_EQ(status, kBatonPluginCancelled);
    return status;
  };
  ASSERT_THAT(LoadLinked(CountingChain(2)), IsOk());
  running = &*interpreter;
  EXPECT_THAT(interpreter->Invoke(), FailsWith(StatusCode::kCancelled, ""));
  EXPECT_EQ(partitions(), Partitions({{0, 1}}));
}

TEST_F(Adapter, NeedsNoOptionalFunction) {
  table.create_executor = nullptr;
  table.destroy_executor = nullptr;
  table.save = nullptr;
  table.restore = nullptr;
  table.list_kernels = nullptr;
  table.run = [](void*, void* executor, const BatonPluginRun* run, auto*) -> BatonPluginStatus {
    EXPECT_EQ(executor, nullptr);
    EXPECT_EQ(run->kernel_starts, nullptr);
    *static_cast<float*>(run->outputs[0]) = 42;
    return kBatonPluginOk;
  };
  ASSERT_THAT(LoadLinked(CountingChain(2)), IsOk());
  EXPECT_THAT(Profile(*interpreter),
              IsOkAnd(ElementsAre(Field(&KernelTime::name, " Delegate/add 0 -> add 1:0"))));
  EXPECT_EQ(GetOutput(*interpreter)[0], 42);
}

TEST_F(Adapter, ProfilesTheKernelsThatAPluginLists) {
  table.list_kernels = [](void*, const BatonPluginKernelList* list) {
    const int32_t nodes[] = {1, 0, 1};
    const BatonPluginKernel upload = {sizeof(upload), "up\nload", nullptr, true, 0, nullptr};
    const BatonPluginKernel fused = {sizeof(fused), "sums", "simd", false, 3, nodes};
    list->add(list, &upload);
    list->add(list, &fused);
  };
  table.run = [](void*, void*, const BatonPluginRun* run, auto*) -> BatonPluginStatus {
    run->kernel_durations[0] = NAN;
    run->kernel_durations[1] = 7;
    return kBatonPluginOk;
  };
  ASSERT_THAT(LoadLinked(CountingChain(2)), IsOk());
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(*interpreter));
  ASSERT_THAT(kernels, ElementsAre(Field(&KernelTime::name, "Transfer/up load"),
                                   Field(&KernelTime::name, " Delegate/sums:0")));
  EXPECT_EQ(kernels[0].microseconds, 0);
  EXPECT_EQ(kernels[1].microseconds, 7);
  EXPECT_EQ(kernels[1].algorithm, "simd");
}

TEST_F(Adapter, RejectsAProgramWhoseKernelsMakeNoSense) {
  static constexpr int32_t kOutside[] = {2, -1};
  static const BatonPluginKernel* listed;
  table.list_kernels = [](void*, const BatonPluginKernelList* list) { list->add(list, listed); };
  const auto expect = [&](const BatonPluginKernel* kernel, const char* reason) {
    listed = kernel;
    ASSERT_THAT(LoadLinked(CountingChain(2)), IsOk());
    EXPECT_THAT(Refusals(), Each(HasSubstr(reason)));
  };
  BatonPluginKernel kernel = {};
  expect(nullptr, "kernel 0 is null");
  expect(&kernel, "struct_size is not set");
  kernel.struct_size = sizeof(kernel);
  kernel.node_count = 1;
  expect(&kernel, "has no list of its 1 node");
  kernel.nodes = &kOutside[0];
  expect(&kernel, "lists node 2, but the partition has 1 node");
  kernel.nodes = &kOutside[1];
  expect(&kernel, "lists node -1");
}

}  // namespace
}  // namespace baton::test
