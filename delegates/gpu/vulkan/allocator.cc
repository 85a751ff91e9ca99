#include "delegates/gpu/vulkan/allocator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/arithmetic.h"

namespace baton::gpu::vulkan {
namespace {

// Each block is as large as all before it together, so that a small model takes little.
constexpr int64_t kSmallestBlock = 1 << 18;
constexpr int64_t kLargestSharedBlock = 1 << 25;
constexpr int64_t kTexelBytes = 16;

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// Vulkan lists the plainer and faster types first.
Result<uint32_t> ChooseMemoryType(const PhysicalDevice& device, uint32_t allowed, Use use) {
  // The part of a discrete GPU's memory that the host can reach may be small.
  const bool is_discrete = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  const VkMemoryPropertyFlags needed = use == Use::kTensor ? kLocal : kVisible;
  const VkMemoryPropertyFlags liked = use == Use::kDownload ? kCached
                                      : use == Use::kUpload ? kCoherent
                                      : is_discrete         ? 0
                                                            : kVisible;
  for (VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
    for (uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags flags = device.memory.memoryTypes[type].propertyFlags;
      if ((allowed >> type & 1) != 0 && (flags & wanted) == wanted) return type;
    }
  }
  return BackendFailure("the device has no type of memory for a buffer");
}

}  // namespace

Result<std::unique_ptr<DeviceBuffer>> Allocator::Allocate(int64_t bytes, Use use) {
  const Functions& vk = context_.vk();
  const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = static_cast<VkDeviceSize>(RoundUp(std::max(bytes, kTexelBytes), kTexelBytes)),
      .usage = VkBufferUsageFlags{VK_BUFFER_USAGE_TRANSFER_SRC_BIT} |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               (use == Use::kTensor ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
                                    : VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)};
  BATON_ASSIGN_OR_RETURN(Owned<VkBuffer> handle,
                         context_.Create(vk.CreateBuffer, vk.DestroyBuffer, info));
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(context_.device(), *handle, &needs);
  BATON_ASSIGN_OR_RETURN(const Place place, Take(needs, use));
  auto buffer = std::make_unique<DeviceBuffer>(*this, std::move(handle), place, bytes);
  BATON_RETURN_IF_ERROR(
      vk.BindBufferMemory(context_.device(), buffer->handle(), *place.block->memory, place.offset));
  return buffer;
}

Result<Allocator::Place> Allocator::Take(const VkMemoryRequirements& needs, Use use) {
  const PhysicalDevice& device = context_.physical();
  BATON_ASSIGN_OR_RETURN(const uint32_t type, ChooseMemoryType(device, needs.memoryTypeBits, use));
  // Caches are flushed in whole atoms, so no two buffers share one.
  const int64_t atom = std::max<int64_t>(device.properties.limits.nonCoherentAtomSize, kAlignment);
  const int64_t size = RoundUp(needs.size, atom);
  const int64_t alignment = std::max<int64_t>(needs.alignment, atom);

  const std::scoped_lock lock(mutex_);
  int64_t held = 0;
  for (auto block = blocks_.begin(); block != blocks_.end(); ++block) {
    if (block->type != type) continue;
    if (const auto offset = block->free.Take(size, alignment)) return Place{block, *offset, size};
    held += block->free.size();
  }
  const int64_t shared = std::clamp(held, kSmallestBlock, kLargestSharedBlock);
  if (size >= shared || !AddBlock(type, shared).ok()) BATON_RETURN_IF_ERROR(AddBlock(type, size));
  return Place{std::prev(blocks_.end()), *blocks_.back().free.Take(size, alignment), size};
}

void Allocator::Return(const Place& place) {
  const std::scoped_lock lock(mutex_);
  place.block->free.Return(place.offset, place.size);
  if (place.block->free.is_all_free()) blocks_.erase(place.block);
}

Status Allocator::AddBlock(uint32_t type, int64_t size) {
  const Functions& vk = context_.vk();
  const PhysicalDevice& device = context_.physical();
  if (blocks_.size() >= device.properties.limits.maxMemoryAllocationCount) {
    return ResourceExhausted("the device's maxMemoryAllocationCount of ", blocks_.size(),
                             " is reached");
  }
  const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = static_cast<VkDeviceSize>(size),
                                     .memoryTypeIndex = type};
  BATON_ASSIGN_OR_RETURN(Owned<VkDeviceMemory> memory,
                         context_.Create(vk.AllocateMemory, vk.FreeMemory, info));
  const VkMemoryPropertyFlags flags = device.memory.memoryTypes[type].propertyFlags;
  void* mapped = nullptr;
  if ((flags & kVisible) != 0) {
    BATON_RETURN_IF_ERROR(vk.MapMemory(context_.device(), *memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  }
  blocks_.push_back({std::move(memory), type, (flags & kCoherent) != 0,
                     static_cast<std::byte*>(mapped), FreeList(size)});
  return {};
}

DeviceBuffer::DeviceBuffer(Allocator& allocator, Owned<VkBuffer> buffer,
                           const Allocator::Place& place, int64_t bytes)
    : allocator_(allocator), buffer_(std::move(buffer)), place_(place), bytes_(bytes) {}

DeviceBuffer::~DeviceBuffer() {
  buffer_ = {};
  allocator_.Return(place_);
}

std::span<std::byte> DeviceBuffer::bytes() const {
  return {place_.block->mapped + place_.offset, static_cast<size_t>(bytes_)};
}

Status DeviceBuffer::Flush() const {
  return Synchronize(allocator_.context_.vk().FlushMappedMemoryRanges);
}

Status DeviceBuffer::Invalidate() const {
  return Synchronize(allocator_.context_.vk().InvalidateMappedMemoryRanges);
}

Status DeviceBuffer::Synchronize(const Function<PFN_vkFlushMappedMemoryRanges>& function) const {
  if (place_.block->is_coherent) return {};
  const VkMappedMemoryRange range = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                     .memory = *place_.block->memory,
                                     .offset = static_cast<VkDeviceSize>(place_.offset),
                                     .size = static_cast<VkDeviceSize>(place_.size)};
  return function(allocator_.context_.device(), 1, &range);
}

}  // namespace baton::gpu::vulkan
