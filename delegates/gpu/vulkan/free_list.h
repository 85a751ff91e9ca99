#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace baton::gpu::vulkan {

// Which bytes of a block of memory are unused.
class FreeList {
 public:
  explicit FreeList(int64_t size) : size_(size), gaps_{{0, size}} {}

  // The first offset that has room, if any has. `size` is positive.
  std::optional<int64_t> Take(int64_t size, int64_t alignment);
  void Return(int64_t offset, int64_t size);

  int64_t size() const { return size_; }
  bool is_all_free() const { return gaps_.contains(0) && gaps_.at(0) == size_; }

 private:
  int64_t size_;
  std::map<int64_t, int64_t> gaps_;  // The end of each, by its start. No two touch.
};

}  // namespace baton::gpu::vulkan
