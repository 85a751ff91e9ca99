#include "tests/support/random.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <gtest/gtest.h>

#include "base/text.h"

namespace baton::test {

// SplitMix64, whose streams are unrelated even for consecutive seeds.
uint64_t Random::Next() {
  uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

int Random::Int(int64_t low, int64_t high) {
  return static_cast<int>(low + static_cast<int64_t>(Next() % (high - low + 1)));
}

float Random::Real(float low, float high) {
  return low + (high - low) * static_cast<float>(Next() >> 40) * 0x1p-24F;
}

void Random::Fill(std::span<std::byte> bytes) {
  std::byte* to = bytes.data();
  for (int64_t left = std::ssize(bytes); left > 0; left -= sizeof(uint64_t)) {
    const uint64_t bits = Next();
    const size_t count = std::min<size_t>(left, sizeof(bits));
    std::memcpy(to, &bits, count);
    to += count;
  }
}

void Random::Fill(std::span<float> reals, float limit) {
  float* const end = reals.data() + reals.size();
  for (float* real = reals.data(); real != end; ++real) *real = Real(-limit, limit);
}

void ForEachSeed(int seeds, const std::function<void(Random&)>& body) {
  const char* sweep = std::getenv("BATON_TEST_SWEEP");
  const int64_t times = sweep != nullptr ? std::strtol(sweep, nullptr, 10) : 1;
  ASSERT_GT(times, 0) << "BATON_TEST_SWEEP must be a positive number";
  for (int seed = 0; seed < seeds * times && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(Text("seed ", seed));
    Random random(seed);
    body(random);
  }
}

}  // namespace baton::test
