// Findings in the user's terms.
#pragma once

#include <string>

#include "baton/diagnosis.h"
#include "inspect/diagnosis/examiner.h"

namespace baton {

// As "its output, float32 [8,12], has 2 of 96 elements wrong; the worst, at [0,3], is 1.5 ...".
std::string DescribeFault(const Finding& finding, const Recording& recording);

Difference AsDifference(const Finding& finding, const Recording& recording,
                        const Backends& backends);

}  // namespace baton
