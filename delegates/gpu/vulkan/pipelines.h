// Compiled kernels, and their saved form.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/vulkan/context.h"

namespace baton::gpu::vulkan {

// As vulkan.prelude numbers them: the arguments, the output, and then the inputs.
inline constexpr uint32_t kBindingCount = 2 + kReadBindings;

constexpr VkDescriptorType TypeOfBinding(uint32_t binding) {
  return binding == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

// It is thread-safe once it is initialized. A pipeline lasts as long as it does.
class Pipelines {
 public:
  explicit Pipelines(const Context& context) : context_(context) {}
  Status Initialize();

  // Every kernel has the same.
  VkDescriptorSetLayout set_layout() const { return *set_layout_; }
  VkPipelineLayout layout() const { return *layout_; }

  Result<VkPipeline> Get(const Launch& launch);

  Result<SharedBytes> Save(std::span<const Launch> launches);
  Status Load(std::span<const Launch> launches, std::span<const std::byte> saved);
  // Those made without saved data. Vulkan 1.1 does not tell what use a driver makes of such data.
  int64_t compilations() const { return compilations_; }

 private:
  using Cache = std::shared_ptr<const Owned<VkPipelineCache>>;

  // A VkPipelineCache can only be saved whole. So each pipeline that is compiled gets its own, and
  // a partition saves those of its kernels and no others.
  struct Entry {
    Cache cache;
    Owned<VkPipeline> pipeline;
  };

  Result<Cache> MakeCache(std::span<const std::byte> saved) const;
  // `loaded` may be null.
  Result<const Entry*> FindOrMake(const Launch& launch, const Cache& loaded);
  Result<Owned<VkPipeline>> Make(const Launch& launch, VkPipelineCache cache) const;

  const Context& context_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::map<std::pair<Variant, Extent>, Entry> entries_;
  std::atomic<int64_t> compilations_ = 0;
};

}  // namespace baton::gpu::vulkan
