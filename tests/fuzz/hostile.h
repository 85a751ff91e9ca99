#pragma once

#include <cstdint>

#include "tests/fuzz/target.h"

namespace baton::fuzz {

// A number that is near `old`, small, or at the edge of some type.
int64_t HostileInteger(int64_t old, Random& random);
double HostileReal(double old, Random& random);

}  // namespace baton::fuzz
