#include "graph/shape_inference.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "graph/op_definition.h"

namespace baton {

bool HasStaticShapes(const Operands& node) {
  const OpDefinition& definition = *FindDefinition(node.op());
  if (definition.kind == OpKind::kInterpreted) return false;
  for (int i = 0; i < node.input_count(); ++i) {
    const TensorView* input = node.optional_input(i);
    if (input == nullptr || input->is_known()) continue;
    if (input->storage == Storage::kDynamic || definition.shape_inputs.contains(i) ||
        definition.kind == OpKind::kShrinks) {
      return false;
    }
  }
  return true;
}

bool HasKnownOutputs(const Operands& node) {
  if (!HasStaticShapes(node)) return false;
  if (FindDefinition(node.op())->kind == OpKind::kReadsShapes) return true;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && !node.input(i).is_known()) return false;
  }
  return true;
}

Status InferShapes(const Operands& node) {
  Status status = FindDefinition(node.op())->infer(node);
  for (int i = 0; i < node.output_count(); ++i) {
    Status validity = node.output(i).shape.Check();
    if (validity.ok()) continue;
    node.output(i).shape = {0};  // It can still be seen, as in a dump after a failed run.
    if (status.ok()) status = std::move(validity);
  }
  return status;
}

bool IsWorthFolding(const Operands& node) {
  // Weights of any size may be rearranged or converted, which makes no more elements.
  int64_t most = int64_t{1} << 26;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) most = std::max(most, node.input(i).elements());
  }
  for (int i = 0; i < node.output_count(); ++i) {
    if (node.output(i).elements() > most) return false;
  }
  return true;
}

}  // namespace baton
