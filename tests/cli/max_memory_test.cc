#include <filesystem>
#include <string>
#include <vector>

#include "tests/cli/command.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

TEST(MaxMemory, IsKeptByEveryCommandThatLoadsAModel) {
  const TemporaryFolder folder;
  const std::vector<std::string> commands[] = {
      {"run", "--input", kThree},
      {"dump"},
      {"bench"},
      {"explain"},
      {"diff"},
      {"compile", "-o", folder.Path("compiled")},
      {"quantize", "-o", folder.Path("quantized"), "--calibration", folder.Path("")}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(), {kFloatDigits, "--max-memory", "40K"});
    EXPECT_THAT(Baton(command), Exits(1, "memory limit of 40960")) << command.front();
  }
  EXPECT_THAT(folder.List(), ::testing::IsEmpty());
}

TEST(MaxMemory, CountsTheHistogramsOfCalibration) {
  const TemporaryFolder folder;
  std::filesystem::copy_file(kThree, folder.Path("3.png"));
  EXPECT_THAT(Baton({"quantize", kFloatDigits, "-o", folder.Path("quantized"), "--calibration",
                     folder.Path(""), "--max-memory", "1M"}),
              Exits(1, "the histograms for calibration: it needs"));
}

TEST(MaxMemory, IsAPositiveNumberOfBytes) {
  for (const char* bytes : {"09000000", "9000k", "9M", "9G"}) {
    EXPECT_EQ(Baton({"explain", kFloatDigits, "--max-memory", bytes}).code, 0) << bytes;
  }
  for (const char* bytes : {"0", "-1", "M", "1.5G", "1MB", "1T", "9000000000G"}) {
    EXPECT_THAT(Baton({"explain", kFloatDigits, "--max-memory", bytes}),
                Exits(2, "is not a positive number of bytes"));
  }
}

}  // namespace
}  // namespace baton::test
