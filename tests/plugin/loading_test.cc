#include <dlfcn.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "tests/cli/files.h"
#include "tests/plugin/fixture.h"

namespace baton::test {
namespace {

using Loading = PluginTest;
constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;

TEST_F(Loading, SaysWhatIsWrongWithAFile) {
  const TemporaryFolder folder;
  const std::string library = ReadFile(BATON_EXAMPLE_PLUGIN);
  EXPECT_THAT(OpenOne(folder.Path("none.so")),
              FailsWith(StatusCode::kIoError, "none.so: No such file"));
  EXPECT_THAT(OpenOne(folder.Path("")), FailsWith(StatusCode::kIoError, "Is a directory"));
  EXPECT_THAT(OpenOne(folder.Write("empty.so", "")), FailsWith(kInvalid, "it is not a library"));
  EXPECT_THAT(OpenOne(folder.Write("text.so", std::string(100, 'x'))),
              FailsWith(kInvalid, "text.so: it is not a library"));
  EXPECT_THAT(OpenOne(folder.Write("half.so", library.substr(0, library.size() / 2))),
              FailsWith(kInvalid, "cut short"));
  EXPECT_THAT(OpenOne(BATON_NO_PLUGIN), FailsWith(kInvalid, "does not export BatonGetPlugin"));
  EXPECT_THAT(
      OpenOne(BATON_FUTURE_PLUGIN),
      FailsWith(kInvalid, "version 2 of the plugin interface, but this Baton has version 1"));
}

TEST_F(Loading, LooksForABareFileNameInTheCurrentFolder) {
  const TemporaryFolder folder;
  folder.Write("mine.so", ReadFile(BATON_EXAMPLE_PLUGIN));
  folder.Write("mine.dylib", ReadFile(BATON_EXAMPLE_PLUGIN));
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.Path(""));
  EXPECT_THAT(OpenOne("mine.so"), IsOk());
  EXPECT_THAT(OpenOne("mine.dylib"), IsOk());
  EXPECT_THAT(OpenOne("mine"), FailsWith(kInvalid, "there is no delegate"));
  EXPECT_THAT(OpenOne("libm.so"), FailsWith(StatusCode::kIoError, "No such file"));
  std::filesystem::current_path(before);
}

TEST_F(Loading, KeepsTheLibraryUntilItsLastProgramIsGone) {
  const TemporaryFolder folder;
  const std::string path = folder.Write("mine.so", ReadFile(BATON_EXAMPLE_PLUGIN));
  const auto is_loaded = [&] {
    void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
    return handle != nullptr && dlclose(handle) == 0;
  };
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kLogistic, {b.Input({})})});
  ASSERT_OK_AND_ASSIGN(Delegate delegate, OpenOne(path));
  ASSERT_OK_AND_ASSIGN(std::unique_ptr<Program> program,
                       AsAccelerator(delegate).Compile(graph, [](auto...) {}));
  delegate.reset();
  EXPECT_TRUE(is_loaded());
  program.reset();
  EXPECT_FALSE(is_loaded());
}

TEST_F(Loading, ListsTheFunctionsThatATableLacks) {
  table.compile = nullptr;
  table.run = nullptr;
  table.restore = nullptr;
  EXPECT_THAT(PluginDelegate(table), FailsWith(kInvalid, "needs: compile, run, restore"));
}

TEST_F(Loading, TakesATableThatHasGrownButNotOneWithoutItsSize) {
  struct Grown {
    BatonPlugin known;
    void (*later)();
  } grown = {table, [] {}};
  grown.known.struct_size = sizeof(grown);
  EXPECT_THAT(PluginDelegate(grown.known), IsOk());
  table.struct_size = 0;
  EXPECT_THAT(PluginDelegate(table), FailsWith(kInvalid, "struct_size is 0"));
}

TEST_F(Loading, ChecksTheName) {
  for (const char* name : {static_cast<const char*>(nullptr), "", "a b", "\033[2J", "cpu"}) {
    table.name = name;
    EXPECT_THAT(PluginDelegate(table), FailsWith(kInvalid, "the plugin's name is \""));
  }
  table.name = "acme_npu-2";
  ASSERT_OK_AND_ASSIGN(const Delegate delegate, PluginDelegate(table));
  EXPECT_EQ(AsAccelerator(delegate).node_name(), "BatonAcmeNpu2Delegate");
}

TEST_F(Loading, GivesEachPluginTheSettingsThatItDeclares) {
  EXPECT_THAT(OpenDelegates({BATON_EXAMPLE_PLUGIN, BATON_FAULTY_PLUGIN},
                            {.settings = {{"fail_node", "1"}}}),
              IsOk());
  EXPECT_THAT(OpenOne(BATON_FAULTY_PLUGIN, {.settings = {{"fail", "1"}}}),
              FailsWith(kInvalid, "option \"fail\"; they have fail_node, wrong_node"));
  EXPECT_THAT(PluginDelegate(table, {.settings = {{"fail_node", "1"}}}),
              FailsWith(kInvalid, "they have none"));
}

TEST_F(Loading, HoldsAPluginToThePrecisionThatIsAllowed) {
  const DelegateOptions half = {.precision = Precision::kFloat16};
  ASSERT_OK_AND_ASSIGN(const Delegate exact, PluginDelegate(table, half));
  EXPECT_EQ(AsAccelerator(exact).precision(), Precision::kFloat32);

  table.precision = [](void*) -> BatonPluginPrecision { return kBatonPluginPrecisionFloat16; };
  EXPECT_THAT(PluginDelegate(table), FailsWith(kInvalid, "less than float32"));
  table.precision = nullptr;
  ASSERT_OK_AND_ASSIGN(const Delegate silent, PluginDelegate(table, half));
  EXPECT_EQ(AsAccelerator(silent).precision(), Precision::kFloat16);
}

TEST_F(Loading, FingerprintsTheSettingsTheDeviceAndTheFile) {
  std::set<std::string> seen;
  const auto is_new = [&](const Result<Delegate>& delegate) {
    EXPECT_THAT(delegate, IsOk());
    return delegate.ok() && seen.insert(AsAccelerator(*delegate).fingerprint()).second;
  };
  const TemporaryFolder folder;
  const std::string library = ReadFile(BATON_FAULTY_PLUGIN);
  EXPECT_TRUE(is_new(OpenOne(BATON_FAULTY_PLUGIN)));
  EXPECT_FALSE(is_new(OpenOne(folder.Write("moved.so", library))));
  EXPECT_TRUE(is_new(OpenOne(folder.Write("changed.so", library + "!"))));
  EXPECT_TRUE(is_new(OpenOne(BATON_FAULTY_PLUGIN, {.precision = Precision::kFloat16})));
  EXPECT_TRUE(is_new(OpenOne(BATON_FAULTY_PLUGIN, {.settings = {{"fail_node", "1"}}})));
  EXPECT_TRUE(is_new(OpenOne(BATON_FAULTY_PLUGIN, {.settings = {{"fail_node", "2"}}})));
  EXPECT_TRUE(is_new(OpenOne(BATON_FAULTY_PLUGIN, {.settings = {{"wrong_node", "2"}}})));
  EXPECT_TRUE(is_new(PluginDelegate(table)));
  table.fingerprint = [](void*) { return "another driver"; };
  EXPECT_TRUE(is_new(PluginDelegate(table)));

  table.fingerprint = [](void*) -> const char* { return nullptr; };
  EXPECT_THAT(PluginDelegate(table), FailsWith(StatusCode::kBackendFailure, "fingerprint is null"));
}

}  // namespace
}  // namespace baton::test
