#include "delegates/gpu/common/program.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/gpu/common/executor.h"
#include "delegates/gpu/common/kernel_names.h"
#include "delegates/gpu/common/launch.h"
#include "delegates/gpu/common/layout.h"
#include "delegates/gpu/common/lowering.h"

namespace baton::gpu {
namespace {

// A saved program is a byte for each kernel, which is the place of its work group among the
// candidates, and then what the device saved. Lowering again is quick, and the weights are in the
// model already.
class GpuProgram final : public Program {
 public:
  explicit GpuProgram(const Target& target) : target_(target) {}

  Status Lower(const Graph& partition) {
    TensorTable tensors = MakeTensorTable(partition);
    const DeviceInfo& device = target_.device.info();
    BATON_ASSIGN_OR_RETURN(blueprint_.plan,
                           LowerPartition(partition, tensors, device, target_.precision));
    const Plan& plan = blueprint_.plan;
    blueprint_.memory = PlanMemory(plan);
    for (TensorId id : partition.inputs) blueprint_.inputs.push_back(partition.tensors[id]);
    for (TensorId id : partition.outputs) blueprint_.outputs.push_back(partition.tensors[id]);
    for (const Kernel& kernel : plan.kernels) {
      blueprint_.groups.push_back(CandidateGroups(kernel.grid, device).front());
    }
    kernels_ = DescribeKernels(partition, plan);
    return UploadConstants();
  }

  // Returns how many kernels it tuned.
  Result<int> Build(const std::optional<SharedBytes>& saved) {
    if (saved) BATON_RETURN_IF_ERROR(RestoreGroups(*saved));
    BATON_ASSIGN_OR_RETURN(auto workspace, Workspace::Create(target_.device, blueprint_));
    first_workspace_ = workspace;
    int tuned = 0;
    if (saved) {
      const auto start = std::ssize(blueprint_.groups);
      BATON_RETURN_IF_ERROR(target_.device.LoadKernels(workspace->script,
                                                       saved->Slice(start, saved->size() - start)));
    } else if (target_.tuner != nullptr) {
      BATON_ASSIGN_OR_RETURN(tuned, Tune(workspace->script));
    }
    BATON_ASSIGN_OR_RETURN(first_executor_,
                           MakeExecutor(target_.device, blueprint_, std::move(workspace)));
    return tuned;
  }

  std::span<const KernelInfo> kernels() const override { return kernels_; }

  Result<std::unique_ptr<Executor>> Instantiate() const override {
    if (const std::scoped_lock lock(mutex_); first_executor_ != nullptr) {
      return std::move(first_executor_);
    }
    BATON_ASSIGN_OR_RETURN(auto workspace, Workspace::Create(target_.device, blueprint_));
    return MakeExecutor(target_.device, blueprint_, std::move(workspace));
  }

  Result<SharedBytes> Save() const override {
    BATON_ASSIGN_OR_RETURN(const SharedBytes code, SaveKernels());
    const auto start = std::ssize(blueprint_.groups);
    BATON_ASSIGN_OR_RETURN(Buffer saved, Buffer::Allocate(start + code.size()));
    for (int64_t i = 0; i < start; ++i) {
      const std::vector<Extent> groups = CandidatesOf(i);
      saved.as<uint8_t>()[i] = std::ranges::find(groups, blueprint_.groups[i]) - groups.begin();
    }
    std::ranges::copy(code.span(), saved.data() + start);
    return SharedBytes(std::move(saved));
  }

 private:
  std::vector<Extent> CandidatesOf(int64_t kernel) const {
    return CandidateGroups(blueprint_.plan.kernels[kernel].grid, target_.device.info());
  }

  // Some drivers finish compiling a kernel only when it is first launched. Idle launches are enough
  // for that, and so may borrow buffers that an executor is using.
  Result<SharedBytes> SaveKernels() const {
    std::shared_ptr<const Workspace> workspace = first_workspace_.lock();
    if (workspace == nullptr) {
      BATON_ASSIGN_OR_RETURN(workspace, Workspace::Create(target_.device, blueprint_));
    }
    Script script = {.launches = workspace->script.launches};
    std::ranges::for_each(script.launches, MakeIdle);
    BATON_ASSIGN_OR_RETURN(const std::unique_ptr<Sequence> sequence, target_.device.Record(script));
    BATON_RETURN_IF_ERROR(sequence->Run({}));
    return target_.device.SaveKernels(script);
  }

  Status UploadConstants() {
    Plan& plan = blueprint_.plan;
    std::vector<bool> is_read(plan.surfaces.size());
    for (const Kernel& kernel : plan.kernels) {
      for (SurfaceId id : kernel.reads()) is_read[id] = true;
    }
    for (SurfaceId id = 0; id < std::ssize(plan.surfaces); ++id) {
      Surface& surface = plan.surfaces[id];
      Binding& binding = blueprint_.bindings.emplace_back(
          Binding{nullptr, surface.texels(), surface.tolerates_half});
      if (!surface.fill) continue;
      const bool is_output = std::ranges::count(plan.outputs, id) > 0;
      if (is_read[id] || is_output) {
        BATON_ASSIGN_OR_RETURN(const PackedConstant packed, PackConstant(surface, !is_output));
        BATON_ASSIGN_OR_RETURN(
            constants_.emplace_back(),
            target_.device.AllocateConstant(
                {packed.texels.data(), static_cast<size_t>(packed.texels.size())}));
        binding = {constants_.back().get(), surface.texels(), packed.is_half};
      }
      surface.fill = {};  // It points into the partition.
    }
    return {};
  }

  Result<int> Tune(Script& script) {
    int tuned = 0;
    for (size_t i = 0; i < script.launches.size(); ++i) {
      Launch& launch = script.launches[i];
      if (!target_.tuner->IsWorthTuning(launch, blueprint_.plan.kernels[i].steps_per_item))
        continue;
      BATON_ASSIGN_OR_RETURN(launch.group, target_.tuner->BestGroup(launch));
      blueprint_.groups[i] = launch.group;
      ++tuned;
    }
    return tuned;
  }

  Status RestoreGroups(const SharedBytes& saved) {
    for (int64_t i = 0; i < std::ssize(blueprint_.groups); ++i) {
      const std::vector<Extent> groups = CandidatesOf(i);
      if (i >= saved.size() || std::to_integer<size_t>(saved.data()[i]) >= groups.size()) {
        return InvalidArgument("it has no valid work group for kernel ", i);
      }
      blueprint_.groups[i] = groups[std::to_integer<size_t>(saved.data()[i])];
    }
    return {};
  }

  Target target_;
  std::vector<std::unique_ptr<Memory>> constants_;
  Blueprint blueprint_;
  std::vector<KernelInfo> kernels_;
  std::weak_ptr<const Workspace> first_workspace_;
  // Making it is what compiled the kernels. The first interpreter gets it.
  mutable std::unique_ptr<Executor> first_executor_;
  mutable std::mutex mutex_;
};

}  // namespace

Result<std::unique_ptr<Program>> MakeProgram(const Target& target, const Graph& partition,
                                             const std::optional<SharedBytes>& saved,
                                             const Logger& log) {
  const int64_t before = target.device.compilations();
  auto program = std::make_unique<GpuProgram>(target);
  BATON_RETURN_IF_ERROR(program->Lower(partition));
  BATON_ASSIGN_OR_RETURN(const int tuned, program->Build(saved));
  log(LogLevel::kDetail,
      Text(target.device.info().name, ": ", Counted(std::ssize(partition.nodes), "node"), " in ",
           Counted(std::ssize(program->kernels()) - 2, "kernel"), "; compiled ",
           target.device.compilations() - before, ", tuned ", tuned));
  return program;
}

}  // namespace baton::gpu
