// Operators that read or change a tensor's shape, and that join, cut or repeat tensors.

#include <algorithm>
#include <optional>
#include <vector>

#include "builder/lists.h"
#include "graph/ops/movement.h"
#include "graph/ops/rearranging.h"
#include "import/idioms/indexing.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

Value Identity(Call& n) {
  n.Set(0, n.held(0));
  return {};
}

Value ShapeOfInput(Call& n) {
  const Value x = n.input(0);
  if (!n.has("start") && !n.has("end")) return ShapeOf(x);
  return Dims(x, n.WideInt("start", 0), n.WideInt("end", kMaxRank));
}

// What is known of the result, from a list in which 0 stands for another size.
ir::Outline PartlyKnown(Value sizes) {
  ir::Outline known = OutlineFrom(sizes);
  for (int axis = 0; known && axis < known->rank(); ++axis) {
    if ((*known)[axis] == 0) (*known)[axis] = ir::kOpen;
  }
  return known;
}

Value Reshape(Call& n) {
  const Value x = n.input(0);
  const Value given = n.input(1, 1);
  const std::optional<std::vector<int64_t>> constant = given.Integers();
  // A size of 0 stands for the input's own on that axis.
  Value sizes;
  if (n.Flag("allowzero") || (constant && std::ranges::count(*constant, 0) == 0)) {
    sizes = given;
  } else if (constant && std::ssize(*constant) <= kMaxRank) {
    std::vector<ir::Term> terms(constant->begin(), constant->end());
    for (int axis = 0; axis < std::ssize(terms); ++axis) {
      if ((*constant)[axis] == 0) terms[axis] = Dim(x, axis);
    }
    sizes = List(n.builder(), terms);
  } else {
    const Value own = ir::Concat({ShapeOf(x), n.builder().Indices(Shape::Filled(kMaxRank, 0))}, 0);
    sizes = Select(Equal(given, 0), Slice(own, {{0, 0, Dim(given, 0)}}), given);
    n.builder().Assume(sizes, given.outline());
  }
  const Value result = ir::Reshape(x, sizes);
  n.builder().Assume(result, PartlyKnown(given));
  return result;
}

Value Flatten(Call& n) {
  const Value x = n.input(0);
  const int64_t axis = n.Int("axis", 1);
  if (x.outline() && axis != x.rank()) x.Axis(axis);  // Which checks it.
  return AsMatrix(x, axis);
}

// A list that is an input from opset 13 on, and an attribute before.
Value ListFromOpset13(Call& n, std::string_view name) {
  if (n.opset() < 13) return n.has(name) ? n.builder().Indices(n.Ints(name)) : Value();
  const Value list = n.optional(1);
  return list ? Flat(list) : list;
}

std::optional<Shape> ConstantAxes(Value axes) {
  const std::optional<std::vector<int64_t>> list = axes.Integers();
  return list && std::ssize(*list) <= kMaxRank ? std::optional(Shape(*list)) : std::nullopt;
}

// The axes of a tensor of this rank that are not among `axes`, which are known only in a run.
Value OtherAxes(Value axes, int64_t rank) {
  ir::Builder& b = axes.builder();
  const Value all = Iota(b.Indices({rank}));
  const Value listed = ScatterElements(all * 0, axes, axes * 0 + 1, 0);
  const int64_t count = rank - axes.FixedSize(0);
  const Value others = TopK(listed, b.Indices({count}), 0, false).second;
  b.Assume(others, Shape{std::max<int64_t>(count, 0)});
  return others;
}

Value Squeeze(Call& n) {
  const Value x = n.input(0);
  const Value axes = ListFromOpset13(n, "axes");
  if (!axes || axes.size(0) == 0) return Apply(Op::kSqueeze, x);
  if (const std::optional<Shape> constant = ConstantAxes(axes)) return ir::Squeeze(x, *constant);
  return ir::Reshape(x, Gather(ShapeOf(x), OtherAxes(axes, x.rank()), 0));
}

Value Unsqueeze(Call& n) {
  const Value x = n.input(0);
  const Value axes = ListFromOpset13(n, "axes");
  if (!axes) return n.Invalid("its axes are missing");
  if (const std::optional<Shape> constant = ConstantAxes(axes)) return ir::Unsqueeze(x, *constant);
  const int64_t rank = x.rank() + axes.FixedSize(0);
  const Value ones = Fill(n.builder().Indices({rank}), 1, DataType::kInt64);
  return ir::Reshape(x, ScatterElements(ones, OtherAxes(axes, rank), ShapeOf(x), 0));
}

Value Transpose(Call& n) {
  const Value x = n.input(0);
  Shape order = n.PerAxis("perm");
  if (!n.has("perm")) {
    for (int axis = x.rank() - 1; axis >= 0; --axis) order.push_back(axis);
  }
  return ir::Transpose(x, order);
}

Value Split(Call& n) {
  const Value x = n.input(0);
  const int64_t axis = n.Int("axis", 0);
  const int count = n.output_count();
  if (count == 0 || n.Int("num_outputs", count) != count) {
    return n.Invalid("it has ", Counted(count, "output"), ", which is not its number of parts");
  }
  if (const Value sizes = ListFromOpset13(n, "split"); sizes && sizes.size(0) != 0) {
    return n.SetAll(ir::Split(x, axis, sizes, count));
  }
  // The last part is what the others leave.
  std::vector<ir::Term> sizes(count, (Dim(x, axis) + (count - 1)) / count);
  sizes.back() = -1;
  return n.SetAll(ir::Split(x, axis, List(n.builder(), sizes), count));
}

Value Slice(Call& n) {
  ir::Builder& b = n.builder();
  const Value x = n.input(0);
  const auto list = [&](int index, std::string_view attribute) {
    if (n.opset() < 10) return n.has(attribute) ? b.Indices(n.Ints(attribute)) : Value();
    return n.optional(index) ? AsInt64(n.input(index, 1)) : Value();
  };
  const Value starts = list(1, "starts");
  const Value ends = list(2, "ends");
  if (!starts || !ends) return n.Invalid("its starts or its ends are missing");
  Value axes = list(3, "axes");
  Value steps = n.opset() < 10 ? Value() : list(4, {});
  if (!axes) axes = Iota(Dim(starts, 0));
  if (!steps) steps = Fill(ShapeOf(axes), 1, DataType::kInt64);

  const std::optional<Shape> constant = ConstantAxes(axes);
  if (!constant) {
    const auto spread = [&](Value entries, int64_t others) {
      return ScatterElements(Fill(ShapeOf(ShapeOf(x)), others, DataType::kInt64), axes, entries, 0);
    };
    return b.Emit(Op::kStridedSlice,
                  {x, spread(starts, 0), spread(ends, INT64_MAX), spread(steps, 1)});
  }
  for (const Value& entries : {starts, ends, steps}) {
    if (entries.size(0) != ir::kOpen && entries.size(0) != constant->rank()) {
      return n.Invalid("its starts, ends, axes and steps differ in length");
    }
  }
  // Part of a shape may be known though the rest is not.
  if (x.made_by(Op::kShape) && constant->rank() == 1 && x.Axis((*constant)[0]) == 0 &&
      starts.Scalar() && ends.Scalar() && steps.Scalar() == 1) {
    return AsInt64(Dims(x.operand(0), starts.Integers()->front(), ends.Integers()->front()));
  }
  std::vector<ir::Cut> cuts;
  for (int i = 0; i < constant->rank(); ++i) {
    cuts.push_back({(*constant)[i], EntryOf(starts, i), EntryOf(ends, i), EntryOf(steps, i)});
  }
  return ir::Slice(x, cuts);
}

Value Tile(Call& n) { return n.builder().Emit(Op::kTile, {n.input(0), n.input(1, 1)}); }

// A vector with an entry for each axis of x: `entries` on the listed axes, and 0 on the others.
Value OnAllAxes(Value x, Value axes, Value entries) {
  return ScatterElements(Fill(ShapeOf(ShapeOf(x)), 0, DataType::kInt64), axes, entries, 0);
}

Value Pad(Call& n) {
  using enum ir::PadMode;
  ir::Builder& b = n.builder();
  const auto mode = n.Choice<ir::PadMode>(
      "mode", {{"constant", kConstant}, {"reflect", kReflect}, {"edge", kEdge}, {"wrap", kWrap}});
  const Value x = n.input(0);
  const Value pads = n.opset() < 11 ? b.Indices(n.Ints("pads")) : n.input(1, 1);
  const Value filler = n.opset() < 11 ? Scalar(b, n.Float("value", 0), x.type()) : n.optional(2);
  const Value halves = Reshape(pads, {2, -1});
  Value before = EntryOf(halves, 0);
  Value after = EntryOf(halves, 1);
  if (const Value axes = n.optional(3)) {
    before = OnAllAxes(x, axes, before);
    after = OnAllAxes(x, axes, after);
  }
  return ir::Pad(x, before, after, mode, mode == kConstant && filler ? AsScalar(filler) : Value());
}

Value CenterCropPad(Call& n) {
  const Value x = n.input(0);
  const Value axes = n.builder().Indices(n.has("axes") ? n.PerAxis("axes") : AxesFrom(x, 0));
  const Value growth = OnAllAxes(x, axes, AsInt64(n.input(1, 1)) - Take(ShapeOf(x), axes, 0));
  return ir::Pad(x, growth / 2, growth - growth / 2, ir::PadMode::kConstant);
}

template <Value (*kMove)(Value, int64_t, bool)>
Value MoveBlocks(Call& n) {
  return kMove(n.input(0, 4), n.Int("blocksize"),
               n.Choice<bool>("mode", {{"DCR", false}, {"CRD", true}}));
}

Value ReverseSequence(Call& n) {
  const Value x = n.input(0);
  return n.builder().Emit(
      Op::kReverseSequence, {x, n.input(1, 1)},
      ReverseSequenceAttributes{x.Axis(n.Int("time_axis", 0)), x.Axis(n.Int("batch_axis", 1))});
}

constexpr Operator kShapeOperators[] = {
    {"CenterCropPad", CenterCropPad},
    {"Concat", [](Call& n) { return ir::Concat(n.inputs(), n.Int("axis")); }, 4},
    {"DepthToSpace", MoveBlocks<ir::DepthToSpace>},
    {"Expand", [](Call& n) { return Expand(n.input(0), n.input(1, 1)); }},
    {"Flatten", Flatten},
    {"Identity", Identity},
    {"Pad", Pad, 2},
    {"Reshape", Reshape, 5},
    {"ReverseSequence", ReverseSequence},
    {"Shape", ShapeOfInput},
    {"Size", [](Call& n) { return AsScalar(Product(ShapeOf(n.input(0)))); }},
    {"Slice", Slice},
    {"SpaceToDepth", MoveBlocks<ir::SpaceToDepth>},
    {"Split", Split, 2},
    {"Squeeze", Squeeze},
    {"Tile", Tile, 6},
    {"Transpose", Transpose},
    {"Unsqueeze", Unsqueeze},
};

}  // namespace

std::span<const Operator> ShapeOperators() { return kShapeOperators; }

}  // namespace baton::onnx
