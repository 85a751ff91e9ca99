#include "delegates/gpu/opencl/memory.h"

#include <iterator>
#include <numeric>

namespace baton::gpu::opencl {
namespace {

// Counted in `total` while it lives.
class CountedMemory final : public Memory {
 public:
  CountedMemory(std::atomic<int64_t>& total, int64_t bytes) : total_(total), bytes_(bytes) {
    total_ += bytes_;
  }
  ~CountedMemory() override { total_ -= bytes_; }

  Owned<cl_mem> buffer;

 private:
  std::atomic<int64_t>& total_;
  int64_t bytes_;
};

Result<Owned<cl_event>> EnqueueZeros(cl_command_queue queue, cl_mem buffer, int64_t bytes) {
  // The pattern must divide the size, and a long one is faster.
  static constexpr std::byte kZeros[16] = {};
  return BATON_CL_ENQUEUE(clEnqueueFillBuffer, queue, buffer, kZeros,
                          std::gcd(bytes, std::ssize(kZeros)), 0, bytes);
}

}  // namespace

Result<std::unique_ptr<Memory>> Allocator::Allocate(int64_t bytes, const std::byte* contents) {
  const DeviceInfo& device = context_.hardware().info;
  if (bytes > device.max_buffer_bytes) {
    return ResourceExhausted("a buffer of ", bytes, " bytes is needed, but the largest that ",
                             device.name, " has is ", device.max_buffer_bytes);
  }
  auto memory = std::make_unique<CountedMemory>(bytes_in_use_, bytes);
  if (const int64_t total = bytes_in_use_; total > device.memory_bytes) {
    return ResourceExhausted(total, " bytes of memory are needed, but ", device.name, " has ",
                             device.memory_bytes);
  }
  BATON_ASSIGN_OR_RETURN(
      memory->buffer,
      context_.MakeBuffer(contents == nullptr ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, bytes));
  // The write blocks, so that nothing reads `contents` after a failure.
  BATON_ASSIGN_OR_RETURN(const Owned<cl_event> first_use,
                         contents == nullptr
                             ? EnqueueZeros(queue_.get(), memory->buffer.get(), bytes)
                             : BATON_CL_ENQUEUE(clEnqueueWriteBuffer, queue_.get(),
                                                memory->buffer.get(), CL_TRUE, 0, bytes, contents));
  BATON_RETURN_IF_ERROR(BATON_CL(clFinish, queue_.get()));
  BATON_RETURN_IF_ERROR(OutcomeOf(first_use.get()));
  return memory;
}

cl_mem BufferOf(const Binding& binding) {
  return binding.memory == nullptr
             ? nullptr
             : static_cast<const CountedMemory*>(binding.memory)->buffer.get();
}

}  // namespace baton::gpu::opencl
