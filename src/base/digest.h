#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace baton {

// The 128-bit XXH3 of some bytes. It tells contents apart, but is no defence against forgery.
struct Digest {
  uint64_t high = 0;
  uint64_t low = 0;

  static Digest Of(std::span<const std::byte> bytes);

  friend auto operator<=>(const Digest&, const Digest&) = default;
};

// As 32 hexadecimal digits.
void AppendText(std::string& text, const Digest& digest);

// Gathers values so that two different lists of them never have the same digest by running
// together.
class Hasher {
 public:
  Hasher& Add(int64_t number);
  Hasher& Add(std::span<const int64_t> numbers);
  Hasher& Add(std::string_view text);
  Hasher& Add(const Digest& digest);

  Digest Finish() const;

 private:
  std::string bytes_;
};

}  // namespace baton
