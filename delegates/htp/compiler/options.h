#pragma once

#include <cstdint>

namespace baton::htp {

// Each does all that those before it do.
enum class Level {
  kNodeAtATime,  // Every tile goes out to DDR, and comes back for its readers.
  kResident,     // Tiles stay in VTCM while there is room, and copies are folded away.
  kChained,      // Work follows each tile through the layers, and not each layer through its tiles.
  kOverlapped,   // Transfers run beside the computation.
};

struct Options {
  int64_t vtcm_bytes = 8 << 20;
  Level level = Level::kOverlapped;
};

}  // namespace baton::htp
