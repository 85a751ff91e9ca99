#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "passes/quantization/observation.h"

namespace baton::quantization {

// The values that one tensor took.
class Tally {
 public:
  // What one holds once it has values, apart from a sum for each channel.
  static constexpr int64_t kBytes = int64_t{128} << 10;

  // They are rows of `channels`.
  void Add(std::span<const float> values, int64_t channels = 1);

  // Its bulk is the range with the least squared error, when that is cut into `steps`.
  Observation Summarize(int steps) const;

 private:
  // A histogram. Its bins are cut by a float's leading bits, so each is at most 3% wide and one
  // pass will do, whatever the range turns out to be.
  std::vector<int64_t> counts_;
  std::vector<double> channel_sums_;
  int64_t rows_ = 0;
  Interval seen_;
};

}  // namespace baton::quantization
