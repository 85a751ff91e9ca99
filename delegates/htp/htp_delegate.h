#pragma once

#include <string>
#include <string_view>

#include "baton/delegate.h"
#include "delegates/htp/compiler/options.h"
#include "delegates/htp/transport.h"

namespace baton::htp {

inline constexpr std::string_view kSettings[] = {"optimization_level", "target", "vtcm_mb"};

// `target` says what `connect` leads to, for people.
Delegate MakeDelegate(const Options& options, std::string target, Connector connect);

}  // namespace baton::htp
