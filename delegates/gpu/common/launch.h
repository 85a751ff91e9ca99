#pragma once

#include <span>
#include <vector>

#include "delegates/gpu/common/plan.h"

namespace baton::gpu {

// The work groups that the device allows for a grid, the likeliest to be fastest first.
std::vector<Extent> CandidateGroups(const Extent& grid, const DeviceInfo& device);

// `bindings` has an entry for each surface of the plan.
Launch MakeLaunch(const Plan& plan, const Kernel& kernel, std::span<const Binding> bindings,
                  const Extent& group);

// It then has as many items, but none of them reads or writes anything.
void MakeIdle(Launch& launch);

}  // namespace baton::gpu
