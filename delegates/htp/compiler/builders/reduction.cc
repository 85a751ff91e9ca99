#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {

std::span<const Lowering> ReductionLowerings() { return {}; }

}  // namespace baton::htp
