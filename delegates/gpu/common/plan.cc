#include "delegates/gpu/common/plan.h"

#include <bit>

namespace baton::gpu {

Argument Ints(int64_t x, int64_t y, int64_t z, int64_t w) {
  return {static_cast<int32_t>(x), static_cast<int32_t>(y), static_cast<int32_t>(z),
          static_cast<int32_t>(w)};
}

Argument Floats(float x, float y, float z, float w) {
  return std::bit_cast<Argument>(std::array{x, y, z, w});
}

std::vector<SurfaceId> Kernel::reads() const {
  std::vector<SurfaceId> all = inputs;
  for (const Slot& slot : slots) {
    if (slot.surface != kNoSurface) all.push_back(slot.surface);
  }
  return all;
}

}  // namespace baton::gpu
