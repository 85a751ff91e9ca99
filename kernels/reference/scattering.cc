#include "graph/ops/scattering.h"

#include <algorithm>
#include <functional>

#include "base/errors.h"
#include "kernels/reference/copy.h"
#include "kernels/reference/families.h"
#include "kernels/reference/positions.h"

namespace baton::reference {
namespace {

template <typename T, typename Add = std::plus<T>>
Status AddUpdates(const Operands& node) {
  const TensorView& output = node.output();
  const auto depth = static_cast<int>(node.input(0).shape.back());
  const Positions places(node.input(0), output.shape.dims().first(depth));
  BATON_RETURN_IF_ERROR(places.Check());
  const int64_t row_size = output.shape.Product(depth, output.rank());
  std::ranges::fill(output.values<T>(), T{0});
  for (int64_t i = 0, rows = node.input(1).elements() / row_size; i < rows; ++i) {
    T* sums = output.as<T>() + places[i] * row_size;
    std::transform(sums, sums + row_size, node.input(1).as<T>() + i * row_size, sums, Add());
  }
  return {};
}

// Integers are added as they are stored, and as unsigned, so that they wrap.
Status ScatterNd(const Operands& node) {
  switch (node.output().type()) {
    case DataType::kFloat32:
      return AddUpdates<float>(node);
    case DataType::kBool:
      return AddUpdates<uint8_t, std::logical_or<>>(node);
    case DataType::kInt16:
      return AddUpdates<uint16_t>(node);
    case DataType::kInt32:
      return AddUpdates<uint32_t>(node);
    case DataType::kInt64:
      return AddUpdates<uint64_t>(node);
    default:
      return AddUpdates<uint8_t>(node);
  }
}

Status CheckOrder(const Positions& places, int64_t count) {
  for (int64_t i = 1; i < count; ++i) {
    if (places[i] > places[i - 1]) continue;
    return InvalidArgument("validate_indices is set, and entry ", i, " of the indices ",
                           places[i] == places[i - 1] ? "repeats" : "belongs before", " entry ",
                           i - 1);
  }
  return {};
}

Status SparseToDense(const Operands& node) {
  const TensorView& indices = node.input(0);
  const TensorView& values = node.input(2);
  const TensorView& output = node.output();
  const Positions places(indices, output.shape.dims());
  BATON_RETURN_IF_ERROR(places.Check());
  const int64_t count = indices.rank() > 0 ? indices.shape[0] : 1;
  if (node.attributes<SparseToDenseAttributes>().ordered) {
    BATON_RETURN_IF_ERROR(CheckOrder(places, count));
  }
  Fill(output.shape, &node.input(3), {output});
  WithRunCopier(values, output, 1, [&](auto copy) {
    for (int64_t i = 0; i < count; ++i) copy(values.rank() > 0 ? i : 0, places[i]);
  });
  return {};
}

// By the operator's definition, an index outside the depth turns nothing on.
Status OneHot(const Operands& node) {
  const TensorView& output = node.output();
  const int axis = *ResolveAxis(node.attributes<AxisAttributes>().axis, output.rank());
  const int64_t depth = output.shape[axis];
  const int64_t inner = output.shape.Product(axis + 1, output.rank());
  Fill(output.shape, &node.input(3), {output});
  WithRunCopier(node.input(2), output, 1, [&](auto copy) {
    for (int64_t i = 0, end = node.input(0).elements(); i < end; ++i) {
      const int64_t index = node.input(0).index(i);
      if (index >= 0 && index < depth) copy(0, (i / inner * depth + index) * inner + i % inner);
    }
  });
  return {};
}

// By the operator's definition, an update that would stick out is moved back inside.
Status DynamicUpdateSlice(const Operands& node) {
  const TensorView& update = node.input(1);
  const TensorView& output = node.output();
  Shape start;
  for (int axis = 0; axis < output.rank(); ++axis) {
    const int64_t last = output.shape[axis] - update.shape[axis];
    start.push_back(std::clamp<int64_t>(node.input(2).index(axis), 0, last));
  }
  CopyAll(node.input(0), output);
  Copy(update.shape, {update}, Strided{output}.At(start));
  return {};
}

Status SetDiagonals(const TensorView& diagonals, const TensorView& matrices) {
  Strided place = {matrices};
  place.strides.pop_back();
  ++place.strides.back();
  Copy(diagonals.shape, {diagonals}, place);
  return {};
}

// As in TFLite, the other elements are stored as 0, whatever the zero point.
Status MatrixDiag(const Operands& node) {
  std::fill_n(node.output().data, node.output().bytes(), std::byte{0});
  return SetDiagonals(node.input(0), node.output());
}

Status MatrixSetDiag(const Operands& node) {
  CopyAll(node.input(0), node.output());
  return SetDiagonals(node.input(1), node.output());
}

constexpr Kernel kScatteringKernels[] = {
    {Op::kDynamicUpdateSlice, DynamicUpdateSlice},
    {Op::kMatrixDiag, MatrixDiag},
    {Op::kMatrixSetDiag, MatrixSetDiag},
    {Op::kOneHot, OneHot},
    {Op::kScatterNd, ScatterNd},
    {Op::kSparseToDense, SparseToDense},
};

}  // namespace

std::span<const Kernel> ScatteringKernels() { return kScatteringKernels; }

}  // namespace baton::reference
