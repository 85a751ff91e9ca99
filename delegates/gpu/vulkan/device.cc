#include "delegates/gpu/common/device.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "delegates/gpu/vulkan/allocator.h"
#include "delegates/gpu/vulkan/commands.h"
#include "delegates/gpu/vulkan/pipelines.h"
#include "delegates/gpu/vulkan/sequence.h"

namespace baton::gpu {
namespace vulkan {
namespace {

class VulkanDevice final : public Device {
 public:
  explicit VulkanDevice(std::unique_ptr<Context> context)
      : context_(std::move(context)), allocator_(*context_), pipelines_(*context_) {}

  static Result<std::unique_ptr<Device>> Open(int index, Images /*images*/) {
    BATON_ASSIGN_OR_RETURN(std::unique_ptr<Context> context, Context::Open(index));
    auto device = std::make_unique<VulkanDevice>(std::move(context));
    BATON_RETURN_IF_ERROR(device->pipelines_.Initialize());
    return device;
  }

  const DeviceInfo& info() const override { return context_->physical().info; }

  Result<std::unique_ptr<Memory>> Allocate(int64_t bytes) override {
    BATON_ASSIGN_OR_RETURN(auto buffer, allocator_.Allocate(bytes, Use::kTensor));
    if (buffer->is_mapped()) {
      std::ranges::fill(buffer->bytes(), std::byte{0});
      BATON_RETURN_IF_ERROR(buffer->Flush());
    } else {
      BATON_RETURN_IF_ERROR(RunOnce([&](Recorder& once) { once.Fill(buffer->handle(), 0); }));
    }
    return buffer;
  }

  Result<std::unique_ptr<Memory>> AllocateConstant(std::span<const std::byte> contents) override {
    BATON_ASSIGN_OR_RETURN(auto buffer, allocator_.Allocate(contents.size(), Use::kTensor));
    if (contents.empty()) return buffer;
    BATON_RETURN_IF_ERROR(buffer->is_mapped() ? Write(contents, *buffer)
                                              : Stage(contents, *buffer));
    return buffer;
  }

  Result<std::unique_ptr<Sequence>> Record(const Script& script) override {
    return RecordSequence(*context_, allocator_, pipelines_, script);
  }

  Result<SharedBytes> SaveKernels(const Script& script) override {
    return pipelines_.Save(script.launches);
  }
  Status LoadKernels(const Script& script, const SharedBytes& saved) override {
    return pipelines_.Load(script.launches, saved.span());
  }
  int64_t compilations() const override { return pipelines_.compilations(); }

 private:
  static Status Write(std::span<const std::byte> contents, const DeviceBuffer& mapped) {
    std::ranges::copy(contents, mapped.bytes().begin());
    return mapped.Flush();
  }

  Status Stage(std::span<const std::byte> contents, const DeviceBuffer& target) {
    BATON_ASSIGN_OR_RETURN(const auto staging, allocator_.Allocate(contents.size(), Use::kUpload));
    BATON_RETURN_IF_ERROR(Write(contents, *staging));
    return RunOnce(
        [&](Recorder& once) { once.Copy(staging->handle(), target.handle(), contents.size()); });
  }

  Status RunOnce(const std::function<void(Recorder&)>& body) {
    BATON_ASSIGN_OR_RETURN(const Commands commands, Commands::Record(*context_, body));
    return commands.Run();
  }

  std::unique_ptr<Context> context_;
  Allocator allocator_;
  Pipelines pipelines_;
};

Result<std::vector<DeviceInfo>> ListDevices() {
  BATON_ASSIGN_OR_RETURN(const std::unique_ptr<Instance> instance, Instance::Create());
  BATON_ASSIGN_OR_RETURN(const std::vector<PhysicalDevice> devices, instance->ListDevices());
  std::vector<DeviceInfo> infos;
  for (const PhysicalDevice& device : devices) infos.push_back(device.info);
  return infos;
}

}  // namespace
}  // namespace vulkan

const Api kVulkan = {"vulkan", "BatonVulkanDelegate", vulkan::ListDevices,
                     vulkan::VulkanDevice::Open};

}  // namespace baton::gpu
