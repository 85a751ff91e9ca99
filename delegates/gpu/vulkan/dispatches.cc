#include "delegates/gpu/vulkan/dispatches.h"

#include <cstdint>
#include <cstring>

#include "base/arithmetic.h"

namespace baton::gpu::vulkan {

static_assert(sizeof(Arguments) % 256 == 0, "the largest minUniformBufferOffsetAlignment");

Result<Dispatches> Dispatches::Create(const Context& context, Allocator& allocator,
                                      Pipelines& pipelines, std::span<const Launch> launches) {
  Dispatches all;
  if (launches.empty()) return all;
  const Functions& vk = context.vk();
  const auto count = static_cast<uint32_t>(launches.size());
  all.layout_ = pipelines.layout();
  BATON_ASSIGN_OR_RETURN(all.arguments_,
                         allocator.Allocate(count * sizeof(Arguments), Use::kUpload));
  BATON_ASSIGN_OR_RETURN(all.placeholder_, allocator.Allocate(0, Use::kTensor));
  const VkDescriptorPoolSize sizes[] = {{TypeOfBinding(0), count},
                                        {TypeOfBinding(1), count * (kBindingCount - 1)}};
  const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = count,
                                           .poolSizeCount = std::size(sizes),
                                           .pPoolSizes = sizes};
  BATON_ASSIGN_OR_RETURN(all.pool_,
                         context.Create(vk.CreateDescriptorPool, vk.DestroyDescriptorPool, pool));
  for (const Launch& launch : launches) BATON_RETURN_IF_ERROR(all.Add(context, pipelines, launch));
  BATON_RETURN_IF_ERROR(all.arguments_->Flush());
  return all;
}

void Dispatches::Record(int index, Recorder& recorder) const {
  const Dispatch& dispatch = dispatches_[index];
  recorder.Dispatch(dispatch.pipeline, layout_, dispatch.set, dispatch.reads, dispatch.write,
                    dispatch.groups);
}

Status Dispatches::Add(const Context& context, Pipelines& pipelines, const Launch& launch) {
  Dispatch dispatch = {.write = BufferOf(launch.write),
                       .groups = {CeilDiv(launch.grid[0], launch.group[0]),
                                  CeilDiv(launch.grid[1], launch.group[1])}};
  BATON_ASSIGN_OR_RETURN(dispatch.pipeline, pipelines.Get(launch));
  VkDescriptorSetLayout set_layout = pipelines.set_layout();
  const VkDescriptorSetAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = *pool_,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout};
  BATON_RETURN_IF_ERROR(context.vk().AllocateDescriptorSets(context.device(), &one, &dispatch.set));

  const size_t offset = dispatches_.size() * sizeof(Arguments);
  std::memcpy(&arguments_->bytes()[offset], &launch.arguments, sizeof(Arguments));
  std::array<VkDescriptorBufferInfo, kBindingCount> ranges = {
      {{arguments_->handle(), offset, sizeof(Arguments)}, RangeOf(launch.write)}};
  for (int k = 0; k < kReadBindings; ++k) {
    ranges[2 + k] = RangeOf(launch.reads[k]);
    dispatch.reads[k] = ranges[2 + k].buffer;
  }
  std::array<VkWriteDescriptorSet, kBindingCount> writes;
  for (uint32_t i = 0; i < kBindingCount; ++i) {
    writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                 .dstSet = dispatch.set,
                 .dstBinding = i,
                 .descriptorCount = 1,
                 .descriptorType = TypeOfBinding(i),
                 .pBufferInfo = &ranges[i]};
  }
  context.vk().UpdateDescriptorSets(context.device(), kBindingCount, writes.data(), 0, nullptr);
  dispatches_.push_back(dispatch);
  return {};
}

VkDescriptorBufferInfo Dispatches::RangeOf(const Binding& binding) const {
  if (binding.memory == nullptr || binding.texels == 0) {
    return {placeholder_->handle(), 0, VK_WHOLE_SIZE};
  }
  return {BufferOf(binding), 0, static_cast<VkDeviceSize>(binding.bytes())};
}

}  // namespace baton::gpu::vulkan
