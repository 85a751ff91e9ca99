// Products of matrices.

#include "import/idioms/products.h"

#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

Value Scaled(Value x, float factor) {
  if (factor == 1 || x.is_float()) return x * factor;
  return Cast(Cast(x, DataType::kFloat64) * factor, x.type());
}

// With its last two axes swapped if the attribute says so. A vector stays as it is.
Value TransposedIf(Call& n, std::string_view attribute, Value x) {
  return n.Flag(attribute) && x.rank() > 1 ? MoveAxis(x, -1, -2) : x;
}

Value Gemm(Call& n) {
  return GemmOf(n, n.opset() < 29 ? n.input(0, 2) : n.input(0), n.input(1, 2), n.optional(2));
}

Value FusedMatMul(Call& n) {
  if (n.Flag("transBatchA") || n.Flag("transBatchB")) return n.Lacks("transposed batches");
  return Scaled(
      MatMul(TransposedIf(n, "transA", n.input(0)), TransposedIf(n, "transB", n.input(1))),
      n.Float("alpha", 1));
}

constexpr Operator kProductOperators[] = {
    {"Einsum", [](Call& n) { return Einsum(n.String("equation"), n.inputs()); }},
    {"FusedMatMul", FusedMatMul, 1, kMicrosoft},
    {"Gemm", Gemm},
    {"MatMul", [](Call& n) { return MatMul(n.input(0), n.input(1)); }},
};

}  // namespace

Value GemmOf(Call& n, Value a, Value b, Value c) {
  a = TransposedIf(n, "transA", a);
  if (!n.Flag("transB")) b = Transpose(b, {1, 0});
  const float alpha = n.Float("alpha", 1);
  const float beta = n.Float("beta", 1);
  const Value bias = c && beta != 0 ? Scaled(c, beta) : Value();
  if (alpha == 1) return Linear(a, b, bias);
  const Value product = Scaled(Linear(a, b, {}), alpha);
  return bias ? product + bias : product;
}

std::span<const Operator> ProductOperators() { return kProductOperators; }

}  // namespace baton::onnx
