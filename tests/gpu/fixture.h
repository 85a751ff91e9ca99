// Runs a test on each way of reaching the GPU, and compares graphs with the reference kernels.
#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "baton/delegate.h"
#include "graph/graph.h"
#include "tests/support/runner.h"
#include "tests/support/sketch.h"
#include "tests/support/status_matchers.h"

namespace baton::test {

struct GpuRoute {
  std::string label;
  std::string api;
  std::map<std::string, std::string> settings = {};
};

inline void PrintTo(const GpuRoute& route, std::ostream* out) { *out << route.label; }

// OpenCL on buffers and on images, and Vulkan, as far as they are built.
std::vector<GpuRoute> GpuRoutes(bool with_images = true);

struct GpuCheck {
  Precision precision = Precision::kFloat32;
  float input_limit = 3;  // Of the magnitude of random float inputs.
  // The error that an output may have: this share of a float's largest magnitude, which is 256
  // times as much under float16, or this many steps of a quantized one. Others must be equal.
  double share = 2e-5;
  int steps = 1;
};

// A test is skipped on a machine with no driver, unless the environment has BATON_TEST_NEEDS_GPU.
class GpuTest : public ::testing::TestWithParam<GpuRoute> {
 protected:
  void SetUp() override;

  // One for each precision, shared by the tests of a process. It does not tune.
  static Delegate Gpu(Precision precision = Precision::kFloat32);
  // A new one, with more settings.
  static Delegate OpenGpu(const DelegateOptions& options);

  // Otherwise the tests run on a software device.
  static bool HasRealGpu();

  // The graph must run wholly on the GPU, and on random inputs give the reference's results, and
  // the same bytes twice. Returns the names of its kernels.
  static std::vector<std::string> Check(const Graph& graph, Random& random,
                                        const GpuCheck& check = {});
  // The same on the inputs that `gpu` holds.
  static void CheckRun(const Graph& graph, Interpreter& gpu, const GpuCheck& check = {});

  // Why the GPU refuses nodes of the graph. It is empty if it takes them all.
  static std::string Refusals(const Graph& graph);
};

#define BATON_ON_EACH_GPU_ROUTE(Suite) BATON_ON_GPU_ROUTES(Suite, GpuRoutes())
#define BATON_ON_EACH_GPU_API(Suite) BATON_ON_GPU_ROUTES(Suite, GpuRoutes(/*with_images=*/false))
#define BATON_ON_GPU_ROUTES(Suite, routes)                       \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Suite);          \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(routes), \
                           ::testing::PrintToStringParamName())

}  // namespace baton::test
