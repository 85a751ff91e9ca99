// Measures what quantizing loses.
#pragma once

#include <string>
#include <vector>

#include "baton/quantize.h"
#include "inspect/elements.h"
#include "passes/quantization/quantize.h"

namespace baton::quantization {

// The error of one tensor, over any number of runs.
class ErrorSum {
 public:
  // Both are first clamped to `relevant`. Where one has fewer elements, the rest count as 0.
  void Add(const Elements& expected, const Elements& actual, Interval relevant = kEveryNumber);

  QuantizedModel::Loss Named(std::string name) const;

 private:
  double signal_ = 0;
  double noise_ = 0;
  double worst_ = 0;
};

// Finds what each integer layer loses on its own. Its graph is the float graph, with each layer
// added beside its float version and fed from the same inputs.
class LayerProbe {
 public:
  // `quantized` must outlive it.
  LayerProbe(const Graph& floats, const QuantizedGraph& quantized);

  const Graph& graph() const { return graph_; }
  // After a run of that graph.
  void Add(const TensorTable& tensors);

  // The worst first. A node of the file that became several is listed once, with its worst.
  std::vector<QuantizedModel::Loss> Losses() const;

 private:
  const QuantizedGraph& quantized_;
  Graph graph_;
  std::vector<ErrorSum> sums_;  // For each layer.
};

}  // namespace baton::quantization
