// Decides whether a backend's results are wrong, or only rounded differently.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "baton/delegate.h"
#include "inspect/diagnosis/trial.h"

namespace baton {

struct Fault {
  // The output that is wrong, if the fault is in one.
  TensorId tensor = kNoTensor;
  // What happened, if it is not a matter of wrong numbers.
  std::string event = {};
  int64_t wrong_numbers = 0;
  // The worst, counting two for a complex element, and in stored units.
  int64_t index = 0;
  double actual = 0;
  double expected = 0;
  double tolerance = 0;
  bool would_recur = true;  // Unlike a lack of memory, say.
};

class Referee {
 public:
  Referee(const Recording& recording, Precision precision, int threads)
      : recording_(recording), precision_(precision), threads_(threads) {}

  // The first fault in the operands that a run of `nodes` left.
  Result<std::optional<Fault>> Judge(const NodeList& nodes, std::span<const TrialTensor> inputs,
                                     std::span<const TrialTensor> outputs) const;

  // What one rounding of a result allows, before any that its operands bring.
  double LeastTolerance(TensorId id) const;

 private:
  const Recording& recording_;
  Precision precision_;
  int threads_;
};

}  // namespace baton
