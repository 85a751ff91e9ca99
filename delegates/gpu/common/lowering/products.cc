// The operators that take (input, weights, optional bias). A quantized one sums steps times integer
// weights, as the CPU does. A hybrid one sums floats, once its input is rounded as on the CPU.

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "delegates/gpu/common/layout.h"
#include "delegates/gpu/common/lowering.h"
#include "delegates/gpu/common/lowering/product_kernels.h"
#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/matmul.h"
#include "graph/ops/weights.h"
#include "kernels/reference/hybrid.h"
#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

bool SumsSteps(const Operands& node) { return kQuantizedTypes.contains(node.input(0).type()); }

// Turns the numbers of integer weights into real ones.
void ApplyScales(const TensorView& weights, std::span<float> numbers) {
  const Quantization& table = weights.quantization();
  const int64_t run = table.block_size != 0 ? table.block_size
                      : table.per_channel() ? weights.shape.Product(table.axis + 1, weights.rank())
                                            : weights.elements();
  const int64_t groups = table.per_channel() ? std::ssize(table.scales) : 1;
  for (int64_t i = 0; i < weights.elements() / run; ++i) {
    for (float& number : numbers.subspan(i * run, run)) number *= table.scale(i % groups);
  }
}

// The node's weights as [matrices, taps, depth, outputs], given the strides of those axes in them.
Result<Value> ArrangedWeights(Builder& b, const Shape& shape, const Shape& strides) {
  const TensorView& weights = b.node().input(1);
  const bool hybrid = IsHybrid(b.node());
  if (!weights.is_constant()) {
    BATON_ASSIGN_OR_RETURN(const Value computed, b.Input(1));
    const Value arranged = b.Rearrange(computed, shape, shape, strides);
    return hybrid ? b.Convert(arranged, {}) : arranged;
  }
  const auto fill = [=](std::span<float> arranged) {
    std::vector<float> numbers(arranged.size());
    ReadNumbers(weights, 0, numbers);
    if (hybrid) ApplyScales(weights, numbers);
    float* next = arranged.data();
    for (int64_t matrix = 0; matrix < shape[0]; ++matrix) {
      for (int64_t tap = 0; tap < shape[1]; ++tap) {
        for (int64_t k = 0; k < shape[2]; ++k) {
          const float* row = &numbers[matrix * strides[0] + tap * strides[1] + k * strides[2]];
          for (int64_t c = 0; c < shape[3]; ++c) *next++ = row[c * strides[3]];
        }
      }
    }
  };
  return SumsSteps(b.node()) ? b.Constant(shape, fill) : b.Weights(shape, fill);
}

Result<Value> BiasOf(Builder& b) {
  const int64_t channels = b.node().output().shape.back();
  if (!b.node().has_input(2)) return ZeroBias(b, channels);
  const TensorView& bias = b.node().input(2);
  if (bias.is_constant() && SumsSteps(b.node())) {
    return b.Constant({channels}, [=](std::span<float> numbers) {
      for (int64_t c = 0; c < channels; ++c) numbers[c] = static_cast<float>(bias.index(c));
    });
  }
  BATON_ASSIGN_OR_RETURN(const Value value, b.Input(2));
  return b.Reshape(value, {channels});
}

// Each pixel of a matrix is a row with a scale of its own, and so is each image of a batch.
Value RoundedToBytes(Builder& b, const Value& source) {
  constexpr int64_t kTexelsPerItem = 256;
  const bool is_matrix = b.node().op() == Op::kFullyConnected || b.node().op() == Op::kBatchMatmul;
  const bool one_scale = reference::HasOneInputScale(b.node());
  const int64_t rows = one_scale ? 1 : is_matrix ? source.pixels() : source.shape[0];
  Value ranges = source;
  do {
    const int64_t row_pixels = ranges.pixels() / rows;
    const int64_t row_texels = row_pixels * ranges.slices();
    const int64_t parts = CeilDiv(row_texels, kTexelsPerItem);
    ranges = b.Run({.shader = "row_range",
                    .inputs = {ranges},
                    .shape = {rows, parts, 2},
                    .arguments = {Ints(ranges.pixels(), row_pixels, row_texels, parts)},
                    .grid = Extent{parts, rows},
                    .steps_per_item = row_texels / parts});
  } while (ranges.pixels() > rows);
  const bool asymmetric = reference::HasAsymmetricRows(b.node());
  return b.Run(
      {.shader = "round_rows",
       .inputs = {source, ranges},
       .shape = source.shape,
       .arguments = {Ints(asymmetric ? 1 : 0, source.pixels() / rows, one_scale ? 1 : 0)}});
}

Result<Factors> FactorsOf(Builder& b, const Value& source, const Shape& shape,
                          const Shape& strides) {
  BATON_ASSIGN_OR_RETURN(const Value weights, ArrangedWeights(b, shape, strides));
  BATON_ASSIGN_OR_RETURN(const Value bias, BiasOf(b));
  return Factors{IsHybrid(b.node()) ? RoundedToBytes(b, source) : source, weights, bias};
}

// It takes one slot at most.
Status SetSums(Builder& b, const Value& sums, Clamp activation = {}) {
  const Operands& node = b.node();
  if (!SumsSteps(node)) return b.SetOutput(sums, activation);
  const auto fill = [input = node.input(0), weights = node.input(1),
                     output = node.output()](std::span<float> multipliers) {
    for (int64_t c = 0; c < std::ssize(multipliers); ++c) {
      multipliers[c] = reference::ProductMultiplier(input, weights, c, output);
    }
  };
  const Value steps = b.Combine(Function::kMul, sums, b.Constant({sums.channels()}, fill));
  return b.SetOutput(steps.In({node.output().quantization().scale()}), activation);
}

// Shaders count positions in 32 bits.
Status CheckReach(std::span<const WindowAxis> axes) {
  constexpr int64_t kLongestReach = 1 << 28;
  for (const WindowAxis& axis : axes) {
    if (axis.extent() > kLongestReach || axis.stride > kLongestReach) {
      return Unimplemented("its window spans ", axis.extent(), " with a stride of ", axis.stride,
                           "; the GPU takes up to ", kLongestReach);
    }
  }
  return {};
}

Status ConvolveImage(Builder& b) {
  const Operands& node = b.node();
  Window window = ConvWindow(node);
  BATON_RETURN_IF_ERROR(CheckReach(std::array{window.y, window.x}));
  BATON_ASSIGN_OR_RETURN(const PaddedImage input, b.PaddedInput(0));
  for (const auto& [axis, index] : {std::pair{&window.y, 1}, std::pair{&window.x, 2}}) {
    axis->input = input.image.shape[index];
    axis->pad_before += input.margins.before[index];
  }

  const FilterLayout filter = LayoutOfFilter(node);
  const bool is_depthwise = filter.depth == 1;
  const int64_t outputs = is_depthwise ? filter.outputs() : filter.group_outputs;
  BATON_ASSIGN_OR_RETURN(
      const Factors factors,
      FactorsOf(b, input.image, {filter.outputs() / outputs, filter.taps, filter.depth, outputs},
                {outputs * filter.channel_stride, filter.tap_stride, 1, filter.channel_stride}));
  const Shape& result = node.output().shape;
  return SetSums(b,
                 is_depthwise ? ConvolveDepthwise(b, factors, window, result)
                              : Convolve(b, factors, {{WindowAxis(), window.y, window.x}}, result),
                 node.attributes<ConvAttributes>().activation);
}

Status ConvolveVolume(Builder& b) {
  const VolumeConvolution conv = AsVolumeConvolution(b.node());
  BATON_RETURN_IF_ERROR(CheckReach(conv.axes));
  BATON_ASSIGN_OR_RETURN(const Value input, b.Input(0));
  const Shape& result = b.node().output().shape;
  const int64_t taps = conv.axes[0].taps * conv.axes[1].taps * conv.axes[2].taps;
  BATON_ASSIGN_OR_RETURN(const Factors factors,
                         FactorsOf(b, input, {1, taps, input.channels(), result.back()},
                                   {0, conv.tap_stride, conv.input_stride, conv.output_stride}));
  return SetSums(b, Convolve(b, factors, {conv.axes, conv.transposed}, result), conv.activation);
}

Status FullyConnected(Builder& b) {
  const auto& options = b.node().attributes<FullyConnectedAttributes>();
  if (options.int4_inputs) {
    return Unimplemented("its quant_spec rounds the input to int4, which the GPU does not do");
  }
  BATON_ASSIGN_OR_RETURN(const Value input, b.Input(0));
  const int64_t outputs = b.node().input(1).shape[0];
  const int64_t depth = b.node().input(1).shape[1];
  const Value rows = b.Reshape(input, {input.shape.elements() / depth, depth});
  BATON_ASSIGN_OR_RETURN(const Factors factors,
                         FactorsOf(b, rows, {1, 1, depth, outputs}, {0, 0, 1, depth}));
  return SetSums(b, MultiplyRows(b, factors, b.node().output().shape), options.activation);
}

Shape Stacked(Shape batches, int64_t rows, int64_t columns) {
  batches.push_back(rows);
  batches.push_back(columns);
  return batches;
}

Status BatchMatMul(Builder& b) {
  const Operands& node = b.node();
  const auto& options = node.attributes<BatchMatMulAttributes>();
  const auto [rows, depth, columns] = SizeOfMatMul(node);
  const Shape left_batches = BatchAxes(node.input(0).shape);
  const Shape right_batches = BatchAxes(node.input(1).shape);
  const Shape batches = BatchAxes(node.output().shape);

  BATON_ASSIGN_OR_RETURN(Value left, b.Input(0));
  if (options.transpose_a) {
    left = b.Rearrange(left, Stacked(left_batches, rows, depth),
                       {left_batches.elements(), rows, depth}, {rows * depth, 1, rows});
  }
  BATON_ASSIGN_OR_RETURN(Factors factors,
                         FactorsOf(b, left, {right_batches.elements(), 1, depth, columns},
                                   {depth * columns, 0, options.transpose_b ? 1 : columns,
                                    options.transpose_b ? depth : 1}));
  // A single matrix on either side is used for every batch as it is.
  if (left_batches.elements() > 1) {
    factors.source = b.BroadcastTo(factors.source, Stacked(batches, rows, depth));
  }
  if (right_batches.elements() > 1) {
    const Value right = b.Reshape(factors.weights, Stacked(right_batches, depth, columns));
    factors.weights = b.Reshape(b.BroadcastTo(right, Stacked(batches, depth, columns)),
                                {batches.elements(), 1, depth, columns});
  }
  return SetSums(b, MultiplyRows(b, factors, node.output().shape));
}

constexpr Lowering kProductLowerings[] = {
    {Op::kBatchMatmul, kRealTypes, BatchMatMul},
    {Op::kConv2D, kRealTypes, ConvolveImage},
    {Op::kConv3D, kFloatType, ConvolveVolume},
    {Op::kConv3DTranspose, kFloatType, ConvolveVolume},
    {Op::kDepthwiseConv2D, kRealTypes, ConvolveImage},
    {Op::kFullyConnected, kRealTypes, FullyConnected},
    {Op::kTransposeConv, kRealTypes, ConvolveVolume},
};

}  // namespace

std::span<const Lowering> ProductLowerings() { return kProductLowerings; }

}  // namespace baton::gpu
