// libFuzzer's entry points. It has the main function.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "base/digest.h"
#include "tests/fuzz/target.h"

namespace baton::fuzz {
namespace {

size_t MutateInto(std::span<uint8_t> result, std::span<const uint8_t> input,
                  std::span<const uint8_t> other, unsigned seed) {
  std::string mutated(input.begin(), input.end());
  Random random(seed);
  Mutate(mutated, {reinterpret_cast<const char*>(other.data()), other.size()}, random);
  const size_t size = std::min(mutated.size(), result.size());
  std::copy_n(mutated.begin(), size, result.begin());
  return size;
}

}  // namespace

void Fail(std::string_view what) {
  std::cerr << "FINDING: " << what << "\n";
  std::abort();
}

// NOLINTNEXTLINE(*-reserved-identifier,readability-identifier-naming): the sanitizer calls it.
extern "C" [[gnu::visibility("default")]] const char* __ubsan_default_options() {
  return "print_stacktrace=1";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  Random random(Digest::Of(input).low);
  Try(input, random);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  return MutateInto({data, most}, {data, size}, {}, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size,
                                            uint8_t* result, size_t most, unsigned seed) {
  return MutateInto({result, most}, {first, first_size}, {second, second_size}, seed);
}

}  // namespace baton::fuzz
