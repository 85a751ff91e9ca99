#pragma once

#include <vector>

#include "delegates/htp/compiler/options.h"
#include "delegates/htp/compiler/scheduling/tiling.h"

namespace baton::htp {

struct Sequence {
  Tiling tiling;
  // Of the pieces: each comes after those that it reads.
  std::vector<int> order;
};

// Ways of tiling and ordering the work. Only placing them in VTCM shows which moves the least.
Result<std::vector<Sequence>> ProposeSequences(const Network& network, const Options& options);

}  // namespace baton::htp
