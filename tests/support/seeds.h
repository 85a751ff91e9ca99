// The fuzzers start from what the tests load. Where the environment variable BATON_FUZZ_SEEDS names
// a folder, the tests' helpers leave a copy there of each file and graph that they make.
#pragma once

#include <string_view>

namespace baton::test {

bool WantsSeeds();

// In the folder of the fuzzer `target`, unless it is too large to be mutated quickly.
void OfferSeed(std::string_view target, std::string_view bytes);

}  // namespace baton::test
