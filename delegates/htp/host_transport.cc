#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/executor/executor.h"
#include "delegates/htp/transport.h"

namespace baton::htp {

namespace avx512vnni {
const Kernel* FindKernel(Opcode opcode);
}
namespace avx512 {
const Kernel* FindKernel(Opcode opcode);
}
namespace avx2 {
const Kernel* FindKernel(Opcode opcode);
}
namespace portable {
const Kernel* FindKernel(Opcode opcode);
}

namespace {

class HostTransport final : public Transport {
 public:
  HostTransport(const SharedBytes& binary, Buffer vtcm, Buffer ddr, KernelSet kernels)
      : vtcm_(std::move(vtcm)),
        ddr_(std::move(ddr)),
        machine_(reinterpret_cast<const uint8_t*>(binary.data()), vtcm_.as<uint8_t>(),
                 ddr_.as<uint8_t>(), kernels) {}

  std::byte* memory() override { return ddr_.data(); }

  Status Run(Range commands, ThreadPool& threads, const std::atomic<bool>& cancelled) override {
    for (Range wave = {commands.begin, commands.begin}; wave.end < commands.end;) {
      const Command& last = machine_.command(wave.end++);
      if (last.ends_wave == 0 && wave.end < commands.end) continue;
      if (cancelled.load(std::memory_order_relaxed)) return {StatusCode::kCancelled, ""};
      threads.ParallelFor(wave.size(), [&](int64_t i, int) { machine_.Run(wave.begin + i); });
      wave.begin = wave.end;
    }
    return {};
  }

 private:
  Buffer vtcm_;
  Buffer ddr_;
  Machine machine_;
};

std::vector<InstructionSet> FindInstructionSets() {
  std::vector<InstructionSet> sets;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    if (__builtin_cpu_supports("avx512vnni")) {
      sets.push_back({"avx512vnni", avx512vnni::FindKernel});
    }
    sets.push_back({"avx512", avx512::FindKernel});
  }
  if (__builtin_cpu_supports("avx2")) sets.push_back({"avx2", avx2::FindKernel});
#endif
  sets.push_back({"portable", portable::FindKernel});
  return sets;
}

}  // namespace

std::span<const InstructionSet> HostInstructionSets() {
  static const auto& sets = *new std::vector(FindInstructionSets());
  return sets;
}

Connector OnHost(KernelSet kernels) {
  return [kernels](const SharedBytes& binary) -> Result<std::unique_ptr<Transport>> {
    const auto header = ReadAs<Header>(binary.data());
    BATON_ASSIGN_OR_RETURN(Buffer vtcm, Buffer::Allocate(header.vtcm_bytes));
    BATON_ASSIGN_OR_RETURN(Buffer ddr, Buffer::Allocate(header.ddr_bytes));
    return std::make_unique<HostTransport>(binary, std::move(vtcm), std::move(ddr), kernels);
  };
}

}  // namespace baton::htp
