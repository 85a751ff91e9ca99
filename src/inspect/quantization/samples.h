#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "baton/quantize.h"
#include "graph/shape.h"

namespace baton::quantization {

// Feeds a calibration's samples to the float model, and checks each.
class Samples {
 public:
  // All three must outlive it.
  Samples(const Calibration& calibration, const QuantizeOptions& options, Interpreter& interpreter)
      : calibration_(calibration), options_(options), interpreter_(interpreter) {}

  // Runs the interpreter on the first sample, which settles all shapes.
  Status RunFirst();

  // Calls `use` with each sample in the interpreter's inputs, and its state reset. If there are
  // over `most`, it takes that many, evenly spread.
  Status ForEach(std::string_view stage, int most, const std::function<Status()>& use);

 private:
  Status With(int sample, const std::function<Status()>& use);
  Status CheckInputs();

  const Calibration& calibration_;
  const QuantizeOptions& options_;
  Interpreter& interpreter_;
  std::vector<Shape> shapes_;  // Of the first sample.
};

}  // namespace baton::quantization
