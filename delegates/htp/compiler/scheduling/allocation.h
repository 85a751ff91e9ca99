#pragma once

#include "baton/status.h"
#include "delegates/htp/compiler/scheduling/schedule.h"
#include "delegates/htp/compiler/scheduling/sequencing.h"

namespace baton::htp {

// Gives each task's operands a place in VTCM, and adds the fills and spills that this takes. It is
// register allocation with blocks for registers: when room is short, what is needed last goes.
// It fails only if the sequence was tiled for more VTCM than `options` has.
Result<Schedule> Allocate(const Network& network, const Sequence& sequence, const Options& options);

}  // namespace baton::htp
