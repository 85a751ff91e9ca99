#include "delegates/gpu/common/memory_planner.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>

namespace baton::gpu {
namespace {

// In kernels, counted from 1. It is empty for a surface that needs no buffer.
std::vector<Range> FindLifetimes(const Plan& plan) {
  std::vector<Range> lifetimes(plan.surfaces.size());
  for (SurfaceId id : plan.inputs) lifetimes[id] = {0, 1};
  int64_t time = 1;
  for (const Kernel& kernel : plan.kernels) {
    lifetimes[kernel.output] = {time, time + 1};
    for (SurfaceId id : kernel.reads()) lifetimes[id].end = time + 1;
    ++time;
  }
  for (SurfaceId id : plan.outputs) lifetimes[id].end = time + 1;
  for (size_t id = 0; id < lifetimes.size(); ++id) {
    if (plan.surfaces[id].fill || plan.surfaces[id].texels() == 0) lifetimes[id] = {};
  }
  return lifetimes;
}

// When one buffer is in use: the end of each stretch, by its beginning.
class Bookings {
 public:
  bool IsFree(Range time) const {
    const auto later = ends_.lower_bound(time.end);
    return later == ends_.begin() || std::prev(later)->second <= time.begin;
  }
  void Book(Range time) { ends_[time.begin] = time.end; }

 private:
  std::map<int64_t, int64_t> ends_;
};

}  // namespace

// Largest first, each in the smallest buffer that is free for all its life. No buffer has to grow.
MemoryPlan PlanMemory(const Plan& plan) {
  const std::vector<Range> lifetimes = FindLifetimes(plan);
  const auto bytes = [&](SurfaceId id) {
    return Binding{nullptr, plan.surfaces[id].texels(), plan.surfaces[id].tolerates_half}.bytes();
  };
  std::vector<SurfaceId> order;
  for (SurfaceId id = 0; id < std::ssize(lifetimes); ++id) {
    if (lifetimes[id].end > lifetimes[id].begin) order.push_back(id);
  }
  std::ranges::stable_sort(order, std::greater(), bytes);

  MemoryPlan memory = {.buffers = std::vector(lifetimes.size(), MemoryPlan::kNoBuffer)};
  std::vector<Bookings> bookings;
  for (SurfaceId id : order) {
    int buffer = static_cast<int>(bookings.size()) - 1;
    while (buffer >= 0 && !bookings[buffer].IsFree(lifetimes[id])) --buffer;
    if (buffer < 0) {
      buffer = static_cast<int>(bookings.size());
      bookings.emplace_back();
      memory.buffer_bytes.push_back(bytes(id));
    }
    bookings[buffer].Book(lifetimes[id]);
    memory.buffers[id] = buffer;
  }
  return memory;
}

}  // namespace baton::gpu
