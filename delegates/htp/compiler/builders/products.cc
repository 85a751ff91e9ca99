#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {

std::span<const Lowering> ProductLowerings() { return {}; }

}  // namespace baton::htp
