#include "delegates/htp/compiler/validation.h"

#include "delegates/htp/compiler/lowering.h"

namespace baton::htp {

std::vector<Verdict> ValidateNodes(const Graph& graph, const Options& options) {
  TensorTable tensors = MakeTensorTable(graph);
  std::vector<Verdict> verdicts;
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    verdicts.push_back({std::string(CheckNode(graph, tensors, node, options).message())});
  }
  return verdicts;
}

}  // namespace baton::htp
