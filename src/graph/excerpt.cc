#include "graph/excerpt.h"

#include <unordered_map>
#include <utility>

#include "base/errors.h"

namespace baton {
namespace {

Result<TensorInfo> AsDeclared(const TensorView& tensor) {
  TensorInfo info = *tensor.info;
  info.shape = tensor.shape;
  info.has_open_dimensions = false;
  if (tensor.storage == Storage::kPrepared) {
    BATON_ASSIGN_OR_RETURN(info.constant,
                           SharedBytes::CopyOf({tensor.data, static_cast<size_t>(tensor.bytes())}));
  }
  return info;
}

}  // namespace

Result<Excerpt> Excerpt::Of(const ShapedGraph& whole, std::span<const int> nodes) {
  Excerpt excerpt;
  BATON_RETURN_IF_ERROR(excerpt.Append(whole, nodes));
  return excerpt;
}

Status Excerpt::Append(const ShapedGraph& whole, std::span<const int> nodes) {
  struct Copy {
    TensorId id;
    int reads = 0;
  };
  std::unordered_map<TensorId, Copy> copies;
  copies.reserve(2 * nodes.size());
  const auto add = [&](TensorId source) -> Status {
    copies.emplace(source, Copy{static_cast<TensorId>(sources.size())});
    sources.push_back(source);
    BATON_ASSIGN_OR_RETURN(graph.tensors.emplace_back(), AsDeclared(whole.tensors[source]));
    return {};
  };

  graph.file = whole.graph.file;
  for (int index : nodes) {
    Node& node = graph.nodes.emplace_back(whole.graph.nodes[index]);
    for (TensorId& id : node.inputs) {
      if (id == kNoTensor) continue;
      if (!copies.contains(id)) {
        BATON_RETURN_IF_ERROR(add(id));
        const TensorInfo& added = graph.tensors.back();
        if (!added.constant && !added.is_variable) graph.inputs.push_back(copies.at(id).id);
      }
      Copy& copy = copies.at(id);
      ++copy.reads;
      id = copy.id;
    }
    for (TensorId& id : node.outputs) {
      BATON_RETURN_IF_ERROR(add(id));
      id = copies.at(id).id;
    }
  }
  for (int index : nodes) {
    for (TensorId id : whole.graph.nodes[index].outputs) {
      if (const Copy& copy = copies.at(id); copy.reads < whole.uses[id]) {
        graph.outputs.push_back(copy.id);
      }
    }
  }
  return {};
}

}  // namespace baton
