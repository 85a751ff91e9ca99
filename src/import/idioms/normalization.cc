#include "import/idioms/normalization.h"

#include <span>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/normalization.h"

namespace baton::ir {
namespace {

Value AsFloat32(Value x) { return x ? Cast(x, DataType::kFloat32) : x; }

Value ScaleAndShift(Value x, Value scale, Value bias) {
  if (scale) x = x * Cast(scale, x.type());
  return bias ? x + Cast(bias, x.type()) : x;
}

// With a mean of 0 and a variance of 1 over the axes.
Value Standardized(Value x, std::span<const int64_t> axes, float epsilon) {
  const Value centred = x - Reduce(Op::kMean, x, axes, true);
  const Value variance = Reduce(Op::kMean, Apply(Op::kSquare, centred), axes, true);
  return centred * Apply(Op::kRsqrt, variance + epsilon);
}

// Whether a factor is absent, or has an element for each position along the last `axes` of x.
bool SpansLastAxes(Value factor, Value x, int axes) {
  if (!factor) return true;
  if (!factor.outline() || factor.rank() != axes) return false;
  for (int axis = -axes; axis < 0; ++axis) {
    const int64_t size = factor.size(axis);
    if (x.size(axis) == kOpen ? size <= 1 : size != x.size(axis)) return false;
  }
  return true;
}

}  // namespace

Value BatchNorm(Value x, Value scale, Value bias, Value mean, Value variance, float epsilon) {
  const Value deviation = Apply(Op::kSqrt, AsFloat32(variance) + epsilon);
  const Value multipliers = (scale ? Term(AsFloat32(scale)) : Term(1)) / deviation;
  const Value offsets = (bias ? Term(AsFloat32(bias)) : Term(0)) - AsFloat32(mean) * multipliers;
  return MoveAxis(x.builder().Emit(Op::kBatchNorm, {MoveAxis(x, 1, -1), multipliers, offsets}), -1,
                  1);
}

Value LayerNorm(Value x, Value scale, Value bias, int64_t axis, float epsilon, bool centred) {
  Builder& b = x.builder();
  const int axes = axis == -1 ? 1 : x.rank() - x.Axis(axis);
  if (!SpansLastAxes(scale, x, axes) || !SpansLastAxes(bias, x, axes)) {
    return ScaleAndShift(LayerNorm(x, {}, {}, axis, epsilon, centred), scale, bias);
  }
  const LayerNormAttributes attributes = {epsilon, centred};
  if (axes == 1) return b.Emit(Op::kLayerNorm, {x, AsFloat32(scale), AsFloat32(bias)}, attributes);

  const auto flat = [&](Value factor) { return factor ? Flat(AsFloat32(factor)) : factor; };
  const Value rows = Reshape(x, {Dims(x, 0, axis), -1});
  return ReshapeLike(b.Emit(Op::kLayerNorm, {rows, flat(scale), flat(bias)}, attributes), x);
}

// This and InstanceNorm work channels-last, as the convolutions around them do.
Value GroupNorm(Value x, Value scale, Value bias, int64_t groups, float epsilon) {
  const int64_t channels = x.size(1);
  if (groups < 1 || (channels != kOpen && channels % groups != 0)) {
    return x.builder().Fail(
        InvalidArgument("its channels cannot be divided into ", groups, " groups"));
  }
  if (groups == channels) return InstanceNorm(x, scale, bias, epsilon);
  const Value image = MoveAxis(x, 1, -1);
  const Value pixels = Reduce(Op::kReduceProd, Dims(image, 1, -1), Shape{0}, true);
  const Value grouped = Reshape(image, {Dim(image, 0), pixels, groups, Dim(image, -1) / groups});
  const Value normal = ReshapeLike(Standardized(grouped, Shape{1, 3}.dims(), epsilon), image);
  return MoveAxis(ScaleAndShift(normal, scale, bias), -1, 1);
}

Value InstanceNorm(Value x, Value scale, Value bias, float epsilon) {
  const Value image = MoveAxis(x, 1, -1);
  Shape space;
  for (int axis = 1; axis < image.rank() - 1; ++axis) space.push_back(axis);
  return MoveAxis(ScaleAndShift(Standardized(image, space.dims(), epsilon), scale, bias), -1, 1);
}

Value Softmax(Op op, Value x, int64_t axis) {
  return axis == -1 ? Apply(op, x) : MoveAxis(Apply(op, MoveAxis(x, axis, -1)), -1, axis);
}

Value Variance(Value x, const Shape& axes, bool keep_dims, double correction) {
  const Value squares = Apply(Op::kSquare, x - Reduce(Op::kMean, x, axes, true));
  if (correction == 0) return Reduce(Op::kMean, squares, axes, keep_dims);
  std::vector<Term> sizes;
  for (int64_t axis : axes) sizes.emplace_back(Dim(x, axis));
  const Value count = Reduce(Op::kReduceProd, List(x.builder(), sizes), Shape{0}, false);
  return Reduce(Op::kSum, squares, axes, keep_dims) /
         Maximum(Cast(count, x.type()) - correction, 0);
}

}  // namespace baton::ir
