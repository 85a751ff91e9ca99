// Buffers, which share large blocks of memory because a device may allow only 4096 allocations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/vulkan/context.h"
#include "delegates/gpu/vulkan/free_list.h"

namespace baton::gpu::vulkan {

enum class Use {
  kTensor,    // In the device's own memory, which the host may be unable to reach.
  kUpload,    // The host writes it.
  kDownload,  // The host reads it.
};

class DeviceBuffer;

// It is thread-safe, and outlives its buffers.
class Allocator {
 public:
  explicit Allocator(const Context& context) : context_(context) {}

  // Its contents are undefined. `bytes` may be 0.
  Result<std::unique_ptr<DeviceBuffer>> Allocate(int64_t bytes, Use use);

 private:
  friend class DeviceBuffer;

  struct Block {
    Owned<VkDeviceMemory> memory;
    uint32_t type;
    bool is_coherent;
    std::byte* mapped;  // Null if the host cannot reach it.
    FreeList free;
  };

  struct Place {
    std::list<Block>::iterator block;
    int64_t offset;
    int64_t size;
  };

  Result<Place> Take(const VkMemoryRequirements& needs, Use use);
  void Return(const Place& place);
  Status AddBlock(uint32_t type, int64_t size);

  const Context& context_;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

class DeviceBuffer final : public Memory {
 public:
  DeviceBuffer(Allocator& allocator, Owned<VkBuffer> buffer, const Allocator::Place& place,
               int64_t bytes);
  ~DeviceBuffer() override;

  VkBuffer handle() const { return *buffer_; }
  bool is_mapped() const { return place_.block->mapped != nullptr; }

  // These three are for a buffer that is mapped. The host flushes after it writes, and invalidates
  // before it reads.
  std::span<std::byte> bytes() const;
  Status Flush() const;
  Status Invalidate() const;

 private:
  Status Synchronize(const Function<PFN_vkFlushMappedMemoryRanges>& function) const;

  Allocator& allocator_;
  Owned<VkBuffer> buffer_;
  Allocator::Place place_;
  int64_t bytes_;
};

inline VkBuffer BufferOf(const Binding& binding) {
  return static_cast<const DeviceBuffer*>(binding.memory)->handle();
}

}  // namespace baton::gpu::vulkan
