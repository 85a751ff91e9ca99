// The devices that the drivers have, and what each can do.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/driver.h"

namespace baton::gpu::opencl {

struct Hardware {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  DeviceInfo info = {};
  int64_t max_image_texels = 0;  // 0 if it has no images.
  bool divides_exactly = false;  // It can round divisions and square roots correctly.
};

// Of every driver, in the loader's order.
Result<std::vector<Hardware>> FindHardware();

// Whether a device of this name reads images faster than buffers.
bool PrefersImages(std::string_view name);

}  // namespace baton::gpu::opencl
