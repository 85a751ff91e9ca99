// Operators that resample each channel of a [batch, height, width, channels] image.

#include "graph/ops/image.h"

#include <algorithm>
#include <span>

#include "base/errors.h"
#include "delegates/gpu/common/lowering.h"
#include "delegates/gpu/common/lowering/movement.h"
#include "delegates/gpu/common/lowering/reduction.h"
#include "graph/window.h"
#include "kernels/reference/pixels.h"
#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

// In the order of pool.shader's.
enum class Pooling : int32_t { kLargest, kMean, kRootMeanSquare };

bool CoversAll(const WindowAxis& axis, int64_t source_length) {
  return axis.output == 1 && axis.input == source_length && axis.TapsInside(0).size() == axis.input;
}

Value PoolWholeImage(Builder& b, const Value& x, Pooling pooling) {
  constexpr unsigned kHeightAndWidth = 0b0110;
  if (pooling == Pooling::kLargest) {
    return FoldAxes(b, x, kHeightAndWidth, {Folding::kLargest}).In(x.units);
  }
  const Folding::Term term = pooling == Pooling::kMean ? Folding::kItself : Folding::kSquared;
  const Value mean =
      MeanOf(b, FoldAxes(b, x, kHeightAndWidth, {Folding::kSum, term}), x.shape.Product(1, 3));
  return pooling == Pooling::kMean ? mean : b.Apply(Function::kSqrt, mean);
}

// For each count of elements. A GPU's own division would not round as the CPU's does.
Value MeanMultipliers(Builder& b, int64_t most) {
  return b.Constant({most + 1, 1}, [input = b.node().input(0),
                                    output = b.node().output()](std::span<float> table) {
    for (int64_t count = 1; count < std::ssize(table); ++count) {
      table[count] = reference::MeanMultiplier(input, count, output);
    }
  });
}

Value PoolWindows(Builder& b, const PaddedImage& source, const Window& window, Pooling pooling) {
  const Value& x = source.image;
  Call call = {.shader = "pool",
               .inputs = {x},
               .shape = b.node().output().shape,
               .units = x.units,
               .options = {static_cast<int32_t>(pooling)},
               .arguments = {Ints(x.pixels())}};
  for (int axis : {1, 2}) {
    const WindowAxis& along = axis == 1 ? window.y : window.x;
    call.arguments.push_back(Ints(along.output, along.taps, along.stride, along.pad_before));
    call.arguments.push_back(Ints(x.shape[axis], source.margins.before[axis], along.input));
    call.steps_per_item *= std::min(along.taps, along.input);
  }
  if (pooling != Pooling::kLargest) {
    call.inputs.push_back(MeanMultipliers(b, call.steps_per_item));
    call.units = {Units::Of(b.node().output()).scale};
  }
  return b.Run(call);
}

template <Pooling kPooling>
Status LowerPool(Builder& b) {
  BATON_ASSIGN_OR_RETURN(const PaddedImage source, b.PaddedInput(0));
  const Value& x = source.image;
  const Window window = PoolWindow(b.node());
  // The shader counts positions in 32 bits. Only a border can be wider.
  constexpr int64_t kWidestPadding = 1 << 30;
  if (const int64_t padding = std::max(window.y.pad_before, window.x.pad_before);
      padding > kWidestPadding) {
    return Unimplemented("its padding is ", padding, "; the GPU takes up to ", kWidestPadding);
  }
  const bool is_global = CoversAll(window.y, x.shape[1]) && CoversAll(window.x, x.shape[2]);
  return b.SetOutput(
      is_global ? PoolWholeImage(b, x, kPooling) : PoolWindows(b, source, window, kPooling),
      b.node().attributes<PoolAttributes>().activation);
}

// The host finds the neighbours, since a GPU's rounding could pick others at the edge of a pixel.
Value NeighbourTable(Builder& b, const Shape& from, const Shape& to, bool blends) {
  const auto& resize = b.node().attributes<ResizeAttributes>();
  return b.Constant({to[1] + to[2], 4}, [=](std::span<float> table) {
    float* texel = table.data();
    for (int axis : {1, 2}) {
      const auto nearest = reference::NearestNeighbours(from[axis], to[axis], resize);
      for (int64_t i = 0; i < to[axis]; ++i, texel += 4) {
        const auto [first, second, fraction] =
            reference::BilinearNeighbours(i, from[axis], to[axis], resize);
        texel[0] = static_cast<float>(blends ? first : nearest(i));
        texel[1] = static_cast<float>(second);
        texel[2] = fraction;
      }
    }
  });
}

Status LowerResize(Builder& b) {
  const bool blends = b.node().op() == Op::kResizeBilinear;
  BATON_ASSIGN_OR_RETURN(const Value x, blends ? b.Input(0) : CopiedInput(b));
  const Shape& from = x.shape;
  const Shape& to = b.node().output().shape;
  BATON_RETURN_IF_ERROR(CheckTabulable(std::max(from[1], from[2])));
  return b.SetOutput(b.Run({.shader = "resize",
                            .inputs = {x, NeighbourTable(b, from, to, blends)},
                            .shape = to,
                            .units = blends ? Units() : x.units,
                            .options = {blends ? 1 : 0},
                            .arguments = {Ints(from[0] * from[1], from[1], from[2]),
                                          Ints(to[1], to[2]), Floats(x.units.scale)},
                            .steps_per_item = blends ? 4 : 1}));
}

constexpr Lowering kImageLowerings[] = {
    {Op::kAveragePool2D, kRealTypes, LowerPool<Pooling::kMean>},
    {Op::kL2Pool2D, kFloatType, LowerPool<Pooling::kRootMeanSquare>},
    {Op::kMaxPool2D, kRealTypes, LowerPool<Pooling::kLargest>},
    {Op::kResizeBilinear, kRealTypes, LowerResize},
    {Op::kResizeNearestNeighbor, kMovableTypes, LowerResize},
};

}  // namespace

std::span<const Lowering> ImageLowerings() { return kImageLowerings; }

}  // namespace baton::gpu
