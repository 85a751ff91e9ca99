#include "delegates/gpu/common/executor.h"

#include <chrono>
#include <utility>

#include "base/errors.h"
#include "delegates/gpu/common/launch.h"
#include "delegates/gpu/common/layout.h"

namespace baton::gpu {
namespace {

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(const Blueprint& blueprint, std::shared_ptr<const Workspace> workspace,
              std::unique_ptr<Sequence> sequence)
      : blueprint_(blueprint), workspace_(std::move(workspace)), sequence_(std::move(sequence)) {}

  // Once the work is submitted, no API can take it back.
  Status Run(const Invocation& invocation) override {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < std::ssize(invocation.inputs); ++i) {
      const TensorInfo& info = blueprint_.inputs[i];
      ToTexels({&info, info.shape, const_cast<std::byte*>(invocation.inputs[i])},
               reinterpret_cast<float*>(sequence_->upload(i).data()), invocation.threads);
    }
    if (invocation.cancelled) return {StatusCode::kCancelled, ""};
    const Clock::time_point submitted = Clock::now();
    BATON_RETURN_IF_ERROR(sequence_->Run(invocation.times));
    const Clock::time_point finished = Clock::now();
    for (int i = 0; i < std::ssize(invocation.outputs); ++i) {
      const TensorInfo& info = blueprint_.outputs[i];
      FromTexels(reinterpret_cast<const float*>(sequence_->download(i).data()),
                 {&info, info.shape, invocation.outputs[i]}, invocation.threads);
    }
    if (!invocation.times.empty()) {
      AddConversions(submitted - start, Clock::now() - finished, invocation.times);
    }
    return {};
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Microseconds = std::chrono::duration<double, std::micro>;

  static void AddConversions(Microseconds before, Microseconds after, std::span<KernelSpan> times) {
    for (KernelSpan& span : times.subspan(1)) span.start_microseconds += before.count();
    times.front().microseconds += before.count();
    times.back().microseconds += after.count();
  }

  const Blueprint& blueprint_;
  std::shared_ptr<const Workspace> workspace_;
  std::unique_ptr<Sequence> sequence_;
};

}  // namespace

Result<std::shared_ptr<Workspace>> Workspace::Create(Device& device, const Blueprint& blueprint) {
  Workspace workspace;
  for (int64_t bytes : blueprint.memory.buffer_bytes) {
    BATON_ASSIGN_OR_RETURN(workspace.buffers.emplace_back(), device.Allocate(bytes));
  }
  std::vector<Binding> bindings = blueprint.bindings;
  for (size_t id = 0; id < bindings.size(); ++id) {
    const int buffer = blueprint.memory.buffers[id];
    if (buffer != MemoryPlan::kNoBuffer) bindings[id].memory = workspace.buffers[buffer].get();
  }
  const Plan& plan = blueprint.plan;
  Script& script = workspace.script;
  for (SurfaceId id : plan.inputs) script.uploads.push_back(bindings[id]);
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    script.launches.push_back(MakeLaunch(plan, plan.kernels[i], bindings, blueprint.groups[i]));
  }
  for (SurfaceId id : plan.outputs) script.downloads.push_back(bindings[id]);
  return std::make_shared<Workspace>(std::move(workspace));
}

Result<std::unique_ptr<Executor>> MakeExecutor(Device& device, const Blueprint& blueprint,
                                               std::shared_ptr<const Workspace> workspace) {
  BATON_ASSIGN_OR_RETURN(std::unique_ptr<Sequence> sequence, device.Record(workspace->script));
  return std::make_unique<GpuExecutor>(blueprint, std::move(workspace), std::move(sequence));
}

}  // namespace baton::gpu
