#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

#include "baton/status.h"
#include "delegates/gpu/common/device.h"

namespace baton::gpu {

// Finds the fastest work group for a launch by timing a few on the device, and remembers it for
// launches that are alike. It is thread-safe.
class Tuner {
 public:
  explicit Tuner(Device& device) : device_(device) {}

  // Whether the time that it could save is worth the compiling and the runs.
  bool IsWorthTuning(const Launch& launch, int64_t steps_per_item) const;

  // The launch's buffers are real ones, whose contents do not matter.
  Result<Extent> BestGroup(const Launch& launch);

 private:
  Device& device_;
  // Also keeps two threads from timing against each other.
  std::mutex mutex_;
  std::map<std::tuple<Variant, Extent, int64_t>, Extent> best_;
};

}  // namespace baton::gpu
