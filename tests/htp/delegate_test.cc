// The backend as an app sees it: settings, the log, the cache, and context binaries that are
// damaged.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "backend/accelerator.h"
#include "baton/compile.h"
#include "baton/explain.h"
#include "baton/inspect.h"
#include "delegates/htp/executor/format.h"
#include "export/tflite.h"
#include "graph/ops/image.h"
#include "tests/htp/fixture.h"
#include "tests/htp/shaped.h"
#include "tests/support/allocations.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

using enum Op;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// With `interrupted`, a float node that has to stay on the CPU lies in the middle.
Graph SmallNetwork(bool interrupted = false) {
  Random random(3);
  Sketch s(random, DataType::kInt8);
  GraphBuilder& b = s.builder();
  TensorId x = s.Pad(s.Input({1, 9, 9, 5}), {0, 0, 1, 1, 1, 1, 0, 0});
  x = s.Weighted(kConv2D, x, {12, {3, 3}}, {});
  if (interrupted) {
    x = s.Add(kQuantize, {b.Add(kCumsum, {b.Add(kDequantize, {x}, {}, {}), b.Indices({1})})});
  }
  x = s.Add(kAdd, {x, s.Weighted(kDepthwiseConv2D, x, {12, {3, 3}}, {Padding::kSame})});
  return s.Build({s.Add(kAveragePool2D, {x}, PoolAttributes{.window = {2, 2}})});
}

// One load, and one run on fixed inputs.
struct Session {
  explicit Session(const Model& model, const std::map<std::string, std::string>& settings = {},
                   const std::string& cache = "")
      : interpreter(*Interpreter::Create(
            model, {.delegates = {*HtpDelegate({.settings = settings})},
                    .threads = 2,
                    .log = [this](LogLevel, std::string_view line) { log += Text(line, "\n"); },
                    .cache_directory = cache})) {
    Random(0).Fill(interpreter.input(0).bytes());
    EXPECT_THAT(interpreter.Invoke(), IsOk());
  }

  std::vector<int8_t> output() const { return GetOutput<int8_t>(interpreter); }

  std::string log;
  Interpreter interpreter;
};

TEST(HtpDelegate, RefusesImpossibleSettings) {
  const auto error = [](const std::string& key, const std::string& value) {
    return std::string(OpenDelegates({"htp"}, {.settings = {{key, value}}}).status().message());
  };
  for (const char* value : {"9", "-1", "1.5", "", "8MB"}) {
    EXPECT_THAT(error("vtcm_mb", value), HasSubstr("but must be from 1 to 8, or 0 for 8"));
  }
  EXPECT_THAT(error("optimization_level", "4"), HasSubstr("is \"4\", but must be from 0 to 3"));
  EXPECT_THAT(error("target", "dsp"), HasSubstr("is \"dsp\", but must be host or hexagon"));
  EXPECT_THAT(error("vtcm", "2"), HasSubstr("optimization_level, target, vtcm_mb"));
}

TEST(HtpDelegate, LogsSevenStagesAndThenItsFigures) {
  std::string pattern = "^";
  for (const char* stage :
       {"Graph Preparation Initializing", "Graph Transformations and Optimizations",
        "Graph Sequencing for Target", "VTCM Allocation", "Parallelization Optimization",
        "Finalizing Graph Sequence", "Completion"}) {
    pattern += Text("Starting stage: ", stage, "\nCompleted stage: ", stage, " \\([0-9]+ us\\)\n");
  }
  pattern += "Peak VTCM use: [0-9]+ of 8388608 bytes\nBytes filled: [0-9]+\nBytes spilled: 768\n";
  EXPECT_THAT(Session(*MakeModel(SmallNetwork()), {{"vtcm_mb", "0"}}).log, ContainsRegex(pattern));
}

TEST(HtpDelegate, NamesEachLayerForItsNodes) {
  Session session(*MakeModel(SmallNetwork()));
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(session.interpreter));
  ASSERT_EQ(kernels.size(), 6);
  EXPECT_EQ(kernels[1].name, " Delegate/pad 0 -> convolution_2d 1:0");
  EXPECT_EQ(kernels[3].name, " Delegate/add 3:2");
  for (const KernelTime& kernel : kernels) EXPECT_GT(kernel.microseconds, 0) << kernel.name;
}

TEST(HtpDelegate, AllocatesNothingInARun) {
  if (!CanCountAllocations()) GTEST_SKIP();
  Session session(*MakeModel(SmallNetwork()));
  EXPECT_EQ(CountAllocations([&] { EXPECT_TRUE(session.interpreter.Invoke().ok()); }), 0);
}

TEST(HtpDelegate, CompilesAgainAfterAResize) {
  const Model model = *MakeModel(SmallNetwork());
  Session session(model);
  Interpreter cpu = *Interpreter::Create(model);
  for (Interpreter* interpreter : {&session.interpreter, &cpu}) {
    ASSERT_THAT(interpreter->Resize({{0, {2, 20, 7, 5}}}), IsOk());
    Random(1).Fill(interpreter->input(0).bytes());
    ASSERT_THAT(interpreter->Invoke(), IsOk());
  }
  EXPECT_EQ(Explain(session.interpreter).entry.partitions.size(), 1);
  EXPECT_THAT(session.output(),
              ::testing::Pointwise(::testing::FloatNear(1), GetOutput<int8_t>(cpu)));
}

class HtpCache : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Load().ok()) GTEST_SKIP() << "this build does not read .tflite files";
  }

  // A new model each time, since one would share its programs.
  Result<Model> Load() const { return Model::FromBuffer(file.span()); }

  SharedBytes file = *ExportTflite(Shaped(SmallNetwork(/*interrupted=*/true)));
  TemporaryFolder folder;
};

TEST_F(HtpCache, RestoresEachPartitionWithoutAStage) {
  const Session first(*Load(), {}, folder.Path("cache"));
  ASSERT_EQ(Explain(first.interpreter).entry.partitions.size(), 2);
  EXPECT_THAT(first.log, HasSubstr("wrote htp's program"));
  ASSERT_THAT(WriteCompiledFile(first.interpreter, folder.Path("compiled")).status(), IsOk());

  const Session cached(*Load(), {}, folder.Path("cache"));
  const Session compiled(*Model::FromFile(folder.Path("compiled")));
  for (const Session* session : {&cached, &compiled}) {
    EXPECT_THAT(session->log, ContainsRegex("^(read htp's program[^\n]*\n){2}$"));
    EXPECT_EQ(session->output(), first.output());
  }
}

TEST_F(HtpCache, CompilesAgainUnderOtherSettings) {
  const Session first(*Load(), {}, folder.Path("cache"));
  for (const char* key : {"vtcm_mb", "optimization_level"}) {
    EXPECT_THAT(Session(*Load(), {{key, "1"}}, folder.Path("cache")).log,
                Not(HasSubstr("read htp's")));
  }
}

class ContextBinary : public ::testing::Test {
 protected:
  static void Quiet(LogLevel /*level*/, std::string_view /*message*/) {}

  const Accelerator& htp() const { return static_cast<const Accelerator&>(*delegate); }
  std::string ErrorOf(std::span<const std::byte> bytes, const Graph& partition) const {
    return std::string(
        htp().Restore(partition, *SharedBytes::CopyOf(bytes), Quiet).status().message());
  }

  Delegate delegate = *HtpDelegate();
  Graph graph = Shaped(SmallNetwork());
  SharedBytes saved = *(*htp().Compile(graph, Quiet))->Save();
};

TEST_F(ContextBinary, IsTheSameEachTime) {
  EXPECT_TRUE(std::ranges::equal((*htp().Compile(graph, Quiet))->Save()->span(), saved.span()));
}

TEST_F(ContextBinary, IsRefusedWithAnyByteChangedOrMissing) {
  ASSERT_EQ(ErrorOf(saved.span(), graph), "");
  std::vector<std::byte> bytes(saved.span().begin(), saved.span().end());
  for (size_t i = 0; i < bytes.size(); i += i < sizeof(htp::Header) ? 1 : 7) {
    const auto bit = static_cast<std::byte>(1 << i % 8);
    bytes[i] ^= bit;
    ASSERT_THAT(ErrorOf(bytes, graph), HasSubstr("the context binary is damaged")) << i;
    bytes[i] ^= bit;
    ASSERT_THAT(ErrorOf(std::span(bytes).first(i), graph), HasSubstr("is damaged")) << i;
  }
  bytes[offsetof(htp::Header, version)] = std::byte{99};
  EXPECT_THAT(ErrorOf(bytes, graph), HasSubstr("another version of the format"));
}

TEST_F(ContextBinary, IsRefusedForAnotherPartitionOrLessVtcm) {
  Graph other = graph;
  other.tensors[other.outputs[0]].type = DataType::kInt16;
  EXPECT_EQ(ErrorOf(saved.span(), other), "the context binary's output 0 is not the partition's");
  delegate = htp::MakeDelegate({.vtcm_bytes = 1024}, "test", Shuffling(0));
  EXPECT_THAT(ErrorOf(saved.span(), graph), HasSubstr("bytes of VTCM, but there are 1024"));
}

}  // namespace
}  // namespace baton::test
