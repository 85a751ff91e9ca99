// Buffers that are sure to exist. A driver may put off allocating one until its first use, and may
// promise more than the device has.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/context.h"

namespace baton::gpu::opencl {

// It is thread-safe, and outlives its memory.
class Allocator {
 public:
  Allocator(const Context& context, Owned<cl_command_queue> queue)
      : context_(context), queue_(std::move(queue)) {}

  // Read-only memory that holds `contents`, or if that is null, writable memory that holds zeros.
  Result<std::unique_ptr<Memory>> Allocate(int64_t bytes, const std::byte* contents);

 private:
  const Context& context_;
  Owned<cl_command_queue> queue_;
  std::atomic<int64_t> bytes_in_use_ = 0;
};

// Null if the binding is not used.
cl_mem BufferOf(const Binding& binding);

}  // namespace baton::gpu::opencl
