// An open device, as its memory, programs and sequences see it.
#pragma once

#include <array>
#include <cstdint>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/driver.h"
#include "delegates/gpu/opencl/hardware.h"

namespace baton::gpu::opencl {

// It is immutable.
class Context {
 public:
  static Result<Context> Create(const Hardware& hardware, Images images);

  const Hardware& hardware() const { return hardware_; }
  cl_context get() const { return context_.get(); }

  Result<Owned<cl_command_queue>> MakeQueue(cl_command_queue_properties properties = 0) const;
  Result<Owned<cl_mem>> MakeBuffer(cl_mem_flags flags, int64_t bytes,
                                   const void* contents = nullptr) const;

  bool ReadsAsImage(const Binding& binding) const;
  // A view of `buffer`, for a binding that is read as an image.
  Result<Owned<cl_mem>> MakeImage(const Binding& binding, cl_mem buffer) const;

 private:
  Status FindImageFormats();

  Hardware hardware_;
  Owned<cl_context> context_;
  std::array<bool, 2> uses_images_ = {};  // Of floats, and of halves.
};

}  // namespace baton::gpu::opencl
