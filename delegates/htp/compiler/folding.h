#pragma once

#include "delegates/htp/compiler/network.h"

namespace baton::htp {

// Lays arrays out so that copies are needless: a pad or a slice becomes part of what reads it, and
// the parts of a concatenation are written in place.
void FoldCopies(Network& network);

}  // namespace baton::htp
