#include "import/onnx/operators.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"

namespace baton::onnx {
namespace {

using OperatorIndex = std::map<OperatorId, const Operator*>;

OperatorIndex IndexOperators() {
  OperatorIndex index;
  for (const auto family :
       {AttentionOperators,   BlockOperators,          ControlFlowOperators,   DetectionOperators,
        ElementwiseOperators, FusedAttentionOperators, GeneratingOperators,    IndexingOperators,
        IntegerOperators,     LossOperators,           NormalizationOperators, ProductOperators,
        QuantizedOperators,   RecurrentOperators,      ReductionOperators,     ResamplingOperators,
        SequenceOperators,    ShapeOperators,          SignalOperators,        WindowOperators}) {
    for (const Operator& op : family()) index[{op.domain, op.name}] = &op;
  }
  return index;
}

std::string FullName(const OperatorId& id) {
  return Printable(Text(id.domain, id.domain.empty() ? "" : ".", id.name));
}

}  // namespace

Result<const Operator*> FindOperator(const OperatorId& id, const Opsets& opsets) {
  static const OperatorIndex kIndex = IndexOperators();
  const auto found = kIndex.find(id);
  if (found == kIndex.end()) return Unimplemented(FullName(id));
  const auto imported = opsets.find(id.domain);
  if (imported == opsets.end()) return InvalidArgument(FullName(id), " without an opset");
  const int64_t opset = imported->second;
  const int64_t latest = id.domain.empty() ? kLatestOpset : 1;
  if (opset > latest) {
    return Unimplemented("opset ", opset, id.domain.empty() ? "" : " of ", id.domain,
                         " (it reads up to ", latest, ")");
  }
  if (opset < found->second->since) return Unimplemented(FullName(id), " of opset ", opset);
  return found->second;
}

Status CheckOperators(const ModelProto& model) {
  std::set<std::string> lacking;
  std::set<const FunctionProto*> reached;
  std::vector<std::pair<const GraphProto*, const Opsets*>> pending = {
      {&*model.graph, &model.opsets}};
  while (!pending.empty()) {
    const auto [graph, opsets] = pending.back();
    pending.pop_back();
    for (const NodeProto& node : graph->nodes) {
      for (const AttributeProto& attribute : node.attributes) {
        if (attribute.graph != nullptr) pending.emplace_back(attribute.graph.get(), opsets);
      }
      const Status status = FindOperator(node.op, *opsets).status();
      if (status.ok()) continue;
      if (const auto found = model.functions.find(node.op); found != model.functions.end()) {
        const FunctionProto& function = found->second;
        if (reached.insert(&function).second)
          pending.emplace_back(&function.body, &function.opsets);
      } else if (status.code() == StatusCode::kInvalidArgument) {
        return InvalidArgument("it uses ", status.message(), " to give its version");
      } else {
        lacking.emplace(status.message());
      }
    }
  }
  if (lacking.empty()) return {};
  std::string list;
  for (const std::string& entry : lacking) list += Text(list.empty() ? "" : ", ", entry);
  return Unimplemented("it needs what Baton lacks: ", list);
}

}  // namespace baton::onnx
