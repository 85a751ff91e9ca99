#include "baton/explain.h"

#include <random>
#include <string>

#include <nlohmann/json.hpp>

#include "tests/cli/command.h"
#include "tests/cli/files.h"
#include "tests/delegation/fixture.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

TEST(ExplainCommand, NeedsNoInputAndPrintsNoNotice) {
  TfliteWriter writer;
  writer.Output(writer.Input({1}, {DataType::kString}));
  const TemporaryFolder folder;
  for (const std::string& model :
       {std::string(kInt8Digits), folder.Write("strings", Raw(writer.Finish()))}) {
    const Outcome outcome = Baton({"explain", model});
    EXPECT_THAT(outcome, Prints(", 0 partitions"));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST(ExplainCommand, ListsEachNodeOnlyIfVerbose) {
  const std::string line = "[reference Op Support]: CONV_2D | True\n";
  EXPECT_THAT(Baton({"explain", kInt8Digits, "--delegate=reference", "--verbose"}), Prints(line));
  EXPECT_THAT(Baton({"explain", kInt8Digits, "--delegate=reference"}).out,
              ::testing::Not(HasSubstr(line)));
}

TEST(ExplainCommand, PrintsOnlyJsonAtTheShapesOfItsInputsBesideThePage) {
  const TemporaryFolder folder;
  const std::string batch = folder.Write("x.npy", NpyFile({3, 8, 8, 1}, std::vector<float>(192)));
  const Outcome outcome = Baton({"explain", kFloatDigits, "--json", "--verbose", "--input", batch,
                                 "--html", folder.Path("page.html")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const nlohmann::json json = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(json["tensors"][json["inputs"][0].get<int>()]["shape"].dump(), "[3,8,8,1]");
  EXPECT_THAT(ReadFile(folder.Path("page.html")), HasSubstr(outcome.out));
}

TEST(ExplainCommand, FailsEarlyIfThePageCannotBeWritten) {
  const TemporaryFolder folder;
  EXPECT_THAT(Baton({"explain", kInt8Digits, "--html", folder.Path("absent/page.html")}),
              Exits(1, "absent/page.html"));
}

using ExplanationAsJson = DelegationTest;

TEST_F(ExplanationAsJson, HasPartitionsAndRefusals) {
  Load({CountingChain(4)}, {Mock({.accepts = Among({0, 1, 2}), .nodes_per_kernel = 2})});
  Explanation explanation = Explain(*interpreter);
  explanation.entry.nodes[3].name = "last";
  explanation.subgraphs = {explanation.entry};
  nlohmann::json json = nlohmann::json::parse(ToJson(explanation));
  EXPECT_EQ(json["arena_bytes"], explanation.entry.arena_bytes);
  EXPECT_EQ(json["partitions"], R"([{"backend": "mock", "nodes": [0, 1, 2], "kernels": 2,
      "multiply_accumulates": 0, "input_bytes": 8, "output_bytes": 8}])"_json);
  EXPECT_EQ(json["nodes"][3], R"({"index": 3, "op": "ADD", "name": "last", "backend": "cpu",
      "refusals": [{"backend": "mock", "reason": "mock does not want it"}], "partition": null,
      "step": 1, "inputs": [6, 7], "outputs": [8], "calls": [], "multiply_accumulates": 0})"_json);
  const nlohmann::json subgraph = json["subgraphs"][0];
  json.erase("subgraphs");
  json.erase("backends");
  EXPECT_EQ(subgraph, json);
}

TEST_F(ExplanationAsJson, ParsesWhateverBytesANameHas) {
  std::mt19937 random(1);
  Explanation explanation;
  explanation.entry.nodes.resize(500);
  for (Explanation::Node& node : explanation.entry.nodes) {
    while (node.name.size() < 8) node.name += static_cast<char>(random());
    while (node.op.size() < 8) node.op += static_cast<char>(random() % 128);
  }
  const nlohmann::json nodes = nlohmann::json::parse(ToJson(explanation))["nodes"];
  for (size_t i = 0; i < explanation.entry.nodes.size(); ++i) {
    EXPECT_EQ(nodes.at(i)["op"], explanation.entry.nodes[i].op);
  }
}

}  // namespace
}  // namespace baton::test
