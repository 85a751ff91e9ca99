// What each file in targets/ defines. main.cc hands the two to libFuzzer.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "tests/support/random.h"

namespace baton::fuzz {

using test::Random;

// Uses `input` as an app or the command would. `random` follows from the input alone.
void Try(std::span<const std::byte> input, Random& random);

// Changes `input` in a way that suits its format. `other` is another input, or empty.
void Mutate(std::string& input, std::string_view other, Random& random);

// Ends the process, as a sanitizer's finding does.
[[noreturn]] void Fail(std::string_view what);

}  // namespace baton::fuzz
