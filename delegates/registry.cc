#include "delegates/registry.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/gpu/gpu_delegate.h"
#include "delegates/htp/htp_delegate.h"
#include "delegates/plugin/adapter.h"
#include "delegates/plugin/library.h"

namespace baton {
namespace {

template <Delegate (*kCreate)()>
Result<Delegate> WithoutOptions(const DelegateOptions& /*options*/) {
  return kCreate();
}

constexpr char kOpenClName[] = "opencl";
constexpr char kVulkanName[] = "vulkan";

template <const char* kName>
Result<Delegate> OnGpuApi(const DelegateOptions& options) {
  std::vector<const gpu::Api*> apis;
  for (const gpu::Api* api : gpu::BuiltApis()) {
    if (api->name == kName) apis.push_back(api);
  }
  return gpu::MakeDelegate(kName, apis, gpu::Devices::kAny, options);
}

constexpr BuiltInDelegate kBuiltIn[] = {
    {"cpu", {}, WithoutOptions<CpuDelegate>},
    {"reference", {}, WithoutOptions<ReferenceDelegate>},
    {kOpenClName, gpu::kSettings, OnGpuApi<kOpenClName>},
    {kVulkanName, gpu::kSettings, OnGpuApi<kVulkanName>},
    {"gpu", gpu::kSettings, GpuDelegate},
#ifdef BATON_HTP
    {"htp", htp::kSettings, HtpDelegate},
#endif
};

// Hands each delegate the settings that it knows, and notices those that none does.
class SettingsRouter {
 public:
  explicit SettingsRouter(const DelegateOptions& options) : options_(options) {}

  DelegateOptions For(std::span<const std::string_view> keys) {
    DelegateOptions own = {.precision = options_.precision};
    for (std::string_view key : keys) {
      const auto setting = options_.settings.find(*known_.emplace(key).first);
      if (setting != options_.settings.end()) own.settings.insert(*setting);
    }
    return own;
  }

  Status CheckAllKnown() const {
    for (const auto& [key, value] : options_.settings) {
      if (known_.contains(key)) continue;
      std::string list;
      for (const std::string& known : known_) list += Text(list.empty() ? "" : ", ", known);
      return InvalidArgument("no chosen delegate has the option ", Quoted(key), "; they have ",
                             list.empty() ? "none" : Printable(list));
    }
    return {};
  }

 private:
  const DelegateOptions& options_;
  std::set<std::string> known_;
};

Result<Delegate> OpenByName(const std::string& name, SettingsRouter& router) {
  if (plugin::IsPath(name)) {
    BATON_ASSIGN_OR_RETURN(plugin::Library library, plugin::Library::Load(name));
    const DelegateOptions own = router.For(library.option_keys());
    return plugin::Open(std::move(library), own);
  }
  const BuiltInDelegate& built_in = *std::ranges::find(kBuiltIn, name, &BuiltInDelegate::name);
  return built_in.open(router.For(built_in.settings));
}

// Both APIs, since only timing tells which is faster on a device.
Status AddPresentAccelerators(SettingsRouter& router, std::vector<Delegate>& delegates) {
  for (const gpu::Api* const& api : gpu::BuiltApis()) {
    BATON_ASSIGN_OR_RETURN(Delegate delegate,
                           gpu::MakeDelegate(api->name, {&api, 1}, gpu::Devices::kRealGpus,
                                             router.For(gpu::kSettings)));
    if (gpu::HasDevice(delegate)) delegates.push_back(std::move(delegate));
  }
  return {};
}

}  // namespace

Result<Delegate> GpuDelegate(const DelegateOptions& options) try {
  return gpu::MakeDelegate("gpu", gpu::BuiltApis(), gpu::Devices::kRealGpus, options);
} catch (...) {
  return StatusOfException();
}

#ifndef BATON_HTP
Result<Delegate> HtpDelegate(const DelegateOptions& /*options*/) try {
  return Unimplemented("Baton was built without htp");
} catch (...) {
  return StatusOfException();
}
#endif

std::span<const BuiltInDelegate> BuiltInDelegates() { return kBuiltIn; }

std::string DelegateChoices() {
  std::string list;
  for (const BuiltInDelegate& delegate : kBuiltIn) list += Text(delegate.name, ", ");
  return Text(list, kAutoDelegate, ", or the path of a plugin");
}

Status CheckDelegateName(std::string_view name) {
  if (name == kAutoDelegate || plugin::IsPath(name) ||
      std::ranges::count(kBuiltIn, name, &BuiltInDelegate::name) > 0) {
    return {};
  }
  return InvalidArgument("there is no delegate ", Quoted(name), "; choose from ",
                         DelegateChoices());
}

Result<std::vector<Delegate>> OpenDelegates(const std::vector<std::string>& names,
                                            const DelegateOptions& options) try {
  SettingsRouter router(options);
  std::vector<Delegate> delegates;
  for (const std::string& name : names) {
    BATON_RETURN_IF_ERROR(CheckDelegateName(name));
    if (name == kAutoDelegate) {
      BATON_RETURN_IF_ERROR(AddPresentAccelerators(router, delegates));
      continue;
    }
    BATON_ASSIGN_OR_RETURN(delegates.emplace_back(), OpenByName(name, router));
  }
  BATON_RETURN_IF_ERROR(router.CheckAllKnown());
  return delegates;
} catch (...) {
  return StatusOfException();
}

Result<Delegate> PluginDelegate(const BatonPlugin& plugin, const DelegateOptions& options) try {
  Result<plugin::Library> library = plugin::Library::Linked(plugin);
  if (!library.ok()) return Within("cannot use a linked plugin", library.status());
  SettingsRouter router(options);
  const DelegateOptions own = router.For(library->option_keys());
  BATON_RETURN_IF_ERROR(router.CheckAllKnown());
  return plugin::Open(*std::move(library), own);
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
