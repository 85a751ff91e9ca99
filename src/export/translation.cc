#include "export/translation.h"

#include <span>

#include "base/errors.h"
#include "export/decompositions.h"
#include "export/draft.h"
#include "export/rules.h"
#include "graph/op_definition.h"

namespace baton::tflite {
namespace {

Status TranslateNode(const Node& node, std::span<const TensorInfo> tensors, int index,
                     Translation& translation) {
  if (FindDefinition(node.op)->kind == OpKind::kInterpreted) {
    return Unimplemented("Baton cannot export control flow, resources or an app's own operators");
  }
  Draft draft(node, tensors, index, translation);
  if (const Rule* rule = FindRule(node.op)) {
    draft.op().options_format = rule->options_format;
    rule->apply(draft);
  }
  // The IR's own operators have codes that no file may name.
  if (draft.op().code >= static_cast<int>(Op::kDetectionPostProcess)) {
    return Unimplemented("TFLite lacks ", Name(node.op));
  }
  return draft.Finish();
}

Status TranslateParts(const Result<std::vector<Node>>& parts, std::span<const TensorInfo> tensors,
                      int index, Translation& translation) {
  BATON_RETURN_IF_ERROR(parts.status());
  const size_t before = translation.operators.size();
  for (const Node& part : *parts) {
    if (Status status = TranslateNode(part, tensors, index, translation); !status.ok()) {
      translation.operators.resize(before);
      return status;
    }
  }
  return {};
}

}  // namespace

Translation Translate(const Graph& graph) {
  std::vector<TensorInfo> tensors = graph.tensors;
  std::vector<Result<std::vector<Node>>> parts;
  for (const Node& node : graph.nodes) parts.push_back(Decompose(node, tensors));

  Translation translation = {.tensors = tensors};
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    translation.statuses.push_back(TranslateParts(parts[index], tensors, index, translation));
  }
  return translation;
}

}  // namespace baton::tflite
