#include "baton/metadata.h"

#include <algorithm>

#include "base/errors.h"
#include "import/import.h"
#include "runtime/model_impl.h"

namespace baton {
namespace {

Result<int> FindEntryGraph(const Module& module, std::string_view signature) {
  if (signature.empty()) return 0;
  const auto found = std::ranges::find(module.signatures, signature, &Signature::key);
  if (found != module.signatures.end()) return found->graph;
  return InvalidArgument("the model has no signature ", Quoted(signature));
}

template <typename Entry>
Result<std::vector<Entry>> OneForEach(const std::vector<TensorId>& tensors, std::string_view noun,
                                      Result<std::vector<Entry>> entries) {
  if (!entries.ok()) return Within("the model's metadata", entries.status());
  if (entries->empty()) entries->resize(tensors.size());
  if (entries->size() == tensors.size()) return entries;
  return InvalidArgument("the model's metadata: it describes ", Counted(std::ssize(*entries), noun),
                         ", but the model has ", tensors.size());
}

}  // namespace

Result<std::vector<InputMetadata>> ReadInputMetadata(const Model& model,
                                                     std::string_view signature) try {
  const Model::Impl& impl = Model::Impl::Of(model);
  BATON_ASSIGN_OR_RETURN(const int graph, FindEntryGraph(impl.module, signature));
  return OneForEach(impl.module.graphs[graph].inputs, "input",
                    ImportInputMetadata(impl.file, graph));
} catch (...) {
  return StatusOfException();
}

Result<std::vector<OutputMetadata>> ReadOutputMetadata(const Model& model,
                                                       std::string_view signature,
                                                       const Inflater& inflate) try {
  const Model::Impl& impl = Model::Impl::Of(model);
  BATON_ASSIGN_OR_RETURN(const int graph, FindEntryGraph(impl.module, signature));
  return OneForEach(impl.module.graphs[graph].outputs, "output",
                    ImportOutputMetadata(impl.file, graph, inflate));
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
