#include <dlfcn.h>

#include <filesystem>
#include <set>
#include <sstream>
#include <type_traits>

#include "baton/plugin.h"
#include "tests/c_api/fixture.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

using enum StatusCode;

// Each declaration starts a line with one of two macros.
std::set<std::string> DeclaredFunctions() {
  std::set<std::string> names;
  for (const auto& header :
       std::filesystem::directory_iterator(BATON_SOURCE_DIR "/include/baton/c")) {
    std::istringstream lines(ReadFile(header.path()));
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("BATON_C_API") && !line.starts_with("BATON_C_CHECKED")) continue;
      const size_t start = line.find("baton_");
      names.insert(line.substr(start, line.find('(') - start));
    }
  }
  return names;
}

TEST(CApiLibrary, ExportsEveryFunction) {
  void* library = dlopen(BATON_SHARED_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(library, nullptr) << dlerror();
  const std::set<std::string> names = DeclaredFunctions();
  ASSERT_TRUE(names.contains("baton_version"));
  for (const std::string& name : names) EXPECT_NE(dlsym(library, name.c_str()), nullptr) << name;
}

// Calls `function` once for each pointer that is not null already, with null in its place.
template <typename... Parameters>
void ExpectEachNullFails(const char* name, BatonError* (*function)(Parameters...),
                         std::type_identity_t<Parameters>... arguments) {
  const auto try_null = [&]<typename T>(T& argument) {
    if constexpr (std::is_pointer_v<T>) {
      const T valid = std::exchange(argument, nullptr);
      if (valid != nullptr) {
        EXPECT_INVALID(function(arguments...), " is null") << name;
      }
      argument = valid;
    }
  };
  (try_null(arguments), ...);
}

TEST_F(CApi, EveryFunctionSurvivesEachNull) {
  ASSERT_SUCCEEDS(baton_delegate_open("cpu", nullptr, &delegate));
  ASSERT_SUCCEEDS(Load());
  std::set<std::string> tried;
#define TRIED(function) (tried.insert(#function), function)
#define TRY(function, ...) ExpectEachNullFails(#function, TRIED(function), __VA_ARGS__)
  EXPECT_EQ(TRIED(baton_error_code)(nullptr), kBatonOk);
  EXPECT_STREQ(TRIED(baton_error_message)(nullptr), "");
  TRIED(baton_error_destroy)(nullptr);
  TRIED(baton_free)(nullptr);
  TRIED(baton_model_destroy)(nullptr);
  TRIED(baton_delegate_destroy)(nullptr);
  TRIED(baton_interpreter_destroy)(nullptr);
  tried.insert({"baton_version", "baton_type_name"});  // They take no pointer.

  // Where results would go. No call gets as far as that.
  union {
    bool flag;
    int32_t number;
    size_t size;
    const char* text;
    const char* const* texts;
    BatonModel* model;
    BatonDelegate* delegate;
    BatonInterpreter* interpreter;
    const BatonTensor* tensor;
    const BatonGpuReport* gpus;
    const BatonStatistics* statistics;
    const BatonProfile* profile;
    const BatonDiffReport* diff;
    const BatonInputMetadata* input;
    const BatonOutputMetadata* output;
    const BatonQuantizedModel* quantized;
  } out;
  float values[3] = {};
  const int64_t three = 3;
  const BatonInputShape shape = {0, 1, &three};
  const BatonPlugin plugin = {};
  const auto calibration = Defaults<BatonCalibration>();

  TRY(baton_error_create, kBatonIoError, "text");
  TRY(baton_tensor_write, Input(0), values, sizeof(values));
  TRY(baton_tensor_read, Input(0), values, sizeof(values));
  TRY(baton_tensor_write_string, Input(0), 0, "text", 4);
  TRY(baton_tensor_read_string, Input(0), 0, &out.text, &out.size);
  EXPECT_INVALID(TRIED(baton_custom_node_set_output_shape)(nullptr, 0, &three, 1), "node is null");
  TRY(baton_model_from_file, "path", nullptr, &out.model);
  TRY(baton_model_from_descriptor, -1, 0, 1, nullptr, &out.model);
  TRY(baton_model_from_buffer, file.data(), file.size(), nullptr, &out.model);
  TRY(baton_model_signatures, model, &out.texts, &out.number);
  TRY(baton_model_has_state, model, &out.flag);
  TRY(baton_model_input_metadata, model, nullptr, 0, &out.input);
  TRY(baton_model_output_metadata, model, nullptr, 0, nullptr, nullptr, &out.output);
  TRY(baton_model_quantize, model, &calibration, nullptr, &out.quantized);
  TRY(baton_delegate_open, "cpu", nullptr, &out.delegate);
  TRY(baton_delegate_from_plugin, &plugin, nullptr, &out.delegate);
  TRY(baton_list_gpu_apis, &out.gpus);
  TRY(baton_interpreter_create, model, nullptr, &out.interpreter);
  TRY(baton_interpreter_select_signature, interpreter, "key");
  TRY(baton_interpreter_input_count, interpreter, &out.number);
  TRY(baton_interpreter_output_count, interpreter, &out.number);
  TRY(baton_interpreter_input, interpreter, 0, &out.tensor);
  TRY(baton_interpreter_output, interpreter, 0, &out.tensor);
  TRY(baton_interpreter_find_input, interpreter, "t0", &out.number);
  TRY(baton_interpreter_find_output, interpreter, "t2", &out.number);
  TRY(baton_interpreter_resize_input, interpreter, 0, &three, 1);
  TRY(baton_interpreter_resize, interpreter, &shape, 1);
  TRY(baton_interpreter_bind_input, interpreter, 0, values, sizeof(values));
  TRY(baton_interpreter_bind_output, interpreter, 0, values, sizeof(values));
  TRY(baton_interpreter_invoke, interpreter);
  TRY(baton_interpreter_cancel, interpreter);
  TRY(baton_interpreter_reset_state, interpreter);
  TRY(baton_interpreter_write_compiled_file, interpreter, "path", nullptr, nullptr);
  TRY(baton_interpreter_dump, interpreter, &out.text);
  TRY(baton_interpreter_explain, interpreter, kBatonExplainText, nullptr, &out.text);
  TRY(baton_interpreter_statistics, interpreter, &out.statistics);
  TRY(baton_interpreter_profile, interpreter, &out.profile);
  TRY(baton_interpreter_diff, interpreter, nullptr, &out.diff);
  TRY(baton_interpreter_verify_delegates, interpreter, kBatonSampleSeeded, nullptr);
  TRY(baton_interpreter_choose_fastest, interpreter, kBatonSampleSeeded);
#undef TRY
#undef TRIED
  EXPECT_EQ(tried, DeclaredFunctions());
}

TEST_F(CApi, AFailureNamesTheFunctionAndClearsItsResult) {
  ASSERT_SUCCEEDS(Load());
  const BatonTensor* tensor = Input(0);
  EXPECT_INVALID(baton_interpreter_input(nullptr, 0, &tensor),
                 "baton_interpreter_input: interpreter is null");
  EXPECT_EQ(tensor, nullptr);
  BatonModel* other = model;
  EXPECT_THAT(Taken(baton_model_from_file("no/such/file", nullptr, &other)),
              FailsWith(kIoError, "no/such/file"));
  EXPECT_EQ(other, nullptr);
}

TEST_F(CApi, RefusesWhatIsNoModel) {
  EXPECT_INVALID(baton_model_from_buffer("not a model at all", 18, nullptr, &model), "the buffer");
  EXPECT_INVALID(baton_model_from_buffer("", 0, nullptr, &model), "the buffer");
  EXPECT_THAT(Taken(baton_model_from_descriptor(-1, 0, 8, nullptr, &model)),
              FailsWith(kIoError, ""));
}

TEST_F(CApi, RefusesABadIndexOrName) {
  ASSERT_SUCCEEDS(Load());
  float values[3] = {};
  for (const int32_t index : {-1, 2, INT32_MAX, INT32_MIN}) {
    const std::string no_input = Text("there is no input ", index, "; the model has 2 inputs");
    const std::string no_output = Text("there is no output ", index, "; the model has 1 output");
    const BatonTensor* tensor = nullptr;
    Freed<BatonInputMetadata> input;
    Freed<BatonOutputMetadata> output;
    EXPECT_INVALID(baton_interpreter_input(interpreter, index, &tensor), no_input);
    EXPECT_INVALID(baton_interpreter_output(interpreter, index, &tensor), no_output);
    EXPECT_INVALID(baton_interpreter_resize_input(interpreter, index, nullptr, 0), no_input);
    EXPECT_INVALID(baton_interpreter_bind_input(interpreter, index, values, 12), no_input);
    EXPECT_INVALID(baton_interpreter_bind_output(interpreter, index, nullptr, 0), no_output);
    EXPECT_INVALID(baton_model_input_metadata(model, nullptr, index, &input.report), no_input);
    EXPECT_INVALID(
        baton_model_output_metadata(model, nullptr, index, nullptr, nullptr, &output.report),
        no_output);
  }
  int32_t index = 0;
  EXPECT_INVALID(baton_interpreter_find_input(interpreter, "x", &index),
                 R"(no input "x"; it has "t0", "t1")");
  EXPECT_INVALID(baton_interpreter_find_output(interpreter, "t0", &index),
                 R"(no output "t0"; it has "t2")");
}

TEST_F(CApi, RefusesABufferThatDoesNotSuitItsTensor) {
  ASSERT_SUCCEEDS(Load());
  alignas(float) char buffer[16] = {};
  for (const size_t bytes : {0, 11, 16}) {
    const std::string text = Text("is float32 [3], which is 12 bytes, but the buffer has ", bytes);
    EXPECT_INVALID(baton_tensor_write(Input(1), buffer, bytes), "input 1 \"t1\" " + text);
    EXPECT_INVALID(baton_tensor_read(Output(), buffer, bytes), "output 0 \"t2\" " + text);
    EXPECT_INVALID(baton_interpreter_bind_input(interpreter, 0, buffer, bytes), "12 bytes");
    EXPECT_INVALID(baton_interpreter_bind_output(interpreter, 0, buffer, bytes), "12 bytes");
  }
  EXPECT_INVALID(baton_interpreter_bind_input(interpreter, 0, buffer + 1, 12), "aligned");
  EXPECT_INVALID(baton_tensor_write(Output(), buffer, 12), "may only be read");
  EXPECT_INVALID(baton_tensor_write_string(Input(0), 0, "x", 1), "is float32, not string");
}

TEST_F(CApi, RefusesABadShapeAndStillRuns) {
  ASSERT_SUCCEEDS(Load());
  const auto resize = [&](const std::vector<int64_t>& dims) {
    return baton_interpreter_resize_input(interpreter, 0, dims.data(), std::ssize(dims));
  };
  EXPECT_INVALID(resize({-3}), "input 0");
  EXPECT_FALSE(Taken(resize(std::vector<int64_t>(100, 1))).ok());
  EXPECT_FALSE(Taken(resize({INT64_MAX, INT64_MAX, 3})).ok());
  EXPECT_INVALID(baton_interpreter_resize_input(interpreter, 0, nullptr, -1),
                 "length of dims is -1");
  EXPECT_INVALID(baton_interpreter_resize(interpreter, nullptr, -1), "length of shapes is -1");
  EXPECT_THAT(Compute({{1, 2, 3}, {1, 1, 1}}), ::testing::ElementsAre(2, 3, 4));
}

TEST_F(CApi, RefusesAnUnknownValueOfAnEnum) {
  ASSERT_SUCCEEDS(Load());
  for (const int32_t value : {-1, 7}) {
    Freed<char> text;
    EXPECT_INVALID(baton_interpreter_explain(interpreter, value, nullptr, &text.report),
                   "is not a BatonExplainFormat");
    EXPECT_INVALID(baton_interpreter_verify_delegates(interpreter, value, nullptr), "BatonSample");
    EXPECT_INVALID(baton_interpreter_choose_fastest(interpreter, value), "BatonSample");
    const BatonDiffOptions diff = {sizeof(diff), value, false};
    Freed<BatonDiffReport> report;
    EXPECT_INVALID(baton_interpreter_diff(interpreter, &diff, &report.report), "BatonSample");
    const BatonDelegateOptions settings = {sizeof(settings), value, 0, nullptr};
    EXPECT_INVALID(baton_delegate_open("cpu", &settings, &delegate), "BatonPrecision");
    const BatonQuantizeOptions how = {sizeof(how), value, nullptr, nullptr, nullptr};
    const auto calibration = Defaults<BatonCalibration>();
    Freed<BatonQuantizedModel> quantized;
    EXPECT_INVALID(baton_model_quantize(model, &calibration, &how, &quantized.report),
                   "BatonActivations");
    EXPECT_INVALID(baton_error_create(value, "why"), "not the code of an error");
  }
  EXPECT_INVALID(baton_error_create(kBatonOk, "why"), "why (with 0");
}

TEST_F(CApi, RefusesBadOptions) {
  const auto open = [&](const std::vector<const char*>& list) {
    const BatonDelegateOptions settings = {sizeof(settings), 0, static_cast<int32_t>(list.size()),
                                           list.data()};
    return baton_delegate_open("cpu", &settings, &delegate);
  };
  EXPECT_INVALID(open({"fast"}), "\"fast\" is not of the form key=value");
  EXPECT_INVALID(open({"a=1", "a=2"}), "\"a\" is given twice");
  EXPECT_INVALID(open({"colour=red"}), "colour");
  EXPECT_INVALID(open({"a=1", nullptr}), "settings[1] is null");
  EXPECT_INVALID(baton_delegate_open("npu", nullptr, &delegate), "there is no delegate \"npu\"");

  options.threads = -1;
  EXPECT_INVALID(Load(), "thread");
  options.delegate_count = 1;
  EXPECT_INVALID(Load(), "delegates is null, but its length is 1");
  options.delegates = &delegate;
  EXPECT_INVALID(Load(), "delegates[0] is null");
  options.struct_size = 0;
  EXPECT_INVALID(Load(), "struct_size is 0; set it to sizeof(BatonInterpreterOptions)");
  options.struct_size = SIZE_MAX;
  EXPECT_INVALID(Load(), "struct_size");
}

TEST_F(CApi, TakesOptionsFromALaterHeaderUnlessTheyAskForMore) {
  ASSERT_SUCCEEDS(LoadModel());
  struct {
    BatonInterpreterOptions known;
    int64_t added;
  } later = {options, 1};
  later.known.struct_size = sizeof(later);
  EXPECT_THAT(Taken(baton_interpreter_create(model, &later.known, &interpreter)),
              FailsWith(kUnimplemented, "a member that this version of Baton does not have"));
  later.added = 0;
  EXPECT_SUCCEEDS(baton_interpreter_create(model, &later.known, &interpreter));
}

}  // namespace
}  // namespace baton::test
