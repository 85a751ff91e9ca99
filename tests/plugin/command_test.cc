#include "tests/cli/command.h"

#include <cstddef>
#include <string>
#include <vector>

#include "base/as_text.h"
#include "base/text.h"
#include "tests/cli/files.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

using ::testing::HasSubstr;

// relu(2 * x - x), then its absolute value, which no plugin here takes.
class PluginCommand : public ::testing::Test {
 protected:
  PluginCommand() {
    TfliteWriter writer;
    const TensorId x = writer.Input({2});
    const TensorId twice =
        writer.Add(wire::BuiltinOperator::MUL, {x, writer.Constant<float>({1}, {2})});
    const TensorId y = writer.Add(wire::BuiltinOperator::SUB, {twice, x});
    writer.SetOptions<wire::SubOptionsT>().fused_activation_function =
        wire::ActivationFunctionType::RELU;
    writer.Output(writer.Add(wire::BuiltinOperator::ABS, {y}));
    model = folder.Write("model.tflite", AsText(writer.Finish()));
  }

  Outcome RunOn(const std::string& plugin, const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments = {"run",     model, "--delegate",   plugin,
                                          "--input", input, "--output-dir", folder.Path("out")};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return Baton(arguments);
  }

  std::string Output() const { return NpyElements(folder.Path("out/output_0.npy")); }

  TemporaryFolder folder;
  std::string model;
  std::string input = folder.Write("x.npy", NpyFile<float>({2}, {-3, 20}));
};

TEST_F(PluginCommand, KeepsProgramsAndVerificationInACacheOrACompiledFile) {
  const std::vector<std::string> flags = {"--delegate-option", "wrong_node=1", "--verify",
                                          "--verbose"};
  const auto expect_warm = [&](const Outcome& outcome) {
    EXPECT_THAT(outcome.err, HasSubstr("read a decision"));
    EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("compiling")));
    EXPECT_EQ(Output(), Raw<float>({0, 20}));
  };
  std::vector<std::string> cached = flags;
  cached.insert(cached.end(), {"--cache-dir", folder.Path("cache")});
  EXPECT_THAT(RunOn(BATON_FAULTY_PLUGIN, cached).err, HasSubstr("compiling"));
  expect_warm(RunOn(BATON_FAULTY_PLUGIN, cached));

  std::vector<std::string> compile = {"compile", model, "-o",         model,
                                      "--input", input, "--delegate", BATON_FAULTY_PLUGIN};
  compile.insert(compile.end(), flags.begin(), flags.end());
  ASSERT_THAT(Baton(compile), Exits(0, "2 compiled partitions"));
  expect_warm(RunOn(BATON_FAULTY_PLUGIN, flags));
  EXPECT_THAT(RunOn("cpu").err, HasSubstr("warning: the compiled file has partitions only for"));
}

TEST_F(PluginCommand, AVerifiedCompiledFileKeepsTheWrongNodeOffWhateverTheInput) {
  ASSERT_THAT(Baton({"compile", model, "-o", model, "--delegate", BATON_FAULTY_PLUGIN,
                     "--delegate-option", "wrong_node=1", "--verify"}),
              Exits(0, "moved node 1"));
  EXPECT_THAT(RunOn(BATON_FAULTY_PLUGIN, {"--delegate-option", "wrong_node=1"}).err,
              HasSubstr("moved node 1"));
  EXPECT_EQ(Output(), Raw<float>({0, 20}));
  EXPECT_THAT(
      RunOn(BATON_FAULTY_PLUGIN, {"--delegate-option", "wrong_node=1", "--verify", "--verbose"})
          .err,
      ::testing::Not(HasSubstr("verification moved")));
}

TEST_F(PluginCommand, DiffExitsWithThreeAndWritesACaseThatRuns) {
  EXPECT_THAT(Baton({"diff", model, "--delegate", BATON_FAULTY_PLUGIN}),
              Prints("No difference from the reference in 3 nodes."));
  for (int round = 0; round < 2; ++round) {
    const Outcome found =
        Baton({"diff", model, "--input", input, "--delegate", BATON_FAULTY_PLUGIN,
               "--delegate-option", "wrong_node=1", "--repro", folder.Path("case")});
    EXPECT_EQ(found.code, 3);
    EXPECT_THAT(found.out, ::testing::StartsWith("node 1 SUB"));
  }
  ASSERT_THAT(
      Baton({"run", folder.Path("case/model.tflite"), "--input", folder.Path("case/input_0.npy"),
             "--input", folder.Path("case/input_1.npy"), "--output-dir", folder.Path("out")}),
      Prints(""));
  EXPECT_EQ(Output(), Raw<float>({0, 20}));
  EXPECT_EQ(Output(), NpyElements(folder.Path("case/output_0.npy")));
  EXPECT_THAT(Baton({"diff", folder.Path("case/model.tflite"), "--repro", folder.Path("case")}),
              Exits(1, "choose another folder"));
}

TEST_F(PluginCommand, DiffNeverReplacesFilesThatItDidNotWrite) {
  EXPECT_THAT(Baton({"diff", kInt8Digits, "--repro", folder.Path("")}),
              Exits(1, "choose another folder"));
}

TEST_F(PluginCommand, AutoTimesAPluginBesideTheCpu) {
  const Outcome outcome = RunOn(Text("auto,", BATON_EXAMPLE_PLUGIN), {"--verbose"});
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("timing cpu: [0-9.e-]+ ms"));
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("timing example: [0-9.e-]+ ms"));
  EXPECT_EQ(Output(), Raw<float>({0, 20}));
}

TEST_F(PluginCommand, CompilesEverySignatureUnlessOneIsNamed) {
  TfliteWriter writer;
  for (const std::string key : {"first", "second"}) {
    if (key != "first") writer.StartSubgraph();
    const TensorId x = writer.Input({2});
    writer.Output(writer.Add(wire::BuiltinOperator::ADD, {x, x}));
    writer.AddSignature(key, {}, {});
  }
  std::vector<std::string> compile = {
      "compile",    folder.Write("two.tflite", AsText(writer.Finish())),
      "-o",         folder.Path("two.baton"),
      "--delegate", BATON_EXAMPLE_PLUGIN};
  EXPECT_THAT(Baton(compile), Exits(0, "2 compiled partitions"));
  compile.emplace_back("--signature=second");
  EXPECT_THAT(Baton(compile), Exits(0, "1 compiled partition,"));
}

TEST_F(PluginCommand, RunsAndDumpsAModelOnAPlugin) {
  ASSERT_THAT(RunOn(BATON_EXAMPLE_PLUGIN), Prints(""));
  EXPECT_EQ(Output(), Raw<float>({0, 20}));
  EXPECT_THAT(Baton({"dump", model, "--delegate", BATON_EXAMPLE_PLUGIN}),
              Prints("Node   3 Operator Custom Name BatonExampleDelegate"));
  EXPECT_THAT(RunOn(BATON_EXAMPLE_PLUGIN, {"--no-fallback"}),
              Exits(1, "example: the plugin has no ABS"));
}

TEST_F(PluginCommand, PassesOptionsToAPlugin) {
  const Outcome failed = RunOn(BATON_FAULTY_PLUGIN, {"--delegate-option", "fail_node=1"});
  ASSERT_THAT(failed, Prints(""));
  EXPECT_THAT(failed.err, HasSubstr("warning: moved node 1 SUB"));
  EXPECT_EQ(Output(), Raw<float>({0, 20}));

  ASSERT_THAT(RunOn(BATON_FAULTY_PLUGIN, {"--delegate-option", "wrong_node=1"}), Prints(""));
  EXPECT_EQ(Output(), Raw<float>({1, 21}));
}

TEST_F(PluginCommand, ExitsWithOneIfAPluginCannotBeUsed) {
  EXPECT_THAT(RunOn("missing.so"), Exits(1, "cannot open missing.so"));
  EXPECT_THAT(RunOn(BATON_SOURCE_DIR "/README.md"), Exits(1, "it is not a library"));
  EXPECT_THAT(RunOn(BATON_NO_PLUGIN), Exits(1, "it is not a Baton plugin"));
  EXPECT_THAT(RunOn(BATON_FUTURE_PLUGIN), Exits(1, "built for version 2"));
  EXPECT_THAT(RunOn(BATON_FAULTY_PLUGIN, {"--delegate-option", "fail_node=x"}),
              Exits(1, "it must be the index of a node"));
  EXPECT_THAT(RunOn(BATON_EXAMPLE_PLUGIN, {"--delegate-option", "fail_node=1"}),
              Exits(1, "no chosen delegate has the option \"fail_node\""));
}

}  // namespace
}  // namespace baton::test
