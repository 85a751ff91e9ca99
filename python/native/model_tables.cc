#include "python/native/model_tables.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "import/tflite/file.h"
#include "runtime/model_impl.h"

namespace baton::python {
namespace {

std::vector<int64_t> SignatureOfLimits(const ShapeLimits& limits) {
  std::vector<int64_t> signature;
  for (int axis = 0; axis < limits.most.rank(); ++axis) {
    signature.push_back(limits.least[axis] == limits.most[axis] ? limits.most[axis] : -1);
  }
  return signature;
}

}  // namespace

Result<const Graph*> FindGraph(const Model& model, int graph) {
  const std::vector<Graph>& graphs = Model::Impl::Of(model).module.graphs;
  if (graph >= 0 && graph < std::ssize(graphs)) return &graphs[graph];
  return InvalidArgument("there is no subgraph ", graph, "; the model has ", graphs.size());
}

Result<const TensorInfo*> FindTensor(const Model& model, int graph, TensorId id) {
  BATON_ASSIGN_OR_RETURN(const Graph* found, FindGraph(model, graph));
  if (id >= 0 && id < std::ssize(found->tensors)) return &found->tensors[id];
  return InvalidArgument("there is no tensor ", id, "; the graph has ", found->tensors.size());
}

Result<std::vector<int64_t>> ReadShapeSignature(const Model& model, int graph, TensorId id) {
  BATON_ASSIGN_OR_RETURN(const TensorInfo* tensor, FindTensor(model, graph, id));
  const Model::Impl& impl = Model::Impl::Of(model);
  if (!impl.module.is_traced) {
    // The importer keeps only whether a tensor has an open dimension. It has verified the file.
    BATON_ASSIGN_OR_RETURN(const SharedBytes file,
                           impl.file.Aligned(sizeof(flatbuffers::uoffset_t)));
    const auto* stored = tflite::wire::GetModel(file.data())->subgraphs()->Get(graph)->tensors();
    if (id < tflite::Size(stored)) {
      const Shape signature = ToShape(stored->Get(id)->shape_signature());
      return std::vector<int64_t>(signature.begin(), signature.end());
    }
  }
  return tensor->limits ? SignatureOfLimits(*tensor->limits) : std::vector<int64_t>();
}

Result<Model> KeepingAllTensors(const Model& model) {
  const Model::Impl& impl = Model::Impl::Of(model);
  const MemoryBudget::Scope limited(impl.budget.get());
  Module module = impl.module;
  module.is_traced = false;  // It has been fused and laid out.
  Graph& graph = module.graphs.front();
  for (const Node& node : graph.nodes) {
    for (TensorId id : node.outputs) {
      if (std::ranges::count(graph.outputs, id) == 0) graph.outputs.push_back(id);
    }
  }
  return Model::Impl::Create(std::move(module), impl.file, {}, impl.side_files);
}

}  // namespace baton::python
