#include "builder/movement.h"

#include <algorithm>
#include <optional>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/lists.h"
#include "builder/quantization.h"
#include "graph/ops/gathering.h"
#include "graph/ops/movement.h"
#include "graph/ops/reshape.h"

namespace baton::ir {
namespace {

// The axis of `to` that holds the same runs of elements as `axis` of `from`.
std::optional<int> MatchingAxis(const Shape& from, int axis, const Shape& to) {
  for (int other = 0; other < to.rank(); ++other) {
    if (to[other] == from[axis] && to.Product(0, other) == from.Product(0, axis)) return other;
  }
  return {};
}

// Emits a reshape of some kind, or a TRANSPOSE by `order`.
Value Move(Op op, Value x, Value operand, const Attributes& attributes = {},
           const Shape& order = {}) {
  Builder& b = x.builder();
  const auto move = [&](Value moved) {
    return operand ? b.Emit(op, {moved, operand}, attributes) : b.Emit(op, {moved}, attributes);
  };
  if (!x.is_constant() || (operand && !operand.is_constant())) return move(x);
  const bool dequantized = x.made_by(Op::kDequantize);
  const Value stored = dequantized ? x.operand(0) : x;
  Quantization table = stored.info().quantization;
  if (table.block_size != 0) return move(x);

  Value moved = move(Relabel(stored, {}));
  if (!moved.info().constant) return moved;
  if (op != Op::kTranspose) {
    // The same bytes will do, and they may well lie in the mapped file.
    moved = b.Add(
        {.type = moved.type(), .shape = *moved.outline(), .constant = stored.info().constant});
  }
  if (table.per_channel()) {
    const std::optional<int> axis =
        op == Op::kTranspose ? Inverse(order)[table.axis]
                             : MatchingAxis(*stored.outline(), table.axis, *moved.outline());
    if (!axis) return move(x);
    table.axis = *axis;
  }
  return dequantized ? Dequantize(moved, table) : Relabel(moved, table);
}

}  // namespace

Value ShapeOf(Value x) {
  if (IsFixed(x.outline())) return x.builder().Indices(*x.outline());
  return x.builder().Emit(Op::kShape, {x}, {}, {DataType::kInt64});
}

Value Dims(Value x, int64_t first, int64_t last) {
  if (x.outline()) {
    const auto resolve = [rank = x.rank()](int64_t axis) {
      return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const int64_t count = std::max<int64_t>(resolve(last) - resolve(first), 0);
    const Shape dims(x.outline()->dims().subspan(resolve(first), count));
    if (IsFixed(dims)) return x.builder().Indices(dims);
  }
  return Slice(ShapeOf(x), {{0, first, last}});
}

Value Dim(Value x, int64_t axis) {
  if (x.outline()) axis = x.Axis(axis);
  axis = std::min<int64_t>(axis, kMaxRank);
  const Value dim = Dims(x, axis, axis == -1 ? kMaxRank : axis + 1);
  x.builder().Assume(dim, Shape{1});
  return dim;
}

Value List(Builder& b, const std::vector<Term>& parts) {
  std::vector<Value> vectors;
  for (const Term& part : parts) {
    const Value sizes = Cast(part.Lift(b, DataType::kInt64), DataType::kInt64);
    vectors.push_back(Flat(sizes));
    if (IsFixed(sizes.outline())) b.Assume(vectors.back(), Shape{sizes.outline()->elements()});
  }
  return vectors.empty() ? b.Indices(Shape()) : Concat(vectors, 0);
}

Value Reshape(Value x, Value sizes) {
  if (sizes.outline() && sizes.rank() != 1) {
    return x.builder().Fail(
        InvalidArgument("a shape must be a vector, not of rank ", sizes.rank()));
  }
  const Value result = Move(Op::kReshape, x, sizes);
  x.builder().Assume(result, OutlineFrom(sizes));
  return IsFixed(x.outline()) && result.outline() == x.outline() ? x : result;
}

Value ReshapeLike(Value x, Value model) {
  const Value result = Reshape(x, ShapeOf(model));
  x.builder().Assume(result, model.outline());
  return result;
}

Value AsScalar(Value x) {
  return x.outline() == Shape() ? x : Reshape(x, x.builder().Indices(Shape()));
}

Value Flat(Value x) {
  return x.outline() && x.rank() == 1 ? x : Reshape(x, x.builder().Indices({-1}));
}

Value Unsqueeze(Value x, const Shape& axes) {
  std::vector<int64_t> sorted;
  for (int64_t axis : axes) {
    // Without a rank, a lone axis can still count from the back.
    const bool resolves = axis < 0 && (x.outline() || axes.rank() > 1);
    const Result<int> resolved = ResolveAxis(axis, resolves ? x.rank() + axes.rank() : kMaxRank);
    if (!resolved.ok()) return x.builder().Fail(resolved.status());
    sorted.push_back(resolves ? *resolved : axis);
  }
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) {
    return x.builder().Fail(InvalidArgument("the axes ", axes, " name one twice"));
  }
  for (int64_t axis : sorted)
    x = Move(Op::kExpandDims, x, x.builder().Constant<int64_t>({}, {axis}));
  return x;
}

Value Squeeze(Value x, const Shape& axes) {
  return axes.rank() == 0 ? x : Move(Op::kSqueeze, x, {}, SqueezeAttributes{axes});
}

Value Transpose(Value x, const Shape& order) {
  x.builder().Assume(x, OfRank(order.rank()));
  Shape resolved;
  for (int64_t axis : order) resolved.push_back(x.Axis(axis));
  if (!std::ranges::is_permutation(resolved, AllAxes(order.rank()))) {
    return x.builder().Fail(InvalidArgument("the order ", order, " names an axis twice"));
  }
  if (resolved == AllAxes(order.rank())) return x;
  return Move(Op::kTranspose, x, x.builder().Indices(resolved), {}, resolved);
}

Value MoveAxis(Value x, int64_t from, int64_t to) {
  const int moved = x.Axis(from);
  Shape others;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis != moved) others.push_back(axis);
  }
  const int target = x.Axis(to);
  return x.builder().ok() ? Transpose(x, WithAxis(others, target, moved)) : x;
}

Shape AllAxes(int rank) {
  Shape axes;
  for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
  return axes;
}

Shape Inverse(const Shape& order) {
  Shape inverse = order;
  for (int axis = 0; axis < order.rank(); ++axis) inverse[static_cast<int>(order[axis])] = axis;
  return inverse;
}

Value Concat(const std::vector<Value>& parts, int64_t axis) {
  if (parts.size() == 1) return parts.front();
  const Value& first = parts.front();
  const auto ranked =
      std::ranges::find_if(parts, [](const Value& x) { return x.outline().has_value(); });
  if (ranked != parts.end()) {
    for (const Value& part : parts) first.builder().Assume(part, OfRank(ranked->rank()));
    axis = ranked->Axis(axis);
  }
  return first.builder().Emit(
      Op::kConcatenation, parts,
      AxisAttributes{static_cast<int>(std::clamp<int64_t>(axis, -kMaxRank - 1, kMaxRank))});
}

Value Stack(const std::vector<Value>& parts, int64_t axis) {
  std::vector<Value> slabs;
  for (const Value& part : parts) slabs.push_back(Unsqueeze(part, {axis}));
  return Concat(slabs, axis);
}

std::vector<Value> Split(Value x, int64_t axis, Value sizes, int64_t count) {
  Builder& b = x.builder();
  return b.EmitAll(Op::kSplitV, {x, sizes, b.Constant<int64_t>({}, {axis})}, {},
                   std::vector<Encoding>(count, Encoding::Of(x)));
}

Value Slice(Value x, const std::vector<Cut>& cuts) {
  Builder& b = x.builder();
  std::vector<Term> begins, ends, steps;
  uint32_t whole = ~0U;
  for (const Cut& cut : cuts) {
    const int axis = x.Axis(cut.axis);
    if ((whole >> axis & 1U) == 0)
      return b.Fail(InvalidArgument("axis ", axis, " is sliced twice"));
    whole &= ~(1U << axis);
    for (auto [list, term] :
         {std::pair(&begins, cut.begin), {&ends, cut.end}, {&steps, cut.step}}) {
      if (std::ssize(*list) <= axis) list->resize(axis + 1, 1);
      (*list)[axis] = term;
    }
  }
  if (cuts.empty()) return x;
  whole &= (1U << begins.size()) - 1;
  return b.Emit(Op::kStridedSlice, {x, List(b, begins), List(b, ends), List(b, steps)},
                StridedSliceAttributes{.begin_mask = whole, .end_mask = whole});
}

Value Gather(Value x, Value indices, int64_t axis) {
  const auto bounded = static_cast<int>(std::clamp<int64_t>(axis, -kMaxRank - 1, kMaxRank));
  return x.builder().Emit(Op::kGather, {x, indices},
                          GatherAttributes{.axis = x.outline() ? x.Axis(axis) : bounded});
}

Value Expand(Value x, Value sizes) {
  Builder& b = x.builder();
  const Value joint = b.Emit(Op::kBroadcastArgs, {ShapeOf(x), Cast(sizes, DataType::kInt64)});
  if (x.outline() && IsFixed(sizes.outline()) && sizes.rank() == 1) {
    b.Assume(joint, Shape{std::max<int64_t>(x.rank(), sizes.size(0))});
  }
  if (joint.is_constant() && IsFixed(x.outline()) && joint.Integers() == ShapeOf(x).Integers())
    return x;
  return b.Emit(Op::kBroadcastTo, {x, joint});
}

Value Fill(Value sizes, const Term& filler, DataType type) {
  Builder& b = sizes.builder();
  const Value filled = b.Emit(Op::kFill, {sizes, AsScalar(Cast(filler.Lift(b, type), type))});
  b.Assume(filled, OutlineFrom(sizes));
  return filled;
}

Value Iota(Value size) {
  Builder& b = size.builder();
  const auto number = [&](int64_t n) { return b.Constant<int64_t>({}, {n}); };
  return b.Emit(Op::kRange, {number(0), AsScalar(Cast(size, DataType::kInt64)), number(1)});
}

}  // namespace baton::ir
