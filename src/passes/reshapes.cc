#include <algorithm>

#include "builder/movement.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;

// Whether `y` has the elements of its first operand, in the same order.
bool OnlyReshapes(const Value& y) {
  if (y.producer() == nullptr) return false;
  const Op op = y.producer()->op;
  if (op == Op::kExpandDims || op == Op::kReshape || op == Op::kSqueeze) return true;
  if (op != Op::kTranspose || !y.outline()) return false;
  const std::optional<std::vector<int64_t>> order = y.operand(1).Integers();
  if (!order || std::ssize(*order) != y.rank()) return false;
  std::vector<int64_t> long_axes;
  for (int axis = 0; axis < y.rank(); ++axis) {
    if (y.size(axis) != 1) long_axes.push_back(y.Axis((*order)[axis]));
  }
  return std::ranges::is_sorted(long_axes);
}

Value MergeReshape(const Value& y, Rewriter& /*rewriter*/) {
  if (!OnlyReshapes(y)) return {};
  const Value x = y.operand(0);
  if (ir::IsFixed(y.outline()) && ir::IsFixed(x.outline())) {
    if (OnlyReshapes(x)) return Reshape(x.operand(0), ShapeOf(y));
    return y.made_by(Op::kTranspose) ? Reshape(x, ShapeOf(y)) : Value();
  }
  if (y.made_by(Op::kReshape) && OnlyReshapes(x)) return Reshape(x.operand(0), y.operand(1));
  return {};
}

}  // namespace

Status MergeReshapes(Graph& graph) { return Rewriter::Apply(MergeReshape, graph); }

}  // namespace baton
