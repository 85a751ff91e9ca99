#pragma once

#include "delegates/htp/compiler/schedule.h"
#include "delegates/htp/compiler/sequencing.h"

namespace baton::htp {

// Gives each task's operands a place in VTCM, and adds the fills and spills that this takes. It is
// register allocation with blocks for registers: when room is short, what is needed last goes.
Schedule Allocate(const Network& network, const Sequence& sequence, const Options& options);

}  // namespace baton::htp
