#pragma once

#include <memory>

#include "backend/accelerator.h"
#include "delegates/htp/compiler/options.h"
#include "delegates/htp/transport.h"

namespace baton::htp {

// Refuses a context binary that is damaged, or is not one of this partition under these options.
// `connect` outlives the program.
Result<std::unique_ptr<Program>> LoadProgram(const SharedBytes& binary, const Graph& partition,
                                             const Options& options, const Connector& connect);

}  // namespace baton::htp
