#pragma once

#include <vector>

#include "backend/accelerator.h"
#include "delegates/gpu/common/plan.h"

namespace baton::gpu {

// The upload, each kernel of the plan, and the download.
std::vector<KernelInfo> DescribeKernels(const Graph& partition, const Plan& plan);

}  // namespace baton::gpu
