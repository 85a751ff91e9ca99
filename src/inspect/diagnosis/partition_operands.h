#pragma once

#include <vector>

#include "inspect/diagnosis/trial.h"
#include "runtime/delegation/partition_step.h"

namespace baton {

// A partition's operands in memory of their own, so that it can run outside its interpreter's
// arena.
struct PartitionOperands {
  static Result<PartitionOperands> Copy(const Recording& recording, const PartitionStep& partition);

  // Makes the inputs other data of the same kind. Plain integers stay, since they may be indices.
  void Shuffle() const;
  Status RunOn(PartitionStep& partition) const;

  std::vector<TrialTensor> inputs = {};
  std::vector<TrialTensor> outputs = {};
  std::vector<Buffer> memory = {};
};

}  // namespace baton
