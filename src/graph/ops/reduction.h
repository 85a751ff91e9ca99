#pragma once

#include <bitset>

#include "baton/status.h"
#include "graph/operands.h"

namespace baton {

struct ReduceAttributes {
  bool keep_dims = false;
};

struct SoftmaxAttributes {
  float beta = 1;
};

struct CumsumAttributes {
  bool exclusive = false;  // Each sum leaves out its own element.
  bool reverse = false;
};

// The axes of input 0 that input 1 lists.
Result<std::bitset<kMaxRank>> ReducedAxes(const Operands& node);

// Whether it is a float32 SUM down columns of moderate length. Those are added in order and in
// float32, as ONNX Runtime and NumPy add them. Other orders are more accurate, but a model that
// subtracts two such sums, as for a variance, would then stray from what its authors saw.
bool SumsInOrder(const Operands& node);

// The axis of input 0 that the one element of input 1 names.
Result<int> NamedAxis(const Operands& node);

}  // namespace baton
