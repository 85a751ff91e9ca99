// Delegates, and the calls that describe, check or convert a model.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "baton/plugin.h"
#include "tests/c_api/fixture.h"
#include "tests/support/packed_metadata.h"
#include "tests/support/temporary_folder.h"

// The example's BatonGetPlugin, which the build renames.
extern "C" const BatonPlugin* GetExamplePlugin();

namespace baton::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::StrEq;

class CApiReports : public CApi {
 protected:
  CApiReports() {
    options.log_context = &warnings;
    options.log = [](void* context, BatonLogLevel level, const char* message) {
      if (level == kBatonLogWarning) *static_cast<std::string*>(context) += message;
    };
  }

  BatonError* OpenFaulty(const char* setting) {
    auto settings = Defaults<BatonDelegateOptions>();
    settings.settings = &setting;
    settings.setting_count = 1;
    return baton_delegate_open(BATON_FAULTY_PLUGIN, &settings, &delegate);
  }

  std::string Explained(BatonExplainFormat format, const char* title = nullptr) {
    Freed<char> text;
    EXPECT_SUCCEEDS(baton_interpreter_explain(interpreter, format, title, &text.report));
    return text.report;
  }

  std::string warnings;
};

TEST_F(CApiReports, ExplainsAndDumpsWhatALinkedPluginTook) {
  ASSERT_SUCCEEDS(baton_delegate_from_plugin(GetExamplePlugin(), nullptr, &delegate));
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Explained(kBatonExplainText), HasSubstr("example"));
  EXPECT_GT(Explained(kBatonExplainEachNode).size(), Explained(kBatonExplainText).size());
  EXPECT_THAT(Explained(kBatonExplainJson), AllOf(StartsWith("{"), HasSubstr("\"example\"")));
  EXPECT_THAT(Explained(kBatonExplainHtml, "My sum"), AllOf(StartsWith("<"), HasSubstr("My sum")));
  Freed<char> dump;
  ASSERT_SUCCEEDS(baton_interpreter_dump(interpreter, &dump.report));
  EXPECT_THAT(dump.report, HasSubstr("kTfLiteFloat32"));
}

TEST_F(CApiReports, APluginIsToldThePrecision) {
  BatonPlugin plugin = *GetExamplePlugin();
  plugin.create = [](const BatonPluginSettings* settings, void**, const BatonPluginCall* call) {
    return call->fail(call, kBatonPluginInvalidArgument, "asked for %s",
                      settings->precision == kBatonPluginPrecisionFloat16 ? "half" : "single");
  };
  auto settings = Defaults<BatonDelegateOptions>();
  EXPECT_INVALID(baton_delegate_from_plugin(&plugin, &settings, &delegate), "asked for single");
  settings.precision = kBatonPrecisionFloat16;
  EXPECT_INVALID(baton_delegate_from_plugin(&plugin, &settings, &delegate), "asked for half");
}

TEST_F(CApiReports, FallbackIsAWarningUnlessItIsForbidden) {
  ASSERT_SUCCEEDS(OpenFaulty("fail_node=0"));
  options.forbid_fallback = true;
  EXPECT_THAT(Taken(Load()).message(), HasSubstr("rejects node 0"));
  options.forbid_fallback = false;
  warnings.clear();
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(warnings, HasSubstr("faulty"));
}

TEST_F(CApiReports, StatisticsAndAProfileOutliveTheInterpreter) {
  options.threads = 3;
  ASSERT_SUCCEEDS(Load());
  Freed<BatonStatistics> statistics;
  Freed<BatonProfile> profile;
  ASSERT_SUCCEEDS(baton_interpreter_statistics(interpreter, &statistics.report));
  ASSERT_SUCCEEDS(baton_interpreter_profile(interpreter, &profile.report));
  baton_interpreter_destroy(std::exchange(interpreter, nullptr));
  EXPECT_EQ(statistics->model_bytes, std::ssize(file));
  EXPECT_EQ(statistics->threads, 3);
  EXPECT_THAT(statistics->backend, StartsWith("cpu"));
  ASSERT_EQ(profile->kernel_count, 1);
  const BatonKernelTime& kernel = *profile->kernels[0];
  EXPECT_STREQ(kernel.name, "ADD 0");
  EXPECT_THAT(Listed(kernel.output_dims, kernel.output_rank), ElementsAre(3));
}

TEST_F(CApiReports, EachGpuApiHasDevicesOrAReason) {
  Freed<BatonGpuReport> gpus;
  ASSERT_SUCCEEDS(baton_list_gpu_apis(&gpus.report));
  ASSERT_EQ(gpus->api_count, 2);
  for (const BatonGpuApi* api : Listed(gpus->apis, gpus->api_count)) {
    EXPECT_EQ(api->device_count == 0, *api->unavailable_because != '\0') << api->name;
    for (const BatonGpuDevice* device : Listed(api->devices, api->device_count)) {
      EXPECT_STRNE(device->name, "");
    }
  }
}

TEST_F(CApiReports, WritesACacheAndACompiledFile) {
  const TemporaryFolder folder;
  const std::string cache = folder.Path("cache");
  const std::string path = folder.Path("compiled");
  options.cache_directory = cache.c_str();
  ASSERT_SUCCEEDS(baton_delegate_from_plugin(GetExamplePlugin(), nullptr, &delegate));
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(folder.List("cache"), Not(IsEmpty()));
  int32_t partitions = 0;
  int64_t bytes = 0;
  ASSERT_SUCCEEDS(
      baton_interpreter_write_compiled_file(interpreter, path.c_str(), nullptr, nullptr));
  ASSERT_SUCCEEDS(
      baton_interpreter_write_compiled_file(interpreter, path.c_str(), &partitions, &bytes));
  EXPECT_EQ(partitions, 1);
  EXPECT_EQ(bytes, std::filesystem::file_size(path));

  baton_interpreter_destroy(interpreter);
  baton_model_destroy(model);
  EXPECT_SUCCEEDS(baton_model_from_file(path.c_str(), nullptr, &model));
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Compute({{1, 2, 3}, {1, 1, 1}}), ElementsAre(2, 3, 4));
}

TEST_F(CApiReports, FindsAWrongNodeReproducesItAndMovesIt) {
  ASSERT_SUCCEEDS(OpenFaulty("wrong_node=0"));
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Compute({{1, 2, 3}, {1, 1, 1}}), Not(ElementsAre(2, 3, 4)));
  auto how = Defaults<BatonDiffOptions>();
  how.sample = kBatonSampleInputs;
  how.reproduce = true;
  Freed<BatonDiffReport> diff;
  ASSERT_SUCCEEDS(baton_interpreter_diff(interpreter, &how, &diff.report));
  EXPECT_EQ(diff->checked_nodes, 1);
  ASSERT_EQ(diff->difference_count, 1);
  const BatonDifference& difference = *diff->differences[0];
  EXPECT_STREQ(difference.backend, "faulty");
  EXPECT_THAT(difference.description, StartsWith("node 0 ADD"));
  EXPECT_THAT(Listed(difference.nodes, difference.node_count), ElementsAre(0));
  ASSERT_EQ(difference.rank, 1);
  EXPECT_EQ(difference.expected, difference.position[0] + 2);
  EXPECT_NEAR(difference.actual, difference.expected + 0.1, 1e-5);

  ASSERT_NE(diff->reproducer, nullptr);
  const BatonReproducer& reproducer = *diff->reproducer;
  ASSERT_EQ(reproducer.input_count, 2);
  ASSERT_EQ(reproducer.output_count, 1);
  const BatonReproducerValue& right = *reproducer.outputs[0];
  EXPECT_THAT(Listed(static_cast<const float*>(right.data), right.dims[0]), ElementsAre(2, 3, 4));
  BatonModel* small = nullptr;
  EXPECT_SUCCEEDS(
      baton_model_from_buffer(reproducer.model, reproducer.model_bytes, nullptr, &small));
  baton_model_destroy(small);

  int32_t moved = 0;
  ASSERT_SUCCEEDS(baton_interpreter_verify_delegates(interpreter, kBatonSampleSeeded, &moved));
  EXPECT_EQ(moved, 1);
  EXPECT_THAT(Compute({}), ElementsAre(2, 3, 4));
  Freed<BatonDiffReport> after;
  ASSERT_SUCCEEDS(baton_interpreter_diff(interpreter, nullptr, &after.report));
  EXPECT_EQ(after->difference_count, 0);
  EXPECT_EQ(after->reproducer, nullptr);
}

TEST_F(CApiReports, NeverChoosesAWrongDelegate) {
  ASSERT_SUCCEEDS(OpenFaulty("wrong_node=0"));
  ASSERT_SUCCEEDS(Load());
  ASSERT_SUCCEEDS(baton_interpreter_choose_fastest(interpreter, kBatonSampleSeeded));
  EXPECT_THAT(Compute({{1, 2, 3}, {1, 1, 1}}), ElementsAre(2, 3, 4));
}

TEST_F(CApiReports, ReadsMetadata) {
  WriteSum();
  AddMetadata(writer, {{}, {{1, 2, 3}, {4}, 16000, 2}}, {{"labels"}});
  file = writer.Finish();
  for (char c : Zip({{"labels", "cat\ndog", "packed"}})) file.push_back(static_cast<std::byte>(c));
  ASSERT_SUCCEEDS(LoadModel());
  Freed<BatonInputMetadata> input;
  EXPECT_INVALID(baton_model_input_metadata(model, "absent", 0, &input.report), "absent");
  ASSERT_SUCCEEDS(baton_model_input_metadata(model, nullptr, 1, &input.report));
  EXPECT_THAT(Listed(input->mean, input->mean_count), ElementsAre(1, 2, 3));
  EXPECT_THAT(Listed(input->deviation, input->deviation_count), ElementsAre(4));
  EXPECT_EQ(input->sample_rate, 16000);
  EXPECT_EQ(input->channels, 2);

  Freed<BatonOutputMetadata> output;
  EXPECT_THAT(
      Taken(baton_model_output_metadata(model, nullptr, 0, nullptr, nullptr, &output.report)),
      Not(IsOk()));
  char labels[] = "cat\ndog";
  const BatonInflater inflate = [](void* context, const void* from, size_t from_bytes, void* to,
                                   size_t to_bytes) {
    std::memcpy(to, context, to_bytes);
    return std::string_view(static_cast<const char*>(from), from_bytes) == "packed";
  };
  ASSERT_SUCCEEDS(baton_model_output_metadata(model, nullptr, 0, inflate, labels, &output.report));
  EXPECT_THAT(Listed(output->axis_labels, output->axis_label_count),
              ElementsAre(StrEq("cat"), StrEq("dog")));
  EXPECT_EQ(output->value_label_count, 0);
}

// Resizes both inputs of the sum to two elements, which go from 0 to 1 over five samples.
BatonError* FillSample(void* /*context*/, int32_t sample, BatonInterpreter* interpreter) {
  baton_interpreter_destroy(interpreter);  // It is not ours.
  const int64_t two = 2;
  const BatonInputShape shapes[] = {{0, 1, &two}, {1, 1, &two}};
  const float values[] = {static_cast<float>(sample) / 4, 0};
  BatonError* error = baton_interpreter_resize(interpreter, shapes, 2);
  for (int32_t i = 0; i < 2 && !error; ++i) {
    const BatonTensor* input = nullptr;
    error = baton_interpreter_input(interpreter, i, &input);
    if (!error) error = baton_tensor_write(input, values, sizeof(values));
  }
  return error;
}

TEST_F(CApiReports, Quantizes) {
  ASSERT_SUCCEEDS(LoadModel());
  const BatonCalibration calibration = {sizeof(calibration), 5, nullptr, FillSample, nullptr};
  int most_done = 0;
  auto how = Defaults<BatonQuantizeOptions>();
  how.progress_context = &most_done;
  how.progress = [](void* most, const char*, int32_t done, int32_t) {
    *static_cast<int*>(most) = std::max(*static_cast<int*>(most), done);
  };
  Freed<BatonQuantizedModel> narrow;
  Freed<BatonQuantizedModel> wide;
  ASSERT_SUCCEEDS(baton_model_quantize(model, &calibration, nullptr, &narrow.report));
  how.activations = kBatonActivationsInt16;
  ASSERT_SUCCEEDS(baton_model_quantize(model, &calibration, &how, &wide.report));
  EXPECT_EQ(most_done, 5);
  ASSERT_EQ(narrow->output_count, 1);
  ASSERT_EQ(narrow->layer_count, 1);
  EXPECT_THAT(narrow->layers[0]->name, StartsWith("node 0 ADD"));
  EXPECT_EQ(narrow->float_node_count, 0);
  EXPECT_GT(wide->outputs[0]->sqnr, narrow->outputs[0]->sqnr + 20);

  baton_model_destroy(model);
  EXPECT_SUCCEEDS(baton_model_from_buffer(narrow->file, narrow->file_bytes, nullptr, &model));
  ASSERT_SUCCEEDS(Load());
  EXPECT_THAT(Compute({{0.5, 1}, {0.25, 0}}),
              ElementsAre(FloatNear(0.75, 0.02), FloatNear(1, 0.02)));
  baton_interpreter_destroy(std::exchange(interpreter, nullptr));
  baton_model_destroy(std::exchange(model, nullptr));
}

TEST_F(CApiReports, ASampleCanStopQuantizationAndIsNamedIfItIsBad) {
  ASSERT_SUCCEEDS(LoadModel());
  BatonCalibration calibration = {sizeof(calibration), 1, nullptr, nullptr, nullptr};
  Freed<BatonQuantizedModel> result;
  const auto quantize = [&] {
    return baton_model_quantize(model, &calibration, nullptr, &result.report);
  };
  EXPECT_INVALID(quantize(), "fill is null");
  calibration.fill = [](void*, int32_t, BatonInterpreter*) {
    return baton_error_create(kBatonCancelled, "enough");
  };
  EXPECT_THAT(Taken(quantize()), FailsWith(StatusCode::kCancelled, "enough"));
  calibration.fill = [](void*, int32_t, BatonInterpreter* lent) {
    const BatonTensor* input = nullptr;
    EXPECT_SUCCEEDS(baton_interpreter_input(lent, 0, &input));
    const float values[] = {0, NAN, 0};
    return baton_tensor_write(input, values, sizeof(values));
  };
  calibration.name = [](void*, int32_t) { return "cat.png"; };
  EXPECT_INVALID(quantize(), "cat.png: element 1");
  calibration.name = [](void*, int32_t) -> const char* { return nullptr; };
  EXPECT_INVALID(quantize(), "sample 0: element 1");
}

TEST_F(CApiReports, ASampleCannotSelectAnotherSignature) {
  WriteSum();
  writer.StartSubgraph();
  writer.Output(writer.Input({1}));
  writer.AddSignature("other", {{"x", 0}}, {{"y", 0}});
  ASSERT_SUCCEEDS(LoadModel());
  BatonCalibration calibration = {sizeof(calibration), 2, nullptr, nullptr, nullptr};
  calibration.fill = [](void*, int32_t sample, BatonInterpreter* lent) {
    return sample == 1 ? baton_interpreter_select_signature(lent, "other") : nullptr;
  };
  Freed<BatonQuantizedModel> result;
  EXPECT_INVALID(baton_model_quantize(model, &calibration, nullptr, &result.report),
                 "sample 1: it selected another signature");
}

}  // namespace
}  // namespace baton::test
