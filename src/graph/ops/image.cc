// Operators that resample each channel of a [batch, height, width, channels] image.

#include "graph/ops/image.h"

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"
#include "graph/window.h"

namespace baton {
namespace {

Status CheckBorder(const Operands& node) {
  const auto& pool = node.attributes<PoolAttributes>();
  if (pool.border == Border()) return {};
  if (node.op() == Op::kMaxPoolWithArgmax2D || node.op() == Op::kMaxUnpool2D) {
    return Unimplemented("Baton lacks a border on this operator");
  }
  if (pool.padding != Padding::kValid)
    return InvalidArgument("it has both SAME padding and a border");
  for (const auto [height, width] : {pool.border.before, pool.border.after}) {
    if (height >= 0 && width >= 0 && height < pool.window.height && width < pool.window.width) {
      continue;
    }
    return InvalidArgument("the padding is ", height, "x", width,
                           ", but must be at least 0 and narrower than the window, which is ",
                           pool.window.height, "x", pool.window.width);
  }
  return {};
}

Status CheckPool(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 4));
  const auto& pool = node.attributes<PoolAttributes>();
  BATON_RETURN_IF_ERROR(CheckPositive(pool.window, "window"));
  BATON_RETURN_IF_ERROR(CheckPositive(pool.stride, "stride"));
  return CheckBorder(node);
}

Status Pool(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckPool(node));
  const Shape& input = node.input(0).shape;
  const Window window = PoolWindow(node);
  node.output().shape = {input[0], window.y.output, window.x.output, input[3]};
  return CheckLikeOutput(node, 0);
}

// The second output has the tap of its window that each maximum came from, as a float.
Status PoolWithArgmax(const Operands& node) {
  BATON_RETURN_IF_ERROR(Pool(node));
  node.output(1).shape = node.output().shape;
  return CheckOutputType(node, kFloatType, 1);
}

// (maxima, their taps)
Status Unpool(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckPool(node));
  const Shape& input = node.input(0).shape;
  BATON_RETURN_IF_ERROR(CheckType(node, 1, kFloatType));
  BATON_RETURN_IF_ERROR(CheckShape(node, 1, input));
  const auto& pool = node.attributes<PoolAttributes>();
  if (pool.activation != Clamp()) {
    return Unimplemented("Baton lacks a fused activation on this operator");
  }
  node.output().shape = {input[0], input[1] * pool.window.height, input[2] * pool.window.width,
                         input[3]};
  return CheckLikeOutput(node, 0);
}

// (image, [height, width])
Status Resize(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 4));
  BATON_ASSIGN_OR_RETURN(const Shape size, ReadIndices(node, 1));
  const Shape& input = node.input(0).shape;
  if (size.rank() != 2 || size[0] <= 0 || size[1] <= 0) {
    return InvalidArgument("the new size is ", size, ", but must be a positive height and width");
  }
  if (input[1] == 0 || input[2] == 0) return InvalidArgument("the image ", input, " has no pixels");
  const auto& resize = node.attributes<ResizeAttributes>();
  if (node.op() == Op::kResizeBilinear && resize.align_corners && resize.half_pixel_centers) {
    return InvalidArgument("align_corners and half_pixel_centers cannot both be set");
  }
  node.output().shape = {input[0], size[0], size[1], input[3]};
  return CheckLikeOutput(node, 0);
}

constexpr OpDefinition kImageOps[] = {
    {Op::kAveragePool2D, "AVERAGE_POOL_2D", {1}, kRealTypes, Pool},
    {Op::kL2Pool2D, "L2_POOL_2D", {1}, kFloatType, Pool},
    {Op::kMaxPool2D, "MAX_POOL_2D", {1}, kRealTypes, Pool},
    {Op::kMaxPoolWithArgmax2D, "MAX_POOL_WITH_ARGMAX_2D", {1}, kFloatType, PoolWithArgmax, {}, {2}},
    {Op::kMaxUnpool2D, "MAX_UNPOOL_2D", {2}, kFloatType, Unpool},
    {Op::kResizeBilinear, "RESIZE_BILINEAR", {2}, kRealTypes, Resize, {1}},
    {Op::kResizeNearestNeighbor, "RESIZE_NEAREST_NEIGHBOR", {2}, kNumberTypes, Resize, {1}},
};

}  // namespace

std::span<const OpDefinition> ImageOps() { return kImageOps; }

}  // namespace baton
