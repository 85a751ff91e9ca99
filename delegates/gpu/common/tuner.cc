#include "delegates/gpu/common/tuner.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/errors.h"
#include "delegates/gpu/common/launch.h"

namespace baton::gpu {
namespace {

struct Effort {
  int64_t least_steps;  // Of a launch that is tuned.
  size_t candidates;
  int runs;
};

constexpr Effort kOnAGpu = {1 << 16, 6, 3};
// Such a driver compiles a kernel again for each group, and gains little from the choice.
constexpr Effort kInSoftware = {1 << 23, 2, 2};

const Effort& EffortFor(const Device& device) {
  return device.info().is_software ? kInSoftware : kOnAGpu;
}

}  // namespace

bool Tuner::IsWorthTuning(const Launch& launch, int64_t steps_per_item) const {
  return launch.grid[0] * launch.grid[1] >= EffortFor(device_).least_steps / steps_per_item;
}

Result<Extent> Tuner::BestGroup(const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  const std::tuple key(launch.variant, launch.grid, launch.reads.front().texels);
  if (const auto known = best_.find(key); known != best_.end()) return known->second;

  const Effort& effort = EffortFor(device_);
  std::vector<Extent> groups = CandidateGroups(launch.grid, device_.info());
  groups.resize(std::min(groups.size(), effort.candidates));
  Script script;
  for (const Extent& group : groups) script.launches.emplace_back(launch).group = group;
  BATON_ASSIGN_OR_RETURN(const std::unique_ptr<Sequence> sequence, device_.Record(script));

  std::vector<KernelSpan> times(groups.size() + 2);
  std::vector<double> least(groups.size());
  for (int run = 0; run < effort.runs; ++run) {
    BATON_RETURN_IF_ERROR(sequence->Run(times));
    for (size_t i = 0; i < groups.size(); ++i) {
      least[i] =
          run == 0 ? times[i + 1].microseconds : std::min(least[i], times[i + 1].microseconds);
    }
  }
  return best_[key] = groups[std::ranges::min_element(least) - least.begin()];
}

}  // namespace baton::gpu
