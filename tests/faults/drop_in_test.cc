// The drop-in for TFLite's C library, with each of its allocations refused in turn.
#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>

#include <gmock/gmock.h>

#include "base/errors.h"
#include "tests/faults/app.h"
#include "tests/faults/injection.h"
#include "tflite/c/c_api.h"

namespace baton::test {
namespace {

class DropInApp {
 public:
  using Scores = std::array<int8_t, 20>;

  ~DropInApp() {
    TfLiteInterpreterDelete(interpreter_);
    TfLiteModelDelete(model_);
    TfLiteInterpreterOptionsDelete(options_);
  }

  // Of a batch of two.
  Scores Run() {
    TfLiteInterpreterOptionsSetErrorReporter(options_, Keep, this);
    Step([&] {
      model_ = TfLiteModelCreateFromFileWithErrorReporter(kInt8Model, Keep, this);
      return model_ != nullptr;
    });
    Step([&] {
      interpreter_ = TfLiteInterpreterCreate(model_, options_);
      return interpreter_ != nullptr;
    });
    Step([&] { return TfLiteInterpreterAllocateTensors(interpreter_) == kTfLiteOk; });
    const int dims[] = {2, 8, 8, 1};
    Step([&] { return TfLiteInterpreterResizeInputTensor(interpreter_, 0, dims, 4) == kTfLiteOk; });
    Step([&] { return TfLiteInterpreterAllocateTensors(interpreter_) == kTfLiteOk; });
    std::array<int8_t, 128> pixels = {};
    std::ranges::generate(pixels, [count = 0]() mutable { return ++count * 37; });
    Scores scores = {};
    Step([&] {
      return TfLiteTensorCopyFromBuffer(TfLiteInterpreterGetInputTensor(interpreter_, 0),
                                        pixels.data(), pixels.size()) == kTfLiteOk &&
             TfLiteInterpreterInvoke(interpreter_) == kTfLiteOk &&
             TfLiteTensorCopyToBuffer(TfLiteInterpreterGetOutputTensor(interpreter_, 0),
                                      scores.data(), scores.size()) == kTfLiteOk;
    });
    return scores;
  }

 private:
  static void Keep(void* app, const char* format, va_list arguments) {
    auto& report = static_cast<DropInApp*>(app)->report_;
    std::vsnprintf(report.data(), report.size(), format, arguments);
  }

  // TFLite has no code for a lack of memory, so only the report tells.
  void Step(FunctionRef<bool()> call) {
    Persist([&] {
      bool succeeded = false;
      report_ = {};
      Injection::Expose([&] { succeeded = call(); });
      return succeeded ? Status() : ResourceExhausted(report_.data());
    });
  }

  TfLiteInterpreterOptions* options_ = TfLiteInterpreterOptionsCreate();
  TfLiteModel* model_ = nullptr;
  TfLiteInterpreter* interpreter_ = nullptr;
  std::array<char, 512> report_ = {};
};

TEST(DropInFaults, ALackOfMemoryIsReportedAndTheCallCanBeRepeated) {
  const DropInApp::Scores expected = DropInApp().Run();
  OnEachOccasion(Fault::kHeap, 300, [&] { EXPECT_EQ(DropInApp().Run(), expected); });
}

}  // namespace
}  // namespace baton::test
