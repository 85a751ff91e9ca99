#pragma once

#include "baton/status.h"
#include "delegates/htp/executor/executor.h"

namespace baton::htp {

// What Check found, in words.
Status StatusOf(Damage damage);

}  // namespace baton::htp
