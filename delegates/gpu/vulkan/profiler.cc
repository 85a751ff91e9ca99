#include "delegates/gpu/vulkan/profiler.h"

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

namespace baton::gpu::vulkan {
namespace {

class DeviceClockProfiler final : public Profiler {
 public:
  explicit DeviceClockProfiler(Context& context) : context_(context) {}

  Status Record(int steps, const StepRecorder& record) {
    const Functions& vk = context_.vk();
    ticks_.resize(steps + 1);
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = static_cast<uint32_t>(ticks_.size())};
    BATON_ASSIGN_OR_RETURN(clock_, context_.Create(vk.CreateQueryPool, vk.DestroyQueryPool, info));
    const auto body = [&](Recorder& recorder) {
      recorder.ResetClock(*clock_, info.queryCount);
      recorder.ReadClock(*clock_, 0);
      for (int step = 0; step < steps; ++step) {
        record(step, recorder);
        recorder.ReadClock(*clock_, step + 1);
      }
    };
    BATON_ASSIGN_OR_RETURN(commands_, Commands::Record(context_, body));
    return {};
  }

  Status Run(std::span<KernelSpan> times) override {
    BATON_RETURN_IF_ERROR(commands_.Run());
    BATON_RETURN_IF_ERROR(context_.LoseDeviceOn(context_.vk().GetQueryPoolResults(
        context_.device(), *clock_, 0, ticks_.size(), std::span(ticks_).size_bytes(), ticks_.data(),
        sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)));
    for (size_t step = 0; step < times.size(); ++step) {
      times[step] = {Between(ticks_[0], ticks_[step]), Between(ticks_[step], ticks_[step + 1])};
    }
    return {};
  }

 private:
  // In microseconds. The clock may wrap around.
  double Between(uint64_t start, uint64_t end) const {
    const PhysicalDevice& device = context_.physical();
    const uint64_t ticks = (end - start) & (UINT64_MAX >> (64 - device.timestamp_bits));
    return 1e-3 * device.properties.limits.timestampPeriod * ticks;
  }

  Context& context_;
  Owned<VkQueryPool> clock_;
  Commands commands_;
  std::vector<uint64_t> ticks_;
};

class HostClockProfiler final : public Profiler {
 public:
  explicit HostClockProfiler(Context& context) : context_(context) {}

  Status Record(int steps, const StepRecorder& record) {
    for (int step = 0; step < steps; ++step) {
      const auto body = [&](Recorder& recorder) { record(step, recorder); };
      BATON_ASSIGN_OR_RETURN(steps_.emplace_back(), Commands::Record(context_, body));
    }
    return {};
  }

  Status Run(std::span<KernelSpan> times) override {
    const auto start = std::chrono::steady_clock::now();
    double before = 0;
    for (size_t step = 0; step < times.size(); ++step) {
      BATON_RETURN_IF_ERROR(steps_[step].Run());
      const std::chrono::duration<double, std::micro> after =
          std::chrono::steady_clock::now() - start;
      times[step] = {before, after.count() - before};
      before = after.count();
    }
    return {};
  }

 private:
  Context& context_;
  std::vector<Commands> steps_;
};

template <typename Kind>
Result<std::unique_ptr<Profiler>> Recorded(Context& context, int steps,
                                           const StepRecorder& record) {
  auto profiler = std::make_unique<Kind>(context);
  BATON_RETURN_IF_ERROR(profiler->Record(steps, record));
  return profiler;
}

}  // namespace

Result<std::unique_ptr<Profiler>> MakeProfiler(Context& context, int steps,
                                               const StepRecorder& record) {
  return context.physical().timestamp_bits > 0
             ? Recorded<DeviceClockProfiler>(context, steps, record)
             : Recorded<HostClockProfiler>(context, steps, record);
}

}  // namespace baton::gpu::vulkan
