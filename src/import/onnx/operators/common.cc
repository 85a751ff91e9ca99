#include "import/onnx/operators/common.h"

namespace baton::onnx {

Value Product(Value sizes) { return Reduce(Op::kReduceProd, sizes, Shape{0}, true); }

Value AsMatrix(Value x, int64_t axis) {
  const Value rows = Product(Dims(x, 0, axis));
  const Value columns = Product(Dims(x, axis));
  // Constant sizes let the passes see through the reshape, whatever the batch.
  if (columns.Scalar() > 0) return Reshape(x, {-1, columns});
  return Reshape(x, {rows, columns});
}

Value AlongAxis(Value vector, int axis, int rank) {
  if (axis >= rank - 1) return Flat(vector);
  Shape sizes = Shape::Filled(rank - axis, 1);
  sizes[0] = -1;
  return Reshape(vector, vector.builder().Indices(sizes));
}

Value EntryOf(Value x, int64_t index) { return Gather(x, Scalar(x.builder(), index), 0); }

Shape AxesFrom(Value x, int first) {
  Shape axes;
  for (int axis = first; axis < x.rank(); ++axis) axes.push_back(axis);
  return axes;
}

}  // namespace baton::onnx
