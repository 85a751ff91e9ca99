#include "tests/gpu/vulkan/interposer.h"

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>

#include <gtest/gtest.h>

namespace baton::test {

VulkanInterposer::VulkanInterposer() : next_(std::exchange(gpu::vulkan::EntryPoint(), Find)) {
  current = this;
}

VulkanInterposer::~VulkanInterposer() {
  gpu::vulkan::EntryPoint() = next_;
  EXPECT_EQ(objects_, 0) << "objects were not destroyed";
}

void VulkanInterposer::Count(std::string_view function) {
  const std::scoped_lock lock(mutex_);
  ++calls_[function];
  if (function.starts_with("vkCreate") || function == "vkAllocateMemory") ++objects_;
  if (function.starts_with("vkDestroy") || function == "vkFreeMemory") --objects_;
}

template <auto kHook, typename Return, typename... Parameters>
PFN_vkVoidFunction VulkanInterposer::Interpose(VulkanHook<Return(VKAPI_PTR*)(Parameters...)>& hook,
                                               const char* name, PFN_vkVoidFunction real) {
  static const char* const function = name;
  hook.real = reinterpret_cast<decltype(hook.real)>(real);
  const decltype(hook.real) interposed = [](Parameters... arguments) -> Return {
    if constexpr (!std::is_void_v<Return>) {
      const VkResult result = current->verdict ? current->verdict(function) : VK_SUCCESS;
      if (result != VK_SUCCESS) return result;
    }
    current->Count(function);
    const auto& own = current->*kHook;
    return own.instead ? own.instead(arguments...) : own.real(arguments...);
  };
  return reinterpret_cast<PFN_vkVoidFunction>(interposed);
}

PFN_vkVoidFunction VulkanInterposer::Find(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction real = current->next_(instance, name);
#define BATON_INTERPOSE(hook)                                                            \
  if (name == std::string_view("vk" #hook)) {                                            \
    return current->Interpose<&VulkanInterposer::hook>(current->hook, "vk" #hook, real); \
  }
  BATON_VULKAN_GLOBAL_FUNCTIONS(BATON_INTERPOSE)
  BATON_VULKAN_INSTANCE_FUNCTIONS(BATON_INTERPOSE)
  return real;
}

void VulkanInterposer::SeparateMemories() {
  GetPhysicalDeviceMemoryProperties.instead = [this](auto device, auto* memory) {
    GetPhysicalDeviceMemoryProperties.real(device, memory);
    real_memory_type_ = 0;
    while ((memory->memoryTypes[real_memory_type_].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0) {
      ++real_memory_type_;
    }
    memory->memoryTypeCount = 2;
    memory->memoryTypes[0] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    memory->memoryTypes[1] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                              VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
  };
  GetBufferMemoryRequirements.instead = [this](auto device, auto buffer, auto* needs) {
    GetBufferMemoryRequirements.real(device, buffer, needs);
    needs->memoryTypeBits = 0b11;
  };
  AllocateMemory.instead = [this](auto device, const auto* asked, auto* allocator, auto* memory) {
    VkMemoryAllocateInfo info = *asked;
    info.memoryTypeIndex = real_memory_type_;
    const VkResult result = AllocateMemory.real(device, &info, allocator, memory);
    mirrors_[*memory].host.assign(info.allocationSize, std::byte{0xEE});
    return result;
  };
  MapMemory.instead = [this](auto device, auto memory, auto offset, auto size, auto flags,
                             void** address) {
    const VkResult result = MapMemory.real(device, memory, offset, size, flags, address);
    Mirror& mirror = mirrors_[memory];
    mirror.device = static_cast<std::byte*>(std::exchange(*address, mirror.host.data()));
    return result;
  };
  FlushMappedMemoryRanges.instead = [this](auto device, uint32_t count, const auto* ranges) {
    for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
      const Mirror& mirror = mirrors_[range.memory];
      std::copy_n(&mirror.host[range.offset], range.size, mirror.device + range.offset);
    }
    return FlushMappedMemoryRanges.real(device, count, ranges);
  };
  InvalidateMappedMemoryRanges.instead = [this](auto device, uint32_t count, const auto* ranges) {
    for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
      Mirror& mirror = mirrors_[range.memory];
      std::copy_n(mirror.device + range.offset, range.size, &mirror.host[range.offset]);
    }
    return InvalidateMappedMemoryRanges.real(device, count, ranges);
  };
}

void VulkanInterposer::ChangeProperties(
    const std::function<void(VkPhysicalDeviceProperties&)>& change) {
  GetPhysicalDeviceProperties.instead = [this, change](auto device, auto* properties) {
    GetPhysicalDeviceProperties.real(device, properties);
    change(*properties);
  };
}

void VulkanInterposer::ChangeQueues(const std::function<void(VkQueueFamilyProperties&)>& change) {
  GetPhysicalDeviceQueueFamilyProperties.instead = [this, change](auto device, uint32_t* count,
                                                                  auto* families) {
    GetPhysicalDeviceQueueFamilyProperties.real(device, count, families);
    if (families != nullptr) std::ranges::for_each(std::span(families, *count), change);
  };
}

}  // namespace baton::test
