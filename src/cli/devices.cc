#include "baton/devices.h"

#include <cstdint>
#include <string>

#include "cli/commands.h"

namespace baton::cli {
namespace {

std::string DeviceLines(const GpuDevice& device) {
  constexpr int64_t kMebibyte = 1 << 20;
  return Text(device.name, "\n  kind: ", device.is_software ? "software" : "GPU",
              "\n  driver: ", device.driver, "\n  limits: ", device.memory_bytes / kMebibyte,
              " MiB of memory, ", device.max_buffer_bytes / kMebibyte, " MiB in a buffer, ",
              device.max_work_group_items, " items in a work group\n",
              device.unusable_because.empty()
                  ? ""
                  : Text("  cannot be used: ", device.unusable_because, "\n"));
}

}  // namespace

void DevicesCommand(const Console& console) {
  for (const auto& [api, devices, absence] : ListGpuApis()) {
    if (devices.empty()) console.out << Text(api, " is unavailable: ", absence, "\n");
    for (size_t i = 0; i < devices.size(); ++i) {
      console.out << Text(api, " device ", i, ": ", DeviceLines(devices[i]));
    }
  }
}

}  // namespace baton::cli
