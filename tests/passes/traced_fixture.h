#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gmock/gmock.h>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "builder/quantization.h"
#include "import/transcript.h"
#include "tests/support/random.h"

namespace baton::test {

// A graph as an importer of traced models would write it.
class Traced {
 public:
  explicit Traced(Random& random) : random_(random), transcript_({}, {}) {}

  ir::Builder& builder() { return transcript_.builder(); }
  // With `open_batch`, the graph does not know the first size.
  ir::Value Input(const Shape& shape, bool open_batch = false);
  ir::Value Reals(const Shape& shape, float low = -1, float high = 1);
  // Channels-first, 3x3 and padded. By default the filter is random.
  ir::Value Convolve(ir::Value x, int64_t outputs, ir::Value filter = {}, ir::Value bias = {});

  // Returns what the passes make of the graph. On random inputs, its outputs must be within
  // `tolerance` of those of the graph as it was written.
  Graph Check(const std::vector<ir::Value>& outputs, double tolerance = 1e-4);

 private:
  Random& random_;
  Transcript transcript_;
  std::vector<Shape> shapes_;
};

std::vector<Op> OpsOf(const Graph& graph);

}  // namespace baton::test
