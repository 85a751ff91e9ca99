#pragma once

#include "baton/interpreter.h"

namespace baton::fuzz {

// Invokes, and cancels a run of very many steps.
//
// To AddressSanitizer an arena is one block, in which a kernel could stray unseen. So during each
// step, all of it is poisoned but that step's own operands and scratch.
Status InvokeGuarded(Interpreter& interpreter);

}  // namespace baton::fuzz
