#include "inspect/amounts.h"

#include <span>

#include "base/ascii.h"

namespace baton {
namespace {

// `units` go up by `ratio`.
std::string Scaled(int64_t count, double ratio, std::span<const char* const, 4> units) {
  auto value = static_cast<double>(count);
  size_t unit = 0;
  for (; value >= ratio && unit + 1 < units.size(); ++unit) value /= ratio;
  return Formatted("%.*f%s", unit == 0 ? 0 : 1, value, units[unit]);
}

}  // namespace

std::string ScaledBytes(int64_t bytes) {
  constexpr const char* kUnits[] = {" B", " kB", " MB", " GB"};
  return Scaled(bytes, 1024, kUnits);
}

std::string ScaledWork(int64_t multiply_accumulates) {
  constexpr const char* kUnits[] = {" MAC", " kMAC", " MMAC", " GMAC"};
  return Scaled(multiply_accumulates, 1000, kUnits);
}

}  // namespace baton
