// The operands of an integer node, from those of the float node that it replaces. Each function
// gives nothing if its operand has no such form.
#pragma once

#include "builder/builder.h"

namespace baton {

// Integers of `type`, with one scale, that stand for exactly the numbers of `real`. Widened
// bytes keep their scale, in which a bias still fits, unless they are to fill the type. Then their
// encoding tells a backend how large they can be, which matters where two operands may cancel.
ir::Value IntegerActivations(const ir::Value& real, DataType type, bool fills_type);

// The same for what multiplies activations of `type`. It may have a scale for each index of `axis`.
ir::Value IntegerWeights(const ir::Value& real, DataType type, int axis);

// A constant in the scale of the products of those two.
ir::Value IntegerBias(const ir::Value& real, const ir::Value& input, const ir::Value& weights);

}  // namespace baton
