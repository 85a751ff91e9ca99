// Which device the delegate takes, among APIs that only pretend to have some.

#include <memory>
#include <string>
#include <vector>

#include "baton/explain.h"
#include "delegates/gpu/gpu_delegate.h"
#include "tests/support/graph_builder.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

Result<std::vector<gpu::DeviceInfo>> MixedDevices() {
  return std::vector<gpu::DeviceInfo>{{.name = "emulator", .is_software = true},
                                      {.name = "antique", .shortfall = "it has OpenCL 1.0"},
                                      {.name = "phone"}};
}

Result<std::vector<gpu::DeviceInfo>> SoftwareDevices() {
  return std::vector<gpu::DeviceInfo>{{.name = "emulator", .is_software = true}};
}

Result<std::unique_ptr<gpu::Device>> TellWhich(int index, gpu::Images /*images*/) {
  return BackendFailure("it chose ", index);
}

constexpr gpu::Api kMixed = {"mixed", "", MixedDevices, TellWhich};
constexpr gpu::Api kSoftware = {"software", "", SoftwareDevices, TellWhich};

std::string ReasonOf(const std::vector<const gpu::Api*>& apis, gpu::Devices devices,
                     const DelegateOptions& options = {}) {
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kRelu, {b.Input({1})})});
  const Delegate delegate = *gpu::MakeDelegate("gpu", apis, devices, options);
  return Explain(*MakeInterpreter(graph, {{delegate}})).entry.nodes.at(0).refusals.at(0).reason;
}

TEST(GpuChoice, PrefersAUsableRealGpu) {
  EXPECT_EQ(ReasonOf({&kMixed}, gpu::Devices::kAny), "mixed is unavailable: it chose 2");
}

TEST(GpuChoice, TakesASoftwareDeviceOnlyWhereAnApiIsNamed) {
  EXPECT_EQ(ReasonOf({&kSoftware}, gpu::Devices::kAny), "software is unavailable: it chose 0");
  EXPECT_EQ(ReasonOf({&kSoftware, &kMixed}, gpu::Devices::kRealGpus),
            "software is unavailable: emulator is a software device, and not a GPU; "
            "mixed is unavailable: it chose 2");
}

TEST(GpuChoice, SaysWhyTheNamedDeviceCannotBeUsed) {
  EXPECT_EQ(ReasonOf({&kMixed}, gpu::Devices::kAny, {.settings = {{"device", "1"}}}),
            "mixed is unavailable: antique cannot be used: it has OpenCL 1.0");
}

TEST(GpuChoice, SaysWhenNoApiIsBuilt) {
  EXPECT_EQ(ReasonOf({}, gpu::Devices::kAny), "Baton was built without gpu");
}

}  // namespace
}  // namespace baton::test
