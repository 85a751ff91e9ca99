// The way to an executor: a direct call, or a pipe to one in another process.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "backend/thread_pool.h"
#include "base/arithmetic.h"
#include "base/bytes.h"
#include "baton/status.h"
#include "delegates/htp/executor/kernel.h"

namespace baton::htp {

// One executor with one context binary. None of its calls allocates, unless it fails.
class Transport {
 public:
  virtual ~Transport() = default;

  // The host's copy of DDR, which may be DDR itself.
  virtual std::byte* memory() = 0;
  // Copy some of its bytes to the executor's DDR, and back.
  virtual Status Send(Range /*addresses*/) { return {}; }
  virtual Status Receive(Range /*addresses*/) { return {}; }

  // Runs some of the commands, after all before them have run. It may stop early once `cancelled`.
  virtual Status Run(Range commands, ThreadPool& threads, const std::atomic<bool>& cancelled) = 0;
};

// The binary has passed Check, and outlives the transport.
using Connector = std::function<Result<std::unique_ptr<Transport>>(const SharedBytes& binary)>;

struct InstructionSet {
  std::string_view name;  // As in BATON_ISA.
  KernelSet kernels;
};

// Those that this processor runs, the best first.
std::span<const InstructionSet> HostInstructionSets();

// An executor in this process, whose vector threads are the interpreter's.
Connector OnHost(KernelSet kernels);

// The executor that is built for Hexagon, in a process of its own under qemu-hexagon. It checks
// each binary again. This is an error, with the remedy, where the build or the emulator is missing.
Result<Connector> OnHexagon();

}  // namespace baton::htp
