#include "base/digest.h"

#include <string_view>

#define XXH_INLINE_ALL  // So that an app's own xxHash meets no symbol of ours.
#include <xxhash.h>

namespace baton {

Digest Digest::Of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

void AppendText(std::string& text, const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (uint64_t half : {digest.high, digest.low}) {
    for (int shift = 60; shift >= 0; shift -= 4) text += kDigits[half >> shift & 15];
  }
}

Hasher& Hasher::Add(int64_t number) {
  bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
  return *this;
}

Hasher& Hasher::Add(std::span<const int64_t> numbers) {
  Add(std::ssize(numbers));
  for (int64_t number : numbers) Add(number);
  return *this;
}

Hasher& Hasher::Add(std::string_view text) {
  Add(std::ssize(text));
  bytes_ += text;
  return *this;
}

Hasher& Hasher::Add(const Digest& digest) {
  return Add(static_cast<int64_t>(digest.high)).Add(static_cast<int64_t>(digest.low));
}

Digest Hasher::Finish() const { return Digest::Of(std::as_bytes(std::span(bytes_))); }

}  // namespace baton
