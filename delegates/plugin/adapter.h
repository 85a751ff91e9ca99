#pragma once

#include "baton/delegate.h"
#include "baton/status.h"
#include "delegates/plugin/library.h"

namespace baton::plugin {

// The plugin as an Accelerator. It is given the settings whose keys it declares.
Result<Delegate> Open(Library library, const DelegateOptions& options);

}  // namespace baton::plugin
