#include "baton/c/delegate.h"

#include <string_view>
#include <utility>

#include "baton/delegate.h"
#include "baton/devices.h"
#include "c_api/handles.h"
#include "c_api/scope.h"

namespace {

Result<DelegateOptions> ReadDelegateOptions(const BatonDelegateOptions* given) {
  BATON_ASSIGN_OR_RETURN(const auto in, ReadStruct(given, "BatonDelegateOptions"));
  BATON_RETURN_IF_ERROR(CheckEnum(in.precision, kBatonPrecisionFloat16, "BatonPrecision"));
  BATON_ASSIGN_OR_RETURN(const auto settings, ReadList(in.settings, in.setting_count, "settings"));
  DelegateOptions options = {.precision = static_cast<Precision>(in.precision)};
  for (const std::string_view setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      return InvalidArgument("the setting ", Quoted(setting), " is not of the form key=value");
    }
    const std::string_view key = setting.substr(0, equals);
    if (!options.settings.emplace(key, setting.substr(equals + 1)).second) {
      return InvalidArgument("the setting ", Quoted(key), " is given twice");
    }
  }
  return options;
}

BatonGpuDevice DescribeGpuDevice(const GpuDevice& device, Report& parts) {
  return {.struct_size = sizeof(BatonGpuDevice),
          .name = parts.Copy(device.name),
          .driver = parts.Copy(device.driver),
          .is_software = device.is_software,
          .unusable_because = parts.Copy(device.unusable_because),
          .memory_bytes = device.memory_bytes,
          .max_buffer_bytes = device.max_buffer_bytes,
          .max_work_group_items = device.max_work_group_items};
}

BatonGpuApi DescribeGpuApi(const GpuApi& api, Report& parts) {
  return {.struct_size = sizeof(BatonGpuApi),
          .name = parts.Copy(api.name),
          .device_count = CountOf(api.devices),
          .devices = parts.Structs(api.devices, DescribeGpuDevice),
          .unavailable_because = parts.Copy(api.unavailable_because)};
}

}  // namespace

BatonError* baton_delegate_open(const char* name, const BatonDelegateOptions* options,
                                BatonDelegate** delegate) {
  return Guard({{name, "name"}, {Cleared(delegate), "delegate"}}, [&]() -> Status {
    BATON_ASSIGN_OR_RETURN(const DelegateOptions read, ReadDelegateOptions(options));
    BATON_ASSIGN_OR_RETURN(std::vector<Delegate> backends, OpenDelegates({name}, read));
    *delegate = new BatonDelegate{std::move(backends)};
    return {};
  });
}

BatonError* baton_delegate_from_plugin(const BatonPlugin* plugin,
                                       const BatonDelegateOptions* options,
                                       BatonDelegate** delegate) {
  return Guard({{plugin, "plugin"}, {Cleared(delegate), "delegate"}}, [&]() -> Status {
    BATON_ASSIGN_OR_RETURN(const DelegateOptions read, ReadDelegateOptions(options));
    BATON_ASSIGN_OR_RETURN(const Delegate backend, PluginDelegate(*plugin, read));
    *delegate = new BatonDelegate{{backend}};
    return {};
  });
}

void baton_delegate_destroy(BatonDelegate* delegate) { delete delegate; }

BatonError* baton_list_gpu_apis(const BatonGpuReport** report) {
  return Guard({{Cleared(report), "report"}}, [&] {
    const std::vector<GpuApi> apis = ListGpuApis();
    Report parts;
    *report = parts.Finish<BatonGpuReport>({.struct_size = sizeof(BatonGpuReport),
                                            .api_count = CountOf(apis),
                                            .apis = parts.Structs(apis, DescribeGpuApi)});
    return Status();
  });
}
