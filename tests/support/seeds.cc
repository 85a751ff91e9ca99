#include "tests/support/seeds.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/digest.h"
#include "base/text.h"

namespace baton::test {

bool WantsSeeds() { return std::getenv("BATON_FUZZ_SEEDS") != nullptr; }

void OfferSeed(std::string_view target, std::string_view bytes) {
  constexpr size_t kLargestSeed = 32 << 10;
  if (!WantsSeeds() || bytes.size() > kLargestSeed) return;
  const auto folder = std::filesystem::path(std::getenv("BATON_FUZZ_SEEDS")) / target;
  std::filesystem::create_directories(folder);
  std::ofstream(folder / Text(Digest::Of(std::as_bytes(std::span(bytes)))), std::ios::binary)
      << bytes;
}

}  // namespace baton::test
