#include "kernels/cpu/filter.h"

#include <algorithm>

#include "graph/ops/padding.h"
#include "graph/ops/weights.h"
#include "kernels/cpu/encoding.h"

namespace baton::cpu {

bool IsSymmetric(const TensorView& tensor) {
  return std::ranges::all_of(tensor.quantization().zero_points,
                             [](int32_t zero) { return zero == 0; });
}

bool HasConstantWeights(const Operands& node) {
  return node.input(1).is_constant() && (!node.has_input(2) || node.input(2).is_constant());
}

bool HasPackableWeights(const Operands& node) {
  const TensorView& input = node.input(0);
  const TensorView& weights = node.input(1);
  if (IsShorts(input) && (IsShorts(weights) || !IsSymmetric(weights))) return false;
  return IsEncodable(input) && node.output().type() == input.type() && !IsHybrid(node) &&
         HasConstantWeights(node);
}

bool IsHybridConvolution(const Operands& node) {
  return (node.op() == Op::kConv2D || node.op() == Op::kDepthwiseConv2D) && IsHybrid(node) &&
         HasConstantWeights(node);
}

Window ChainWindow(const Chain& chain, const Context& context) {
  const Operands head = context.operands(*chain.head);
  if (head.op() == Op::kFullyConnected) {
    const int64_t rows = head.output().elements() / head.output().shape.back();
    return {.y = {.input = rows, .output = rows}, .x = {}};
  }
  Window window = ConvWindow(head);
  if (chain.pad != nullptr) {
    const Shape before = PadMargins(context.operands(*chain.pad))->before;
    const Shape& image = context.tensors[chain.input].shape;
    window.y.input = image[1];
    window.y.pad_before += before[1];
    window.x.input = image[2];
    window.x.pad_before += before[2];
  }
  return window;
}

std::vector<float> Multipliers(const Operands& node, const Context& context) {
  if (IsFloat(node.output())) return {};
  return PerChannel<float>(node.output().shape.back(), context, [&](int64_t c) {
    return reference::ProductMultiplier(node.input(0), node.input(1), c, node.output());
  });
}

ChainEpilogue::ChainEpilogue(const Chain& chain, const Context& context) {
  const TensorView& output = context.tensors[chain.output];
  prototype_.encoding = EncodingOf(output, chain.activation);
  if (chain.residual != kNoTensor) {
    const TensorView& residual = context.tensors[chain.residual];
    const TensorView& inner = context.operands(*chain.head).output();
    prototype_.residual_channels = residual.shape.back();
    prototype_.residual_decoding = DecodingOf(residual);
    prototype_.inner_bounds = EncodingOf(inner, chain.before_residual).bounds;
    prototype_.inner_scale = inner.quantization().scale();
  }
  if (const std::span slopes = chain.slopes; !slopes.empty()) {
    slopes_ = PerChannel<float>(output.shape.back(), context,
                                [&](int64_t c) { return slopes[c % slopes.size()]; });
  }
}

micro::Epilogue ChainEpilogue::At(const ImageTask& task, int64_t row, int64_t channel) const {
  micro::Epilogue epilogue = prototype_;
  epilogue.output = task.output.At(row, 0, channel);
  epilogue.output_stride = task.output.pixel_stride;
  if (prototype_.residual_channels > 0) {
    epilogue.residual = task.residual.At(row, 0, std::min(channel, prototype_.residual_channels));
    epilogue.residual_stride = task.residual.pixel_stride;
    epilogue.residual_channels -= channel;
  }
  if (!slopes_.empty()) epilogue.slopes = slopes_.data() + channel;
  return epilogue;
}

}  // namespace baton::cpu
