#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "baton/export.h"

namespace baton {

struct GpuDevice {
  std::string name = {};
  std::string driver = {};
  bool is_software = false;  // It runs on the processor, so the delegate "gpu" passes it over.
  // Why Baton cannot use it. Empty if it can.
  std::string unusable_because = {};
  int64_t memory_bytes = 0;
  int64_t max_buffer_bytes = 0;
  int64_t max_work_group_items = 0;
};

struct GpuApi {
  std::string name = {};  // That of its delegate: "opencl" or "vulkan".
  // A device's position is the number that the delegate's setting "device" takes.
  std::vector<GpuDevice> devices = {};
  // Why there are no devices. Empty if there are some.
  std::string unavailable_because = {};
};

// Every API that Baton knows, even one that this build lacks. It loads their drivers, which then
// stay loaded. It is thread-safe.
BATON_API std::vector<GpuApi> ListGpuApis();

}  // namespace baton
