#pragma once

#include <memory>

#include "backend/step.h"
#include "graph/operands.h"

namespace baton {

// The StepInfo::algorithm of a reference kernel.
inline constexpr char kReferenceAlgorithm[] = "reference";

// A step that runs one node's reference kernel.
std::unique_ptr<Step> MakeReferenceStep(const Operands& node);

}  // namespace baton
