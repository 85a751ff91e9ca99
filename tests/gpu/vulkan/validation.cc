#include "tests/gpu/vulkan/validation.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "delegates/gpu/vulkan/functions.h"

namespace baton::test {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

PFN_vkGetInstanceProcAddr real_entry_point = nullptr;
std::mutex messengers_mutex;
std::map<VkInstance, VkDebugUtilsMessengerEXT> messengers;

#define BATON_REAL(instance, name) reinterpret_cast<PFN_##name>(real_entry_point(instance, #name))

VKAPI_ATTR VkBool32 VKAPI_CALL FailOnMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                             VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                             const VkDebugUtilsMessengerCallbackDataEXT* data,
                                             void* /*user*/) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateValidatedInstance(const VkInstanceCreateInfo* asked,
                                                       const VkAllocationCallbacks* allocator,
                                                       VkInstance* instance) {
  std::vector extensions(asked->ppEnabledExtensionNames,
                         asked->ppEnabledExtensionNames + asked->enabledExtensionCount);
  extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, asked->pNext,
                                            1, &synchronization};
  VkInstanceCreateInfo info = *asked;
  info.pNext = &features;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &kValidationLayer;
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  const VkResult result = BATON_REAL(nullptr, vkCreateInstance)(&info, allocator, instance);
  if (result != VK_SUCCESS) return result;

  const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = FailOnMessage};
  const std::scoped_lock lock(messengers_mutex);
  return BATON_REAL(*instance, vkCreateDebugUtilsMessengerEXT)(*instance, &messenger, nullptr,
                                                               &messengers[*instance]);
}

VKAPI_ATTR void VKAPI_CALL DestroyValidatedInstance(VkInstance instance,
                                                    const VkAllocationCallbacks* allocator) {
  const std::scoped_lock lock(messengers_mutex);
  BATON_REAL(instance, vkDestroyDebugUtilsMessengerEXT)
  (instance, messengers.extract(instance).mapped(), nullptr);
  BATON_REAL(instance, vkDestroyInstance)(instance, allocator);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL ValidatedEntryPoint(VkInstance instance,
                                                             const char* name) {
  const bool validates = validates_vulkan && HasValidationLayers();
  if (validates && name == std::string_view("vkCreateInstance")) {
    return reinterpret_cast<PFN_vkVoidFunction>(CreateValidatedInstance);
  }
  if (validates && name == std::string_view("vkDestroyInstance")) {
    return reinterpret_cast<PFN_vkVoidFunction>(DestroyValidatedInstance);
  }
  return real_entry_point(instance, name);
}

class VulkanValidation final : public ::testing::Environment {
  void SetUp() override {
    if (real_entry_point != nullptr || gpu::vulkan::EntryPoint() == nullptr) return;
    real_entry_point = std::exchange(gpu::vulkan::EntryPoint(), ValidatedEntryPoint);
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): GoogleTest registers tests alike.
[[maybe_unused]] const auto* const kValidation =
    ::testing::AddGlobalTestEnvironment(new VulkanValidation);

}  // namespace

bool HasValidationLayers() {
  static const bool installed = [] {
    const auto layers = gpu::vulkan::Enumerate<VkLayerProperties>(
        gpu::vulkan::Function<PFN_vkEnumerateInstanceLayerProperties>{
            "", BATON_REAL(nullptr, vkEnumerateInstanceLayerProperties)});
    return layers.ok() && std::ranges::any_of(*layers, [](const VkLayerProperties& layer) {
             return layer.layerName == std::string_view(kValidationLayer);
           });
  }();
  return installed;
}

}  // namespace baton::test
