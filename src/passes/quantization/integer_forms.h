// The operators that LiteRT has integer kernels for, and what those kernels require.
#pragma once

#include <optional>

#include "graph/graph.h"
#include "graph/types.h"

namespace baton::quantization {

enum class Scaling {
  // (input, weights, bias), with a scale for each channel of the weights.
  kWeighted,
  // The output has a scale of its own, and is linear in the inputs, their product, or neither.
  kLinear,
  kProduct,
  kCurve,
  // Input and output share a scale, and each result lies between some of the input's elements.
  kBlends,
  // All operands share a scale, and each result is an element of an input.
  kPicks,
  // The results are indices, which depend only on the order of the elements.
  kRanks,
};

struct IntegerForm {
  Op op;
  Scaling scaling;
  TypeSet types = {DataType::kInt8, DataType::kInt16};

  // Otherwise it gains nothing from integers, except to stay among its neighbours'.
  bool computes() const { return scaling != Scaling::kPicks && scaling != Scaling::kRanks; }
};

// Null if the operator has none for any type.
const IntegerForm* FindIntegerForm(Op op);

// The encoding that the operator's output must have, if TFLite prescribes one.
std::optional<Quantization> PrescribedOutput(Op op, DataType type);

}  // namespace baton::quantization
