#pragma once

#include <vector>

#include "backend/accelerator.h"
#include "delegates/htp/compiler/options.h"

namespace baton::htp {

std::vector<Verdict> ValidateNodes(const Graph& graph, const Options& options);

}  // namespace baton::htp
