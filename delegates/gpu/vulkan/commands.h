// Command buffers, and the barriers between their commands.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "delegates/gpu/vulkan/context.h"

namespace baton::gpu::vulkan {

// Commands act as if they ran in order, but have a barrier between them only where they conflict.
class Recorder {
 public:
  Recorder(const Functions& vk, VkCommandBuffer commands) : vk_(vk), commands_(commands) {}

  void Copy(VkBuffer from, VkBuffer to, int64_t bytes);
  void Fill(VkBuffer buffer, uint32_t word);
  void Dispatch(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set,
                std::span<const VkBuffer> reads, VkBuffer write, const Extent& groups);

  void ResetClock(VkQueryPool clock, uint32_t readings);
  // Between the end of all earlier commands and the start of any later one.
  void ReadClock(VkQueryPool clock, uint32_t reading);

 private:
  friend class Commands;

  void Touch(std::span<const VkBuffer> reads, VkBuffer write);
  void Barrier();
  void Barrier(VkPipelineStageFlags stages, VkAccessFlags accesses);

  const Functions& vk_;
  VkCommandBuffer commands_;
  // Since the last barrier.
  std::vector<VkBuffer> read_;
  std::vector<VkBuffer> written_;
};

// Commands that can run any number of times. They see all that earlier ones wrote, and afterwards
// the host can read what they wrote.
class Commands {
 public:
  static Result<Commands> Record(Context& context, const std::function<void(Recorder&)>& body);

  Status Run() const { return context_->Execute(buffer_, *fence_); }

 private:
  Context* context_ = nullptr;
  Owned<VkCommandPool> pool_;  // Its own, since threads cannot share one.
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
  Owned<VkFence> fence_;
};

}  // namespace baton::gpu::vulkan
