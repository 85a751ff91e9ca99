// The delegates that this build has, by name.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "baton/delegate.h"
#include "baton/status.h"

namespace baton {

// Stands for all the accelerators that the machine has.
inline constexpr std::string_view kAutoDelegate = "auto";

struct BuiltInDelegate {
  std::string_view name;
  // The keys of DelegateOptions::settings that it knows.
  std::span<const std::string_view> settings;
  // It is given only those settings.
  Result<Delegate> (*open)(const DelegateOptions& options);
};

std::span<const BuiltInDelegate> BuiltInDelegates();

// As "cpu, reference, auto, or the path of a plugin".
std::string DelegateChoices();

// Whether OpenDelegates could make anything of the name. It opens nothing.
Status CheckDelegateName(std::string_view name);

}  // namespace baton
