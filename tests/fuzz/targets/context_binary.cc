// The HTP executor's check, and each command that passes it.

#include <cstring>
#include <vector>

#include "delegates/htp/compiler/encoding.h"
#include "delegates/htp/executor/executor.h"
#include "delegates/htp/transport.h"
#include "tests/fuzz/mutations.h"

namespace baton::fuzz {
namespace {

// A valid command may take any time, since its strides may be 0.
bool WouldBeSlow(const htp::Command& command) {
  const auto elements = [](const htp::View& view) {
    double count = 1;
    for (int32_t size : view.size) count *= view.present() ? size : 1;
    return count;
  };
  double read = 0;
  for (const htp::View& input : command.inputs) read += elements(input);
  return elements(command.output) * read > 1 << 26;
}

}  // namespace

void Try(std::span<const std::byte> input, Random& random) {
  std::vector binary(input.begin(), input.end());
  if (binary.size() >= sizeof(htp::Header) && binary.size() % htp::kVectorBytes == 0) {
    htp::Seal(binary);
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(binary.data());
  const std::span sets = htp::HostInstructionSets();
  const htp::KernelSet kernels = sets[random.Int(0, std::ssize(sets) - 1)].kernels;
  if (htp::Check(bytes, binary.size(), kernels) != htp::Damage::kNone) return;

  const auto header = htp::ReadAs<htp::Header>(bytes);
  if (header.ddr_bytes > 1 << 20 || header.vtcm_bytes > 1 << 20) return;
  Buffer vtcm = *Buffer::Allocate(header.vtcm_bytes);
  Buffer ddr = *Buffer::Allocate(header.ddr_bytes);
  random.Fill({ddr.data(), header.ddr_bytes});
  const htp::Machine machine(bytes, vtcm.as<uint8_t>(), ddr.as<uint8_t>(), kernels);
  for (uint32_t i = 0; i < machine.command_count(); ++i) {
    if (!WouldBeSlow(machine.command(i))) machine.Run(i);
  }
}

void Mutate(std::string& input, std::string_view /*other*/, Random& random) {
  MutateInPlace(input, random);
}

}  // namespace baton::fuzz
