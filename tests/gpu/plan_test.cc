// Fusion, memory and limits, which need no device.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "delegates/gpu/common/launch.h"
#include "delegates/gpu/common/lowering.h"
#include "delegates/gpu/common/memory_planner.h"
#include "graph/ops/image.h"
#include "tests/support/random_graph.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using enum Op;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using NodeLists = std::vector<std::vector<int>>;

// The least that Vulkan promises.
gpu::DeviceInfo SmallDevice() {
  return {.max_buffer_bytes = 1 << 27,
          .max_group_items = 128,
          .max_group = {128, 128},
          .max_groups = {65535, 65535}};
}

Graph WithFinalShapes(Graph graph) {
  TensorTable tensors = MakeTensorTable(graph);
  EXPECT_THAT(InferGraph(graph, tensors), IsOk());
  for (size_t id = 0; id < tensors.size(); ++id) graph.tensors[id].shape = tensors[id].shape;
  return graph;
}

gpu::Plan PlanOf(const Graph& built, Precision precision = Precision::kFloat32) {
  const Graph graph = WithFinalShapes(built);
  TensorTable tensors = MakeTensorTable(graph);
  Result<gpu::Plan> plan = gpu::LowerPartition(graph, tensors, SmallDevice(), precision);
  EXPECT_THAT(plan.status(), IsOk());
  return plan.ok() ? *std::move(plan) : gpu::Plan();
}

NodeLists KernelsOf(const Graph& graph) {
  NodeLists kernels;
  for (const gpu::Kernel& kernel : PlanOf(graph).kernels) kernels.push_back(kernel.nodes);
  return kernels;
}

TEST(GpuFusion, StartsANewKernelWhenTheSlotsAreFull) {
  GraphBuilder b;
  TensorId x = b.Input({4});
  for (int i = 0; i < 6; ++i) x = b.Add(kTanh, {x});
  EXPECT_EQ(KernelsOf(b.Build({x})), (NodeLists{{0, 1, 2, 3}, {4, 5}}));
}

TEST(GpuFusion, SpendsNoSlotOnAClampOrAQuantize) {
  GraphBuilder b;
  const TensorId x = b.Add(kRelu6, {b.Add(kRelu, {b.Add(kTanh, {b.Input({4})})})});
  const TensorId y = b.Add(kQuantize, {b.Add(kExp, {x})}, {}, Int8(0.1));
  const gpu::Plan plan = PlanOf(b.Build({b.Add(kRelu, {y})}));
  ASSERT_EQ(plan.kernels.size(), 1);
  EXPECT_EQ(plan.kernels.front().slots.size(), 2);
}

TEST(GpuFusion, JoinsTheProducerOfEitherOperand) {
  GraphBuilder b;
  const TensorId shared = b.Add(kTanh, {b.Input({4})});
  const TensorId own = b.Add(kExp, {shared});
  EXPECT_EQ(KernelsOf(b.Build({b.Add(kSub, {shared, own})})), (NodeLists{{0}, {1, 2}}));
}

TEST(GpuFusion, StopsAtAnOutput) {
  GraphBuilder b;
  const TensorId x = b.Add(kTanh, {b.Input({4})});
  EXPECT_EQ(KernelsOf(b.Build({x, b.Add(kExp, {x})})), (NodeLists{{0}, {1}}));
}

TEST(GpuMemory, AChainTakesTwoBuffers) {
  GraphBuilder b;
  TensorId x = b.Input({10, 5});
  for (int i = 0; i < 40; ++i) x = b.Add(kTanh, {x});
  EXPECT_THAT(gpu::PlanMemory(PlanOf(b.Build({x}))).buffer_bytes, ElementsAre(320, 320));
}

// Follows what each buffer holds through a run.
TEST(GpuMemory, NeverOverwritesWhatIsStillToBeRead) {
  ForEachSeed(200, [](Random& random) {
    Sketch s(random);
    const gpu::Plan plan =
        PlanOf(s.Build(GrowRandomGraph(s, random.Int(2, 20))), Precision::kFloat16);
    const gpu::MemoryPlan memory = gpu::PlanMemory(plan);
    std::vector<gpu::SurfaceId> held(memory.buffer_bytes.size(), gpu::kNoSurface);
    const auto write = [&](gpu::SurfaceId id) {
      const gpu::Surface& surface = plan.surfaces[id];
      EXPECT_LE(surface.texels() * (surface.tolerates_half ? 8 : 16),
                memory.buffer_bytes.at(memory.buffers[id]));
      held.at(memory.buffers[id]) = id;
    };
    const auto is_intact = [&](gpu::SurfaceId id) {
      return plan.surfaces[id].fill || held.at(memory.buffers[id]) == id;
    };
    std::ranges::for_each(plan.inputs, write);
    for (const gpu::Kernel& kernel : plan.kernels) {
      write(kernel.output);
      EXPECT_TRUE(std::ranges::all_of(kernel.reads(), is_intact));
    }
    EXPECT_TRUE(std::ranges::all_of(plan.outputs, is_intact));
  });
}

std::string RefusalOfTanh(const Shape& shape, const gpu::DeviceInfo& device) {
  GraphBuilder b;
  const Graph graph = WithFinalShapes(b.Build({b.Add(kTanh, {b.Input(shape)})}));
  return gpu::ValidateNodes(graph, device, Precision::kFloat32).front().refusal;
}

TEST(GpuLimits, ASizePastOneIsARefusalThatNamesIt) {
  gpu::DeviceInfo device = SmallDevice();
  EXPECT_EQ(RefusalOfTanh({1 << 13, 1 << 12}, device), "");
  EXPECT_EQ(RefusalOfTanh({1 << 13, (1 << 12) + 1}, device),
            "it needs a buffer of 134348800 bytes, but the device's largest buffer is 134217728");
  device.max_buffer_bytes = 1 << 30;
  EXPECT_EQ(RefusalOfTanh({65535 * 128, 1}, device), "");
  EXPECT_THAT(RefusalOfTanh({65535 * 128 + 1, 1}, device),
              HasSubstr("the device's limit is [65535,65535] work groups"));
}

TEST(GpuLimits, SizesThatWouldOverflowAreRefused) {
  GraphBuilder b;
  const TensorId product =
      b.Add(kBatchMatmul, {b.Input({1 << 20, 1, 1, 1 << 20}), b.Input({1 << 20, 1 << 20, 1})});
  const PoolAttributes pool = {
      .window = {1, INT32_MAX}, .stride = {1, 1 << 30}, .border = {.before = {0, INT32_MAX - 1}}};
  const TensorId pooled = b.Add(kAveragePool2D, {b.Input({1, 1, 8, 1})}, pool);
  const std::vector<Verdict> verdicts = gpu::ValidateNodes(
      WithFinalShapes(b.Build({product, pooled})), SmallDevice(), Precision::kFloat32);
  EXPECT_THAT(verdicts[0].refusal, HasSubstr("elements; the GPU's limit is 1073741824"));
  EXPECT_THAT(verdicts[1].refusal, HasSubstr("its padding is 2147483646"));
}

TEST(GpuLimits, WorkGroupsFitTheDeviceAndSuitTheGrid) {
  gpu::DeviceInfo device = SmallDevice();
  EXPECT_THAT(gpu::CandidateGroups({1, 250}, device).front(), ElementsAre(1, 64));
  EXPECT_THAT(gpu::CandidateGroups({49, 250}, device).front(), ElementsAre(64, 1));
  device.max_group_items = 16;
  for (const gpu::Extent& group : gpu::CandidateGroups({100, 100}, device)) {
    EXPECT_LE(group[0] * group[1], 16);
  }
}

}  // namespace
}  // namespace baton::test
