#pragma once

#include <cstddef>
#include <span>

namespace baton::htp {

// The ELF file that is built from hvx/. It is in the library, so that none is installed beside it.
std::span<const std::byte> HexagonProgram();

}  // namespace baton::htp
