// Products of matrices.

#include "import/idioms/products.h"

#include <utility>

#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

// The three operators by which dynamic quantization rounds a layer's input.
struct Rounding {
  std::string_view choose;
  std::string_view quantize;
  std::string_view dequantize;
  bool one_scale;
};

constexpr Rounding kRoundings[] = {
    {"quantized_decomposed.choose_qparams.Tensor_out",
     "quantized_decomposed.quantize_per_tensor.Tensor_out",
     "quantized_decomposed.dequantize_per_tensor.Tensor_out", true},
    {"quantized_decomposed.choose_qparams_per_token_asymmetric.out",
     "quantized_decomposed.quantize_per_token.out", "quantized_decomposed.dequantize_per_token.out",
     false},
};

// A layer that takes more than a matrix has a view before it, which keeps the rows.
std::pair<Call, int> BeforeViews(const Call& call, int argument) {
  constexpr std::string_view kViews[] = {kStaticView, kDynamicView, "aten.view_copy.out"};
  for (std::string_view name : kViews) {
    const std::optional<Call> view = SourceOf(call, argument, name);
    const auto row = [](const Shape& shape) { return shape.rank() > 0 ? shape.back() : 0; };
    if (view && row(view->DeclaredShape(0)) == row(call.DeclaredShape(argument))) return {*view, 0};
  }
  return {call, argument};
}

// Whether the calls round a tensor to all 256 steps of its own range, and no more.
bool RoundsToBytes(Call& choose, Call& quantize, Call& dequantize, bool states_range) {
  const auto operand = [](const Call& call, int i) { return call.step().arguments[i].tensor; };
  const auto range = [](Call& call, int i) {
    return std::pair(call.Get<int64_t>(i), call.Get<int64_t>(i + 1));
  };
  const std::vector<TensorId>& chosen = choose.step().outputs;
  const auto [least, most] = range(quantize, 3);
  return operand(choose, 0) == operand(quantize, 0) &&
         chosen == std::vector{operand(quantize, 1), operand(quantize, 2)} &&
         chosen == std::vector{operand(dequantize, 1), operand(dequantize, 2)} &&
         most - least == UINT8_MAX &&
         (states_range ? range(choose, 1) == std::pair(least, most) : least == INT8_MIN);
}

// A linear layer on one of the call's arguments. The IR's hybrid one rounds its own input.
Value Connect(Call& call, int argument, Value weights, Value bias) {
  const auto x = call.Get<Value>(argument);
  if (!weights.is_constant() || !weights.made_by(Op::kDequantize) || weights.rank() != 2 ||
      !kByteTypes.contains(weights.operand(0).type())) {
    return Linear(x, weights, bias);
  }
  const auto [reader, operand] = BeforeViews(call, argument);
  for (const Rounding& rounding : kRoundings) {
    std::optional<Call> dequantize = SourceOf(reader, operand, rounding.dequantize);
    std::optional<Call> quantize =
        dequantize ? SourceOf(*dequantize, 0, rounding.quantize) : std::nullopt;
    std::optional<Call> choose = quantize ? SourceOf(*quantize, 1, rounding.choose) : std::nullopt;
    if (!choose || !RoundsToBytes(*choose, *quantize, *dequantize, rounding.one_scale)) continue;
    call.builder().set_origins(
        {call.index(), choose->index(), quantize->index(), dequantize->index()});
    const Value rows = ir::Reshape(quantize->Get<Value>(0), {-1, Dim(weights, 1)});
    const Value result = LinearOnRoundedInput(rows, weights.operand(0), bias, rounding.one_scale);
    return x.rank() == 2 ? result : ir::Reshape(result, {Dims(x, 0, -1), Dim(weights, 0)});
  }
  return Linear(x, weights, bias);
}

Value LinearLayer(Call& call, Value /*x*/, Value weights, MaybeValue bias) {
  return Connect(call, 0, weights, OrAbsent(bias));
}

Value Mm(Call& call, Value x, Transposed y) {
  return y.is_constant() ? Connect(call, 0, y, {}) : MatMul(x, call.Get<Value>(1));
}

Value Addmm(Call& call, Promoted bias, Value /*x*/, Transposed weights, Promoted beta,
            Promoted alpha) {
  // With a beta of 0, not even a NaN in the bias comes through.
  const Value addend = beta.Scalar() == 0 ? Value() : bias * beta;
  if (alpha.Scalar() == 1) return Connect(call, 1, weights, addend);
  const Value product = Connect(call, 1, weights, {}) * alpha;
  return addend ? product + addend : product;
}

constexpr Operator kProductOperators[] = {
    Row<Addmm>("aten.addmm.out"),
    Row<ir::MatMul>("aten.bmm.out"),
    Row<LinearLayer>("aten.linear.out"),
    Row<Mm>("aten.mm.out"),
};

}  // namespace

std::span<const Operator> ProductOperators() { return kProductOperators; }

}  // namespace baton::executorch
