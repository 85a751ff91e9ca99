#pragma once

#include <cstdint>

#include "graph/operands.h"

namespace baton {

// An estimate from above of a node's work, in elements read, elements written and multiplications.
// Its shapes must be inferred.
double FoldingWork(const Operands& node);

// Bounds the arithmetic that is done ahead of a run, where nothing can cancel it. A few bytes of a
// file can ask for any amount. What is over the allowance is left for the run.
//
// While one lives, it covers all that its thread folds, and any that is made meanwhile does
// nothing.
class FoldingAllowance {
 public:
  // For a model whose files have this size. Their weights may be rearranged many times over.
  explicit FoldingAllowance(int64_t stored_bytes);
  FoldingAllowance(const FoldingAllowance&) = delete;
  FoldingAllowance& operator=(const FoldingAllowance&) = delete;
  ~FoldingAllowance();

  // Counts one more file.
  static void Extend(int64_t stored_bytes);

  // Whether a node whose shapes are inferred may be computed now. If so, its work is counted.
  static bool Spend(const Operands& node);

 private:
  double work_left_;
};

}  // namespace baton
