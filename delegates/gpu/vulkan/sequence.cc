#include "delegates/gpu/vulkan/sequence.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "delegates/gpu/vulkan/commands.h"
#include "delegates/gpu/vulkan/dispatches.h"
#include "delegates/gpu/vulkan/profiler.h"

namespace baton::gpu::vulkan {
namespace {

struct Transfer {
  Binding tensor;
  std::unique_ptr<DeviceBuffer> staging;
};

Result<std::vector<Transfer>> MakeTransfers(Allocator& allocator, std::span<const Binding> tensors,
                                            Use use) {
  std::vector<Transfer> transfers;
  for (const Binding& tensor : tensors) {
    BATON_ASSIGN_OR_RETURN(transfers.emplace_back(Transfer{tensor}).staging,
                           allocator.Allocate(tensor.bytes(), use));
  }
  return transfers;
}

// Its steps are the uploads, each launch, and the downloads.
class VulkanSequence final : public Sequence {
 public:
  explicit VulkanSequence(Context& context) : context_(context) {}

  Status Record(Allocator& allocator, Pipelines& pipelines, const Script& script) {
    BATON_ASSIGN_OR_RETURN(uploads_, MakeTransfers(allocator, script.uploads, Use::kUpload));
    BATON_ASSIGN_OR_RETURN(downloads_, MakeTransfers(allocator, script.downloads, Use::kDownload));
    BATON_ASSIGN_OR_RETURN(receipt_, allocator.Allocate(1, Use::kDownload));
    BATON_ASSIGN_OR_RETURN(dispatches_,
                           Dispatches::Create(context_, allocator, pipelines, script.launches));
    const auto body = [&](Recorder& recorder) {
      for (int step = 0; step < steps(); ++step) RecordStep(step, recorder);
    };
    BATON_ASSIGN_OR_RETURN(commands_, Commands::Record(context_, body));
    return {};
  }

  std::span<std::byte> upload(int index) override { return uploads_[index].staging->bytes(); }
  std::span<const std::byte> download(int index) const override {
    return downloads_[index].staging->bytes();
  }

  Status Run(std::span<KernelSpan> times) override {
    receipt_->bytes()[0] = std::byte{0};
    BATON_RETURN_IF_ERROR(receipt_->Flush());
    for (const Transfer& upload : uploads_) BATON_RETURN_IF_ERROR(upload.staging->Flush());
    BATON_RETURN_IF_ERROR(times.empty() ? commands_.Run() : RunProfiled(times));
    for (const Transfer& download : downloads_) {
      BATON_RETURN_IF_ERROR(download.staging->Invalidate());
    }
    BATON_RETURN_IF_ERROR(receipt_->Invalidate());
    if (receipt_->bytes()[0] != std::byte{0}) return {};
    return context_.LoseDeviceOn(BackendFailure("the device is lost: it left a run unfinished"));
  }

 private:
  int steps() const { return dispatches_.size() + 2; }

  void RecordStep(int step, Recorder& recorder) const {
    if (step == 0) {
      for (const auto& [tensor, staging] : uploads_) {
        if (tensor.texels > 0) recorder.Copy(staging->handle(), BufferOf(tensor), tensor.bytes());
      }
    } else if (step <= dispatches_.size()) {
      dispatches_.Record(step - 1, recorder);
    } else {
      for (const auto& [tensor, staging] : downloads_) {
        if (tensor.texels > 0) recorder.Copy(BufferOf(tensor), staging->handle(), tensor.bytes());
      }
      recorder.Fill(receipt_->handle(), UINT32_MAX);
    }
  }

  Status RunProfiled(std::span<KernelSpan> times) {
    if (profiler_ == nullptr) {
      const auto record = [&](int step, Recorder& recorder) { RecordStep(step, recorder); };
      BATON_ASSIGN_OR_RETURN(profiler_, MakeProfiler(context_, steps(), record));
    }
    return profiler_->Run(times);
  }

  Context& context_;
  std::vector<Transfer> uploads_;
  std::vector<Transfer> downloads_;
  // The last command sets it, because a wait on a lost device is allowed to succeed.
  std::unique_ptr<DeviceBuffer> receipt_;
  Dispatches dispatches_;
  Commands commands_;
  std::unique_ptr<Profiler> profiler_;
};

}  // namespace

Result<std::unique_ptr<Sequence>> RecordSequence(Context& context, Allocator& allocator,
                                                 Pipelines& pipelines, const Script& script) {
  auto sequence = std::make_unique<VulkanSequence>(context);
  BATON_RETURN_IF_ERROR(sequence->Record(allocator, pipelines, script));
  return sequence;
}

}  // namespace baton::gpu::vulkan
