// Amounts as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace baton {

// As "40 B" or "1.5 MB", in powers of 1,024 as in a dump.
std::string ScaledBytes(int64_t bytes);

// As "3.0 kMAC".
std::string ScaledWork(int64_t multiply_accumulates);

}  // namespace baton
