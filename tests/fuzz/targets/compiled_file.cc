// Compiled files, and the cache entries, programs and decisions in them. Checksums are forged, as
// anyone could forge them.

#include <cstring>
#include <vector>

#include "base/arithmetic.h"
#include "base/digest.h"
#include "delegates/htp/compiler/encoding.h"
#include "delegates/htp/executor/format.h"
#include "runtime/cache/frame.h"
#include "schema/compiled_file_generated.h"
#include "tests/fuzz/backends.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutations.h"

namespace baton::fuzz {
namespace {

using Bytes = std::span<std::byte>;

Bytes Part(Bytes bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.subspan(offset, size)
                                                                 : Bytes();
}

void Overwrite(const void* digest, Bytes content) {
  const Digest actual = Digest::Of(content);
  std::memcpy(const_cast<void*>(digest), &actual, sizeof(actual));
}

// `forge_blobs` gets the header, a function that finds a blob, and one that sets a digest to that
// of a blob. docs/caching.md has the layout.
template <typename Header>
void ForgeFrame(Bytes frame, const auto& forge_blobs) {
  constexpr int kSizeOffset = 12;
  constexpr int kDigestOffset = 16;
  constexpr int kPreambleBytes = 32;
  if (frame.size() < kPreambleBytes || reinterpret_cast<uintptr_t>(frame.data()) % 8 != 0) return;
  const auto size = htp::ReadAs<uint32_t>(&frame[kSizeOffset]);
  const Bytes header = Part(frame, kPreambleBytes, size);
  const uint64_t start = RoundUp(int64_t{kPreambleBytes} + size, kAlignment);
  const Bytes blobs = Part(frame, start, frame.size() - start);
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(header.data()), header.size(),
                                 {});
  if (verifier.VerifyBuffer<Header>()) {
    // From a copy, since a digest may overlap the header's own offsets.
    const std::vector copy(header.begin(), header.end());
    forge_blobs(
        *flatbuffers::GetRoot<Header>(copy.data()),
        [&](const cache_wire::Extent* extent) {
          const auto range = htp::ReadAs<std::array<uint64_t, 2>>(extent);
          return Part(blobs, range[0], range[1]);
        },
        [&](const cache_wire::Digest* digest, Bytes blob) {
          Overwrite(&header[reinterpret_cast<const std::byte*>(digest) - copy.data()], blob);
        });
  }
  Overwrite(&frame[kDigestOffset], header);
}

void ForgeEntry(Bytes entry) {
  ForgeFrame<cache_wire::Entry>(entry, [](const auto& header, auto blob, auto set_digest) {
    const Bytes program = blob(header.program());
    if (!program.empty() && program.size() % htp::kVectorBytes == 0) htp::Seal(program);
    set_digest(header.program_digest(), program);
  });
}

void ForgeFile(Bytes file) {
  ForgeFrame<cache_wire::Contents>(file, [](const auto& header, auto blob, auto set_digest) {
    set_digest(header.model_digest(), blob(header.model()));
    for (const auto* listing : *header.listings()) ForgeEntry(blob(listing->entry()));
    if (header.side_files() == nullptr) return;
    for (const auto* side : *header.side_files()) set_digest(side->digest(), blob(side->bytes()));
  });
}

}  // namespace

void Try(std::span<const std::byte> input, Random& random) {
  static const std::vector<Delegate> kDelegates = CompilingDelegates();
  std::vector file(input.begin(), input.end());
  if (!random.OneIn(20)) ForgeFile(file);
  const TightLimits limits;
  if (const Result<Model> model = Model::FromBuffer(file); model.ok()) {
    Exercise(*model, kDelegates, random);
  }
}

void Mutate(std::string& input, std::string_view /*other*/, Random& random) {
  MutateInPlace(input, random);
}

}  // namespace baton::fuzz
