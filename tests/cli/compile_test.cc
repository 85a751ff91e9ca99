#include <string>

#include "tests/cli/command.h"
#include "tests/cli/files.h"
#include "tests/support/packed_metadata.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

TEST(Compile, WritesAFileThatEveryCommandTakes) {
  const TemporaryFolder folder;
  const std::string file = folder.Path("digits.baton");
  ASSERT_THAT(Baton({"compile", kInt8Digits, "-o", file}),
              Exits(0, "wrote " + file + ": the model and 0 compiled partitions"));
  const Outcome run = Baton({"run", file, "--input", kThree, "--labels", kDigitLabels});
  EXPECT_THAT(run, Prints("three (class 3)"));
  EXPECT_EQ(run.err, "");
  for (const char* command : {"dump", "explain", "diff"}) {
    EXPECT_EQ(Baton({command, file}).code, 0) << command;
  }
  EXPECT_EQ(Baton({"bench", file, "--runs=1", "--no-profile"}).code, 0);
}

TEST(Compile, KeepsAModelsLabelsAndMayReplaceIt) {
  const TemporaryFolder folder;
  TfliteWriter writer;
  writer.Output(writer.Constant<float>({1, 2}, {0.25, 0.75}));
  AddMetadata(writer, {}, {{"labels"}});
  const std::string file =
      folder.Write("pets", Raw(writer.Finish()) + Zip({{"labels", "cat\ndog"}}));
  ASSERT_THAT(Baton({"compile", file, "-o", file}), Exits(0, "wrote"));
  EXPECT_THAT(Baton({"run", file}), Prints("0.7500  dog (class 1)"));
}

TEST(Compile, NeedsAFileThatItCanWrite) {
  const TemporaryFolder folder;
  EXPECT_THAT(Baton({"compile", kInt8Digits}), Exits(2, "--output is required"));
  EXPECT_THAT(Baton({"compile", kInt8Digits, "-o", folder.Path("no/file")}),
              Exits(1, "cannot write"));
  EXPECT_THAT(Baton({"compile", kThree, "-o", folder.Path("file")}), Exits(1, "not a model"));
  EXPECT_THAT(folder.List(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace baton::test
