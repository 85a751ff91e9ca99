#include "export/translation.h"

#include "base/errors.h"
#include "export/draft.h"
#include "export/rules.h"
#include "graph/op_definition.h"

namespace baton::tflite {
namespace {

Status TranslateNode(const Graph& graph, int index, Translation& translation) {
  const Node& node = graph.nodes[index];
  if (FindDefinition(node.op)->kind == OpKind::kInterpreted) {
    return Unimplemented("Baton cannot export control flow, resources or an app's own operators");
  }
  Draft draft(graph, index, translation);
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

}  // namespace

Translation Translate(const Graph& graph) {
  Translation translation = {.tensors = graph.tensors};
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    translation.statuses.push_back(TranslateNode(graph, index, translation));
  }
  return translation;
}

}  // namespace baton::tflite
