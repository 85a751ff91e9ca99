#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {

std::span<const Lowering> ImageLowerings() { return {}; }

}  // namespace baton::htp
