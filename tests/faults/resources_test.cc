// Memory, descriptors, threads and the Hexagon process, each taken away in turn.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "base/errors.h"
#include "baton/delegate.h"
#include "baton/diagnosis.h"
#include "tests/faults/app.h"
#include "tests/faults/injection.h"
#include "tests/onnx/writer.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;
using enum App::Api;

constexpr char kPrograms[] = BATON_SOURCE_DIR "/tests/executorch/programs/";

void ExpectToSurvive(Fault fault, int most, const App& app) {
  SCOPED_TRACE(Text(app.model, " on ", app.delegate, app.api == kC ? " in C" : " in C++"));
  const std::vector<double> expected = app.Run();
  OnEachOccasion(fault, most, [&] { ExpectSameResults(app.Run(), expected); });
}

void ExpectToSurviveALackOfMemory(App app) {
  for (App::Api api : {kCxx, kC}) {
    app.api = api;
    for (Fault fault : {Fault::kBuffer, Fault::kHeap}) ExpectToSurvive(fault, 45, app);
  }
}

// A later load must not be held to a decision that the fault caused.
void ExpectToLeaveNoTrace(Fault fault, int most, App app) {
  const TemporaryFolder folder;
  app.cache_directory = folder.Path("cache");
  app.compiled_file = folder.Path("model.baton");
  const std::vector<double> expected = app.Run();
  const std::vector<std::string> entries = folder.List("cache");
  OnEachOccasion(fault, most, [&] {
    fs::remove_all(app.cache_directory);
    ExpectSameResults(app.Run(), expected);
    if (::testing::Test::HasFailure()) return;
    fs::create_directory(app.cache_directory);
    EXPECT_THAT(folder.List(), ::testing::ElementsAre("cache", "model.baton"));
    for (const std::string& name : folder.List("cache")) {
      if (std::ranges::count(entries, name) > 0) continue;
      // The halves of a partition that failed are programs like any other.
      EXPECT_THAT(name, ::testing::EndsWith(".entry"));
      EXPECT_THAT(ReadFile(folder.Path("cache/" + name)), ::testing::HasSubstr("BHTP"))
          << "it is a decision";
    }
  });
}

class LackOfMemory : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, LackOfMemory, ::testing::Values("cpu", "reference", "htp"),
                         [](const auto& delegate) { return delegate.param; });

TEST_P(LackOfMemory, IsAnErrorOrAFallbackForATfliteModel) {
  ExpectToSurviveALackOfMemory({kInt8Model, {2, 8, 8, 1}, GetParam()});
}

TEST_P(LackOfMemory, IsAnErrorOrAFallbackForAnOnnxModel) {
  using namespace wire;  // NOLINT(google-build-using-namespace)
  const TemporaryFolder folder;
  const Fields graph = Input("x", Dims{-1, 2, 3, 3}) + Weights("w", {2, 2, 1, 1}, {1, -2, 3, 4}) +
                       Weights("scale", {}, {0.125}) + Apply("Neg", {"w"}, {"folded"}) +
                       Apply("Conv", {"x", "folded"}, {"sums"}) +
                       Apply("QuantizeLinear", {"sums", "scale"}, {"bytes"}) +
                       Apply("DequantizeLinear", {"bytes", "scale"}, {"rounded"}) +
                       Apply("NonZero", {"rounded"}, {"places"}) +
                       Apply("Add", {"places", "places"}, {"twice"}) + Output("rounded") +
                       Output("twice");
  ExpectToSurviveALackOfMemory({folder.Write("m.onnx", File(graph)), {4, 2, 3, 3}, GetParam()});
}

TEST(LackOfMemoryAroundAPlugin, IsAnErrorOrAFallback) {
  using namespace wire;  // NOLINT(google-build-using-namespace)
  const TemporaryFolder folder;
  const Fields graph = Input("x", Dims{-1, 2}) + Apply("Mul", {"x", "x"}, {"square"}) +
                       Apply("Neg", {"square"}, {"y"}) + Output("y");
  App app = {folder.Write("m.onnx", File(graph)), {4, 2}, BATON_EXAMPLE_PLUGIN};
  app.compiled_file = folder.Path("model.baton");
  ExpectToSurvive(Fault::kHeap, 400, app);
}

class LackOfMemoryInAProgram : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, LackOfMemoryInAProgram,
                         ::testing::Values("branches", "external_weights", "state",
                                           "xnnpack_quantized"),
                         [](const auto& name) { return name.param; });

TEST_P(LackOfMemoryInAProgram, IsAnError) {
  ExpectToSurviveALackOfMemory({Text(kPrograms, GetParam(), ".pte")});
}

TEST(Faults, OfMemoryLeaveNoTraceInACache) {
  ExpectToLeaveNoTrace(Fault::kBuffer, 50, {kInt8Model, {}, "htp"});
  ExpectToLeaveNoTrace(Fault::kHeap, 50, {kInt8Model, {}, "htp", kC});
}

TEST(Faults, OfMemoryDoNotSettleWhichBackendIsFastest) {
  OnEachOccasion(Fault::kBuffer, 20, [] {
    const TemporaryFolder cache;
    ASSERT_OK_AND_ASSIGN(const Model model, Model::FromFile(kInt8Model));
    const InterpreterOptions options = {
        .delegates = {*HtpDelegate()}, .threads = 1, .cache_directory = cache.Path("")};
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model, options));
    Injection::Expose([&] { std::ignore = ChooseFastest(interpreter); });
    EXPECT_THAT(interpreter.Invoke(), IsOk());
    for (const std::string& name : cache.List()) {
      EXPECT_EQ(ReadFile(cache.Path(name)).find("unusable"), std::string::npos);
    }
  });
}

TEST(Faults, InAWarmLoadAreErrorsOrFallbacks) {
  const TemporaryFolder folder;
  App app = {kInt8Model, {2, 8, 8, 1}, "htp", kC};
  app.compiled_file = folder.Path("model.baton");
  app.cache_directory = folder.Path("cache");
  app.Run();
  for (const std::string& model : {std::string(kInt8Model), std::exchange(app.compiled_file, "")}) {
    app.model = model;
    for (Fault fault : {Fault::kBuffer, Fault::kHeap, Fault::kSystem}) {
      ExpectToSurvive(fault, 30, app);
    }
  }
}

class HexagonFaults : public ::testing::Test {
 protected:
  void SetUp() override {
    const auto opened = OpenDelegates({"htp"}, {.settings = {{"target", "hexagon"}}});
    if (opened.ok()) return;
    if (std::getenv("BATON_TEST_NEEDS_HEXAGON") != nullptr) FAIL() << opened.status().message();
    GTEST_SKIP() << opened.status().message();
  }

  const App app_ = {.model = kInt8Model, .delegate = "htp", .api = kC, .on_hexagon = true};
};

TEST_F(HexagonFaults, ADeathBeforeAnyMessageLeavesTheModelToTheCpu) {
  ExpectToLeaveNoTrace(Fault::kHexagon, 20, app_);
}

TEST_F(HexagonFaults, AProcessThatCannotStartLeavesTheModelToTheCpu) {
  ExpectToLeaveNoTrace(Fault::kSystem, 10, app_);
}

TEST_F(HexagonFaults, ALackOfMemoryLeavesNoProcess) {
  ExpectToSurvive(Fault::kBuffer, 5, app_);
  ExpectToSurvive(Fault::kHeap, 5, app_);
}

}  // namespace
}  // namespace baton::test
