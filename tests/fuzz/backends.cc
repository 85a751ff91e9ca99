#include "tests/fuzz/backends.h"

#include <cstdlib>
#include <memory>

#include "baton/plugin.h"
#include "delegates/gpu/gpu_delegate.h"
#include "delegates/htp/htp_delegate.h"
#include "kernels/cpu/cpu_backend.h"

extern "C" const BatonPlugin* GetExamplePlugin();

namespace baton::fuzz {
namespace {

class IdleSequence final : public gpu::Sequence {
 public:
  explicit IdleSequence(const gpu::Script& script) {
    for (const gpu::Binding& binding : script.uploads) uploads_.emplace_back(binding.bytes());
    for (const gpu::Binding& binding : script.downloads) downloads_.emplace_back(binding.bytes());
  }

  std::span<std::byte> upload(int index) override { return uploads_[index]; }
  std::span<const std::byte> download(int index) const override { return downloads_[index]; }
  Status Run(std::span<KernelSpan> /*times*/) override { return {}; }

 private:
  std::vector<std::vector<std::byte>> uploads_;
  std::vector<std::vector<std::byte>> downloads_;
};

// It checks what a driver would take on trust.
class IdleDevice final : public gpu::Device {
 public:
  const gpu::DeviceInfo& info() const override { return info_; }

  Result<std::unique_ptr<gpu::Memory>> Allocate(int64_t bytes) override {
    if (bytes <= 0 || bytes > info_.max_buffer_bytes) Fail("a buffer is beyond the GPU's limits");
    return std::make_unique<SizedMemory>(bytes);
  }
  Result<std::unique_ptr<gpu::Memory>> AllocateConstant(std::span<const std::byte> bytes) override {
    return Allocate(std::ssize(bytes));
  }

  Result<std::unique_ptr<gpu::Sequence>> Record(const gpu::Script& script) override {
    for (const gpu::Launch& launch : script.launches) {
      for (const gpu::Binding& read : launch.reads) Check(read);
      Check(launch.write);
      for (int axis : {0, 1}) {
        if (launch.grid[axis] <= 0 || launch.group[axis] <= 0 ||
            launch.grid[axis] > launch.group[axis] * info_.max_groups[axis]) {
          Fail("a launch is beyond the GPU's limits");
        }
      }
    }
    return std::make_unique<IdleSequence>(script);
  }

  Result<SharedBytes> SaveKernels(const gpu::Script& /*script*/) override { return SharedBytes(); }
  Status LoadKernels(const gpu::Script& /*script*/, const SharedBytes& /*saved*/) override {
    return {};
  }
  int64_t compilations() const override { return 0; }

 private:
  struct SizedMemory final : gpu::Memory {
    explicit SizedMemory(int64_t size) : bytes(size) {}
    int64_t bytes;
  };

  static void Check(const gpu::Binding& binding) {
    const auto* memory = static_cast<const SizedMemory*>(binding.memory);
    if (memory != nullptr && binding.bytes() > memory->bytes) Fail("a binding exceeds its buffer");
  }

  gpu::DeviceInfo info_ = {.name = "idle",
                           .max_buffer_bytes = 8 << 20,
                           .max_group_items = 128,
                           .max_group = {128, 128},
                           .max_groups = {65535, 65535}};
};

constexpr gpu::Api kIdleApi = {
    "idle", "BatonIdleDelegate",
    []() -> Result<std::vector<gpu::DeviceInfo>> { return std::vector{IdleDevice().info()}; },
    [](int, gpu::Images) -> Result<std::unique_ptr<gpu::Device>> {
      return std::make_unique<IdleDevice>();
    }};

Delegate OpenGpu(Precision precision) {
  const DelegateOptions options = {precision, {{"tuning", "off"}}};
  const char* const api = std::getenv("BATON_FUZZ_GPU");
  const gpu::Api* const idle[] = {&kIdleApi};
  Delegate delegate = api != nullptr
                          ? OpenDelegates({api}, options)->front()
                          : *gpu::MakeDelegate("idle", idle, gpu::Devices::kAny, options);
  if (!gpu::HasDevice(delegate)) Fail("there is no driver for BATON_FUZZ_GPU");
  return delegate;
}

}  // namespace

Delegate AnyCpu(Random& random) {
  const std::span sets = micro::KernelSets();
  int index = random.Int(0, std::ssize(sets) - 1);
  while (!sets[index].supported()) ++index;
  // With a small cache, small images go depth first too.
  return cpu::MakeBackend(sets[index], random.Pick({1 << 10, 16 << 10, 1 << 20}));
}

Delegate AnyHtp(Random& random) {
  const std::span sets = htp::HostInstructionSets();
  const htp::Options options = {random.Pick({16 << 10, 1 << 20}),
                                static_cast<htp::Level>(random.Int(0, 3))};
  return htp::MakeDelegate(options, "host",
                           htp::OnHost(sets[random.Int(0, std::ssize(sets) - 1)].kernels));
}

Delegate AnyGpu(Random& random) {
  static const auto& gpus =
      *new std::array{OpenGpu(Precision::kFloat32), OpenGpu(Precision::kFloat16)};
  return gpus[random.Int(0, 1)];
}

Delegate ExamplePlugin() { return *PluginDelegate(*GetExamplePlugin()); }

std::vector<Delegate> CompilingDelegates() {
  return {*HtpDelegate(), OpenGpu(Precision::kFloat32)};
}

}  // namespace baton::fuzz
