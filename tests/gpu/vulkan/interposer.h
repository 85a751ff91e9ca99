// Stands between Baton and the Vulkan driver, to watch calls, make them fail or change them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "delegates/gpu/vulkan/functions.h"

namespace baton::test {

template <typename Pointer>
struct VulkanHook;

template <typename Return, typename... Parameters>
struct VulkanHook<Return(VKAPI_PTR*)(Parameters...)> {
  Return(VKAPI_PTR* real)(Parameters...) = nullptr;
  std::function<Return(Parameters...)> instead = {};
};

// It applies to the devices that are opened while it lives, and must outlive them. In the end it
// fails the test if any object was not destroyed.
class VulkanInterposer {
 public:
  VulkanInterposer();
  ~VulkanInterposer();

  int calls(const char* function) { return calls_[function]; }

  // Like a discrete GPU, the device gets memory that the host cannot reach. What the host can reach
  // is a copy, which only flushing and invalidating bring up to date.
  void SeparateMemories();
  void ChangeProperties(const std::function<void(VkPhysicalDeviceProperties&)>& change);
  void ChangeQueues(const std::function<void(VkQueueFamilyProperties&)>& change);

  // Asked before each call that can fail. The call is made only if it says VK_SUCCESS.
  std::function<VkResult(std::string_view function)> verdict;

  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): named as functions.
#define BATON_HOOK(name) VulkanHook<PFN_vk##name> name;
  BATON_VULKAN_GLOBAL_FUNCTIONS(BATON_HOOK)
  BATON_VULKAN_INSTANCE_FUNCTIONS(BATON_HOOK)
#undef BATON_HOOK
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

 private:
  struct Mirror {
    std::byte* device = nullptr;
    std::vector<std::byte> host;
  };

  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL Find(VkInstance instance, const char* name);
  template <auto kHook, typename Return, typename... Parameters>
  PFN_vkVoidFunction Interpose(VulkanHook<Return(VKAPI_PTR*)(Parameters...)>& hook,
                               const char* name, PFN_vkVoidFunction real);
  void Count(std::string_view function);

  static inline VulkanInterposer* current = nullptr;
  PFN_vkGetInstanceProcAddr next_;
  std::mutex mutex_;
  std::map<std::string_view, int> calls_;  // The names are literals.
  int objects_ = 0;
  uint32_t real_memory_type_ = 0;
  std::map<VkDeviceMemory, Mirror> mirrors_;
};

}  // namespace baton::test
