#include "inspect/work.h"

#include "base/text.h"
#include "baton/inspect.h"
#include "graph/ops/matmul.h"
#include "runtime/interpreter_impl.h"

namespace baton {

int64_t MultiplyAccumulates(const Node& node, const TensorTable& tensors) {
  const auto times = [](int64_t a, int64_t b) {
    return b > 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
  };
  const auto times_outputs = [&](int first_axis, int last_axis) {
    return times(tensors[node.inputs[1]].shape.Product(first_axis, last_axis),
                 tensors[node.outputs[0]].elements());
  };
  switch (node.op) {
    case Op::kConv2D:
      return times_outputs(1, 4);
    case Op::kDepthwiseConv2D:
      return times_outputs(1, 3);
    case Op::kFullyConnected:
      return times_outputs(1, 2);
    case Op::kScanGru:
    case Op::kScanLstm:
    case Op::kScanRnn:
      return times_outputs(0, 1);
    case Op::kConv3D:
      return times_outputs(0, 4);
    case Op::kConv3DTranspose:
    case Op::kTransposeConv: {
      // Each pixel of the input meets the whole filter.
      const Shape& input = tensors[node.inputs[0]].shape;
      return times(input.Product(0, input.rank() - 1), tensors[node.inputs[1]].elements());
    }
    case Op::kBatchMatmul: {
      const int rank = tensors[node.inputs[1]].rank();
      const int depth = rank - (node.attributes<BatchMatMulAttributes>().transpose_b ? 1 : 2);
      // Until a dynamic node has run, its operands may have any rank.
      return depth >= 0 ? times_outputs(depth, depth + 1) : 0;
    }
    default:
      return 0;
  }
}

Statistics GetStatistics(const Interpreter& interpreter) {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  const Subgraph& subgraph = impl.selected();
  const Graph& graph = subgraph.graph();
  Statistics statistics = {.model_bytes = impl.model->StoredBytes(),
                           .arena_bytes = subgraph.arena().size(),
                           .threads = impl.threads->size()};
  for (const Delegate& delegate : impl.backends.delegates()) {
    statistics.backend += Text(statistics.backend.empty() ? "" : ", ", delegate->description());
  }
  for (size_t id = 0; id < graph.file->stored.size(); ++id) {
    if (graph.file->stored[id]) statistics.parameters += graph.tensors[id].shape.elements();
  }
  for (const Node& node : graph.nodes) {
    AddWork(statistics.multiply_accumulates, MultiplyAccumulates(node, subgraph.tensors()));
  }
  return statistics;
}

}  // namespace baton
