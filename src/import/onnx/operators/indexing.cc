// Operators that pick or place elements by index.

#include "import/idioms/indexing.h"

#include <optional>
#include <vector>

#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

Value Gather(Call& n) {
  const Value x = n.input(0);
  const Value indices = n.input(1);
  const int64_t axis = n.Int("axis", 0);
  // One size of a shape may be known though the others are not.
  if (x.made_by(Op::kShape) && x.operand(0).outline() && x.Axis(axis) == 0 &&
      kIndexTypes.contains(indices.type()) && indices.Scalar()) {
    const Value size = Dim(x.operand(0), indices.Integers()->front());
    return Reshape(size, ShapeOf(indices));
  }
  return Take(x, indices, axis);
}

std::optional<Combiner> ReadReduction(Call& n) {
  using enum Combiner;
  return n.Choice<std::optional<Combiner>>("reduction", {{"none", std::nullopt},
                                                         {"add", kAdd},
                                                         {"mul", kMultiply},
                                                         {"max", kMaximum},
                                                         {"min", kMinimum}});
}

Value ScatterElements(Call& n) {
  return ir::ScatterElements(n.input(0), n.input(1), n.input(2), n.Int("axis", 0),
                             ReadReduction(n));
}

// Writes each batch's update along `axis` of a cache, from its own position on.
Value TensorScatter(Call& n) {
  const Value cache = n.input(0);
  const Value update = n.input(1);
  const int axis = cache.Axis(n.Int("axis", -2));
  Value positions = AlongAxis(Iota(Dim(update, axis)), axis, cache.rank());
  if (const Value starts = n.optional(2))
    positions = positions + AlongAxis(starts, 0, cache.rank());
  if (n.Choice<bool>("mode", {{"linear", false}, {"circular", true}})) {
    positions = Combine(Op::kFloorMod, positions, Dim(cache, axis));
  }
  return ir::ScatterElements(cache, Expand(positions, ShapeOf(update)), update, axis);
}

Value OneHot(Call& n) {
  const Value depth = AsScalar(AsInt64(n.input(1)));
  const Value values = n.input(2, 1);
  return n.builder().Emit(
      Op::kOneHot,
      {FromFront(AsInt64(n.input(0)), depth), depth, EntryOf(values, 1), EntryOf(values, 0)},
      AxisAttributes{static_cast<int>(n.Int("axis", -1))});
}

Value Trilu(Call& n) {
  const Value shift = n.optional(1);
  return Triangle(n.input(0), shift ? AsScalar(shift) : Scalar(n.builder(), 0),
                  n.Flag("upper", true));
}

// A row of coordinates for each element that is not zero.
Value FindNonZero(Value x) {
  return x.builder().Emit(Op::kWhere, {Cast(x, DataType::kBool)}, {}, {DataType::kInt64});
}

Value Compress(Call& n) {
  const Value x = n.has("axis") ? n.input(0) : Flat(n.input(0));
  return ir::Gather(x, Flat(FindNonZero(n.input(1, 1))), n.Int("axis", 0));
}

Value Unique(Call& n) {
  Value x = n.input(0);
  if (n.has("axis") && (x.Axis(n.Int("axis")) != 0 || x.rank() != 1))
    return n.Lacks("unique slices along an axis");
  x = Flat(x);
  const std::vector<Value> found =
      n.builder().EmitAll(Op::kUnique, {x}, {}, {{x.type()}, {DataType::kInt64}});
  Value values = found[0];
  Value inverse = found[1];
  const Value count = ShapeOf(values);
  const auto collect = [&](Value places, Value entries, int64_t start,
                           std::optional<Combiner> how) {
    return ir::ScatterElements(Fill(count, start, DataType::kInt64), places, entries, 0, how);
  };
  if (n.Flag("sorted", true)) {
    const auto [sorted, order] = TopK(values, count, 0, false);
    values = sorted;
    inverse = ir::Gather(collect(order, Iota(count), 0, {}), inverse, 0);
  }
  return n.SetAll({values, collect(inverse, Iota(ShapeOf(x)), INT32_MAX, Combiner::kMinimum),
                   inverse,
                   collect(inverse, Fill(ShapeOf(x), 1, DataType::kInt64), 0, Combiner::kAdd)});
}

constexpr Operator kIndexingOperators[] = {
    {"Compress", Compress},
    {"Gather", Gather},
    {"GatherElements",
     [](Call& n) { return GatherElements(n.input(0), n.input(1), n.Int("axis", 0)); }},
    {"GatherND", [](Call& n) { return GatherNd(n.input(0), n.input(1), n.Int("batch_dims", 0)); }},
    {"NonZero", [](Call& n) { return Transpose(FindNonZero(n.input(0)), {1, 0}); }},
    {"OneHot", OneHot},
    {"Scatter", ScatterElements},
    {"ScatterElements", ScatterElements},
    {"ScatterND",
     [](Call& n) { return ScatterNd(n.input(0), n.input(1), n.input(2), ReadReduction(n)); }},
    {"TensorScatter", TensorScatter},
    {"Trilu", Trilu},
    {"Unique", Unique},
};

}  // namespace

std::span<const Operator> IndexingOperators() { return kIndexingOperators; }

}  // namespace baton::onnx
