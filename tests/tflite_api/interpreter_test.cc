#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "c_api/tflite/options.h"
#include "tests/support/allocations.h"
#include "tests/support/mock_accelerator.h"
#include "tests/support/temporary_folder.h"
#include "tests/tflite_api/app.h"
#include "tflite/delegates/gpu/delegate.h"
#include "tflite/delegates/nnapi/nnapi_delegate_c_api.h"
#include "tflite/delegates/xnnpack/xnnpack_delegate.h"

namespace baton::test {
namespace {

using ::testing::IsEmpty;
using ::testing::StrEq;

TEST_F(TfLiteApp, RunsOnlyOnceTensorsAreAllocated) {
  WriteDoubler();
  ASSERT_TRUE(Create());
  EXPECT_THAT(Dims(input()->dims), ElementsAre(1, 2));
  EXPECT_EQ(input()->bytes, 8);
  EXPECT_EQ(input()->data.raw, nullptr);
  EXPECT_EQ(Fill(input(), {1, 2}), kTfLiteError);
  EXPECT_EQ(Reports(),
            "TfLiteTensorCopyFromBuffer: tensor \"t0\" has no data until tensors are allocated\n");
  EXPECT_EQ(Invoke(), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("TfLiteInterpreterInvoke: AllocateTensors must succeed first"));

  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));
  EXPECT_EQ(CountAllocations([&] { EXPECT_EQ(Invoke(), kTfLiteOk); }), 0);
}

TEST_F(TfLiteApp, DefersAResizeAndKeepsItsTensorsWhereTheyAre) {
  WriteDoubler();
  ASSERT_TRUE(Start());
  TfLiteTensor* const x = input();
  const TfLiteTensor* const y = output();
  ASSERT_EQ(Resize({1, 2}), kTfLiteOk);
  EXPECT_EQ(Invoke(), kTfLiteOk) << "the same shape needs no allocation";

  ASSERT_EQ(Resize({2, 2}), kTfLiteOk);
  EXPECT_THAT(Dims(x->dims), ElementsAre(2, 2));
  EXPECT_THAT(Dims(x->dims_signature), ElementsAre(-1, 2));
  EXPECT_THAT(Dims(y->dims), ElementsAre(1, 2));
  EXPECT_EQ(Invoke(), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("again after each resize"));

  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_EQ(input(), x);
  EXPECT_EQ(output(), y);
  EXPECT_THAT(Dims(y->dims), ElementsAre(2, 2));
  EXPECT_THAT(RunOn({1, 2, 3, 4}), ElementsAre(2, 4, 6, 8));
}

TEST_F(TfLiteApp, ResizesInputsOneByOneAndRecoversFromShapesThatClash) {
  const TensorId a = file.Input({2});
  file.Output(file.Add(Builtin::ADD, {a, file.Input({2})}));
  ASSERT_TRUE(Start());
  ASSERT_EQ(Resize({3}, 0), kTfLiteOk);
  EXPECT_EQ(Allocate(), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("node 0 ADD"));
  ASSERT_EQ(Resize({3}, 1), kTfLiteOk);
  ASSERT_EQ(Allocate(), kTfLiteOk);
  ASSERT_EQ(Fill(input(1), {10, 20, 30}), kTfLiteOk);
  EXPECT_THAT(RunOn({1, 2, 3}), ElementsAre(11, 22, 33));
}

TEST_F(TfLiteApp, ShowsQuantizationAndConstants) {
  const TensorId x = file.Input({1, 2}, Int8(0.5F, -3));
  const TensorId weights = file.Constant<int8_t>({2, 2}, {1, 2, 3, 4}, {{0.25F, 2}, {0, 0}});
  const TensorId y = file.Add(Builtin::FULLY_CONNECTED, {x, weights});
  file.SetOptions<wire::FullyConnectedOptionsT>();
  file.Output(y);
  ASSERT_TRUE(Start());
  EXPECT_EQ(input()->type, kTfLiteInt8);
  EXPECT_EQ(input()->params.scale, 0.5F);
  EXPECT_EQ(input()->params.zero_point, -3);
  EXPECT_EQ(input()->allocation_type, kTfLiteArenaRw);
  EXPECT_EQ(TfLiteInterpreterInputTensorIndices(interpreter)[0], x);
  EXPECT_EQ(TfLiteInterpreterGetOutputTensorIndex(interpreter, 0), y);
  EXPECT_EQ(TfLiteInterpreterGetTensor(interpreter, y), output());

  TfLiteTensor* constant = TfLiteInterpreterGetTensor(interpreter, weights);
  EXPECT_THAT(constant->name, StrEq("t1"));
  EXPECT_EQ(constant->allocation_type, kTfLiteMmapRo);
  EXPECT_THAT(Values<int8_t>(constant), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(constant->params.scale, 0);
  ASSERT_EQ(constant->quantization.type, kTfLiteAffineQuantization);
  const auto& affine = *static_cast<TfLiteAffineQuantization*>(constant->quantization.params);
  EXPECT_THAT(std::vector(affine.scale->data, affine.scale->data + affine.scale->size),
              ElementsAre(0.25F, 2));
  EXPECT_THAT(Dims(affine.zero_point), ElementsAre(0, 0));
  EXPECT_EQ(Fill(constant, {0}), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("is a constant"));
}

TEST_F(TfLiteApp, GivesADynamicOutputItsShapeInEachRun) {
  const TensorId indices = file.Add(Builtin::WHERE, {file.Input({3})});
  file.tensor(indices).type = wire::TensorType::INT64;
  file.Output(indices);
  ASSERT_TRUE(Start());
  EXPECT_EQ(output()->allocation_type, kTfLiteDynamic);
  EXPECT_EQ(output()->data.raw, nullptr);
  RunOn({0, 5, 0});
  EXPECT_THAT(Values<int64_t>(output()), ElementsAre(1));
  RunOn({5, 0, 5});
  EXPECT_THAT(Dims(output()->dims), ElementsAre(2, 1));
  EXPECT_THAT(Values<int64_t>(output()), ElementsAre(0, 2));
}

TEST_F(TfLiteApp, LetsABindingWriteToAnOutputThatIsConstant) {
  file.Output(file.Constant<float>({1}, {7}));
  ASSERT_TRUE(Start());
  output()->data.f[0] = 0;
  ASSERT_EQ(Invoke(), kTfLiteOk);
  EXPECT_THAT(Values(output()), ElementsAre(7));
}

TEST_F(TfLiteApp, ResetsVariables) {
  // state = x + state
  const TensorId x = file.Input({1, 1});
  const TensorId one = file.Constant<float>({1, 1}, {1});
  const TensorId bias = file.Constant<float>({1}, {0});
  const TensorId state = file.Tensor({1, 1});
  file.tensor(state).is_variable = true;
  file.Output(file.Add(Builtin::RNN, {x, one, one, bias, state}));
  file.SetOptions<wire::RNNOptionsT>();
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({2}), ElementsAre(2));
  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_THAT(RunOn({2}), ElementsAre(4));
  ASSERT_EQ(TfLiteInterpreterGetVariableTensorCount(interpreter), 1);
  EXPECT_THAT(Values(TfLiteInterpreterGetVariableTensor(interpreter, 0)), ElementsAre(4));
  ASSERT_EQ(TfLiteInterpreterResetVariableTensors(interpreter), kTfLiteOk);
  EXPECT_THAT(RunOn({2}), ElementsAre(2));
}

class TfLiteSignatures : public TfLiteApp {
 protected:
  using Runner = std::unique_ptr<TfLiteSignatureRunner, decltype(&TfLiteSignatureRunnerDelete)>;

  TfLiteSignatures() {
    WriteDoubler();
    file.AddSignature("double", {{"x", 0}}, {{"y", 1}});
    file.StartSubgraph();
    const TensorId b = file.Input({1});
    const TensorId a = file.Input({1});
    const TensorId difference = file.Add(Builtin::SUB, {a, b});
    file.Output(difference);
    file.AddSignature("subtract", {{"b", b}, {"a", a}}, {{"difference", difference}});
    Create();
  }

  Runner Open(const char* key) {
    return {TfLiteInterpreterGetSignatureRunner(interpreter, key), TfLiteSignatureRunnerDelete};
  }
};

TEST_F(TfLiteSignatures, AreListedWithTheirNamesInOrder) {
  EXPECT_EQ(TfLiteInterpreterGetSignatureCount(interpreter), 2);
  EXPECT_THAT(TfLiteInterpreterGetSignatureKey(interpreter, 1), StrEq("subtract"));
  const Runner runner = Open("subtract");
  EXPECT_EQ(TfLiteSignatureRunnerGetInputCount(runner.get()), 2);
  EXPECT_EQ(TfLiteSignatureRunnerGetOutputCount(runner.get()), 1);
  EXPECT_THAT(TfLiteSignatureRunnerGetInputName(runner.get(), 0), StrEq("a"));
  EXPECT_THAT(TfLiteSignatureRunnerGetOutputName(Open(nullptr).get(), 0), StrEq("y"));

  EXPECT_EQ(Open("add"), nullptr);
  EXPECT_THAT(Reports(), HasSubstr(R"(no signature "add"; there are "double", "subtract")"));
  EXPECT_EQ(TfLiteSignatureRunnerGetInputTensor(runner.get(), "100%s"), nullptr);
  EXPECT_THAT(Reports(), HasSubstr(R"(no input "100%s"; there are "a", "b")"));
}

TEST_F(TfLiteSignatures, CanBeInterleaved) {
  const Runner subtract = Open("subtract");
  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(subtract.get()), kTfLiteOk);
  Fill(TfLiteSignatureRunnerGetInputTensor(subtract.get(), "a"), {5});
  Fill(TfLiteSignatureRunnerGetInputTensor(subtract.get(), "b"), {3});

  const Runner doubler = Open("double");
  EXPECT_EQ(TfLiteSignatureRunnerInvoke(doubler.get()), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("AllocateTensors must succeed first"));
  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(doubler.get()), kTfLiteOk);
  EXPECT_EQ(TfLiteSignatureRunnerGetInputTensor(doubler.get(), "x"), input());
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));

  ASSERT_EQ(TfLiteSignatureRunnerInvoke(subtract.get()), kTfLiteOk);
  EXPECT_THAT(Values(TfLiteSignatureRunnerGetOutputTensor(subtract.get(), "difference")),
              ElementsAre(2));
  EXPECT_THAT(Values(output()), ElementsAre(2, 4));
}

TEST_F(TfLiteSignatures, ResizeOnlyOpenDimensions) {
  const Runner runner = Open("double");
  const auto resize = [&](std::array<int, 2> dims) {
    return TfLiteSignatureRunnerResizeInputTensor(runner.get(), "x", dims.data(), 2);
  };
  EXPECT_EQ(resize({1, 3}), kTfLiteError);
  EXPECT_THAT(Reports(), HasSubstr("the signature takes [-1,2]"));
  ASSERT_EQ(resize({3, 2}), kTfLiteOk);
  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(runner.get()), kTfLiteOk);
  EXPECT_THAT(Dims(output()->dims), ElementsAre(3, 2));
}

TEST_F(TfLiteApp, ASignaturesTensorsFollowACallFromAnotherGraph) {
  const TensorId condition = file.Input({1}, {DataType::kBool});
  const TensorId result = file.Add(Builtin::IF, {condition, file.Input({1, 2})});
  file.tensor(result).type = wire::TensorType::FLOAT32;
  file.Output(result);
  auto& branches = file.SetOptions<wire::IfOptionsT>();
  branches.then_subgraph_index = branches.else_subgraph_index = 1;
  file.StartSubgraph();
  WriteDoubler();
  file.AddSignature("double", {{"x", 0}}, {{"y", 1}});
  ASSERT_TRUE(Start());
  TfLiteSignatureRunner* runner = TfLiteInterpreterGetSignatureRunner(interpreter, "double");
  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(runner), kTfLiteOk);

  ASSERT_EQ(Resize({2, 2}, 1), kTfLiteOk);
  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_EQ(Fill(TfLiteSignatureRunnerGetInputTensor(runner, "x"), {1, 2, 3, 4}), kTfLiteOk);
  EXPECT_EQ(TfLiteSignatureRunnerInvoke(runner), kTfLiteOk);
  EXPECT_THAT(Values(TfLiteSignatureRunnerGetOutputTensor(runner, "y")), ElementsAre(2, 4, 6, 8));
  TfLiteSignatureRunnerDelete(runner);
}

TEST_F(TfLiteApp, ReportsBadArguments) {
  WriteDoubler();
  ASSERT_TRUE(Start());
  const auto expect = [&](bool failed, const char* complaint) {
    EXPECT_TRUE(failed) << complaint;
    EXPECT_THAT(Reports(), HasSubstr(complaint));
  };
  float one = 0;
  expect(input(1) == nullptr, "there is no input 1, only 1 input");
  expect(output(-1) == nullptr, "there is no output -1");
  expect(TfLiteInterpreterGetTensor(interpreter, 2) == nullptr, "no tensor 2, only 2 tensors");
  expect(TfLiteInterpreterGetSignatureKey(interpreter, 0) == nullptr, "no signature 0");
  expect(TfLiteTensorDim(input(), 2) == -1, "no dimension 2");
  expect(Fill(input(), {1}) == kTfLiteError,
         "FLOAT32 [1,2], which takes 8 bytes, but the buffer has 4");
  expect(TfLiteTensorCopyToBuffer(output(), &one, 4) == kTfLiteError, "the buffer has 4");
  expect(TfLiteTensorCopyToBuffer(output(), nullptr, 8) == kTfLiteError, "the buffer is null");
  expect(Resize({-1, 2}) == kTfLiteError, "tensor \"t0\"");
  expect(Resize(std::vector(9, 1)) == kTfLiteError, "tensor \"t0\"");
  expect(TfLiteInterpreterResizeInputTensor(interpreter, 0, nullptr, 2) == kTfLiteError, "is null");
  expect(TfLiteInterpreterCancel(interpreter) == kTfLiteError, "EnableCancellation");
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));
}

TEST(TfLiteLibrary, RefusesNullHandlesAndPrintsOnlyWhenAsked) {
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(TfLiteModelCreate(nullptr, 8), nullptr);
  EXPECT_EQ(TfLiteModelCreateFromFile(nullptr), nullptr);
  EXPECT_EQ(TfLiteInterpreterCreate(nullptr, nullptr), nullptr);
  EXPECT_EQ(TfLiteInterpreterOptionsCopy(nullptr), nullptr);
  EXPECT_EQ(TfLiteInterpreterGetInputTensorCount(nullptr), -1);
  EXPECT_EQ(TfLiteSignatureRunnerGetInputCount(nullptr), 0);
  EXPECT_EQ(TfLiteSignatureRunnerInvoke(nullptr), kTfLiteError);
  EXPECT_EQ(TfLiteTensorType(nullptr), kTfLiteNoType);
  EXPECT_EQ(TfLiteOpaqueNodeGetInput(nullptr, nullptr, 0), nullptr);
  TfLiteInterpreterOptionsSetNumThreads(nullptr, 2);
  TfLiteInterpreterDelete(nullptr);
  setenv("BATON_TFLITE_LOG", "1", 1);
  EXPECT_EQ(TfLiteInterpreterInvoke(nullptr), kTfLiteError);
  unsetenv("BATON_TFLITE_LOG");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "baton: TfLiteInterpreterInvoke: its first argument is null\n");
}

TEST(TfLiteLibrary, SaysWhyAModelDoesNotLoad) {
  std::string reports;
  const std::string page = "<html></html>";
  EXPECT_EQ(TfLiteModelCreateWithErrorReporter(page.data(), page.size(), AppendReport, &reports),
            nullptr);
  EXPECT_THAT(reports, HasSubstr("an HTML page, not a model"));
  const std::string missing = TemporaryFolder().Path("missing.tflite");
  EXPECT_EQ(TfLiteModelCreateFromFileWithErrorReporter(missing.c_str(), AppendReport, &reports),
            nullptr);
  EXPECT_THAT(reports, HasSubstr("missing.tflite"));
}

TEST_F(TfLiteApp, IgnoresOtherLibrariesDelegatesWithAWarning) {
  TfLiteDelegate foreign = TfLiteDelegateCreate();
  foreign.Prepare = [](TfLiteContext* /*context*/, TfLiteDelegate* /*delegate*/) {
    ADD_FAILURE() << "it was called";
    return kTfLiteError;
  };
  TfLiteInterpreterOptionsAddDelegate(options, &foreign);
  TfLiteXNNPackDelegateDelete(&foreign);
  const TfLiteNnapiDelegateOptions nnapi_options = TfLiteNnapiDelegateOptionsDefault();
  TfLiteDelegate* nnapi = TfLiteNnapiDelegateCreate(&nnapi_options);
  TfLiteInterpreterOptionsAddDelegate(options, nnapi);
  TfLiteNnapiDelegateDelete(nnapi);
  WriteDoubler();
  ASSERT_TRUE(Start());
  EXPECT_EQ(Reports(),
            "warning: a delegate is ignored: another library made it, and Baton runs only its own\n"
            "warning: a delegate is ignored: Baton does not use NNAPI\n");
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));
}

TEST_F(TfLiteApp, RunsOnTheGpuThatTheOptionsChoose) {
  const TemporaryFolder folder;
  const std::string cache = folder.Path("cache");
  TfLiteGpuDelegateOptionsV2 gpu_options = TfLiteGpuDelegateOptionsV2Default();
  gpu_options.experimental_flags |=
      TFLITE_GPU_EXPERIMENTAL_FLAGS_GL_ONLY | TFLITE_GPU_EXPERIMENTAL_FLAGS_ENABLE_SERIALIZATION;
  gpu_options.serialization_dir = cache.c_str();
  TfLiteDelegate* gpu = TfLiteGpuDelegateV2Create(&gpu_options);
  WriteDoubler();
  ASSERT_TRUE(Start());
  const TfLiteTensor* const y = output();
  ASSERT_EQ(TfLiteInterpreterModifyGraphWithDelegate(interpreter, gpu), kTfLiteOk);
  TfLiteGpuDelegateV2Delete(gpu);
  EXPECT_EQ(output(), y);
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));

  if (const std::string why = Reports(); !why.empty()) {
    ASSERT_EQ(std::getenv("BATON_TEST_NEEDS_GPU"), nullptr) << why;
    GTEST_SKIP() << why;
  }
  // Only the GPU has programs to keep.
  EXPECT_THAT(folder.List("cache"), ::testing::Not(IsEmpty()));
}

// No delegate of TFLite's can be made to fail, so this reaches into the options.
class TfLiteFailingDelegate : public TfLiteApp {
 protected:
  TfLiteFailingDelegate() {
    options->delegates.push_back({.backend = Mock({.fails_to_run = Among({0})})});
    WriteDoubler();
  }
};

TEST_F(TfLiteFailingDelegate, LosesOneRun) {
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({1, 2}), IsEmpty());
  EXPECT_THAT(Reports(), HasSubstr("the next run uses the next backend"));
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(2, 4));
  EXPECT_THAT(Reports(), HasSubstr("warning"));
}

TEST_F(TfLiteFailingDelegate, LosesNoneIfFallbackIsEnabled) {
  TfLiteInterpreterOptionsSetEnableDelegateFallback(options, true);
  ASSERT_TRUE(Start());
  ASSERT_EQ(Fill(input(), {1, 2}), kTfLiteOk);
  EXPECT_EQ(Invoke(), kTfLiteDelegateError);
  EXPECT_THAT(Reports(), HasSubstr("the run was repeated"));
  EXPECT_THAT(Values(output()), ElementsAre(2, 4));
  EXPECT_THAT(RunOn({3, 4}), ElementsAre(6, 8));
}

// As Flutter opens them.
TEST(TfLiteLibrary, HasOneCopyOfBatonUnderBothAndroidNames) {
  void* core = dlopen(BATON_JNI_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  void* gpu = dlopen(BATON_GPU_JNI_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_TRUE(core != nullptr && gpu != nullptr) << dlerror();
  EXPECT_NE(dlsym(gpu, "TfLiteGpuDelegateV2Create"), nullptr);
  EXPECT_EQ(dlsym(gpu, "TfLiteGpuDelegateV2Create"), dlsym(core, "TfLiteGpuDelegateV2Create"));
}

}  // namespace
}  // namespace baton::test
