#include <filesystem>

#include <nlohmann/json.hpp>

#include "cli/formats/report.h"
#include "cli/measure.h"
#include "tests/cli/command.h"
#include "tests/cli/files.h"

namespace baton::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;

std::vector<std::string> Keys(const nlohmann::json& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

TEST(BenchCommand, ShowsNoControlCodeOfTheModelsPath) {
  const TemporaryFolder folder;
  const std::string model = folder.Write("a\x1b[2Jb", ReadFile(kInt8Digits));
  EXPECT_THAT(Baton({"bench", model, "--runs", "1"}), Prints("a [2Jb"));
}

TEST(Timings, SummarizeTheirSamples) {
  const cli::Timings timings = cli::Timings::Of({9, 4, 2, 5, 4, 7, 4, 5});
  EXPECT_EQ(timings.count, 8);
  EXPECT_EQ(timings.min, 2);
  EXPECT_EQ(timings.median, 4.5);
  EXPECT_EQ(timings.mean, 5);
  EXPECT_EQ(timings.max, 9);
  EXPECT_EQ(timings.deviation, 2);
  EXPECT_EQ(cli::Timings::Of({3, 1, 8}).median, 3);
}

TEST(Report, UsesTheFormatsUnitsAndKeepsAnyNameAsText) {
  cli::Measurements measurements;
  measurements.invoke = cli::Timings::Of({100, 400});
  measurements.busy_cores = 1;
  measurements.kernels.emplace(1).front().typical.name = "\"\x1b\xff";
  Statistics statistics;
  statistics.multiply_accumulates = 1'500'000'000;
  cli::Machine machine;
  machine.cores = 4;

  const nlohmann::json report =
      nlohmann::json::parse(cli::ReportJson("a/m.tflite", statistics, measurements, machine));
  EXPECT_EQ(report["model_file_name"], "m.tflite");
  EXPECT_DOUBLE_EQ(report["GFLOPs"].get<double>(), 3);
  EXPECT_EQ(report["load_cpu"], 25);
  EXPECT_TRUE(report["ram_size"].is_null());
  EXPECT_EQ(report["inference_latency"]["troughput"], 4000);
  EXPECT_EQ(report["inference_latency"]["latency_per_layers"][0]["layer_name"], "\"\x1b\uFFFD");
}

TEST(BenchCommand, WritesAReportAndATraceOfTheKernelsThatItPrints) {
  const TemporaryFolder folder;
  const Outcome outcome = Baton({"bench", kInt8Digits, "--runs", "011", "--report",
                                 folder.Path("r"), "--trace", folder.Path("t")});
  ASSERT_THAT(outcome, Prints(" in 11 runs\n"));
  EXPECT_EQ(outcome.err, "");

  const nlohmann::json report = nlohmann::json::parse(ReadFile(folder.Path("r")));
  EXPECT_THAT(Keys(report), UnorderedElementsAreArray({"inference_latency",
                                                       "preprocess_time",
                                                       "postprocess_time",
                                                       "model_file_name",
                                                       "model_size",
                                                       "nb_parameters_model",
                                                       "GFLOPs",
                                                       "nb_inference",
                                                       "date",
                                                       "inference_engine",
                                                       "benchmark_type",
                                                       "target",
                                                       "target_id",
                                                       "version",
                                                       "version_tag",
                                                       "ram_size",
                                                       "ram_peak_usage",
                                                       "flash_size",
                                                       "flash_usage",
                                                       "load_cpu",
                                                       "load_accelerator",
                                                       "accuracy",
                                                       "temperature",
                                                       "ambiant_temperature",
                                                       "power_consumption",
                                                       "energy_efficiency"}));
  EXPECT_EQ(report["nb_inference"], 11);
  EXPECT_EQ(report["model_size"], std::filesystem::file_size(kInt8Digits));
  EXPECT_THAT(report["date"].get<std::string>(),
              ::testing::MatchesRegex("[0-9]{4}-..-..T..:..:..\\+00:00"));
  EXPECT_THAT(Keys(report["preprocess_time"]), UnorderedElementsAre("min", "mean", "max", "std"));
  const nlohmann::json& latency = report["inference_latency"];
  EXPECT_THAT(Keys(latency), UnorderedElementsAre("min", "median", "mean", "max", "std",
                                                  "troughput", "latency_per_layers"));

  const nlohmann::json& layers = latency["latency_per_layers"];
  const nlohmann::json events = nlohmann::json::parse(ReadFile(folder.Path("t")))["traceEvents"];
  ASSERT_FALSE(layers.empty());
  ASSERT_EQ(events.size(), layers.size());
  for (size_t i = 0; i < layers.size(); ++i) {
    EXPECT_THAT(Keys(layers[i]), UnorderedElementsAre("layer_name", "min", "mean", "max", "std"));
    EXPECT_EQ(events[i]["name"], layers[i]["layer_name"]);
    EXPECT_EQ(events[i]["ph"], "X");
    EXPECT_THAT(outcome.out, HasSubstr(layers[i]["layer_name"].get<std::string>()));
  }
}

TEST(BenchCommand, CanSkipTheProfile) {
  const TemporaryFolder folder;
  const Outcome outcome =
      Baton({"bench", kFloatDigits, "--runs", "1", "--no-profile", "--report", folder.Path("r")});
  ASSERT_THAT(outcome, Prints(" in 1 run\n"));
  EXPECT_THAT(outcome, Not(Prints("Kernel")));
  const nlohmann::json report = nlohmann::json::parse(ReadFile(folder.Path("r")));
  EXPECT_TRUE(report["inference_latency"].at("latency_per_layers").is_null());
}

TEST(BenchCommand, ShowsProgressOnATerminalAndErasesIt) {
  const Outcome outcome = Baton({"bench", kInt8Digits, "--runs", "2"}, /*interactive=*/true);
  EXPECT_THAT(outcome.err, HasSubstr("Timing: 0%"));
  EXPECT_THAT(outcome.err, ::testing::EndsWith("\r\x1b[K"));
}

TEST(BenchCommand, ChecksItsFilesBeforeItRuns) {
  const TemporaryFolder folder;
  EXPECT_THAT(Baton({"bench", kInt8Digits, "--report", folder.Path("r"), "--trace",
                     folder.Path("absent/t")}),
              Exits(1, "absent/t: No such file or directory"));
  EXPECT_THAT(folder.List(), IsEmpty());
}

}  // namespace
}  // namespace baton::test
