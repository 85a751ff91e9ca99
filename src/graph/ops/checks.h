// The checks that shape rules share.
#pragma once

#include <string_view>

#include "baton/status.h"
#include "graph/operands.h"

namespace baton {

Status CheckRank(const Operands& node, int input, int rank);
Status CheckMinRank(const Operands& node, int input, int rank);
Status CheckShape(const Operands& node, int input, const Shape& shape);

Status CheckType(const Operands& node, int input, TypeSet types);
// That an input has one of `types`, and one element.
Status CheckScalar(const Operands& node, int input, TypeSet types);
Status CheckOutputType(const Operands& node, TypeSet types, int output = 0);

// That a tensor has at most one scale. `role` names it in the error.
Status CheckPerTensor(const TensorView& tensor, std::string_view role);

// That an input has the type of the first output, and that each has at most one scale.
Status CheckLikeOutput(const Operands& node, int input);

// That an input is one element, which can be copied to the first output.
Status CheckFiller(const Operands& node, int input);

Status CheckPositive(Size2D size, std::string_view what);

// The one element of an int32 or int64 input.
Result<int64_t> ReadOneIndex(const Operands& node, int input);

// The elements of an int32 or int64 input that has at most one for each axis.
Result<Shape> ReadIndices(const Operands& node, int input);

// The rule of an operator whose output has the shape and type of its first input.
Status SameAsInput(const Operands& node);

}  // namespace baton
