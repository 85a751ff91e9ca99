#include "delegates/htp/compiler/encoding.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <span>

#include "base/errors.h"
#include "delegates/htp/executor/executor.h"

namespace baton::htp {

static_assert(std::endian::native == std::endian::little);

Result<Buffer> Encode(const Network& network, const Schedule& schedule,
                      std::vector<Command> commands) {
  // Only the layers that have commands are kept, in the order in which they start.
  std::map<uint32_t, uint32_t> numbers;
  std::vector<Credit> credits;
  for (Command& command : commands) {
    const auto [entry, is_new] = numbers.emplace(command.layer, numbers.size());
    if (is_new) {
      const std::vector<int>& nodes = network.layers[command.layer];
      for (uint32_t node : std::set(nodes.begin(), nodes.end())) {
        credits.push_back({entry->second, node});
      }
    }
    command.layer = entry->second;
  }

  int64_t size = RoundUp(sizeof(Header), kVectorBytes);
  const auto reserve = [&](int64_t bytes) {
    const Section section = {static_cast<uint32_t>(size), static_cast<uint32_t>(bytes)};
    size += RoundUp(bytes, kVectorBytes);
    return section;
  };
  Header header = {};
  header.magic = kMagic;
  header.version = kFormatVersion;
  header.vtcm_bytes = schedule.vtcm_bytes;
  header.ddr_bytes = schedule.ddr_bytes;
  header.layers = numbers.size();
  header.commands = reserve(commands.size() * sizeof(Command));
  header.constants = reserve(schedule.constant_bytes);
  header.ports = reserve(schedule.ports.size() * sizeof(Port));
  header.credits = reserve(credits.size() * sizeof(Credit));
  header.bytes = size;
  if (size > kMostBytes) {
    return ResourceExhausted("it needs a context binary of ", size, " bytes; htp's limit is ",
                             kMostBytes);
  }

  BATON_ASSIGN_OR_RETURN(Buffer binary, Buffer::Allocate(size));
  const auto write = [&](uint32_t offset, auto items) {
    std::ranges::copy(std::as_bytes(items), binary.data() + offset);
  };
  write(0, std::span(&header, 1));
  write(header.commands.offset, std::span(commands));
  write(header.ports.offset, std::span(schedule.ports));
  write(header.credits.offset, std::span(credits));
  for (const auto& [array, address] : schedule.constants) {
    network.arrays[array].fill(binary.data() + header.constants.offset + address);
  }
  return binary;
}

void Seal(std::span<std::byte> binary) {
  reinterpret_cast<Header*>(binary.data())->checksum =
      Checksum(reinterpret_cast<const uint8_t*>(binary.data()), binary.size());
}

}  // namespace baton::htp
