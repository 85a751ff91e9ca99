#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <thread>

#include "tests/gpu/fixture.h"
#include "tests/gpu/vulkan/validation.h"
#include "tests/support/allocations.h"

namespace baton::test {
namespace {

// Two things would leak 3 kB a round that is not Baton's: the validation layers keep part of each
// command buffer, and PoCL 3.1 never frees a context that has had an image of a buffer. So this
// runs without either, and opencl/harness.h counts that each image is released.
class GpuLeaks : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    validates_vulkan = false;
  }
  void TearDown() override { validates_vulkan = true; }
};
BATON_ON_EACH_GPU_API(GpuLeaks);

TEST_P(GpuLeaks, MemoryStaysFlatAsDelegatesComeAndGo) {
  if (HeapBytesInUse() == 0) GTEST_SKIP() << "the heap cannot be measured";
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kNeg, {b.Input({4096, 4})})});
  const auto round = [&] {
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter,
                         MakeInterpreter(graph, {{OpenGpu({})}, 1, /*allow_fallback=*/false}));
    ASSERT_THAT(interpreter.Invoke(), IsOk());
  };
  // PoCL's own threads may hold a round's 2 MB for a while after clFinish has returned. So the
  // start is the least of several readings, and the end is given time to fall.
  round();
  int64_t before = std::numeric_limits<int64_t>::max();
  for (int i = 0; i < 3; ++i) {
    round();
    before = std::min(before, HeapBytesInUse());
  }
  int64_t rounds = 0;  // 200 in the full run.
  ForEachSeed(10, [&](Random& /*random*/) {
    round();
    ++rounds;
  });
  // Freed memory counts as used while malloc caches it. And PoCL 3.1 keeps about 200 bytes for each
  // clBuildProgram, in any program: a warning of LLVM's, and an entry for a temporary file.
  const int64_t allowed = (256 + rounds) * 1024;
  for (int i = 0; i < 1000 && HeapBytesInUse() - before >= allowed; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const int64_t growth = HeapBytesInUse() - before;
  RecordProperty("growth", Text(growth, " bytes in ", rounds, " rounds"));
  EXPECT_LT(growth, allowed);
}

}  // namespace
}  // namespace baton::test
