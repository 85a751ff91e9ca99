// Operators that combine the elements along some axes.

#include "graph/ops/reduction.h"

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

// (input, axes)
Status Reduce(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const std::bitset reduced, ReducedAxes(node));
  const Shape& input = node.input(0).shape;
  Shape output;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!reduced[axis]) {
      output.push_back(input[axis]);
    } else if (node.attributes<ReduceAttributes>().keep_dims) {
      output.push_back(1);
    }
  }
  node.output().shape = output;
  return CheckLikeOutput(node, 0);
}

Status Softmax(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckMinRank(node, 0, 1));
  const DataType type = node.input(0).type();
  node.output().shape = node.input(0).shape;
  BATON_RETURN_IF_ERROR(CheckPerTensor(node.input(0), "the input"));
  BATON_RETURN_IF_ERROR(CheckPerTensor(node.output(), "the output"));
  return CheckOutputType(node, type == DataType::kFloat32 ? kFloatType : kQuantizedTypes);
}

// (input, axis)
Status Cumsum(const Operands& node) {
  BATON_RETURN_IF_ERROR(NamedAxis(node).status());
  return SameAsInput(node);
}

constexpr TypeSet kReducibleTypes = kRealTypes | kIndexTypes;

constexpr OpDefinition kReductionOps[] = {
    {Op::kCumsum, "CUMSUM", {2}, kFloatType | kIndexTypes, Cumsum, {1}},
    {Op::kLogSoftmax, "LOG_SOFTMAX", {1}, kRealTypes, Softmax},
    {Op::kMean, "MEAN", {2}, kReducibleTypes, Reduce, {1}},
    {Op::kReduceAll, "REDUCE_ALL", {2}, {DataType::kBool}, Reduce, {1}},
    {Op::kReduceAny, "REDUCE_ANY", {2}, {DataType::kBool}, Reduce, {1}},
    {Op::kReduceMax, "REDUCE_MAX", {2}, kReducibleTypes, Reduce, {1}},
    {Op::kReduceMin, "REDUCE_MIN", {2}, kReducibleTypes, Reduce, {1}},
    {Op::kReduceProd, "REDUCE_PROD", {2}, kReducibleTypes, Reduce, {1}},
    {Op::kSoftmax, "SOFTMAX", {1}, kRealTypes, Softmax},
    {Op::kSum, "SUM", {2}, kReducibleTypes, Reduce, {1}},
};

}  // namespace

Result<std::bitset<kMaxRank>> ReducedAxes(const Operands& node) {
  BATON_ASSIGN_OR_RETURN(const Shape axes, ReadIndices(node, 1));
  std::bitset<kMaxRank> reduced;
  // TFLite lets any axis name the one element of a scalar.
  if (node.input(0).rank() == 0) return reduced;
  for (int64_t entry : axes) {
    BATON_ASSIGN_OR_RETURN(const int axis, ResolveAxis(entry, node.input(0).rank()));
    reduced[axis] = true;
  }
  return reduced;
}

bool SumsInOrder(const Operands& node) {
  constexpr int64_t kLongestColumn = 2048;
  const TensorView& x = node.input(0);
  if (node.op() != Op::kSum || x.type() != DataType::kFloat32 || x.rank() == 0) return false;
  return x.shape.back() > 1 && !(*ReducedAxes(node))[x.rank() - 1] &&
         x.elements() <= kLongestColumn * node.output().elements();
}

Result<int> NamedAxis(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckScalar(node, 1, kIndexTypes));
  return ResolveAxis(node.input(1).index(0), node.input(0).rank());
}

std::span<const OpDefinition> ReductionOps() { return kReductionOps; }

}  // namespace baton
