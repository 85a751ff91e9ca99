// Checks a context binary once, and then runs its commands.
#pragma once

#include "delegates/htp/executor/kernel.h"

namespace baton::htp {

enum class Damage : uint32_t {
  kNone,
  kNotABinary,
  kOtherVersion,
  kWrongSize,
  kWrongChecksum,
  kBadHeader,
  kBadCommand,
};

// What belongs in the header. `size` is at least a header's, and a multiple of kVectorBytes.
uint64_t Checksum(const uint8_t* binary, size_t size);

// Once a binary has passed, no command of it can reach outside its memories. `binary` is aligned
// for a Header.
Damage Check(const uint8_t* binary, size_t size, KernelSet kernels);

// A binary that has passed, with memories of the sizes that its header gives.
class Machine {
 public:
  Machine(const uint8_t* binary, uint8_t* vtcm, uint8_t* ddr, KernelSet kernels);

  uint32_t command_count() const { return command_count_; }
  const Command& command(uint32_t index) const { return commands_[index]; }

  // Several threads may call this at once, for commands of one wave.
  void Run(uint32_t index) const;

 private:
  const Command* commands_;
  uint32_t command_count_;
  uint8_t* memories_[4];  // By Space.
  KernelSet kernels_;
};

}  // namespace baton::htp
