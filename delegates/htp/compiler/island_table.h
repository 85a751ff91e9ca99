#pragma once

#include <vector>

#include "builder/builder.h"
#include "passes/rewrite.h"

namespace baton::htp {

// quantize(real) as one lookup, if `real` is an elementwise function of one dequantized tensor and
// of scalars. Otherwise nothing. The reference kernels fill the table, so it is exact.
ir::Value AsLookup(const ir::Value& real, const ir::Encoding& encoding, Rewriter& rewriter);

// The operands of `real`, which is about to be rounded to multiples of `step`. If it is a sum, a
// product or an extreme, then each that is such a function becomes a dequantized lookup of 16 bits,
// provided that this can move `real` by no more than a quarter of a step.
std::vector<ir::Value> OperandsAsLookups(const ir::Value& real, float step, Rewriter& rewriter);

}  // namespace baton::htp
