#pragma once

#include "inspect/elements.h"

namespace baton {

// Floats from -1 to 1, quantized elements over their whole range, and 0 or 1 for plain integers,
// which may be indices. They are the same on every platform.
void FillAtRandom(const Elements& elements, int seed);

}  // namespace baton
