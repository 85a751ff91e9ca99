#pragma once

#include <optional>
#include <vector>

#include "graph/attributes.h"
#include "graph/operands.h"

namespace baton {

// ADD, SUB, MUL and DIV.
struct ArithmeticAttributes {
  Clamp activation = {};
};

struct LeakyReluAttributes {
  float alpha = 0;
};

struct GeluAttributes {
  bool approximate = false;  // By tanh.
};

struct FakeQuantAttributes {
  float min = 0;
  float max = 0;
  int bits = 0;
  bool narrow_range = false;  // Leaves out the least value.
};

struct BucketizeAttributes {
  std::vector<float> boundaries = {};
};

inline constexpr Clamp kRelu0To1Bounds = {.min = 0, .max = 1};

// Those of an operator that only clamps.
std::optional<Clamp> ReluBounds(Op op);

inline constexpr TypeSet kHalfTypes = {DataType::kFloat16, DataType::kBfloat16};
inline constexpr TypeSet kComplexTypes = {DataType::kComplex64, DataType::kComplex128};
// The types whose every value an int64 holds, except bool and int4.
inline constexpr TypeSet kWholeTypes =
    kQuantizedTypes | kIndexTypes | TypeSet{DataType::kUint16, DataType::kUint32};

// Whether a node's inputs are bools, or integers that stand for themselves. Arithmetic on those is
// exact and wraps, where that on quantized numbers rounds and saturates.
bool HasPlainIntegers(const Operands& node);

}  // namespace baton
