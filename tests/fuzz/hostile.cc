#include "tests/fuzz/hostile.h"

#include <limits>

namespace baton::fuzz {

int64_t HostileInteger(int64_t old, Random& random) {
  const auto plus = [](uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); };
  const uint64_t edge = uint64_t{1} << random.Pick({4, 5, 6, 7, 8, 15, 16, 30, 31, 32, 40, 62, 63});
  return random.Pick<int64_t>({0, 1, random.Int(-3, 9), random.Int(0, 70), plus(old, 1),
                               plus(old, -1), plus(old, old), plus(~old, 1),
                               plus(edge, random.Int(-1, 0)), plus(edge, random.Int(-2, 1)),
                               plus(-edge, random.Int(-1, 1))});
}

double HostileReal(double old, Random& random) {
  using Limits = std::numeric_limits<float>;
  if (random.OneIn(2)) return static_cast<double>(HostileInteger(random.Int(0, 9), random));
  return random.Pick({1, 1, -1}) *
         random.Pick<double>({old * 2, old / 2, old * 1000, old / 1000, old + 1, 0.5, 1e-30, 1e30,
                              Limits::denorm_min(), Limits::min(), Limits::max(),
                              Limits::infinity(), Limits::quiet_NaN()});
}

}  // namespace baton::fuzz
