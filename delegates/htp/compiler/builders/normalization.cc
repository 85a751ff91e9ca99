#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {

std::span<const Lowering> NormalizationLowerings() { return {}; }

}  // namespace baton::htp
