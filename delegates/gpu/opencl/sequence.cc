#include "delegates/gpu/opencl/sequence.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "delegates/gpu/opencl/memory.h"

namespace baton::gpu::opencl {
namespace {

constexpr cl_uint kStamp = 1;

// The host's side is a buffer that stays mapped, which is OpenCL's way to ask for pinned memory.
struct Transfer {
  cl_mem device = nullptr;
  Owned<cl_mem> staging = {};
  std::span<std::byte> host = {};
};

struct Dispatch {
  Owned<cl_kernel> kernel = {};
  Owned<cl_mem> arguments = {};
  std::array<size_t, 2> grid = {};
  std::array<size_t, 2> group = {};
};

Result<cl_ulong> Nanoseconds(const Owned<cl_event>& event, cl_profiling_info moment) {
  cl_ulong time = 0;
  BATON_RETURN_IF_ERROR(
      BATON_CL(clGetEventProfilingInfo, event.get(), moment, sizeof(time), &time, nullptr));
  return time;
}

double MicrosecondsBetween(cl_ulong start, cl_ulong end) {
  return end > start ? static_cast<double>(end - start) / 1000 : 0;
}

class QueuedSequence final : public Sequence {
 public:
  explicit QueuedSequence(const Context& context) : context_(context) {}

  ~QueuedSequence() override {
    if (queue_ == nullptr) return;
    // A run whose wait failed may have left work behind.
    if (timed_queue_ != nullptr) Cl().clFinish(timed_queue_.get());
    for (const std::vector<Transfer>* transfers : {&uploads_, &downloads_}) {
      for (const Transfer& transfer : *transfers) {
        if (transfer.host.empty()) continue;
        Cl().clEnqueueUnmapMemObject(queue_.get(), transfer.staging.get(), transfer.host.data(), 0,
                                     nullptr, nullptr);
      }
    }
    Cl().clFinish(queue_.get());
  }

  Status Record(Programs& programs, const Script& script) {
    BATON_ASSIGN_OR_RETURN(queue_, context_.MakeQueue());
    for (const Binding& binding : script.uploads) {
      BATON_RETURN_IF_ERROR(Stage(binding, uploads_.emplace_back()));
    }
    for (const Launch& launch : script.launches) {
      BATON_ASSIGN_OR_RETURN(dispatches_.emplace_back(), Prepare(programs, launch));
    }
    for (const Binding& binding : script.downloads) {
      BATON_RETURN_IF_ERROR(Stage(binding, downloads_.emplace_back()));
    }
    BATON_ASSIGN_OR_RETURN(stamp_, context_.MakeBuffer(CL_MEM_READ_ONLY, sizeof(kStamp), &kStamp));
    return {};
  }

  std::span<std::byte> upload(int index) override { return uploads_[index].host; }
  std::span<const std::byte> download(int index) const override { return downloads_[index].host; }

  Status Run(std::span<KernelSpan> times) override {
    // Timestamps slow a queue down, so only the runs that want them pay for them.
    if (!times.empty() && timed_queue_ == nullptr) {
      BATON_ASSIGN_OR_RETURN(timed_queue_, context_.MakeQueue(CL_QUEUE_PROFILING_ENABLE));
    }
    cl_command_queue queue = times.empty() ? queue_.get() : timed_queue_.get();
    events_.clear();
    receipt_ = 0;
    // Each event is an allocation, so once every command has been seen to work, only timing has
    // any.
    const Status enqueued = Enqueue(queue, /*watched=*/!has_worked_ || !times.empty());
    // Even after a failure, what was enqueued must end before the caller touches the staging.
    const Status finished = BATON_CL(clFinish, queue);
    has_worked_ = false;
    BATON_RETURN_IF_ERROR(enqueued);
    BATON_RETURN_IF_ERROR(finished);
    // A queue may carry on past a command that failed, so the last one does not speak for all.
    for (const Owned<cl_event>& event : events_) BATON_RETURN_IF_ERROR(OutcomeOf(event.get()));
    if (receipt_ != kStamp) return BackendFailure("the device is lost: it left a run unfinished");
    has_worked_ = true;
    return times.empty() ? Status() : ReadTimes(times);
  }

 private:
  Status Stage(const Binding& binding, Transfer& transfer) {
    const size_t bytes = binding.bytes();
    if (bytes == 0) return {};
    transfer.device = BufferOf(binding);
    BATON_ASSIGN_OR_RETURN(transfer.staging, context_.MakeBuffer(CL_MEM_ALLOC_HOST_PTR, bytes));
    cl_int code = CL_SUCCESS;
    void* host =
        Cl().clEnqueueMapBuffer(queue_.get(), transfer.staging.get(), CL_TRUE,
                                CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &code);
    BATON_RETURN_IF_ERROR(Check("clEnqueueMapBuffer", code));
    transfer.host = {static_cast<std::byte*>(host), bytes};
    return {};
  }

  // The buffer, or an image that views it.
  Result<cl_mem> ViewToRead(const Binding& binding) {
    if (!context_.ReadsAsImage(binding)) return BufferOf(binding);
    Owned<cl_mem>& image = images_[{binding.memory, binding.texels, binding.is_half}];
    if (image == nullptr) {
      BATON_ASSIGN_OR_RETURN(image, context_.MakeImage(binding, BufferOf(binding)));
    }
    return image.get();
  }

  Result<Dispatch> Prepare(Programs& programs, const Launch& launch) {
    Dispatch dispatch;
    BATON_ASSIGN_OR_RETURN(dispatch.kernel, programs.MakeKernel(launch));
    BATON_ASSIGN_OR_RETURN(
        dispatch.arguments,
        context_.MakeBuffer(CL_MEM_READ_ONLY, sizeof(launch.arguments), launch.arguments.data()));
    // In the order of the prelude's CONTEXT.
    std::vector<cl_mem> parameters = {dispatch.arguments.get(), BufferOf(launch.write)};
    for (const Binding& binding : launch.reads) {
      BATON_ASSIGN_OR_RETURN(parameters.emplace_back(), ViewToRead(binding));
    }
    for (cl_uint i = 0; i < parameters.size(); ++i) {
      BATON_RETURN_IF_ERROR(BATON_CL(clSetKernelArg, dispatch.kernel.get(), i, sizeof(cl_mem),
                                     static_cast<const void*>(&parameters[i])));
    }

    size_t max_items = 0;
    BATON_RETURN_IF_ERROR(BATON_CL(clGetKernelWorkGroupInfo, dispatch.kernel.get(),
                                   context_.hardware().id, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof(max_items), &max_items, nullptr));
    Extent group = launch.group;
    while (std::cmp_greater(group[0] * group[1], std::max<size_t>(max_items, 1))) {
      *std::ranges::max_element(group) /= 2;
    }
    for (int axis : {0, 1}) {
      dispatch.group[axis] = group[axis];
      dispatch.grid[axis] = RoundUp(launch.grid[axis], group[axis]);
    }
    return dispatch;
  }

  // With an event for each command if it is `watched`.
  Status Enqueue(cl_command_queue queue, bool watched) {
    const auto enqueue = [&](std::string_view call, auto function, auto... parameters) -> Status {
      if (!watched) return Check(call, function(queue, parameters..., 0, nullptr, nullptr));
      BATON_ASSIGN_OR_RETURN(events_.emplace_back(),
                             EnqueueWith(call, function, queue, parameters...));
      return {};
    };
    for (const Transfer& each : uploads_) {
      if (each.host.empty()) continue;
      BATON_RETURN_IF_ERROR(enqueue("clEnqueueWriteBuffer", Cl().clEnqueueWriteBuffer, each.device,
                                    CL_FALSE, 0, each.host.size(), each.host.data()));
    }
    for (const auto& [kernel, arguments, grid, group] : dispatches_) {
      BATON_RETURN_IF_ERROR(enqueue("clEnqueueNDRangeKernel", Cl().clEnqueueNDRangeKernel,
                                    kernel.get(), 2, nullptr, grid.data(), group.data()));
    }
    for (const Transfer& each : downloads_) {
      if (each.host.empty()) continue;
      BATON_RETURN_IF_ERROR(enqueue("clEnqueueReadBuffer", Cl().clEnqueueReadBuffer, each.device,
                                    CL_FALSE, 0, each.host.size(), each.host.data()));
    }
    return BATON_CL(clEnqueueReadBuffer, queue, stamp_.get(), CL_FALSE, 0, sizeof(receipt_),
                    &receipt_, 0, nullptr, nullptr);
  }

  Status ReadTimes(std::span<KernelSpan> times) const {
    std::ranges::fill(times, KernelSpan());
    if (events_.empty()) return {};
    BATON_ASSIGN_OR_RETURN(const cl_ulong origin,
                           Nanoseconds(events_.front(), CL_PROFILING_COMMAND_QUEUED));
    const size_t uploads =
        std::ranges::count_if(uploads_, [](const Transfer& each) { return !each.host.empty(); });
    std::span<const Owned<cl_event>> rest = events_;
    cl_ulong end = origin;
    for (size_t i = 0; i < times.size(); ++i) {
      const size_t count = i == 0 ? uploads : i <= dispatches_.size() ? 1 : rest.size();
      cl_ulong start = end;
      if (count > 0) {
        BATON_ASSIGN_OR_RETURN(start, Nanoseconds(rest.front(), CL_PROFILING_COMMAND_START));
        BATON_ASSIGN_OR_RETURN(end, Nanoseconds(rest[count - 1], CL_PROFILING_COMMAND_END));
      }
      times[i] = {MicrosecondsBetween(origin, start), MicrosecondsBetween(start, end)};
      rest = rest.subspan(count);
    }
    return {};
  }

  const Context& context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_command_queue> timed_queue_;
  std::map<std::tuple<const Memory*, int64_t, bool>, Owned<cl_mem>> images_;
  std::vector<Transfer> uploads_;
  std::vector<Dispatch> dispatches_;
  std::vector<Transfer> downloads_;
  std::vector<Owned<cl_event>> events_;  // Of the last run, if it was watched.
  bool has_worked_ = false;
  // The last command copies one to the other, because clFinish may succeed on a lost device.
  Owned<cl_mem> stamp_;
  cl_uint receipt_ = 0;
};

}  // namespace

Result<std::unique_ptr<Sequence>> MakeSequence(const Context& context, Programs& programs,
                                               const Script& script) {
  auto sequence = std::make_unique<QueuedSequence>(context);
  BATON_RETURN_IF_ERROR(sequence->Record(programs, script));
  return sequence;
}

}  // namespace baton::gpu::opencl
