#pragma once

#include <memory>
#include <optional>

#include "backend/accelerator.h"
#include "delegates/gpu/common/device.h"
#include "delegates/gpu/common/tuner.h"

namespace baton::gpu {

struct Target {
  Device& device;
  Tuner* tuner;  // Null if tuning is off.
  Precision precision;
};

// Lowers a partition, uploads its constants, and tunes and compiles its kernels. With what another
// program of it saved, nothing is tuned or compiled.
Result<std::unique_ptr<Program>> MakeProgram(const Target& target, const Graph& partition,
                                             const std::optional<SharedBytes>& saved,
                                             const Logger& log);

}  // namespace baton::gpu
