#pragma once

#include <vector>

#include "delegates/htp/compiler/options.h"
#include "delegates/htp/compiler/scheduling/schedule.h"

namespace baton::htp {

// Divides each task among the vector threads, and forms the commands into waves.
std::vector<Command> Parallelize(const std::vector<Step>& steps, const Options& options);

}  // namespace baton::htp
