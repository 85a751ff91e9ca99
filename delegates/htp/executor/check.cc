#include "delegates/htp/executor/executor.h"

namespace baton::htp {
namespace {

uint64_t Mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9E3779B97F4A7C15;
  return state ^ state >> 32;
}

bool Contains(const Header& header, const Section& section, uint32_t item_bytes) {
  return section.offset % kVectorBytes == 0 && section.bytes % item_bytes == 0 &&
         uint64_t{section.offset} + section.bytes <= header.bytes;
}

bool IsSound(const Header& header) {
  return header.vtcm_bytes <= kMostVtcmBytes && header.ddr_bytes <= kMostBytes &&
         Contains(header, header.commands, sizeof(Command)) &&
         Contains(header, header.constants, 1) && Contains(header, header.ports, sizeof(Port)) &&
         Contains(header, header.credits, sizeof(Credit));
}

bool IsAbsent(const View& view) {
  for (size_t i = 0; i < sizeof(View); ++i) {
    if (reinterpret_cast<const uint8_t*>(&view)[i] != 0) return false;
  }
  return true;
}

// Its axes must nest, so that it has no more elements than its memory has room for.
bool LiesWithin(const View& view, int64_t capacity) {
  const uint32_t bytes = view.element_bytes();
  if (bytes == 0 || bytes > 8 || (bytes & (bytes - 1)) != 0) return false;
  uint32_t misalignment = view.address;
  int64_t span = bytes;
  for (int axis = kChannels; axis >= 0; --axis) {
    const uint32_t stride = view.stride_along(axis);
    const int64_t origin = view.origin[axis];
    if (view.size[axis] < 1 || stride < span || stride > kMostBytes) return false;
    if (Max(origin, -origin) >= int64_t{kMostBytes}) return false;
    span += int64_t{view.size[axis] - 1} * stride;
    misalignment |= stride;
  }
  return (misalignment & (bytes - 1)) == 0 && view.address + span <= capacity;
}

bool IsSound(const Command& command, const Header& header, KernelSet kernels) {
  const auto may_reach = [&](const View& view, bool writes) {
    if (view.space == Space::kVtcm) {
      return LiesWithin(view, int64_t{header.vtcm_bytes} - kVectorBytes);
    }
    if (command.opcode != Opcode::kCopy) return false;
    if (view.space == Space::kDdr) return LiesWithin(view, header.ddr_bytes);
    return view.space == Space::kConstants && !writes && LiesWithin(view, header.constants.bytes);
  };
  for (const View& input : command.inputs) {
    if (!IsAbsent(input) && !may_reach(input, false)) return false;
  }
  const Kernel* kernel = kernels(command.opcode);
  return command.layer < header.layers && may_reach(command.output, true) && kernel != nullptr &&
         kernel->check(command);
}

}  // namespace

// Each step is one-to-one, so a change within one word always shows. Four chains run side by side.
uint64_t Checksum(const uint8_t* binary, size_t size) {
  constexpr size_t kFirst = offsetof(Header, checksum) + sizeof(uint64_t);
  uint64_t chains[4] = {1, 2, 3, 4};
  const auto* words = reinterpret_cast<const uint8_t*>(__builtin_assume_aligned(binary, 8));
  for (size_t at = 0; at < size; at += sizeof(chains)) {
    for (size_t i = 0; i < 4; ++i) {
      const size_t offset = at + i * sizeof(uint64_t);
      chains[i] = Mix(chains[i], offset < kFirst ? 0 : ReadAs<uint64_t>(words + offset));
    }
  }
  return Mix(Mix(Mix(Mix(size, chains[0]), chains[1]), chains[2]), chains[3]);
}

Damage Check(const uint8_t* binary, size_t size, KernelSet kernels) {
  const auto* header = reinterpret_cast<const Header*>(binary);
  if (size < sizeof(Header) || header->magic != kMagic) return Damage::kNotABinary;
  if (header->version != kFormatVersion) return Damage::kOtherVersion;
  if (header->bytes != size || size % kVectorBytes != 0) return Damage::kWrongSize;
  if (header->checksum != Checksum(binary, size)) return Damage::kWrongChecksum;
  if (!IsSound(*header)) return Damage::kBadHeader;
  const auto* commands = reinterpret_cast<const Command*>(binary + header->commands.offset);
  for (size_t i = 0; i < header->commands.bytes / sizeof(Command); ++i) {
    if (!IsSound(commands[i], *header, kernels)) return Damage::kBadCommand;
  }
  return Damage::kNone;
}

}  // namespace baton::htp
