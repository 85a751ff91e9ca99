// Launches, bound to their pipelines, buffers and arguments.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "delegates/gpu/vulkan/allocator.h"
#include "delegates/gpu/vulkan/commands.h"
#include "delegates/gpu/vulkan/pipelines.h"

namespace baton::gpu::vulkan {

class Dispatches {
 public:
  static Result<Dispatches> Create(const Context& context, Allocator& allocator,
                                   Pipelines& pipelines, std::span<const Launch> launches);

  int size() const { return std::ssize(dispatches_); }
  void Record(int index, Recorder& recorder) const;

 private:
  struct Dispatch {
    VkPipeline pipeline;
    VkDescriptorSet set;
    std::array<VkBuffer, kReadBindings> reads;
    VkBuffer write;
    Extent groups;
  };

  Status Add(const Context& context, Pipelines& pipelines, const Launch& launch);
  VkDescriptorBufferInfo RangeOf(const Binding& binding) const;

  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::unique_ptr<DeviceBuffer> arguments_;
  std::unique_ptr<DeviceBuffer> placeholder_;  // Even a binding that is never read needs a buffer.
  Owned<VkDescriptorPool> pool_;
  std::vector<Dispatch> dispatches_;
};

}  // namespace baton::gpu::vulkan
