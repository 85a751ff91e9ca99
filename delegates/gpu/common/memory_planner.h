#pragma once

#include <cstdint>
#include <vector>

#include "delegates/gpu/common/plan.h"

namespace baton::gpu {

// Surfaces share whole buffers, and not ranges of one, so that an image can be a view of any.
struct MemoryPlan {
  static constexpr int kNoBuffer = -1;

  std::vector<int64_t> buffer_bytes = {};
  // By surface. Constants have none, and nor have those that are empty or were fused away.
  std::vector<int> buffers = {};
};

// The inputs are written before the first kernel, and the outputs are read after the last.
MemoryPlan PlanMemory(const Plan& plan);

}  // namespace baton::gpu
