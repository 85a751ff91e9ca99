#include "builder/quantization.h"

#include <utility>

namespace baton::ir {

Value Relabel(Value x, const Quantization& table) {
  if (x.made_by(Op::kBitcast) && x.operand(0).type() == x.type()) x = x.operand(0);
  if (x.info().quantization == table) return x;
  if (!x.info().constant) return x.builder().Emit(Op::kBitcast, {x}, {}, {x.type(), table});
  TensorInfo relabelled = x.info();
  relabelled.quantization = table;
  return x.builder().Add(std::move(relabelled));
}

Value Quantize(Value x, const Encoding& encoding) {
  return Relabel(x.builder().Emit(Op::kQuantize, {x}, {}, encoding), {});
}

Value Dequantize(Value x, const Quantization& table) {
  return x.builder().Emit(Op::kDequantize, {Relabel(x, table)}, {}, {});
}

}  // namespace baton::ir
