#include "delegates/gpu/vulkan/free_list.h"

#include <iterator>

#include "base/arithmetic.h"

namespace baton::gpu::vulkan {

std::optional<int64_t> FreeList::Take(int64_t size, int64_t alignment) {
  for (const auto& gap : gaps_) {
    const auto [start, end] = gap;  // A copy, since the gap may be erased.
    const int64_t offset = RoundUp(start, alignment);
    if (offset + size > end) continue;
    gaps_.erase(start);
    if (start < offset) gaps_[start] = offset;
    if (offset + size < end) gaps_[offset + size] = end;
    return offset;
  }
  return std::nullopt;
}

void FreeList::Return(int64_t offset, int64_t size) {
  int64_t end = offset + size;
  if (const auto following = gaps_.extract(end)) end = following.mapped();
  const auto next = gaps_.lower_bound(offset);
  const bool extends = next != gaps_.begin() && std::prev(next)->second == offset;
  gaps_[extends ? std::prev(next)->first : offset] = end;
}

}  // namespace baton::gpu::vulkan
