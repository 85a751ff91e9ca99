// ONNX Runtime's operators on matrices of few bits, whose rows are quantized in blocks.

#include <vector>

#include "import/idioms/indexing.h"
#include "import/idioms/products.h"
#include "import/idioms/quantizing.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// The numbers of `bits` bits in each byte of a matrix, from the low end.
Value Unpacked(Value bytes, int64_t bits) {
  if (bits == 8) return bytes;
  std::vector<Value> fields;
  for (int64_t shift = 0; shift < 8; shift += bits) {
    fields.push_back(
        Combine(Op::kStablehloAnd, Combine(Op::kRightShift, bytes, shift), (1 << bits) - 1));
  }
  return Reshape(Stack(fields, 2), {Dim(bytes, 0), Dim(bytes, 1) * (8 / bits)});
}

// The real values of a matrix of packed bytes. Zero points are packed too, unless they are floats,
// and by default lie in the middle of the range.
Value DequantizePacked(Call& n, Value bytes, ir::Scales scales) {
  const int64_t bits = n.Int("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) return n.Lacks("weights of ", bits, " bits");
  Value& zero_point = scales.zero_point;
  if (!zero_point) {
    zero_point = Fill(ShapeOf(scales.scale), 1 << (bits - 1), DataType::kUint8);
  } else if (!zero_point.is_float()) {
    zero_point = Slice(Unpacked(zero_point, bits), {{1, 0, Dim(scales.scale, 1)}});
  }
  return DequantizeLinear(Unpacked(bytes, bits), scales);
}

// (input, packed weights, scales, zero points, groups, bias). The weights are [N, K].
Value MatMulNBits(Call& n) {
  n.Ignore({"accuracy_level"});  // It allows less precision than float32, and never needs it.
  const auto rows = [&](Value x) { return x ? Reshape(x, {n.Int("N"), -1}) : x; };
  const Value weights = DequantizePacked(
      n, rows(n.input(1)), {rows(n.input(2)), rows(n.optional(3)), 1, n.Int("block_size")});
  const int64_t depth = n.Int("K");
  return Linear(n.input(0), weights.size(1) == depth ? weights : Slice(weights, {{1, 0, depth}}),
                n.optional(5));
}

// (table, indices, scales, zero points). Only the chosen rows are dequantized.
Value GatherBlockQuantized(Call& n) {
  const Held table = n.held(0);
  if (!table.tensor) return n.Invalid("its table is missing");
  const Value stored = table.tensor;
  if (stored.rank() != 2 || stored.Axis(n.Int("gather_axis", 0)) != 0 ||
      stored.Axis(n.Int("quantize_axis", 1)) != 1) {
    return n.Lacks("this operator except on the rows of a matrix");
  }
  const Value indices = n.input(1);
  const auto chosen = [&](Value matrix) {
    if (!matrix) return matrix;
    if (matrix.type() == DataType::kInt4) matrix = Cast(matrix, DataType::kInt8);
    return Take(matrix, Flat(indices), 0);
  };
  ir::Scales scales = {chosen(n.input(2, 2)), chosen(n.held(3).tensor), 1,
                       n.Int("block_size", 128)};
  Value rows;
  if (stored.type() == DataType::kUint8) {
    rows = DequantizePacked(n, chosen(stored), scales);
  } else {
    n.Ignore({"bits"});  // The type tells.
    if (table.is_uint4 && !scales.zero_point) {
      scales.zero_point = Scalar(n.builder(), -8, DataType::kInt8);
    }
    rows = DequantizeLinear(chosen(stored), scales);
  }
  return Reshape(rows, {ShapeOf(indices), Dim(rows, 1)});
}

constexpr Operator kBlockOperators[] = {
    {"GatherBlockQuantized", GatherBlockQuantized, 1, kMicrosoft},
    {"MatMulNBits", MatMulNBits, 1, kMicrosoft},
};

}  // namespace

std::span<const Operator> BlockOperators() { return kBlockOperators; }

}  // namespace baton::onnx
