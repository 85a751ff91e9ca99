#include <span>

#include "base/errors.h"
#include "graph/node_limit.h"
#include "graph/verifier.h"
#include "passes/passes.h"

namespace baton {
namespace {

using Pass = Status (*)(Graph& graph);

constexpr Pass kForConverted[] = {ReadHalfWeightsInPlace, RemoveUnusedNodes, FoldConstants,
                                  PinConvolutionChannels};

// Weights stay behind their dequantizes until it is known which nodes run on integers.
constexpr Pass kForTraced[] = {RemoveUnusedNodes,  RecognizeFormulas, CancelTransposes,
                               MergeReshapes,      FoldMultiplyAdds,  GatherOneHotProducts,
                               FuseQuantizeGroups, FoldConstants,     AccountForFileNodes,
                               RemoveUnusedTensors};

Status RunPasses(const Module& module, Graph& graph, int64_t& inlined) {
  BATON_RETURN_IF_ERROR(InlineComposites(module, graph, inlined));
  BATON_RETURN_IF_ERROR(Verify(graph));
  using Passes = std::span<const Pass>;
  for (const Pass pass : module.is_traced ? Passes(kForTraced) : Passes(kForConverted)) {
    BATON_RETURN_IF_ERROR(pass(graph));
    BATON_RETURN_IF_ERROR(Verify(graph));
  }
  return {};
}

}  // namespace

Status Canonicalize(Module& module) {
  for (int index = 0; index < std::ssize(module.graphs); ++index) {
    BATON_RETURN_IF_ERROR(WithinGraph(index, Verify(module.graphs[index])));
  }
  BATON_ASSIGN_OR_RETURN(const std::vector<int> order, OrderCalls(module));
  int64_t tensors = 0;
  int64_t inlined = 0;
  for (int index : order) {
    BATON_RETURN_IF_ERROR(WithinGraph(index, RunPasses(module, module.graphs[index], inlined)));
    tensors += std::ssize(module.graphs[index].tensors);
    BATON_RETURN_IF_ERROR(CheckTensorCount(tensors));
  }
  return {};
}

}  // namespace baton
