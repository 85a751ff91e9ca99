#pragma once

#include <vector>

#include "baton/status.h"
#include "import/executorch/file.h"
#include "import/executorch/method.h"

namespace baton::executorch {

// The method's own slots, and after them one for each item of its lists of doubles and bools.
Result<std::vector<Slot>> ReadSlots(File& file, const wire::Method& method);

}  // namespace baton::executorch
