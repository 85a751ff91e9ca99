#include "inspect/quantization/tally.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace baton::quantization {
namespace {

// What is left is the sign, the exponent and five bits of the fraction.
constexpr int kDroppedBits = 18;
constexpr size_t kBinsPerSign = size_t{1} << (31 - kDroppedBits);
static_assert(2 * kBinsPerSign * sizeof(int64_t) == Tally::kBytes);

float UpperEdge(size_t bin) {
  return std::bit_cast<float>(static_cast<uint32_t>(bin + 1) << kDroppedBits);
}

// The best magnitude at which to clip the values of one sign, of which `most` is the largest.
// Rounding adds a squared error of `noise` times the square of the whole range's width.
float BestEnd(std::span<const int64_t> counts, float most, double other_end, double noise) {
  const auto rounding = [&](double end) { return noise * (end + other_end) * (end + other_end); };
  float best = most;
  double least_error = rounding(most);
  // Of the values beyond the end that is being tried.
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (size_t bin = std::bit_cast<uint32_t>(most) >> kDroppedBits; bin > 0; --bin) {
    const double value = std::min(UpperEdge(bin), most);
    count += static_cast<double>(counts[bin]);
    sum += static_cast<double>(counts[bin]) * value;
    squares += static_cast<double>(counts[bin]) * value * value;
    const double end = UpperEdge(bin - 1);
    const double error = rounding(end) + squares - 2 * end * sum + count * end * end;
    if (error < least_error) {
      least_error = error;
      best = static_cast<float>(end);
    }
  }
  return best;
}

}  // namespace

void Tally::Add(std::span<const float> values, int64_t channels) {
  counts_.resize(2 * kBinsPerSign);
  Interval seen = seen_;
  for (float value : values) {
    ++counts_[std::bit_cast<uint32_t>(value) >> kDroppedBits];
    seen = std::isnan(value) ? kEveryNumber : Hull(seen, {value, value});
  }
  seen_ = seen;

  channel_sums_.resize(channels);
  for (int64_t first = 0; first < std::ssize(values); first += channels, ++rows_) {
    for (int64_t c = 0; c < channels; ++c) channel_sums_[c] += values[first + c];
  }
}

Observation Tally::Summarize(int steps) const {
  if (rows_ == 0 || !std::isfinite(seen_.magnitude())) return {seen_, seen_};
  const std::span positive = std::span(counts_).first(kBinsPerSign);
  const std::span negative = std::span(counts_).last(kBinsPerSign);
  // Zeros are exact. Any other value is off by up to half a step, and evenly so.
  const int64_t rounded =
      std::accumulate(counts_.begin(), counts_.end(), int64_t{0}) - positive[0] - negative[0];
  const double noise = static_cast<double>(rounded) / (12.0 * steps * steps);
  const float max = BestEnd(positive, seen_.max, -seen_.min, noise);
  Observation observation = {seen_, {-BestEnd(negative, std::abs(seen_.min), max, noise), max}};
  for (double sum : channel_sums_) observation.means.push_back(static_cast<float>(sum / rows_));
  return observation;
}

}  // namespace baton::quantization
