// The GPU delegate, on whichever API.
#pragma once

#include <span>
#include <string_view>

#include "baton/delegate.h"
#include "baton/status.h"
#include "delegates/gpu/common/device.h"

namespace baton::gpu {

inline constexpr std::string_view kSettings[] = {"device", "storage", "tuning"};

// Those that this build has, in order of preference.
std::span<const Api* const> BuiltApis();

enum class Devices { kAny, kRealGpus };

// On the first of `apis` that has such a device. Drivers are loaded only when the delegate is first
// asked about a model, and if there is no device it refuses every node with the reason. So only a
// wrong setting is an error. `name` is what it is called until it has a device.
Result<Delegate> MakeDelegate(std::string_view name, std::span<const Api* const> apis,
                              Devices devices, const DelegateOptions& options);

// Whether a delegate made by MakeDelegate has found a device.
bool HasDevice(const Delegate& delegate);

}  // namespace baton::gpu
