#pragma once

#include "base/bytes.h"
#include "baton/log.h"
#include "baton/status.h"
#include "delegates/htp/compiler/options.h"
#include "graph/graph.h"

namespace baton::htp {

// Runs the seven stages, and gives the context binary.
Result<SharedBytes> CompilePartition(const Graph& partition, const Options& options,
                                     const Logger& log);

}  // namespace baton::htp
