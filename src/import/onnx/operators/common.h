// What several families of operators share.
#pragma once

#include <cstdint>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "import/onnx/call.h"

namespace baton::onnx {

inline Value Scalar(ir::Builder& b, const ir::Term& number, DataType type = DataType::kInt64) {
  return number.Lift(b, type);
}

inline Value AsFloat(Value x) { return Cast(x, DataType::kFloat32); }
inline Value AsInt64(Value x) { return Cast(x, DataType::kInt64); }

// The product of some sizes, as a vector of one.
Value Product(Value sizes);
// The axes before `axis` become the rows of a matrix, and the rest its columns.
Value AsMatrix(Value x, int64_t axis);
// Gives a vector the shape that broadcasts along one axis of a tensor of this rank.
Value AlongAxis(Value vector, int axis, int rank);
// Entry `index` of the first axis, without that axis.
Value EntryOf(Value x, int64_t index);
// The axes from `first` on.
Shape AxesFrom(Value x, int first);

// The operators that the quantized ones wrap, on given inputs and with the node's attributes.
Value AveragePoolOf(Call& n, Value x);
Value ConvOf(Call& n, Value x, Value filter, Value bias);
Value GemmOf(Call& n, Value a, Value b, Value c);
Value SoftmaxOf(Call& n, Op op, Value x, int64_t opset);

// x, rounded to 8 bits that span its own range, times the real values of [inputs, outputs] weights.
// The zero point and the bias may be absent.
Value DynamicProduct(Value x, Value weights, Value scale, Value zero_point, Value bias);
// If a Mul ends a dynamically quantized product, the one node for all of that. Otherwise absent.
Value FuseDynamicProduct(Call& n);
// The same for a cast to float32 that ends a dynamically quantized convolution.
Value FuseDynamicConvolution(Call& n);

}  // namespace baton::onnx
