#include <algorithm>
#include <stdexcept>

#include "tests/tflite_api/app.h"
#include "tflite/delegates/xnnpack/xnnpack_delegate.h"

namespace baton::test {
namespace {

TfLiteTensor& InputOf(TfLiteContext* context, TfLiteNode* node) {
  return context->tensors[node->inputs->data[0]];
}

TfLiteTensor& OutputOf(TfLiteContext* context, TfLiteNode* node) {
  return context->tensors[node->outputs->data[0]];
}

TfLiteIntArray* VectorShape(int size) {
  TfLiteIntArray* dims = TfLiteIntArrayCreate(1);
  dims->data[0] = size;
  return dims;
}

TfLiteStatus ResizeLikeInput(TfLiteContext* context, TfLiteNode* node) {
  return context->ResizeTensor(context, &OutputOf(context, node),
                               TfLiteIntArrayCopy(InputOf(context, node).dims));
}

// Reverses a vector by way of a temporary, and multiplies it by the first byte of its options.
struct Reverser {
  static void* Init(TfLiteContext* context, const char* options, size_t /*length*/) {
    calls += "init ";
    auto* self = new Reverser{.factor = options[0]};
    EXPECT_EQ(context->AddTensors(context, 1, &self->scratch), kTfLiteOk);
    return self;
  }

  static void Free(TfLiteContext* /*context*/, void* self) {
    calls += "free";
    delete static_cast<Reverser*>(self);
  }

  static TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
    calls += "prepare ";
    TF_LITE_ENSURE_EQ(context, InputOf(context, node).dims->size, 1);
    TfLiteIntArrayFree(node->temporaries);
    node->temporaries = VectorShape(static_cast<Reverser*>(node->user_data)->scratch);
    TfLiteTensor& temporary = context->tensors[node->temporaries->data[0]];
    temporary.type = kTfLiteFloat32;
    temporary.allocation_type = kTfLiteArenaRw;
    TF_LITE_ENSURE_STATUS(context->ResizeTensor(context, &temporary,
                                                TfLiteIntArrayCopy(InputOf(context, node).dims)));
    return ResizeLikeInput(context, node);
  }

  static TfLiteStatus Invoke(TfLiteContext* context, TfLiteNode* node) {
    const TfLiteTensor& x = InputOf(context, node);
    float* reversed = context->tensors[node->temporaries->data[0]].data.f;
    std::reverse_copy(x.data.f, x.data.f + x.dims->data[0], reversed);
    for (int i = 0; i < x.dims->data[0]; ++i) {
      OutputOf(context, node).data.f[i] =
          reversed[i] * static_cast<Reverser*>(node->user_data)->factor;
    }
    return kTfLiteOk;
  }

  static inline std::string calls;
  int factor;
  int scratch = -1;
};

// Keeps the positive elements.
TfLiteStatus KeepPositive(TfLiteContext* context, TfLiteNode* node) {
  const std::span x(InputOf(context, node).data.f, InputOf(context, node).dims->data[0]);
  const auto is_positive = [](float value) { return value > 0; };
  TfLiteTensor& y = OutputOf(context, node);
  TF_LITE_ENSURE_STATUS(
      context->ResizeTensor(context, &y, VectorShape(std::ranges::count_if(x, is_positive))));
  std::ranges::copy_if(x, y.data.f, is_positive);
  return kTfLiteOk;
}

class TfLiteCustomOperator : public TfLiteApp {
 protected:
  using Function = TfLiteStatus (*)(TfLiteContext*, TfLiteNode*);

  static TfLiteRegistration Registration(Function prepare, Function invoke) {
    TfLiteRegistration registration = {};
    registration.prepare = prepare;
    registration.invoke = invoke;
    return registration;
  }
  void Register(const char* name, const TfLiteRegistration& registration) {
    TfLiteInterpreterOptionsAddCustomOp(options, name, &registration, 1, 1);
  }
  void WriteAlone(Function prepare, Function invoke) {
    Register("Own", Registration(prepare, invoke));
    file.Output(file.AddCustom("Own", {file.Input({3})}));
  }
  TensorId AddReverser(TensorId x) {
    TfLiteRegistration registration = Registration(Reverser::Prepare, Reverser::Invoke);
    registration.init = Reverser::Init;
    registration.free = Reverser::Free;
    Register("Reverse", registration);
    Reverser::calls = "";
    const TensorId y = file.AddCustom("Reverse", {x});
    file.subgraph().operators.back()->custom_options = {10};
    return y;
  }
};

TEST_F(TfLiteCustomOperator, IsInitializedOnceAndPreparedForEachShape) {
  file.Output(AddReverser(file.Input({2})));
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(20, 10));
  ASSERT_EQ(Resize({3}), kTfLiteOk);
  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_THAT(RunOn({1, 2, 3}), ElementsAre(30, 20, 10));
  TfLiteInterpreterDelete(std::exchange(interpreter, nullptr));
  EXPECT_EQ(Reverser::calls, "init prepare prepare free");
}

TEST_F(TfLiteCustomOperator, ReportsItsErrorsAndRecoversFromThem) {
  file.Output(AddReverser(file.Input({2})));
  ASSERT_TRUE(Start());
  ASSERT_EQ(Resize({1, 3}), kTfLiteOk);
  EXPECT_EQ(Allocate(), kTfLiteError);
  EXPECT_THAT(Reports(),
              ::testing::AllOf(HasSubstr("dims->size is 2, but 1 is 1"),
                               HasSubstr("node 0 Reverse \"t1\": its prepare function failed")));
  ASSERT_EQ(Resize({2}), kTfLiteOk);
  ASSERT_EQ(Allocate(), kTfLiteOk);
  EXPECT_THAT(RunOn({1, 2}), ElementsAre(20, 10));
}

TEST_F(TfLiteCustomOperator, MayHaveAnOutputWhoseShapeDependsOnData) {
  const auto make_dynamic = [](TfLiteContext* context, TfLiteNode* node) {
    OutputOf(context, node).allocation_type = kTfLiteDynamic;
    return kTfLiteOk;
  };
  Register("KeepPositive", Registration(make_dynamic, KeepPositive));
  const TensorId kept = file.AddCustom("KeepPositive", {file.Input({3})});
  file.Output(AddReverser(file.Add(Builtin::NEG, {kept})));
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({-1, 2, -3}), ElementsAre(-20));
  EXPECT_THAT(RunOn({1, 2, 3}), ElementsAre(-30, -20, -10));
  RunOn({0, 0, 0});
  EXPECT_THAT(Dims(output()->dims), ElementsAre(0));
}

TEST_F(TfLiteCustomOperator, MustMakeAnOutputDynamicToResizeItInARun) {
  WriteAlone(ResizeLikeInput, KeepPositive);
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({1, 2, 3}), ElementsAre(1, 2, 3));
  EXPECT_THAT(RunOn({1, 2, -3}), ::testing::IsEmpty());
  EXPECT_THAT(Reports(), HasSubstr("unless prepare has made it kTfLiteDynamic"));
}

TEST_F(TfLiteCustomOperator, MayNotChangeAnOutputsType) {
  const auto retype = [](TfLiteContext* context, TfLiteNode* node) {
    OutputOf(context, node).type = kTfLiteFloat64;
    return ResizeLikeInput(context, node);
  };
  WriteAlone(retype, KeepPositive);
  EXPECT_FALSE(Start());
  EXPECT_THAT(Reports(), HasSubstr("made output 0 FLOAT64, but the model declares FLOAT32"));
}

TEST_F(TfLiteCustomOperator, ThrowsNoFurtherThanTheLibrary) {
  WriteAlone(ResizeLikeInput, [](auto...) -> TfLiteStatus { throw std::runtime_error("no luck"); });
  ASSERT_TRUE(Start());
  EXPECT_EQ(Invoke(), kTfLiteError);
  EXPECT_THAT(Reports(), ::testing::ContainsRegex("Invoke: node 0 Own.*: no luck\n"));
}

TEST_F(TfLiteCustomOperator, IsMissingInAVersionThatWasNotAdded) {
  WriteAlone(ResizeLikeInput, KeepPositive);
  file.model().operator_codes[0]->version = 2;
  EXPECT_FALSE(Create());
  EXPECT_THAT(Reports(), HasSubstr("custom \"Own\""));
}

TEST_F(TfLiteCustomOperator, ComesFromAResolverAndSeesTheXnnpackDelegatesThreads) {
  TfLiteRegistration registration =
      Registration(ResizeLikeInput, [](TfLiteContext* context, TfLiteNode* node) {
        OutputOf(context, node).data.f[0] = context->recommended_num_threads;
        return kTfLiteOk;
      });
  const auto find = [](void* found, const char* /*name*/, int /*version*/) {
    return static_cast<const TfLiteRegistration*>(found);
  };
  TfLiteInterpreterOptionsSetOpResolver(options, nullptr, find, &registration);
  TfLiteXNNPackDelegateOptions xnnpack_options = TfLiteXNNPackDelegateOptionsDefault();
  xnnpack_options.num_threads = 3;
  TfLiteDelegate* xnnpack = TfLiteXNNPackDelegateCreate(&xnnpack_options);
  EXPECT_EQ(TfLiteXNNPackDelegateGetFlags(xnnpack), 3);
  TfLiteInterpreterOptionsAddDelegate(options, xnnpack);
  file.Output(file.AddCustom("Threads", {file.Input({1})}));
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({0}), ElementsAre(3));
  TfLiteXNNPackDelegateDelete(xnnpack);
}

// Adds the operator's user data to each string.
TfLiteStatus AddSuffix(void* suffix, TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
  const TfLiteOpaqueTensor* x = TfLiteOpaqueNodeGetInput(context, node, 0);
  TF_LITE_OPAQUE_ENSURE(context, TfLiteOpaqueNodeGetInput(context, node, 1) == nullptr);
  TF_LITE_OPAQUE_ENSURE_EQ(context, TfLiteOpaqueTensorGetStringCount(x), 1);
  const char* text = nullptr;
  int length = 0;
  TF_LITE_ENSURE_STATUS(TfLiteOpaqueTensorGetString(x, 0, &text, &length));
  const std::string result = std::string(text, length) + *static_cast<std::string*>(suffix);
  return TfLiteOpaqueTensorWriteString(TfLiteOpaqueNodeGetOutput(context, node, 0), result.data(),
                                       result.size());
}

TEST_F(TfLiteCustomOperator, WorksOnStringsThroughTheOpaqueInterface) {
  std::string suffix = "!";
  TfLiteOperator* op = TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Shout", 1, &suffix);
  TfLiteInterpreterOptionsAddOperator(options, op);
  ASSERT_EQ(TfLiteOperatorSetInvokeWithData(op, AddSuffix), kTfLiteOk);
  const TensorId once = file.AddCustom("Shout", {file.Input({1}, {DataType::kString}), kNoTensor});
  file.Output(file.AddCustom("Shout", {once, kNoTensor}));
  ASSERT_TRUE(Start());
  TfLiteOperatorDelete(op);

  ASSERT_EQ(TfLiteOpaqueTensorWriteString(reinterpret_cast<TfLiteOpaqueTensor*>(input()), "hey", 3),
            kTfLiteOk);
  ASSERT_EQ(Invoke(), kTfLiteOk);
  EXPECT_EQ(std::string(output()->data.raw, output()->bytes).substr(12), "hey!!");
}

// Puts out how often it has run, which it counts in a temporary.
TEST_F(TfLiteCustomOperator, KeepsATemporaryThroughTheOpaqueInterface) {
  TfLiteOperator* op = TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Count", 1, nullptr);
  TfLiteOperatorSetPrepare(op, [](TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    TfLiteOpaqueTensorBuilder* builder = TfLiteOpaqueTensorBuilderCreate();
    TfLiteOpaqueTensorBuilderSetAllocationType(
        TfLiteOpaqueTensorBuilderSetType(builder, kTfLiteFloat32), kTfLiteArenaRwPersistent);
    int index = -1;
    EXPECT_EQ(TfLiteOpaqueContextAddTensor(context, builder, &index), kTfLiteOk);
    TfLiteOpaqueTensorBuilderDelete(builder);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeSetTemporaries(node, &index, 1));
    return TfLiteOpaqueContextResizeTensor(
        context, TfLiteOpaqueContextGetOpaqueTensor(context, index), VectorShape(1));
  });
  TfLiteOperatorSetInvoke(op, [](TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    const int* temporaries = nullptr;
    int count = 0;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeTemporaries(node, &temporaries, &count));
    auto* runs = static_cast<float*>(
        TfLiteOpaqueTensorData(TfLiteOpaqueContextGetOpaqueTensor(context, temporaries[0])));
    ++*runs;
    return TfLiteOpaqueTensorCopyFromBuffer(TfLiteOpaqueNodeGetOutput(context, node, 0), runs,
                                            sizeof(*runs));
  });
  TfLiteInterpreterOptionsAddOperator(options, op);
  file.Output(file.AddCustom("Count", {file.Input({1})}));
  ASSERT_TRUE(Start());
  EXPECT_THAT(RunOn({0}), ElementsAre(1));
  EXPECT_THAT(RunOn({0}), ElementsAre(2));
  TfLiteOperatorDelete(op);
}

}  // namespace
}  // namespace baton::test
