// What is known of a tensor's shape before the sizes of a graph's inputs are.
#pragma once

#include <optional>

#include "graph/graph.h"
#include "graph/types.h"

namespace baton::ir {

// A dimension that may differ from one run to the next.
inline constexpr int64_t kOpen = -1;

// Without a value, not even the rank is known.
using Outline = std::optional<Shape>;

inline Outline OfRank(int rank) { return Shape::Filled(rank, kOpen); }
bool IsFixed(const Outline& outline);

// With 1 for each open dimension.
Shape Smallest(Shape outline);

// Of a constant, a variable or an input. An input without limits may be resized to anything.
Outline DeclaredOutline(const TensorInfo& tensor);
// The declaration of an input that may have any shape with this outline.
void Declare(const Outline& outline, TensorInfo& input);

// Whether each element of the output follows from the same element of the only input.
bool IsUnary(Op op);
// The same for several inputs that are broadcast to each other.
bool IsBroadcasting(Op op);
bool IsComparison(Op op);
// SUM, MEAN or a REDUCE_*.
bool IsReduction(Op op);

}  // namespace baton::ir
