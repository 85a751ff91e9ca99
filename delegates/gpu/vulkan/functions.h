// Vulkan's functions, found at run time so that Baton starts on a machine without them.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "base/errors.h"

// Zero is the default of every member of Vulkan's structures.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
#define BATON_VULKAN_GLOBAL_FUNCTIONS(X) \
  X(CreateInstance) X(EnumerateInstanceExtensionProperties) X(EnumerateInstanceVersion)

#define BATON_VULKAN_INSTANCE_FUNCTIONS(X)                                                         \
  X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties)             \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2)                                   \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties)                   \
  X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(QueueWaitIdle)               \
  X(CreateFence) X(DestroyFence) X(ResetFences) X(WaitForFences)                                   \
  X(AllocateMemory) X(FreeMemory) X(MapMemory)                                                     \
  X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges)                                       \
  X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory)              \
  X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout)                                       \
  X(CreateDescriptorPool) X(DestroyDescriptorPool) X(AllocateDescriptorSets)                       \
  X(UpdateDescriptorSets) X(CreatePipelineLayout) X(DestroyPipelineLayout)                         \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines) X(DestroyPipeline)        \
  X(CreatePipelineCache) X(DestroyPipelineCache) X(MergePipelineCaches) X(GetPipelineCacheData)    \
  X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults)                                    \
  X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers)                             \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdBindPipeline) X(CmdBindDescriptorSets)            \
  X(CmdDispatch) X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdPipelineBarrier)                           \
  X(CmdResetQueryPool) X(CmdWriteTimestamp)
// clang-format on

namespace baton::gpu::vulkan {

// The loader's function that finds all the others, or null if there is no loader. Tests replace it
// to stand between Baton and the driver.
PFN_vkGetInstanceProcAddr& EntryPoint();

Status StatusOfCall(std::string_view function, VkResult result);

template <typename Pointer>
struct Function;

// Calling it gives a Status in place of a VkResult.
template <typename Return, typename... Parameters>
struct Function<Return(VKAPI_PTR*)(Parameters...)> {
  const char* name;
  Return(VKAPI_PTR* pointer)(Parameters...) = nullptr;

  auto operator()(Parameters... arguments) const {
    if constexpr (std::is_void_v<Return>) {
      pointer(arguments...);
    } else {
      return StatusOfCall(name, pointer(arguments...));
    }
  }
};

struct Functions {
  Status FindGlobal();
  Status FindFor(VkInstance instance);

  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): named as functions.
#define BATON_DECLARE(name) Function<PFN_vk##name> name = {"vk" #name};
  BATON_VULKAN_GLOBAL_FUNCTIONS(BATON_DECLARE)
  BATON_VULKAN_INSTANCE_FUNCTIONS(BATON_DECLARE)
#undef BATON_DECLARE
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
};

// Calls a function once to count its items, and again to get them.
template <typename Item, typename Lister, typename... Arguments>
Result<std::vector<Item>> Enumerate(const Lister& list, Arguments... arguments) {
  uint32_t count = 0;
  BATON_RETURN_IF_ERROR(list(arguments..., &count, nullptr));
  std::vector<Item> items(count);
  BATON_RETURN_IF_ERROR(list(arguments..., &count, items.data()));
  items.resize(count);
  return items;
}

}  // namespace baton::gpu::vulkan
