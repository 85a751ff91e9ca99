// ONNX and ExecuTorch keep scales in their quantize and dequantize nodes, and the IR keeps them
// with its tensors. Between the two, integers carry no scale, so arithmetic on them means what the
// file says. The passes then fuse each group of dequantize, operator and quantize into one node.
#pragma once

#include "builder/builder.h"

namespace baton::ir {

// The same bytes with another table, which may be empty.
Value Relabel(Value x, const Quantization& table);

// From float32, to integers without a table.
Value Quantize(Value x, const Encoding& encoding);
// To float32.
Value Dequantize(Value x, const Quantization& table);

}  // namespace baton::ir
