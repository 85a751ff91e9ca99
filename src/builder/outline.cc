#include "builder/outline.h"

#include <algorithm>
#include <memory>

#include "graph/op_definition.h"
#include "graph/ops/checks.h"

namespace baton::ir {
namespace {

bool SharesRule(Op op, Op other) {
  return FindDefinition(op)->infer == FindDefinition(other)->infer;
}

}  // namespace

bool IsFixed(const Outline& outline) { return outline && std::ranges::count(*outline, kOpen) == 0; }

Shape Smallest(Shape outline) {
  for (int axis = 0; axis < outline.rank(); ++axis) {
    if (outline[axis] == kOpen) outline[axis] = 1;
  }
  return outline;
}

Outline DeclaredOutline(const TensorInfo& tensor) {
  if (tensor.constant || tensor.is_variable) return tensor.shape;
  if (tensor.limits == nullptr) return {};
  Shape outline = tensor.limits->most;
  for (int axis = 0; axis < outline.rank(); ++axis) {
    if (tensor.limits->least[axis] != outline[axis]) outline[axis] = kOpen;
  }
  return outline;
}

void Declare(const Outline& outline, TensorInfo& input) {
  input.has_open_dimensions = !IsFixed(outline);
  input.shape = outline.value_or(Shape());
  ShapeLimits limits = {input.shape, input.shape};
  for (int axis = 0; axis < input.shape.rank(); ++axis) {
    if (input.shape[axis] != kOpen) continue;
    input.shape[axis] = 1;
    limits.least[axis] = 0;
    limits.most[axis] = kMaxDimension;
  }
  input.limits = outline ? std::make_shared<ShapeLimits>(limits) : nullptr;
}

bool IsUnary(Op op) {
  if (op == Op::kCast || op == Op::kDequantize || op == Op::kQuantize) return true;
  const OpDefinition& definition = *FindDefinition(op);
  return definition.infer == SameAsInput && definition.inputs.max == 1;
}

bool IsComparison(Op op) { return SharesRule(op, Op::kEqual); }

bool IsBroadcasting(Op op) {
  return SharesRule(op, Op::kAdd) || IsComparison(op) || op == Op::kSelectV2;
}

bool IsReduction(Op op) { return SharesRule(op, Op::kSum); }

}  // namespace baton::ir
