// Operators that pick or place elements by indices or a mask.

#include "import/idioms/indexing.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

// One for each leading axis of a tensor. None takes the whole axis.
using Subscripts = std::vector<MaybeValue>;

Value Nonzero(Value x) {
  return x.builder().Emit(Op::kWhere, {Cast(x, DataType::kBool)}, {}, {DataType::kInt64});
}

bool IsMask(Value index) {
  return index.type() == DataType::kBool || index.type() == DataType::kUint8;
}

Value WithOnesAfter(Value x, int64_t count) {
  for (; count > 0; --count) x = Unsqueeze(x, {x.rank()});
  return x;
}

// With each mask replaced by the indices of its elements, and nothing after the last index.
Subscripts SpellOut(const Subscripts& given) {
  Subscripts plain;
  for (const MaybeValue& index : given) {
    if (!index || !IsMask(*index)) {
      plain.push_back(index ? MaybeValue(Cast(*index, DataType::kInt64)) : index);
      continue;
    }
    const Value found = Nonzero(*index);
    for (int axis = 0; axis < index->rank(); ++axis) {
      plain.emplace_back(Squeeze(Slice(found, {{1, axis, axis + 1}}), {1}));
    }
  }
  while (!plain.empty() && !plain.back()) plain.pop_back();
  return plain;
}

// NumPy's advanced indexing, as coordinates for GatherNd and ScatterNd. The indices are broadcast
// to each other. Their axes stay in place if they are neighbours, and otherwise come first.
Value CoordinatesOf(Value x, Subscripts indices) {
  if (indices.empty() || std::ssize(indices) > x.rank()) {
    return x.builder().Fail(
        InvalidArgument("it indexes ", indices.size(), " axes of a tensor of rank ", x.rank()));
  }
  const auto is_given = [](const MaybeValue& index) { return index.has_value(); };
  const bool in_place = std::ranges::is_sorted(indices, {}, is_given);
  const int64_t whole = std::ssize(indices) - std::ranges::count_if(indices, is_given);
  int rank = 0;
  for (const MaybeValue& index : indices) rank = std::max(rank, index ? index->rank() : 0);

  std::vector<Value> columns;
  int64_t later = whole + (in_place ? rank : 0);
  for (int axis = 0; axis < std::ssize(indices); ++axis) {
    columns.push_back(indices[axis] ? WithOnesAfter(*indices[axis], in_place ? 0 : whole)
                                    : WithOnesAfter(Iota(Dim(x, axis)), --later));
  }
  for (const Value& column : columns) columns[0] = Expand(columns[0], ShapeOf(column));
  for (Value& column : columns) column = Expand(column, ShapeOf(columns[0]));
  return Stack(columns, columns[0].rank());
}

Value Index(Value x, const Subscripts& given) {
  const Subscripts indices = SpellOut(given);
  if (std::ranges::count(indices, MaybeValue()) + 1 == std::ssize(indices)) {
    return Take(x, *indices.back(), std::ssize(indices) - 1);
  }
  return GatherNd(x, CoordinatesOf(x, indices));
}

Value IndexPut(Value x, const Subscripts& given, Promoted updates, bool accumulate) {
  // This form leaves no shape to depend on the mask's elements.
  if (given.size() == 1 && given[0] && IsMask(*given[0]) && updates.rank() == 0) {
    const Value mask = WithOnesAfter(Cast(*given[0], DataType::kBool), x.rank() - given[0]->rank());
    return Select(mask, accumulate ? x + updates : updates, x);
  }
  const Subscripts indices = SpellOut(given);
  const Value coordinates = CoordinatesOf(x, indices);
  const Value sizes = List(x.builder(), {Dims(coordinates, 0, -1), Dims(x, std::ssize(indices))});
  return ScatterNd(x, coordinates, Reshape(Expand(updates, sizes), sizes),
                   accumulate ? std::optional(Combiner::kAdd) : std::nullopt);
}

Value Embedding(Value table, Value indices, Unused /*padding_idx*/, Unused /*scale_grad_by_freq*/,
                Unused /*sparse*/) {
  return Gather(table, indices, 0);
}

Value IndexSelect(Value x, int64_t axis, Value indices) {
  if (x.rank() == 0) return x;
  return Gather(x, Flat(indices), axis);
}

Value GatherAlong(Value x, int64_t axis, Value indices, Unused /*sparse_grad*/) {
  return GatherElements(x, indices, axis);
}

Value ScatterAlong(Value x, int64_t axis, Value indices, Promoted updates) {
  return ScatterElements(x, indices, updates, axis);
}

Value ScatterNumber(Value x, int64_t axis, Value indices, Promoted number) {
  return ScatterElements(x, indices, Fill(ShapeOf(indices), number, number.type()), axis);
}

Value ScatterAdd(Value x, int64_t axis, Value indices, Promoted updates) {
  return ScatterElements(x, indices, updates, axis, Combiner::kAdd);
}

Value ScatterReduce(Call& call, Value x, int64_t axis, Value indices, Promoted updates,
                    std::string_view reduction, bool include_self) {
  constexpr std::pair<std::string_view, Combiner> kReductions[] = {
      {"sum", Combiner::kAdd},      {"mean", Combiner::kAdd},     {"prod", Combiner::kMultiply},
      {"amin", Combiner::kMinimum}, {"amax", Combiner::kMaximum},
  };
  const auto* found = std::ranges::find(kReductions, reduction, [](auto row) { return row.first; });
  if (found == std::end(kReductions)) {
    return call.Fail(InvalidArgument("there is no reduction ", Quoted(reduction)));
  }
  const Combiner combiner = found->second;
  const auto like = [&](Value shaped, int n) { return Fill(ShapeOf(shaped), n, x.type()); };
  // To leave out an element, it is replaced by one that cannot change the result.
  const Value neutral = combiner == Combiner::kAdd        ? like(indices, 0)
                        : combiner == Combiner::kMultiply ? like(indices, 1)
                                                          : updates;
  const Value start = include_self ? x : ScatterElements(x, indices, neutral, axis);
  const Value result = ScatterElements(start, indices, updates, axis, combiner);
  if (reduction != "mean") return result;
  const Value counts =
      Maximum(ScatterAdd(like(x, include_self ? 1 : 0), axis, indices, {like(indices, 1)}), 1);
  return x.is_float() ? result / counts : Combine(Op::kFloorDiv, result, counts);
}

Value MaskedSelect(Value x, Value mask) {
  const Value elements = Flat(Expand(x, ShapeOf(mask)));
  return Gather(elements, Flat(Nonzero(Flat(Expand(mask, ShapeOf(x))))), 0);
}

Value MaskedScatter(Value x, Value mask, Promoted source) {
  const Value chosen = Expand(mask, ShapeOf(x));
  const Value ones = Cast(Flat(chosen), DataType::kInt64);
  const Value taken = Gather(Flat(source), RunningSum(ones, 0, true) * ones, 0);
  return Select(chosen, ReshapeLike(taken, chosen), x);
}

template <bool kUpper>
Value KeepTriangle(Value x, Value shift) {
  return Triangle(x, shift, kUpper);
}

// For each element, how many of the boundaries lie before it.
Value Bucketize(Value x, Value boundaries, Unused /*out_int32*/, bool right) {
  const Value column = WithOnesAfter(x, 1);
  const Value after = right ? InCommonType<Op::kGreater>(boundaries, column)
                            : InCommonType<Op::kGreaterEqual>(boundaries, column);
  const Value before = Cast(Apply(Op::kLogicalNot, after), DataType::kInt32);
  return Reduce(Op::kSum, before, Shape{x.rank()}, false);
}

Value RepeatIndices(Value counts, MaybeValue total) {
  const Value ends = RunningSum(Cast(counts, DataType::kInt64), 0);
  return Bucketize(Iota(total ? *total : Reduce(Op::kSum, counts, Shape{0}, false)), ends, {},
                   true);
}

// Reduces the rows of each bag, which starts at its offset. The other outputs serve training.
std::vector<Value> EmbedBags(Call& call, Value table, Value indices, Value offsets,
                             Unused /*scale_grad_by_freq*/, int64_t mode, Unused /*sparse*/,
                             MaybeValue weights, bool include_last_offset, int64_t padding_index) {
  constexpr std::string_view kModes[] = {"sum", "mean", "amax"};
  if (mode < 0 || mode >= std::ssize(kModes) || call.IsUsed(1) || call.IsUsed(2) ||
      call.IsUsed(3)) {
    return {call.Fail(Unimplemented("Baton gives only the sum, mean or maximum of each bag"))};
  }
  // Padding goes to one more bag, which is dropped.
  const Value count = SizeOf(offsets, 0) - (include_last_offset ? 1 : 0);
  const Value started = Bucketize(Iota(Dim(indices, 0)), offsets, {}, true);
  const Value bags =
      Select(Equal(indices, padding_index), count, Cast(started, DataType::kInt64) - 1);
  Value rows = Gather(table, indices, 0);
  if (weights) rows = rows * Unsqueeze(*weights, {1});
  const Value zeros = Fill(List(call.builder(), {count + 1, Dim(table, 1)}), 0, table.type());
  const Value places = Expand(Unsqueeze(bags, {1}), ShapeOf(rows));
  const Value reduced = ScatterReduce(call, zeros, 0, places, {rows}, kModes[mode], false);
  return {Slice(reduced, {{0, 0, count}}), {}, {}, {}};
}

constexpr Operator kIndexingOperators[] = {
    Row<EmbedBags>("aten._embedding_bag.out"),
    Row<EmbedBags>("aten._embedding_bag_forward_only.out"),
    Row<Bucketize>("aten.bucketize.Scalar_out"),
    Row<Bucketize>("aten.bucketize.Tensor_out"),
    Row<Embedding>("aten.embedding.out"),
    Row<GatherAlong>("aten.gather.out"),
    Row<Index>("aten.index.Tensor_out"),
    Row<IndexPut>("aten.index_put.out"),
    Row<IndexPut>("aten.index_put_.default", Effect::kChangesSelf),
    Row<IndexSelect>("aten.index_select.out"),
    Row<MaskedScatter>("aten.masked_scatter.out"),
    Row<MaskedSelect>("aten.masked_select.out"),
    Row<Nonzero>("aten.nonzero.out"),
    Row<RepeatIndices>("aten.repeat_interleave.Tensor_out"),
    Row<ScatterAlong>("aten.scatter.src_out"),
    Row<ScatterNumber>("aten.scatter.value_out"),
    Row<ScatterAdd>("aten.scatter_add.out"),
    Row<ScatterReduce>("aten.scatter_reduce.two_out"),
    Row<KeepTriangle<false>>("aten.tril.out"),
    Row<KeepTriangle<true>>("aten.triu.out"),
};

}  // namespace

std::span<const Operator> IndexingOperators() { return kIndexingOperators; }

}  // namespace baton::executorch
