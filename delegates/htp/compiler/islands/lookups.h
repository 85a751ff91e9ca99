#pragma once

#include "builder/builder.h"
#include "passes/rewrite.h"

namespace baton::htp {

// quantize(real) as one lookup, if `real` is an elementwise function of one dequantized tensor and
// of scalars. Otherwise nothing. The reference kernels fill the table, so it is exact.
ir::Value AsLookup(const ir::Value& real, const ir::Encoding& encoding, Rewriter& rewriter);

// The greatest magnitude that such a function or a constant has. For anything else, infinity.
double PeakOf(const ir::Value& real, Rewriter& rewriter);

}  // namespace baton::htp
