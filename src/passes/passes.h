// The shared passes, which make the one canonical Graph that every backend starts from.
#pragma once

#include <cstdint>
#include <vector>

#include "baton/status.h"
#include "graph/graph.h"

namespace baton {

// Verifies an imported model, runs the passes below, and verifies what each leaves.
Status Canonicalize(Module& module);

// The indices of the graphs, each after those that it calls. Calls must not be recursive, nest too
// deeply, or pass tensors of other types than the callee has.
Result<std::vector<int>> OrderCalls(const Module& module);

// Replaces each STABLEHLO_COMPOSITE with the nodes of the graph that defines it. `inlined` counts
// the copies that are made in the whole module, which have a limit.
Status InlineComposites(const Module& module, Graph& graph, int64_t& inlined);

// Lets convolutions read float16 weights directly instead of through a DEQUANTIZE, so that the
// weights stay in the file until a kernel packs them.
Status ReadHalfWeightsInPlace(Graph& graph);

// Removes the nodes that no output or state depends on.
Status RemoveUnusedNodes(Graph& graph);

// Computes each node whose inputs are all constants, and makes its outputs constants. A node that
// fails is left to fail when it runs, which in a branch it may never do. One that makes a huge
// result of small inputs is left to the interpreter.
Status FoldConstants(Graph& graph);

// Holds each convolution to the channels that the declared inputs give it. Otherwise an input of
// the wrong shape could turn it into a grouped one, which would run and mean nothing.
Status PinConvolutionChannels(Graph& graph);

// The rest are for traced graphs, and do what a converter has done for the others.

// Makes one node of each GELU, hard swish, layer norm and L2 normalization that is spelled out.
Status RecognizeFormulas(Graph& graph);
// Also of the norms over several axes, such as instance and group norms, at the cost of transposes.
Status RecognizeWideFormulas(Graph& graph);

// Keeps images channels-last from one convolution to the next. Inputs and outputs stay as declared.
Status CancelTransposes(Graph& graph);

// Makes one reshape of a run of them, and of transposes that move only axes of size 1.
Status MergeReshapes(Graph& graph);

// Folds a batch norm, or a product or sum with a constant for each channel, into the weights and
// the bias of the node just before it.
Status FoldMultiplyAdds(Graph& graph);

// Makes a GATHER of a fully connected layer whose input is a one-hot code of some integers.
Status GatherOneHotProducts(Graph& graph);

// Makes one integer node of each group of dequantizes, an operator and a quantize.
Status FuseQuantizeGroups(Graph& graph);

// Adds each of the file's nodes that has left no trace, such as a cancelled transpose, to the
// origins of a node that reads its result. Only those that are constant or unused then have none.
Status AccountForFileNodes(Graph& graph);

// Drops the tensors that no node uses. Those of the file stay, but without their elements, which
// may be a copy of weights that a node now reads in another form.
Status RemoveUnusedTensors(Graph& graph);

}  // namespace baton
