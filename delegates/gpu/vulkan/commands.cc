#include "delegates/gpu/vulkan/commands.h"

#include <algorithm>

namespace baton::gpu::vulkan {
namespace {

constexpr VkPipelineStageFlags kDeviceStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kDeviceReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
constexpr VkAccessFlags kDeviceWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

}  // namespace

void Recorder::Copy(VkBuffer from, VkBuffer to, int64_t bytes) {
  Touch({&from, 1}, to);
  const VkBufferCopy region = {.size = static_cast<VkDeviceSize>(bytes)};
  vk_.CmdCopyBuffer(commands_, from, to, 1, &region);
}

void Recorder::Fill(VkBuffer buffer, uint32_t word) {
  Touch({}, buffer);
  vk_.CmdFillBuffer(commands_, buffer, 0, VK_WHOLE_SIZE, word);
}

void Recorder::Dispatch(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set,
                        std::span<const VkBuffer> reads, VkBuffer write, const Extent& groups) {
  Touch(reads, write);
  vk_.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vk_.CmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                            nullptr);
  vk_.CmdDispatch(commands_, groups[0], groups[1], 1);
}

void Recorder::ResetClock(VkQueryPool clock, uint32_t readings) {
  vk_.CmdResetQueryPool(commands_, clock, 0, readings);
}

void Recorder::ReadClock(VkQueryPool clock, uint32_t reading) {
  vk_.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock, reading);
  Barrier();
}

void Recorder::Touch(std::span<const VkBuffer> reads, VkBuffer write) {
  const auto is_written = [&](VkBuffer buffer) { return std::ranges::count(written_, buffer) > 0; };
  if (std::ranges::any_of(reads, is_written) || is_written(write) ||
      std::ranges::count(read_, write) > 0) {
    Barrier();
  }
  read_.insert(read_.end(), reads.begin(), reads.end());
  written_.push_back(write);
}

void Recorder::Barrier() {
  Barrier(kDeviceStages, kDeviceReads | kDeviceWrites);
  read_.clear();
  written_.clear();
}

void Recorder::Barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = kDeviceWrites,
                                   .dstAccessMask = accesses};
  vk_.CmdPipelineBarrier(commands_, kDeviceStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

Result<Commands> Commands::Record(Context& context, const std::function<void(Recorder&)>& body) {
  const Functions& vk = context.vk();
  Commands commands;
  commands.context_ = &context;
  BATON_ASSIGN_OR_RETURN(commands.fence_,
                         context.Create(vk.CreateFence, vk.DestroyFence,
                                        VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}));
  const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = context.physical().queue_family};
  BATON_ASSIGN_OR_RETURN(commands.pool_,
                         context.Create(vk.CreateCommandPool, vk.DestroyCommandPool, pool));
  const VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = *commands.pool_,
                                           .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                           .commandBufferCount = 1};
  BATON_RETURN_IF_ERROR(vk.AllocateCommandBuffers(context.device(), &one, &commands.buffer_));

  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  BATON_RETURN_IF_ERROR(vk.BeginCommandBuffer(commands.buffer_, &begin));
  Recorder recorder(vk, commands.buffer_);
  recorder.Barrier();
  body(recorder);
  recorder.Barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  BATON_RETURN_IF_ERROR(vk.EndCommandBuffer(commands.buffer_));
  return commands;
}

}  // namespace baton::gpu::vulkan
