#pragma once

#include <map>
#include <vector>

#include "baton/delegate.h"
#include "inspect/diagnosis/trial.h"

namespace baton {

// Measures how far rounding can move the outputs of some nodes, by running them with a little noise
// on each operand. That covers what no fixed tolerance does: errors that build up through layers,
// sums that cancel, and a FLOOR or an ARG_MAX that sits on an edge.
class Sensitivity {
 public:
  // Runs come in pairs of opposite noise, so that one of each pair crosses any edge that is near.
  static constexpr int kMaxRuns = 8;

  static Result<Sensitivity> Create(const Recording& recording, const NodeList& nodes,
                                    Precision precision, int threads);

  int runs() const { return runs_; }
  void AddRun();

  // For each number of an output, the furthest that a run has moved it, in stored units. That is
  // infinite if it became, or ceased to be, NaN or infinite.
  const std::vector<double>& deviations(TensorId source) const { return deviations_.at(source); }

 private:
  Sensitivity(Trial trial, Precision precision);

  Trial trial_;
  Precision precision_;
  int runs_ = 0;
  // The outputs without noise are this trial's own, so that a fault of its kernels cancels out.
  std::map<TensorId, std::vector<double>> quiet_;
  std::map<TensorId, std::vector<double>> deviations_;
};

// How far apart two numbers are: 0 if they are the same or both NaN, infinite if only one is NaN.
double Distance(double a, double b);

// The largest finite magnitude, in stored units and from the zero point.
double PeakOf(const TensorView& tensor);

}  // namespace baton
