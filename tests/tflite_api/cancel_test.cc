#include <atomic>
#include <thread>

#include "tests/tflite_api/app.h"

namespace baton::test {
namespace {

TEST_F(TfLiteApp, IsCancelledFromAnotherThread) {
  // while (x == x) {}
  file.Output(file.Add(Builtin::WHILE, {file.Input({1})}));
  auto& loop = file.SetOptions<wire::WhileOptionsT>();
  loop.cond_subgraph_index = 1;
  loop.body_subgraph_index = 2;
  file.StartSubgraph();
  const TensorId x = file.Input({1});
  file.Output(file.Add(Builtin::EQUAL, {x, x}));
  file.tensor(1).type = wire::TensorType::BOOL;
  file.StartSubgraph();
  file.Output(file.Input({1}));
  ASSERT_EQ(TfLiteInterpreterOptionsEnableCancellation(options, true), kTfLiteOk);
  ASSERT_TRUE(Start());

  std::atomic<bool> ended = false;
  std::thread canceller([&] {
    while (!ended) EXPECT_EQ(TfLiteInterpreterCancel(interpreter), kTfLiteOk);
  });
  EXPECT_EQ(Invoke(), kTfLiteCancelled);
  ended = true;
  canceller.join();
  EXPECT_THAT(Reports(), HasSubstr("cancelled"));
}

}  // namespace
}  // namespace baton::test
