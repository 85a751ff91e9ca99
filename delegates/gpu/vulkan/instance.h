// The drivers, and what their devices can do.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/vulkan/functions.h"

namespace baton::gpu::vulkan {

struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceInfo info = {};
  VkPhysicalDeviceProperties properties = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;               // 0 if that queue has no clock.
  std::vector<const char*> extensions = {};  // Those that must be enabled.
};

class Instance {
 public:
  static Result<std::unique_ptr<Instance>> Create();
  ~Instance();

  const Functions& functions() const { return vk_; }
  Result<std::vector<PhysicalDevice>> ListDevices() const;

 private:
  Functions vk_;
  VkInstance handle_ = VK_NULL_HANDLE;
};

}  // namespace baton::gpu::vulkan
