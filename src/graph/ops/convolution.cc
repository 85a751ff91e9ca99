// Operators that multiply an input by weights: (input, weights, optional bias).

#include "graph/ops/convolution.h"

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"
#include "graph/ops/weights.h"
#include "graph/window.h"

namespace baton {
namespace {

Status CheckConvOperands(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 4));
  BATON_RETURN_IF_ERROR(CheckRank(node, 1, 4));
  if (node.input(1).elements() == 0) {
    return InvalidArgument("the filter ", node.input(1).shape, " is empty");
  }
  const auto& conv = node.attributes<ConvAttributes>();
  const Shape& input = node.input(0).shape;
  if (conv.input_channels != 0 && input[3] != conv.input_channels) {
    return InvalidArgument("the input ", input, " has ", Counted(input[3], "channel"),
                           ", but the filter takes ", conv.input_channels);
  }
  BATON_RETURN_IF_ERROR(CheckPositive(conv.stride, "stride"));
  return CheckPositive(conv.dilation, "dilation");
}

Status SetConvOutput(const Operands& node, int channel_axis) {
  const Window window = ConvWindow(node);
  node.output().shape = {node.input(0).shape[0], window.y.output, window.x.output,
                         node.input(1).shape[channel_axis]};
  return CheckWeights(node, channel_axis);
}

// The filter is [outputs, height, width, inputs of one group].
Status Conv2D(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckConvOperands(node));
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  const int64_t groups = input[3] / filter[3];
  if (groups == 0 || input[3] % filter[3] != 0 || filter[0] % groups != 0) {
    return InvalidArgument("the input ", input, " has ", Counted(input[3], "channel"),
                           ", but the filter ", filter, " takes ", filter[3]);
  }
  return SetConvOutput(node, 0);
}

// The filter is [1, height, width, inputs * multiplier].
Status DepthwiseConv2D(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckConvOperands(node));
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  if (filter[0] != 1 || input[3] == 0 || filter[3] % input[3] != 0) {
    return InvalidArgument("the filter is ", filter, ", but for the input ", input,
                           " it must be [1,height,width,a multiple of ", input[3], "]");
  }
  return SetConvOutput(node, 3);
}

Status CheckInt4Inputs(const Operands& node) {
  if (node.attributes<FullyConnectedAttributes>().one_input_scale) {
    return InvalidArgument("its quant_spec gives each block of the input a scale, not all one");
  }
  const TensorView& weights = node.input(1);
  const Quantization& table = weights.quantization();
  if (!IsHybrid(node) || table.block_size != 0 ||
      std::ranges::any_of(table.zero_points, [](int32_t zero) { return zero != 0; })) {
    return InvalidArgument(
        "its quant_spec needs a float32 input, and integer weights without blocks or zero points");
  }
  if (weights.shape[1] % Int4Inputs::kBlockSize == 0) return {};
  return InvalidArgument("its quant_spec cuts rows into blocks of ", Int4Inputs::kBlockSize,
                         ", but they have ", Counted(weights.shape[1], "element"));
}

// The weights are [outputs, depth], and the input is read as rows of that depth.
Status FullyConnected(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 1, 2));
  const Shape& input = node.input(0).shape;
  const Shape& weights = node.input(1).shape;
  const int64_t depth = weights[1];
  const auto& options = node.attributes<FullyConnectedAttributes>();
  if (depth == 0 || input.elements() % depth != 0 ||
      (options.keep_dims && (input.rank() == 0 || input.back() != depth))) {
    return InvalidArgument("the input ", input, " is not made of rows of ", depth,
                           ", which the weights ", weights, " take");
  }
  Shape& output = node.output().shape;
  output = options.keep_dims ? input : Shape{input.elements() / depth, depth};
  output.back() = weights[0];
  if (options.int4_inputs) BATON_RETURN_IF_ERROR(CheckInt4Inputs(node));
  return CheckWeights(
      node, 0, kQuantizedTypes.contains(node.input(0).type()) ? kQuantizedTypes : kFloatType);
}

// Importers make sparse constants dense, which leaves this only a copy.
Status Densify(const Operands& node) {
  const TensorView& input = node.input(0);
  node.output().shape = input.shape;
  if (node.output().quantization() != input.quantization() &&
      node.output().quantization().per_channel()) {
    return InvalidArgument("the output's scales differ from the input's");
  }
  return CheckOutputType(node, {input.type()});
}

constexpr OpDefinition kConvolutionOps[] = {
    {Op::kConv2D, "CONV_2D", {2, 3}, kRealTypes, Conv2D},
    {Op::kDensify, "DENSIFY", {1}, kNumberTypes | TypeSet{DataType::kInt4}, Densify},
    {Op::kDepthwiseConv2D, "DEPTHWISE_CONV_2D", {2, 3}, kRealTypes, DepthwiseConv2D},
    {Op::kFullyConnected, "FULLY_CONNECTED", {2, 3}, kRealTypes, FullyConnected},
};

}  // namespace

FilterLayout LayoutOfFilter(const Operands& node) {
  const Shape& filter = node.input(1).shape;
  const bool depthwise = node.op() == Op::kDepthwiseConv2D;
  const int64_t outputs = depthwise ? filter.back() : filter[0];
  const int64_t taps = filter.Product(1, filter.rank() - 1);
  const int64_t depth = depthwise ? 1 : filter.back();
  const int64_t groups = node.op() == Op::kFullyConnected ? 1 : node.input(0).shape[3] / depth;
  return {.groups = groups,
          .group_outputs = outputs / groups,
          .taps = taps,
          .depth = depth,
          .channel_stride = depthwise ? 1 : taps * depth,
          .tap_stride = filter.back()};
}

std::span<const OpDefinition> ConvolutionOps() { return kConvolutionOps; }

}  // namespace baton
