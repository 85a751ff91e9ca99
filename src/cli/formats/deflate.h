#pragma once

#include <cstddef>
#include <span>

namespace baton::cli {

// An Inflater: whether `deflated` is one raw stream that fills `expanded` exactly.
bool Inflate(std::span<const std::byte> deflated, std::span<std::byte> expanded);

}  // namespace baton::cli
