#pragma once

#include "delegates/gpu/common/plan.h"

namespace baton::gpu {

// Drops the kernels whose results nothing needs, such as a PAD that its consumer took in, and moves
// elementwise operations into the kernel that makes one of their operands. Every rounding stays.
void Fuse(Plan& plan);

}  // namespace baton::gpu
