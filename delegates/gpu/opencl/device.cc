#include "delegates/gpu/common/device.h"

#include <memory>
#include <utility>
#include <vector>

#include "delegates/gpu/opencl/context.h"
#include "delegates/gpu/opencl/hardware.h"
#include "delegates/gpu/opencl/memory.h"
#include "delegates/gpu/opencl/programs.h"
#include "delegates/gpu/opencl/sequence.h"

namespace baton::gpu {
namespace opencl {
namespace {

class OpenClDevice final : public Device {
 public:
  OpenClDevice(Context context, Owned<cl_command_queue> queue)
      : context_(std::move(context)), allocator_(context_, std::move(queue)), programs_(context_) {}

  const DeviceInfo& info() const override { return context_.hardware().info; }

  Result<std::unique_ptr<Memory>> Allocate(int64_t bytes) override {
    return allocator_.Allocate(bytes, nullptr);
  }
  Result<std::unique_ptr<Memory>> AllocateConstant(std::span<const std::byte> contents) override {
    // OpenCL has no empty buffers.
    return contents.empty() ? Allocate(1)
                            : allocator_.Allocate(std::ssize(contents), contents.data());
  }

  Result<std::unique_ptr<Sequence>> Record(const Script& script) override {
    return MakeSequence(context_, programs_, script);
  }

  Result<SharedBytes> SaveKernels(const Script& script) override { return programs_.Save(script); }
  Status LoadKernels(const Script& script, const SharedBytes& saved) override {
    return programs_.Load(script, saved);
  }
  int64_t compilations() const override { return programs_.compilations(); }

 private:
  Context context_;
  Allocator allocator_;
  Programs programs_;
};

Result<std::vector<DeviceInfo>> List() {
  BATON_ASSIGN_OR_RETURN(const std::vector<Hardware> found, FindHardware());
  std::vector<DeviceInfo> devices;
  devices.reserve(found.size());
  for (const Hardware& hardware : found) devices.push_back(hardware.info);
  return devices;
}

Result<std::unique_ptr<Device>> Open(int index, Images images) {
  BATON_ASSIGN_OR_RETURN(const std::vector<Hardware> found, FindHardware());
  if (index >= std::ssize(found)) return BackendFailure("device ", index, " has gone");
  const Hardware& hardware = found[index];
  if (!hardware.info.shortfall.empty()) return BackendFailure(hardware.info.shortfall);
  BATON_ASSIGN_OR_RETURN(Context context, Context::Create(hardware, images));
  BATON_ASSIGN_OR_RETURN(Owned<cl_command_queue> queue, context.MakeQueue());
  return std::make_unique<OpenClDevice>(std::move(context), std::move(queue));
}

}  // namespace
}  // namespace opencl

const Api kOpenCl = {"opencl", "BatonOpenClDelegate", opencl::List, opencl::Open};

}  // namespace baton::gpu
