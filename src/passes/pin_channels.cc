#include "graph/operands.h"
#include "graph/ops/convolution.h"
#include "graph/shape_inference.h"
#include "passes/passes.h"

namespace baton {

Status PinConvolutionChannels(Graph& graph) {
  TensorTable tensors = MakeTensorTable(graph);
  for (TensorId id : graph.inputs) {
    // Its declared shape is only one of those that the graph was written for.
    const TensorInfo& input = graph.tensors[id];
    if (input.limits != nullptr && input.has_open_dimensions)
      tensors[id].storage = Storage::kDynamic;
  }
  for (Node& node : graph.nodes) {
    // Whether the declared shapes have to work is for an interpreter to say.
    const Operands operands(node, tensors);
    if (!HasStaticShapes(operands) || !InferShapes(operands).ok()) {
      for (TensorId id : node.outputs) tensors[id].storage = Storage::kDynamic;
      continue;
    }
    if (node.op != Op::kConv2D && node.op != Op::kDepthwiseConv2D) continue;
    // A file declares an open dimension as 1, which any depthwise filter takes as a multiplier.
    const TensorView& input = operands.input(0);
    if (node.op == Op::kDepthwiseConv2D && input.info->has_open_dimensions &&
        input.shape.back() == 1) {
      continue;
    }
    ConvAttributes conv = node.attributes<ConvAttributes>();
    conv.input_channels = input.shape.back();
    node.options = conv;
  }
  return {};
}

}  // namespace baton
