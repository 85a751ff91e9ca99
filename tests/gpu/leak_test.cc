#include <cstdint>
#include <cstdlib>

#include "tests/gpu/fixture.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace baton::test {
namespace {

// 0 where it is unknown, as under a sanitizer, which looks for leaks itself.
int64_t HeapBytesInUse() {
#ifdef __GLIBC__
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return 0;
#endif
}

using GpuLeaks = GpuTest;
BATON_ON_EACH_GPU_ROUTE(GpuLeaks);

TEST_P(GpuLeaks, MemoryStaysFlatAsDelegatesComeAndGo) {
  if (HeapBytesInUse() == 0) GTEST_SKIP() << "the heap cannot be measured";
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kNeg, {b.Input({4096, 4})})});
  const auto round = [&] {
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter,
                         MakeInterpreter(graph, {{OpenGpu({})}, 1, /*allow_fallback=*/false}));
    ASSERT_THAT(interpreter.Invoke(), IsOk());
  };
  for (int i = 0; i < 3; ++i) round();
  const int64_t before = HeapBytesInUse();
  int64_t rounds = 0;  // 200 in the full run.
  ForEachSeed(10, [&](Random& /*random*/) {
    round();
    ++rounds;
  });
  // Freed memory counts as used while malloc caches it, and a driver may keep a little.
  EXPECT_LT(HeapBytesInUse() - before, (256 + rounds) * 1024);
}

}  // namespace
}  // namespace baton::test
