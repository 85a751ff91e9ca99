// What the compiler calls by itself, and would otherwise find in libc and in its runtime library.
#include "delegates/htp/executor/freestanding.h"

namespace baton::htp::hvx {
namespace {

// Copies stand for a DMA engine's work, and QEMU takes far longer to store a vector than as many
// bytes in these.
using Word [[gnu::may_alias]] = uint64_t;

size_t OffsetInWord(const uint8_t* address) {
  return reinterpret_cast<uintptr_t>(address) % sizeof(Word);
}

// From any address, by way of the aligned words that hold its bytes.
Word LoadWord(const uint8_t* from) {
  const auto* words = reinterpret_cast<const Word*>(__builtin_align_down(from, sizeof(Word)));
  const size_t bits = 8 * OffsetInWord(from);
  return bits == 0 ? words[0] : words[0] >> bits | words[1] << (64 - bits);
}

// Writes a run from its start on. Each function gives what belongs at an offset in it.
template <typename ByteAt, typename WordAt>
void WriteRun(uint8_t* run, size_t size, ByteAt byte_at, WordAt word_at) {
  size_t at = 0;
  for (; at < size && OffsetInWord(run + at) != 0; ++at) run[at] = byte_at(at);
  for (; at + sizeof(Word) <= size; at += sizeof(Word)) {
    *reinterpret_cast<Word*>(run + at) = word_at(at);
  }
  for (; at < size; ++at) run[at] = byte_at(at);
}

template <typename Unsigned>
Unsigned Quotient(Unsigned dividend, Unsigned divisor) {
  if (divisor == 0 || dividend < divisor) return 0;
  Unsigned quotient = 0;
  for (int bit = __builtin_clzg(divisor) - __builtin_clzg(dividend); bit >= 0; --bit) {
    const bool fits = dividend >= divisor << bit;
    if (fits) dividend -= divisor << bit;
    quotient = quotient << 1 | Unsigned{fits};
  }
  return quotient;
}

// In two's complement, so that the least integer needs no care.
template <typename Unsigned, typename Signed>
Unsigned SignedQuotient(Signed dividend, Signed divisor) {
  const auto negate_if = [](bool negative, Unsigned x) { return negative ? -x : x; };
  return negate_if((dividend < 0) != (divisor < 0),
                   Quotient(negate_if(dividend < 0, dividend), negate_if(divisor < 0, divisor)));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the compiler chooses these names.
extern "C" {

void* memmove(void* to, const void* from, size_t size) {
  auto* target = static_cast<uint8_t*>(to);
  const auto* source = static_cast<const uint8_t*>(from);
  if (source < target && target < source + size) {
    while (size-- > 0) target[size] = source[size];
    return to;
  }
  WriteRun(
      target, size, [=](size_t at) { return source[at]; },
      [=](size_t at) { return LoadWord(source + at); });
  return to;
}

[[gnu::alias("memmove")]] void* memcpy(void* to, const void* from, size_t size);
[[gnu::alias("memmove")]] void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(
    void* to, const void* from, size_t size);

void* memset(void* to, int value, size_t size) {
  const auto byte = static_cast<uint8_t>(value);
  WriteRun(
      static_cast<uint8_t*>(to), size, [=](size_t /*at*/) { return byte; },
      [=](size_t /*at*/) { return byte * 0x0101010101010101U; });
  return to;
}

// Hexagon has no instruction that divides.
uint32_t __hexagon_udivsi3(uint32_t a, uint32_t b) { return Quotient(a, b); }
uint64_t __hexagon_udivdi3(uint64_t a, uint64_t b) { return Quotient(a, b); }
uint32_t __hexagon_umodsi3(uint32_t a, uint32_t b) { return a - Quotient(a, b) * b; }
uint64_t __hexagon_umoddi3(uint64_t a, uint64_t b) { return a - Quotient(a, b) * b; }
int32_t __hexagon_divsi3(int32_t a, int32_t b) { return SignedQuotient<uint32_t>(a, b); }
int64_t __hexagon_divdi3(int64_t a, int64_t b) { return SignedQuotient<uint64_t>(a, b); }
int32_t __hexagon_modsi3(int32_t a, int32_t b) { return a - SignedQuotient<uint32_t>(a, b) * b; }
int64_t __hexagon_moddi3(int64_t a, int64_t b) { return a - SignedQuotient<uint64_t>(a, b) * b; }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace baton::htp::hvx
