#include "delegates/registry.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/errors.h"

namespace baton {
namespace {

template <Delegate (*kCreate)()>
Result<Delegate> WithoutOptions(const DelegateOptions& /*options*/) {
  return kCreate();
}

constexpr BuiltInDelegate kBuiltIn[] = {
    {"cpu", {}, WithoutOptions<CpuDelegate>},
    {"reference", {}, WithoutOptions<ReferenceDelegate>},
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

}  // namespace

std::span<const BuiltInDelegate> BuiltInDelegates() { return kBuiltIn; }

std::string DelegateChoices() {
  std::string list;
  for (const BuiltInDelegate& delegate : kBuiltIn) list += Text(delegate.name, ", ");
  return Text(list, kAutoDelegate, ", or the path of a plugin");
}

Status CheckDelegateName(std::string_view name) {
  if (name == kAutoDelegate || std::ranges::count(kBuiltIn, name, &BuiltInDelegate::name) > 0) {
    return {};
  }
  return InvalidArgument("there is no delegate ", Quoted(name), "; choose from ",
                         DelegateChoices());
}

Result<std::vector<Delegate>> OpenDelegates(const std::vector<std::string>& names,
                                            const DelegateOptions& options) {
  SettingsRouter router(options);
  std::vector<Delegate> delegates;
  for (const std::string& name : names) {
    BATON_RETURN_IF_ERROR(CheckDelegateName(name));
    if (name == kAutoDelegate) continue;  // No accelerator is built in.
    const BuiltInDelegate& built_in = *std::ranges::find(kBuiltIn, name, &BuiltInDelegate::name);
    BATON_ASSIGN_OR_RETURN(delegates.emplace_back(), built_in.open(router.For(built_in.settings)));
  }
  BATON_RETURN_IF_ERROR(router.CheckAllKnown());
  return delegates;
}

}  // namespace baton
