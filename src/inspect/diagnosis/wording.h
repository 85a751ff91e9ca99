// Findings in the user's terms.
#pragma once

#include <string>

#include "baton/diagnosis.h"
#include "inspect/diagnosis/examiner.h"

namespace baton {

// As "2 of 96 elements of its output [8,12] are wrong; the worst, at [0,3], is 1.5 but should be
// 1".
std::string DescribeFault(const Finding& finding, const Recording& recording);

Difference AsDifference(const Finding& finding, const Recording& recording,
                        const Backends& backends);

}  // namespace baton
