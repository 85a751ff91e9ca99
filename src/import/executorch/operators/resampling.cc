// Operators that interpolate images.

#include "import/idioms/resampling.h"

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/products.h"

namespace baton::executorch {
namespace {

using ir::Interpolation;
using ir::Resizing;
using MaybeList = std::optional<std::vector<Value>>;

Value Upsample(Value x, const MaybeList& sizes, const MaybeList& factors, const Resizing& how) {
  ir::Builder& b = x.builder();
  if (sizes.has_value() == factors.has_value() || (sizes ? sizes : factors)->size() != 2) {
    return b.Fail(InvalidArgument("it needs either two sizes or two factors"));
  }
  if (sizes) return Resize(x, {2, 3}, ListOfSizes(b, *sizes), {}, how);
  // A factor that is rounded to float32 could give another size.
  const Value scales = Cast(Stack(*factors, 0), DataType::kFloat64);
  const Value scaled = Cast(Cast(Dims(x, 2), DataType::kFloat64) * scales, DataType::kInt64);
  const bool aligned = how.coordinates == Resizing::Coordinates::kAlignCorners;
  return Resize(x, {2, 3}, scaled, aligned ? Value() : Cast(scales, DataType::kFloat32), how);
}

Value UpsampleNearest(Value x, const MaybeList& sizes, const MaybeList& factors) {
  return Upsample(
      x, sizes, factors,
      {.coordinates = Resizing::Coordinates::kAsymmetric, .rounding = Resizing::Rounding::kFloor});
}

Value UpsampleLinearly(Value x, const MaybeList& sizes, bool align_corners,
                       const MaybeList& factors) {
  using enum Resizing::Coordinates;
  return Upsample(x, sizes, factors,
                  {Interpolation::kLinear, align_corners ? kAlignCorners : kHalfPixel});
}

// The filters of PIL, which PyTorch follows when it antialiases. Both take a distance.
Value Tent(Value t) { return Maximum(1 - t, 0); }
Value Keys(Value t) {
  const Value outer = Select(Less(t, 2), (((t - 5) * t + 8) * t - 4) * -0.5, 0);
  return Select(Less(t, 1), (t * 1.5 - 2.5) * t * t + 1, outer);
}

// The [outputs, inputs] weights along one axis. The filter widens as the image shrinks.
Value FilterWeights(Value (*filter)(Value), Value inputs, Value outputs, bool align_corners,
                    std::optional<double> factor) {
  const auto real = [](Value whole) { return Cast(whole, DataType::kFloat32); };
  const Value step = align_corners ? real(inputs - 1) / real(Maximum(outputs - 1, 1))
                     : factor > 0 ? ir::Term(1 / *factor).Lift(inputs.builder(), DataType::kFloat32)
                                  : real(inputs) / real(outputs);
  const Value centres = Unsqueeze((real(Iota(outputs)) + 0.5) * step, {1});
  const Value weights =
      filter(Apply(Op::kAbs, real(Iota(inputs)) + 0.5 - centres) / Maximum(step, 1));
  return weights / Reduce(Op::kSum, weights, Shape{1}, true);
}

template <Value (*kFilter)(Value)>
Value Antialias(Call& call, Value x, const std::vector<Value>& sizes, bool align_corners,
                std::optional<double> height_factor, std::optional<double> width_factor) {
  if (sizes.size() != 2) return call.Fail(InvalidArgument("it needs two sizes"));
  if (!x.is_float()) return call.Fail(Unimplemented("Baton lacks this operator on ", x.type()));
  const Value down = FilterWeights(kFilter, SizeOf(x, 2), sizes[0], align_corners, height_factor);
  const Value across = FilterWeights(kFilter, SizeOf(x, 3), sizes[1], align_corners, width_factor);
  return MatMul(down, Linear(Cast(x, DataType::kFloat32), across, {}));
}

Value SampleGrid(Call& call, Value x, Value grid, int64_t interpolation, int64_t padding,
                 bool align_corners) {
  constexpr Interpolation kInterpolations[] = {Interpolation::kLinear, Interpolation::kNearest,
                                               Interpolation::kCubic};
  constexpr ir::Outside kPaddings[] = {ir::Outside::kZeros, ir::Outside::kBorder,
                                       ir::Outside::kReflection};
  if (interpolation < 0 || interpolation >= std::ssize(kInterpolations) || padding < 0 ||
      padding >= std::ssize(kPaddings)) {
    return call.Fail(InvalidArgument("its modes ", interpolation, " and ", padding,
                                     " are not both among PyTorch's"));
  }
  return GridSample(x, grid, kInterpolations[interpolation], kPaddings[padding], align_corners);
}

constexpr Operator kResamplingOperators[] = {
    Row<Antialias<Keys>>("aten._upsample_bicubic2d_aa.out"),
    Row<Antialias<Tent>>("aten._upsample_bilinear2d_aa.out"),
    Row<SampleGrid>("aten.grid_sampler_2d.out"),
    Row<UpsampleLinearly>("aten.upsample_bilinear2d.vec_out"),
    Row<UpsampleNearest>("aten.upsample_nearest2d.vec_out"),
};

}  // namespace

std::span<const Operator> ResamplingOperators() { return kResamplingOperators; }

}  // namespace baton::executorch
