#include "cli/result_files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "tests/cli/command.h"
#include "tests/cli/files.h"
#include "tests/support/status_matchers.h"

namespace baton::cli {
namespace {

using test::FailsWith;
using test::IsOk;
using test::ReadFile;
using test::TemporaryFolder;
using ::testing::ElementsAre;

TEST(ResultFiles, ReplaceEarlierOnesAndLeaveNothingElse) {
  const TemporaryFolder folder;
  const ResultFile files[] = {{folder.Write("a", "an earlier result"), "new ", test::BytesOf("a")},
                              {folder.Path("b"), "new b"}};
  EXPECT_THAT(CheckWritable(folder.Path("c")), IsOk());
  EXPECT_THAT(WriteResults(files), IsOk());
  EXPECT_THAT(folder.List(), ElementsAre("a", "b"));
  EXPECT_EQ(ReadFile(folder.Path("a")), "new a");
}

TEST(ResultFiles, KeepEveryEarlierOneWhenAWriteFailsHalfway) {
  const TemporaryFolder folder;
  const ResultFile files[] = {{folder.Write("a", "old a"), "new a"},
                              {folder.Write("b", "old b"), std::string(1000, 'b')}};
  rlimit before = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit small = {100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const Status status = WriteResults(files);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(status, FailsWith(StatusCode::kIoError, folder.Path("b")));
  EXPECT_THAT(folder.List(), ElementsAre("a", "b"));
  EXPECT_EQ(ReadFile(folder.Path("a")), "old a");
  EXPECT_EQ(ReadFile(folder.Path("b")), "old b");
}

TEST(ResultFiles, GoThroughALinkOrAPipeWithoutReplacingIt) {
  const TemporaryFolder folder;
  std::filesystem::create_symlink(folder.Write("file", "old"), folder.Path("link"));
  ASSERT_EQ(mkfifo(folder.Path("pipe").c_str(), 0600), 0);
  const int reader = open(folder.Path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  ASSERT_GE(reader, 0);

  const ResultFile files[] = {{folder.Path("link"), "new"}, {folder.Path("pipe"), "piped"}};
  EXPECT_THAT(WriteResults(files), IsOk());
  char received[16] = {};
  EXPECT_EQ(read(reader, received, sizeof(received) - 1), 5);
  close(reader);
  EXPECT_STREQ(received, "piped");
  EXPECT_EQ(ReadFile(folder.Path("file")), "new");
}

TEST(ResultFiles, MakeTheFileThatALinkWaitsFor) {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("file", folder.Path("link"));
  EXPECT_THAT(WriteResults(std::array{ResultFile{folder.Path("link"), "new"}}), IsOk());
  EXPECT_EQ(ReadFile(folder.Path("file")), "new");
}

TEST(ResultFiles, KeepThePermissionsOfThoseThatTheyReplace) {
  const TemporaryFolder folder;
  const std::string path = folder.Write("private", "old");
  constexpr auto kPrivate = std::filesystem::perms{0600};
  std::filesystem::permissions(path, kPrivate);
  EXPECT_THAT(WriteResults(std::array{ResultFile{path, "new"}}), IsOk());
  EXPECT_EQ(std::filesystem::status(path).permissions(), kPrivate);
}

TEST(ResultFiles, AddToAFileThatTheShellOpened) {
  const TemporaryFolder folder;
  const std::string log = folder.Write("log", "earlier");
  const int redirected = open(log.c_str(), O_WRONLY | O_APPEND);
  for (int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    const int original = dup(standard);
    dup2(redirected, standard);
    const Status status = WriteResults(std::array{ResultFile{log, Text(", ", standard)}});
    dup2(original, standard);
    close(original);
    EXPECT_THAT(status, IsOk());
  }
  EXPECT_THAT(WriteResults(std::array{ResultFile{Text("/dev/fd/", redirected), ", 3"}}), IsOk());
  close(redirected);
  EXPECT_EQ(ReadFile(log), "earlier, 1, 2, 3");
}

TEST(ResultFiles, HaveStandardOutputToThemselves) {
  const std::pair<std::string, std::string> commands[] = {{"bench", "--report"},
                                                          {"explain", "--html"}};
  for (const auto& [command, option] : commands) {
    std::vector<std::string> arguments = {command, test::kInt8Digits, option, "/dev/stdout"};
    if (command == "bench") arguments.emplace_back("--runs=1");
    ::testing::internal::CaptureStdout();
    const test::Outcome outcome = test::Baton(arguments);
    EXPECT_NE(::testing::internal::GetCapturedStdout(), "");
    EXPECT_THAT(outcome, test::Exits(0, "cpu"));
  }
}

TEST(ResultFiles, MayNotReplaceTheModelOrEachOther) {
  using test::Baton;
  using test::Exits;
  const TemporaryFolder folder;
  const std::string model = folder.Write("model", ReadFile(test::kFloatDigits));
  const std::string same = folder.Path("./model");
  EXPECT_THAT(Baton({"bench", model, "--report", same}), Exits(2, "is also MODEL"));
  EXPECT_THAT(Baton({"explain", model, "--html", same}), Exits(2, "is also MODEL"));
  EXPECT_THAT(Baton({"quantize", model, "--calibration", ".", "-o", same}),
              Exits(2, "is also MODEL"));
  EXPECT_THAT(Baton({"bench", model, "--report", folder.Path("a"), "--trace", folder.Path("./a")}),
              Exits(2, "is also --report"));
  EXPECT_EQ(ReadFile(model), ReadFile(test::kFloatDigits));
  EXPECT_THAT(Baton({"compile", model, "-o", same}), Exits(0, "wrote"));
}

}  // namespace
}  // namespace baton::cli
