// What the host and the Hexagon program say to each other. The program reads requests from
// descriptor 0 and replies to it. It exits when the host hangs up; if it cannot go on, it first
// says why on descriptor 2.
#pragma once

#include "delegates/htp/executor/freestanding.h"

namespace baton::htp {

enum class Verb : uint32_t {
  kLoad,     // A context binary of `count` bytes follows. The reply is its Damage.
  kUnload,   // Gives up the binary and its memories, after which another may be loaded.
  kSend,     // `count` bytes follow, for DDR from `first` on.
  kReceive,  // The reply is those bytes of DDR.
  // Runs `count` commands from `first` on, but stops early when another request comes. The reply
  // is how many have run, as a uint32_t.
  kRun,
  kStop,  // Does nothing else, so it may cross the reply to the run that it was meant for.
};

struct Request {
  Verb verb;
  uint32_t first = 0;
  uint32_t count = 0;
};

}  // namespace baton::htp
