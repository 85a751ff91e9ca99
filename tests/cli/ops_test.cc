#include <nlohmann/json.hpp>

#include "tests/cli/command.h"
#include "tests/cli/files.h"

namespace baton::test {
namespace {

TEST(OpsCommand, PrintsAColumnForEachBackend) {
  EXPECT_THAT(Baton({"ops"}).out,
              ::testing::ContainsRegex(
                  "^. Operator +. cpu +. reference +. opencl, vulkan, gpu +. htp .\n"));
  EXPECT_THAT(Baton({"ops"}).out, ::testing::ContainsRegex(" CONV_2D +. f32[*] [^|]*. f32 "));

  const nlohmann::json json = nlohmann::json::parse(Baton({"ops", "--json"}).out);
  EXPECT_EQ(json.at("CONV_2D").at("cpu").at("tuned").at(0), "float32");
  EXPECT_EQ(json.at("CONV_2D").at("reference").at("types").at(0), "float32");
  EXPECT_EQ(json.at("CONV_2D").at("reference").at("tuned"), nlohmann::json::array());
}

TEST(OpsCommand, PrintsTheTableInTheDocs) {
  const std::string page = ReadFile(BATON_SOURCE_DIR "/docs/operators.md");
  EXPECT_TRUE(page.ends_with("\n\n" + Baton({"ops"}).out))
      << "The table in docs/operators.md is stale. Run scripts/update-operator-table.";
}

}  // namespace
}  // namespace baton::test
