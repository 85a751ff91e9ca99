// Mutations that most formats can use.
#pragma once

#include <string>
#include <string_view>

#include "tests/fuzz/target.h"

namespace baton::fuzz {

// One of libFuzzer's own, which know what the code has compared.
void MutateBytes(std::string& input);

// For a format with offsets, in which nothing may move: mostly it replaces one aligned number.
void MutateInPlace(std::string& input, Random& random);

// Changes, drops or repeats one field at any depth, or takes one from the same place in `other`.
void MutateProtobuf(std::string& message, std::string_view other, Random& random);

}  // namespace baton::fuzz
