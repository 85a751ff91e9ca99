#pragma once

#include <vector>

#include "base/bytes.h"
#include "delegates/htp/compiler/scheduling/schedule.h"

namespace baton::htp {

// A context binary, but for its checksum. This is where weights are packed.
Result<Buffer> Encode(const Network& network, const Schedule& schedule,
                      std::vector<Command> commands);

void Seal(std::span<std::byte> binary);

}  // namespace baton::htp
