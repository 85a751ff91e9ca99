#include "graph/ops/checks.h"

#include "base/errors.h"

namespace baton {

Status CheckRank(const Operands& node, int input, int rank) {
  const TensorView& tensor = node.input(input);
  if (tensor.rank() == rank) return {};
  return InvalidArgument("input ", input, " is ", tensor.shape, ", but must have rank ", rank);
}

Status CheckMinRank(const Operands& node, int input, int rank) {
  const TensorView& tensor = node.input(input);
  if (tensor.rank() >= rank) return {};
  return InvalidArgument("input ", input, " is ", tensor.shape, ", but must have rank ", rank,
                         " or more");
}

Status CheckShape(const Operands& node, int input, const Shape& shape) {
  const TensorView& tensor = node.input(input);
  if (tensor.shape == shape) return {};
  return InvalidArgument("input ", input, " is ", tensor.shape, ", but must be ", shape);
}

Status CheckType(const Operands& node, int input, TypeSet types) {
  const DataType type = node.input(input).type();
  if (types.contains(type)) return {};
  return Unimplemented("input ", input, " is ", type, ", where Baton takes ", types);
}

Status CheckScalar(const Operands& node, int input, TypeSet types) {
  const TensorView& tensor = node.input(input);
  if (tensor.elements() == 1) return CheckType(node, input, types);
  return InvalidArgument("input ", input, " is ", tensor.shape, ", but must have one element");
}

Status CheckOutputType(const Operands& node, TypeSet types, int output) {
  const DataType type = node.output(output).type();
  if (types.contains(type)) return {};
  return Unimplemented("output ", output, " is ", type, ", where Baton gives ", types);
}

Status CheckPerTensor(const TensorView& tensor, std::string_view role) {
  if (!tensor.quantization().per_channel()) return {};
  return Unimplemented(role, " has a scale for each channel, where Baton takes one for the tensor");
}

Status CheckLikeOutput(const Operands& node, int input) {
  const TensorView& tensor = node.input(input);
  if (tensor.type() != node.output().type()) {
    return InvalidArgument("input ", input, " is ", tensor.type(), " but the output is ",
                           node.output().type(), "; they must have the same type");
  }
  BATON_RETURN_IF_ERROR(CheckPerTensor(tensor, "an input"));
  return CheckPerTensor(node.output(), "the output");
}

Status CheckFiller(const Operands& node, int input) {
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, input));
  return CheckScalar(node, input, {node.output().type()});
}

Status CheckPositive(Size2D size, std::string_view what) {
  if (size.height > 0 && size.width > 0) return {};
  return InvalidArgument("the ", what, " is ", size.height, "x", size.width,
                         ", but must be positive");
}

Result<int64_t> ReadOneIndex(const Operands& node, int input) {
  BATON_RETURN_IF_ERROR(CheckScalar(node, input, kIndexTypes));
  return node.input(input).index(0);
}

Result<Shape> ReadIndices(const Operands& node, int input) {
  BATON_RETURN_IF_ERROR(CheckType(node, input, kIndexTypes));
  const TensorView& tensor = node.input(input);
  if (tensor.elements() > kMaxRank) {
    return ResourceExhausted("input ", input, " lists ", tensor.elements(),
                             " axes, over the limit of ", kMaxRank);
  }
  Shape indices;
  for (int64_t i = 0; i < tensor.elements(); ++i) indices.push_back(tensor.index(i));
  return indices;
}

Status SameAsInput(const Operands& node) {
  node.output().shape = node.input(0).shape;
  return CheckLikeOutput(node, 0);
}

}  // namespace baton
