#pragma once

#include <string_view>

#include "baton/export.h"

namespace baton {

// The version of the library in use, as "major.minor.patch". The text is static.
BATON_API std::string_view Version();

}  // namespace baton
