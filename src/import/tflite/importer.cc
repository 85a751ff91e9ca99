#include "import/tflite/importer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors.h"
#include "graph/node_limit.h"
#include "import/tflite/file.h"
#include "import/tflite/operator_codes.h"
#include "import/tflite/options.h"
#include "import/tflite/tensors.h"

namespace baton::tflite {
namespace {

using Aliases = flatbuffers::Vector<flatbuffers::Offset<wire::TensorMap>>;

// Verify reports the ids that are out of range, so here they are only stepped around.
Result<std::vector<TensorId>> ReadIds(File& file, const flatbuffers::Vector<int32_t>* stored) {
  const std::span ids = Values(stored);
  BATON_RETURN_IF_ERROR(file.CountCopy(std::ssize(std::as_bytes(ids))));
  return std::vector<TensorId>(ids.begin(), ids.end());
}

Result<std::string> ReadName(File& file, const flatbuffers::String* stored) {
  BATON_RETURN_IF_ERROR(file.CountCopy(std::ssize(View(stored))));
  return std::string(View(stored));
}

Result<FileNode> ReadFileNode(File& file, const wire::SubGraph& subgraph, int index) {
  const wire::Operator& stored = *subgraph.operators()->Get(index);
  const wire::BuiltinOperator code = BuiltinCode(file.model(), stored);
  FileNode node = {};
  BATON_RETURN_IF_ERROR(file.CountCopy(std::ssize(OperatorName(file.model(), stored))));
  node.op = OperatorName(file.model(), stored);
  node.builtin_code = static_cast<int>(code);
  BATON_ASSIGN_OR_RETURN(node.inputs, ReadIds(file, stored.inputs()));
  BATON_ASSIGN_OR_RETURN(node.outputs, ReadIds(file, stored.outputs()));
  const TensorId first = node.outputs.empty() ? kNoTensor : node.outputs.front();
  if (first >= 0 && first < Size(subgraph.tensors())) {
    BATON_ASSIGN_OR_RETURN(node.name, ReadName(file, subgraph.tensors()->Get(first)->name()));
  }
  return node;
}

std::vector<Source> FindSources(const Graph& graph, int tensor_count) {
  std::vector<Source> sources(tensor_count, Source::kNone);
  const auto mark = [&](const std::vector<TensorId>& ids, Source source) {
    for (TensorId id : ids) {
      if (id >= 0 && id < tensor_count) sources[id] = source;
    }
  };
  for (const Node& node : graph.nodes) mark(node.outputs, Source::kNode);
  mark(graph.inputs, Source::kGraphInput);
  return sources;
}

Result<Graph> ReadGraph(File& file, const wire::SubGraph& subgraph, const ModelOptions& options,
                        std::map<std::string, int32_t>& handles) {
  const auto file_graph = std::make_shared<FileGraph>();
  Graph graph = {.file = file_graph};
  BATON_ASSIGN_OR_RETURN(graph.inputs, ReadIds(file, subgraph.inputs()));
  BATON_ASSIGN_OR_RETURN(graph.outputs, ReadIds(file, subgraph.outputs()));

  graph.tensors.reserve(Size(subgraph.tensors()));
  graph.nodes.reserve(Size(subgraph.operators()));
  file_graph->nodes.reserve(Size(subgraph.operators()));
  for (int index = 0; index < Size(subgraph.operators()); ++index) {
    BATON_ASSIGN_OR_RETURN(FileNode origin, ReadFileNode(file, subgraph, index));
    Node node = {.op = OpOf(wire::BuiltinOperator{origin.builtin_code}),
                 .inputs = origin.inputs,
                 .outputs = origin.outputs,
                 .origins = {index}};
    file_graph->nodes.push_back(std::move(origin));
    graph.nodes.push_back(std::move(node));
  }

  const std::vector<Source> sources = FindSources(graph, Size(subgraph.tensors()));
  for (TensorId id = 0; id < std::ssize(sources); ++id) {
    const wire::Tensor& stored = *subgraph.tensors()->Get(id);
    TensorInfo& tensor = graph.tensors.emplace_back();
    BATON_ASSIGN_OR_RETURN(tensor.name, ReadName(file, stored.name()));
    if (Status status = ReadTensor(file, subgraph, id, sources[id], tensor); !status.ok()) {
      return Within(DescribeTensor(graph, id), status);
    }
    file_graph->stored.push_back(tensor.constant.has_value());
  }

  for (Node& node : std::exchange(graph.nodes, {})) {
    std::vector<Node> followers;
    const StoredNode stored = {
        *subgraph.operators()->Get(node.origins.front()), file, options, handles, graph, followers};
    if (Status status = ReadOptions(stored, node); !status.ok()) {
      return Within(DescribeNode(graph, node), status);
    }
    graph.nodes.push_back(std::move(node));
    graph.nodes.insert(graph.nodes.end(), followers.begin(), followers.end());
  }
  return graph;
}

Result<std::vector<Signature::Alias>> ReadAliases(File& file, const Aliases* stored) {
  std::vector<Signature::Alias> aliases;
  for (int i = 0; i < Size(stored); ++i) {
    BATON_ASSIGN_OR_RETURN(std::string name, ReadName(file, stored->Get(i)->name()));
    aliases.push_back({std::move(name), static_cast<TensorId>(stored->Get(i)->tensor_index())});
  }
  return aliases;
}

Result<Signature> ReadSignature(File& file, const wire::SignatureDef& stored) {
  Signature signature;
  BATON_ASSIGN_OR_RETURN(signature.key, ReadName(file, stored.signature_key()));
  const int graphs = Size(file.model().subgraphs());
  if (std::cmp_greater_equal(stored.subgraph_index(), graphs)) {
    return InvalidArgument("signature ", Quoted(signature.key), " names subgraph ",
                           stored.subgraph_index(), ", but the model has ", graphs);
  }
  signature.graph = static_cast<int>(stored.subgraph_index());
  BATON_ASSIGN_OR_RETURN(signature.inputs, ReadAliases(file, stored.inputs()));
  BATON_ASSIGN_OR_RETURN(signature.outputs, ReadAliases(file, stored.outputs()));
  return signature;
}

bool AllAmong(const std::vector<Signature::Alias>& aliases, const std::vector<TensorId>& ids) {
  const std::set<TensorId> known(ids.begin(), ids.end());
  return std::ranges::all_of(aliases,
                             [&](const auto& alias) { return known.contains(alias.tensor); });
}

}  // namespace

Result<Module> Import(const SharedBytes& bytes, const ModelOptions& options) {
  BATON_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  const wire::Model& model = file.model();
  if (Size(model.subgraphs()) == 0) return InvalidArgument("the model has no graph");
  int64_t nodes = 0;
  for (const wire::SubGraph* subgraph : *model.subgraphs()) nodes += Size(subgraph->operators());
  BATON_RETURN_IF_ERROR(AdmitNodes(nodes));
  BATON_RETURN_IF_ERROR(CheckOperators(model, options));

  Module module;
  std::map<std::string, int32_t> handles;
  for (int index = 0; index < Size(model.subgraphs()); ++index) {
    Result<Graph> graph = ReadGraph(file, *model.subgraphs()->Get(index), options, handles);
    if (!graph.ok()) return WithinGraph(index, graph.status());
    module.graphs.push_back(*std::move(graph));
  }
  for (int index = 0; index < Size(model.signature_defs()); ++index) {
    BATON_ASSIGN_OR_RETURN(Signature signature,
                           ReadSignature(file, *model.signature_defs()->Get(index)));
    // Some converters quantize a model's inputs and outputs and leave its signature naming the old
    // ones. TFLite runs such a model, so only the signature is given up.
    const Graph& graph = module.graphs[signature.graph];
    BATON_RETURN_IF_ERROR(file.CountCopy((std::ssize(graph.inputs) + std::ssize(graph.outputs)) *
                                         int64_t{sizeof(TensorId)}));
    if (AllAmong(signature.inputs, graph.inputs) && AllAmong(signature.outputs, graph.outputs)) {
      module.signatures.push_back(std::move(signature));
    }
  }
  return module;
}

}  // namespace baton::tflite
