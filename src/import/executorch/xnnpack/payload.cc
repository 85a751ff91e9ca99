#include "import/executorch/xnnpack/payload.h"

#include <set>
#include <utility>

#include "base/errors.h"
#include "graph/types.h"
#include "import/executorch/xnnpack/container.h"
#include "import/executorch/xnnpack/nodes.h"
#include "import/executorch/xnnpack/tensors.h"

namespace baton::executorch::xnnpack {
namespace {

constexpr uint32_t kIsInput = 1;
constexpr uint32_t kIsOutput = 2;

// Numbers a payload's tensors, and follows which of them have a value as the nodes run in order.
class Reader {
 public:
  Reader(const Container& container, const NamedData& data,
         const std::function<Status(int64_t)>& spend)
      : container_(container), data_(data), spend_(spend) {}

  Result<Payload> Read() && {
    const wire::Graph& graph = container_.graph();
    payload_.owner = container_.graph_bytes();
    payload_.argument_count = static_cast<int>(graph.argument_count());
    for (const wire::Value* value : *graph.values()) {
      const wire::Tensor* tensor = TensorIn(*value);
      if (tensor == nullptr) return Unimplemented("XNNPACK's graph has a value that is no tensor");
      BATON_RETURN_IF_ERROR(Within(Text("XNNPACK tensor ", tensor->id()), AddTensor(*value)));
    }
    for (const wire::Node* node : *graph.nodes()) {
      const std::string where = Text("XNNPACK node ", payload_.nodes.size(), " ", NameOf(*node));
      BATON_RETURN_IF_ERROR(Within(where, AddNode(*node)));
    }
    payload_.input_count = payload_.argument_count - static_cast<int>(outputs_.size());
    BATON_RETURN_IF_ERROR(CheckArguments());
    return std::move(payload_);
  }

 private:
  struct Entry {
    int index;
    bool is_input;
    bool has_value;
  };

  Status AddTensor(const wire::Value& value) {
    const wire::Tensor& source = *TensorIn(value);
    BATON_ASSIGN_OR_RETURN(Tensor tensor, ReadTensor(value, container_, data_));
    const TensorInfo& info = tensor.info;
    const int64_t scales = StorageBytes(DataType::kFloat32, std::ssize(info.quantization.scales));
    const bool is_repacked = info.constant && info.type == DataType::kInt4;
    BATON_RETURN_IF_ERROR(spend_(scales + (is_repacked ? info.constant->size() : 0)));
    BATON_RETURN_IF_ERROR(spend_(sizeof(Tensor)));
    const bool is_input = source.flags() == kIsInput;
    if (source.flags() != 0) {
      if (source.flags() > kIsOutput)
        return Unimplemented("Baton lacks its flags, ", source.flags());
      if (info.constant) return InvalidArgument("it is both a constant and an argument");
      tensor.argument = static_cast<int>(source.argument());
      if (!is_input && !outputs_.insert(*tensor.argument).second) {
        return InvalidArgument("another tensor is argument ", source.argument(), " too");
      }
    }
    const Entry entry = {static_cast<int>(entries_.size()), is_input, is_input || info.constant};
    if (!entries_.emplace(source.id(), entry).second) return InvalidArgument("it is listed twice");
    payload_.tensors.push_back(std::move(tensor));
    return {};
  }

  Status AddNode(const wire::Node& source) {
    BATON_RETURN_IF_ERROR(spend_(sizeof(Node)));
    BATON_ASSIGN_OR_RETURN(const Ports ports, ReadPorts(source));
    Node node = {NameOf(source), {}, {}, &source};
    for (uint32_t id : ports.inputs) {
      const auto found = entries_.find(id);
      if (found == entries_.end() || !found->second.has_value) {
        return InvalidArgument("tensor ", id,
                               " is not an input, a constant or an earlier node's output");
      }
      const bool may_round = ports.has_weights && node.inputs.empty();
      if (payload_.tensors[found->second.index].rounded_axes != 0 && !may_round) {
        return Unimplemented("tensor ", id, " is quantized during the run, which Baton does only ",
                             "for the input of a convolution or a fully connected layer");
      }
      node.inputs.push_back(found->second.index);
    }
    for (uint32_t id : ports.outputs) {
      const auto found = entries_.find(id);
      if (found == entries_.end()) return InvalidArgument("tensor ", id, " does not exist");
      if (std::exchange(found->second.has_value, true)) {
        return InvalidArgument("tensor ", id, " already has a value");
      }
      node.outputs.push_back(found->second.index);
    }
    payload_.nodes.push_back(std::move(node));
    return {};
  }

  Status CheckArguments() const {
    for (const auto& [id, entry] : entries_) {
      const std::optional<int> argument = payload_.tensors[entry.index].argument;
      if (!argument) continue;
      if (!entry.has_value) {
        return InvalidArgument("XNNPACK tensor ", id, " is an output that no node writes");
      }
      if (*argument < 0 || *argument >= payload_.argument_count ||
          entry.is_input != (*argument < payload_.input_count)) {
        return InvalidArgument("XNNPACK tensor ", id, " cannot be argument ", *argument, " of ",
                               payload_.argument_count, ", of which the last ", outputs_.size(),
                               " are outputs");
      }
    }
    return {};
  }

  const Container& container_;
  const NamedData& data_;
  const std::function<Status(int64_t)>& spend_;

  Payload payload_;
  std::map<uint32_t, Entry> entries_;  // By the ids that the nodes use.
  std::set<int> outputs_;              // Their places among the arguments.
};

}  // namespace

bool LacksWeights(const SharedBytes& bytes, const NamedData& data) {
  const Result<Container> container = Container::Open(bytes);
  if (!container.ok() || container->graph().extents() == nullptr) return false;
  for (const wire::Extent* extent : *container->graph().extents()) {
    const flatbuffers::String* key = extent->key();
    if (key != nullptr && key->size() != 0 && !data.contains(key->string_view())) return true;
  }
  return false;
}

Result<Payload> ReadPayload(const SharedBytes& bytes, const NamedData& data,
                            const std::function<Status(int64_t)>& spend) {
  BATON_ASSIGN_OR_RETURN(const Container container, Container::Open(bytes));
  BATON_RETURN_IF_ERROR(spend(container.graph_bytes().size()));
  BATON_RETURN_IF_ERROR(CheckOperations(container.graph()));
  if (container.graph().argument_count() > INT32_MAX) {
    return InvalidArgument("XNNPACK's graph has more arguments than any call");
  }
  return Reader(container, data, spend).Read();
}

}  // namespace baton::executorch::xnnpack
