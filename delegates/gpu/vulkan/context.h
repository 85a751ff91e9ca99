// An open device and its queue.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "delegates/gpu/vulkan/functions.h"
#include "delegates/gpu/vulkan/instance.h"

namespace baton::gpu::vulkan {

// Destroys an object of a device.
template <typename Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (destroy_ != nullptr) destroy_(device_, handle_, nullptr);
  }

  const Handle& operator*() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

// It is thread-safe.
class Context {
 public:
  static Result<std::unique_ptr<Context>> Open(int index);
  ~Context();

  const Functions& vk() const { return instance_->functions(); }
  const PhysicalDevice& physical() const { return physical_; }
  VkDevice device() const { return device_; }

  template <typename Info, typename Handle>
  Result<Owned<Handle>> Create(
      const Function<VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                          Handle*)>& create,
      const Function<typename Owned<Handle>::Destroy>& destroy, const Info& info) const {
    Handle handle = VK_NULL_HANDLE;
    BATON_RETURN_IF_ERROR(create(device_, &info, nullptr, &handle));
    return Owned<Handle>(device_, handle, destroy.pointer);
  }

  // Submits and waits. Whatever it returns, the device no longer uses the commands.
  Status Execute(VkCommandBuffer commands, VkFence fence);

  // Makes every later Execute fail, unless `status` is success or a mere lack of memory.
  Status LoseDeviceOn(Status status);

 private:
  Status Submit(VkCommandBuffer commands, VkFence fence);

  std::unique_ptr<Instance> instance_;
  PhysicalDevice physical_;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::mutex queue_mutex_;
  std::atomic<bool> is_lost_ = false;
};

}  // namespace baton::gpu::vulkan
