// Times the steps of a run.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/accelerator.h"
#include "delegates/gpu/vulkan/commands.h"

namespace baton::gpu::vulkan {

class Profiler {
 public:
  virtual ~Profiler() = default;

  // Runs the steps, and gives each its time.
  virtual Status Run(std::span<KernelSpan> times) = 0;
};

using StepRecorder = std::function<void(int step, Recorder& recorder)>;

// It reads the device's clock. If the queue has none, it submits each step alone and reads the
// host's, so that the times include the submissions.
Result<std::unique_ptr<Profiler>> MakeProfiler(Context& context, int steps,
                                               const StepRecorder& record);

}  // namespace baton::gpu::vulkan
