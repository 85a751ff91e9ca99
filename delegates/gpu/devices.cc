#include "baton/devices.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/errors.h"
#include "delegates/gpu/gpu_delegate.h"

namespace baton {
namespace {

Result<std::vector<gpu::DeviceInfo>> DevicesOfApi(std::string_view name) {
  const std::span apis = gpu::BuiltApis();
  const auto api = std::ranges::find(apis, name, &gpu::Api::name);
  if (api == apis.end()) return BackendFailure("Baton was built without it");
  BATON_ASSIGN_OR_RETURN(std::vector<gpu::DeviceInfo> devices, (*api)->list());
  if (devices.empty()) return BackendFailure("its drivers have no device");
  return devices;
}

}  // namespace

std::vector<GpuApi> ListGpuApis() {
  std::vector<GpuApi> apis = {{"opencl"}, {"vulkan"}};
  for (GpuApi& api : apis) {
    const Result<std::vector<gpu::DeviceInfo>> devices = DevicesOfApi(api.name);
    api.unavailable_because = devices.status().message();
    if (!devices.ok()) continue;
    for (const gpu::DeviceInfo& device : *devices) {
      api.devices.push_back({device.name, device.driver, device.is_software, device.shortfall,
                             device.memory_bytes, device.max_buffer_bytes, device.max_group_items});
    }
  }
  return apis;
}

}  // namespace baton
