#include "delegates/htp/compiler/rewrites.h"

namespace baton::htp {

Result<Graph> KeepWhole(const Graph& graph) {
  Graph copy = graph;
  for (int index = 0; index < std::ssize(copy.nodes); ++index) copy.nodes[index].origins = {index};
  return copy;
}

}  // namespace baton::htp
