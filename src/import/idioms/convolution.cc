#include "graph/ops/convolution.h"

#include <array>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/lists.h"
#include "builder/movement.h"
#include "builder/quantization.h"
#include "graph/ops/convolution_nd.h"
#include "import/idioms/sliding.h"
#include "import/idioms/windows.h"

namespace baton::ir {
namespace {

// Each group of a volume takes a node of its own.
constexpr int64_t kMaxVolumeGroups = 4096;

// Gives x and the filter one rank, and checks that the groups divide the filter's first axis.
bool CheckFilter(Value x, Value filter, int64_t groups) {
  Builder& b = x.builder();
  if (!x.outline()) b.Assume(x, OfRank(filter.rank()));
  b.Assume(filter, OfRank(x.rank()));
  if (!x.is_float() || filter.type() != x.type()) {
    b.Fail(Unimplemented("its input is ", x.type(), " and its filter ", filter.type(),
                         ", but they must have one type of float"));
  }
  if (groups < 1 || groups > kMaxDimension ||
      (filter.size(0) != kOpen && filter.size(0) % groups != 0)) {
    b.Fail(InvalidArgument("its filter cannot be divided into ", groups, " groups"));
  }
  return b.ok();
}

// The filter of a sequence, as that of an image of height 1.
Value FilterForImage(Value filter) { return filter.rank() == 3 ? Unsqueeze(filter, {2}) : filter; }

Attributes ConvolutionAttributes(Padding padding, const Windows& windows, int64_t channels = 0) {
  if (windows.strides.rank() == 2) {
    return ConvAttributes{
        padding, AsSize2D(windows.strides), AsSize2D(windows.dilations), {}, channels};
  }
  const auto triple = [](const Shape& list) {
    return std::array{static_cast<int>(list[0]), static_cast<int>(list[1]),
                      static_cast<int>(list[2])};
  };
  return Conv3DAttributes{padding, triple(windows.strides), triple(windows.dilations)};
}

Value EmitConvolution(Op op, Value image, Value filter, Value bias, const Attributes& attributes) {
  Builder& b = image.builder();
  return bias ? b.Emit(op, {image, filter, bias}, attributes)
              : b.Emit(op, {image, filter}, attributes);
}

Value ConvolveVolume(Value image, Value filter, Value bias, const Attributes& attributes,
                     int64_t groups) {
  Builder& b = image.builder();
  if (groups > kMaxVolumeGroups) {
    return b.Fail(ResourceExhausted("it has ", groups, " groups, and the limit for a volume is ",
                                    kMaxVolumeGroups));
  }
  const auto split = [&](Value whole) {
    if (!whole || groups == 1) return std::vector<Value>(groups, whole);
    return b.EmitAll(Op::kSplit, {b.Constant<int32_t>({}, {-1}), whole}, {},
                     std::vector(groups, Encoding::Of(whole)));
  };
  std::vector<Value> parts = split(image);
  const std::vector<Value> filters = split(Transpose(filter, {2, 3, 4, 1, 0}));
  const std::vector<Value> biases = split(bias);
  for (int64_t i = 0; i < groups; ++i) {
    parts[i] = EmitConvolution(Op::kConv3D, parts[i], filters[i], biases[i], attributes);
  }
  return Concat(parts, -1);
}

// The filter is still channels-first. Of the windows, only the strides and dilations count.
Value ConvolveImage(Value image, Value filter, Value bias, Padding padding, const Windows& windows,
                    int64_t groups) {
  const int64_t depth = filter.size(1);
  const Attributes attributes =
      ConvolutionAttributes(padding, windows, depth != kOpen ? depth * groups : 0);
  if (filter.rank() == 5) return ConvolveVolume(image, filter, bias, attributes, groups);
  const bool depthwise = groups > 1 && depth == 1;
  filter = Transpose(FilterForImage(filter), depthwise ? Shape{1, 2, 3, 0} : Shape{0, 2, 3, 1});
  return EmitConvolution(depthwise ? Op::kDepthwiseConv2D : Op::kConv2D, image, filter, bias,
                         attributes);
}

// The part of a transposed convolution's whole result that is kept, which may go beyond its end.
struct KeptPart {
  Value start;
  Value sizes;
  // The sizes less the input's times the strides, which does not vary with the input's as a rule.
  Value excess;
};

KeptPart FindKeptPart(Value x, const Sliding& sliding, const Transposition& transposition) {
  Builder& b = x.builder();
  const Windows& windows = sliding.windows();
  const Value scaled = sliding.sizes() * sliding.strides();
  const Value whole_excess = sliding.extents() - sliding.strides() +
                             b.Indices(ForImage(x, transposition.extra, "output padding", 0, 0));
  if (transposition.sizes.rank() > 0) {
    const Value sizes = b.Indices(ForImage(x, transposition.sizes, "output shape", 1, 1));
    const Value excess = sizes - scaled;
    return {sliding.Divide(Maximum(whole_excess - excess, 0)).before, sizes, excess};
  }
  if (windows.fit != Windows::Fit::kGiven) {
    return {sliding.Divide(Maximum(whole_excess, 0)).before, scaled, whole_excess * 0};
  }
  const Rim rim = sliding.Margins();
  const Value excess = whole_excess - rim.before - rim.after;
  return {rim.before, scaled + excess, excess};
}

// Whether the kept part starts where that of an operator with Padding::kSame does.
bool StartsAsSame(const Sliding& sliding, const KeptPart& kept) {
  const Value beyond_last_start = Combine(Op::kFloorMod, kept.excess - 1, sliding.strides());
  const Value start = Maximum(sliding.extents() - 1 - beyond_last_start, 0) / 2;
  return start.is_constant() && start.Integers() == kept.start.Integers();
}

Value SpreadTaps(const Sliding& sliding, Value filter, Value bias, const KeptPart& kept) {
  Builder& b = filter.builder();
  const bool is_volume = sliding.axes() == 3;
  const Shape order = is_volume ? Shape{2, 3, 4, 1, 0} : Shape{1, 2, 3, 0};
  const auto emit = [&](Padding padding, Value sizes) {
    const Value shape = List(b, {Dim(sliding.image(), 0), sizes, Dim(filter, 1)});
    const Value result =
        b.Emit(is_volume ? Op::kConv3DTranspose : Op::kTransposeConv,
               {sliding.image(), Transpose(FilterForImage(filter), order), bias, shape},
               ConvolutionAttributes(padding, sliding.windows()));
    b.Assume(result, OutlineFrom(shape));
    return result;
  };
  if (StartsAsSame(sliding, kept)) return emit(Padding::kSame, kept.sizes);
  return PadImage(emit(Padding::kValid, kept.start + kept.sizes),
                  {-kept.start, b.Indices(Shape::Filled(sliding.axes(), 0))});
}

// With its taps in reverse order. Quantized weights stay behind their DEQUANTIZE.
Value Flipped(Value filter) {
  const Value axes = Cast(Iota(Dim(Dims(filter, 2), 0)) + 2, DataType::kInt32);
  const auto flip = [&](Value x) { return filter.builder().Emit(Op::kReverseV2, {x, axes}); };
  if (!filter.is_constant() || !filter.made_by(Op::kDequantize)) return flip(filter);
  const Quantization& table = filter.operand(0).info().quantization;
  if (table.block_size != 0 || (table.per_channel() && table.axis != 0)) return flip(filter);
  return Dequantize(flip(Relabel(filter.operand(0), {})), table);
}

// The IR's transposed convolutions have no groups. A plain one does the same, with the filter
// flipped and zeros between the pixels.
Value SpreadPixels(const Sliding& sliding, Value filter, Value bias, int64_t groups,
                   const KeptPart& kept) {
  Builder& b = filter.builder();
  const Value taps = Dims(filter, 2);
  const Value depth = Dim(filter, 0) / groups;
  const Value grouped = Reshape(filter, {groups, depth, Dim(filter, 1), taps});
  const Value swapped = Reshape(MoveAxis(grouped, 1, 2), {Dim(filter, 1) * groups, depth, taps});

  const Value spread = b.Emit(Op::kDilate, {sliding.image(), List(b, {1, sliding.strides(), 1}),
                                            Term(0).Lift(b, filter.type())});
  const Value padded = PadImage(spread, {sliding.extents() - 1 - kept.start,
                                         kept.start + kept.excess + sliding.strides() - 1});
  const Windows windows = {Shape::Filled(sliding.axes(), 1), sliding.windows().dilations};
  return ConvolveImage(padded, Flipped(swapped), bias, Padding::kValid, windows, groups);
}

}  // namespace

Value Convolve(Value x, Value filter, Value bias, const Windows& windows, int64_t groups) {
  if (!CheckFilter(x, filter, groups)) return x;
  const Sliding sliding(x, Dims(filter, 2), windows);
  if (!x.builder().ok()) return x;
  const std::optional<Padding> named = sliding.NamedPadding();
  const Value image = named ? sliding.image() : PadImage(sliding.image(), sliding.Margins());
  return FromImage(ConvolveImage(image, filter, bias, named.value_or(Padding::kValid),
                                 sliding.windows(), groups),
                   x.rank());
}

Value ConvolveTransposed(Value x, Value filter, Value bias, const Windows& windows, int64_t groups,
                         const Transposition& transposition) {
  if (!CheckFilter(x, filter, groups)) return x;
  const Sliding sliding(x, Dims(filter, 2), windows);
  if (!x.builder().ok()) return x;
  const KeptPart kept = FindKeptPart(x, sliding, transposition);
  return FromImage(groups == 1 ? SpreadTaps(sliding, filter, bias, kept)
                               : SpreadPixels(sliding, filter, bias, groups, kept),
                   x.rank());
}

}  // namespace baton::ir
