#include <algorithm>
#include <vector>

#include "graph/ops/padding.h"
#include "graph/ops/reduction.h"
#include "tests/passes/traced_fixture.h"

namespace baton::test {
namespace {

using ir::Value;
using ::testing::ElementsAre;
using enum Op;

Shape AnyOrder(Random& random, int rank) {
  Shape order = ir::AllAxes(rank);
  for (int axis = 1; axis < rank; ++axis) std::swap(order[axis], order[random.Int(0, axis)]);
  return order;
}

// A shape with the same elements: some neighbours merged, and one size split.
Shape AnyRegrouping(Random& random, const Shape& shape) {
  Shape result;
  for (int64_t size : shape) {
    if (result.rank() > 0 && random.OneIn(3)) {
      result.back() *= size;
    } else if (size % 2 == 0 && result.rank() < 3 && random.OneIn(2)) {
      result.push_back(2);
      result.push_back(size / 2);
    } else {
      result.push_back(size);
    }
  }
  return result;
}

// One of each kind of node that has an axis, a list or a constant to move. `shape` is that of x.
Value AnyNode(Traced& traced, Random& random, const Value& x, const Shape& shape,
              const Value& twin) {
  ir::Builder& b = traced.builder();
  const int rank = shape.rank();
  const int axis = random.Int(0, rank - 1);
  const int64_t either_way = random.OneIn(2) ? axis : axis - rank;
  Shape partial(shape.dims().subspan(axis));
  for (int i = 0; i < partial.rank(); ++i) partial[i] = random.OneIn(2) ? 1 : partial[i];
  std::vector<int32_t> small(2 * rank);
  for (int32_t& entry : small) entry = random.Int(0, 1);
  switch (random.Int(0, 17)) {
    case 0:
      return ir::Concat({x, twin, random.OneIn(2) ? x : traced.Reals(shape)}, either_way);
    case 1:
      return Reduce(random.Pick({kSum, kMean, kReduceMax}), x, Shape{either_way},
                    rank < 3 || random.OneIn(2));
    case 2:
      return b.Emit(kPadv2, {x, b.Constant({rank, 2}, small), traced.Reals({})});
    case 3:
      return Slice(x, {{either_way, -1, INT64_MIN, -random.Int(1, 2)}});
    case 4:
      return Gather(x, b.Indices({shape[axis] - 1, 0}), either_way);
    case 5:
      return rank > 2 ? Gather(x, b.Constant<int32_t>({}, {0}), either_way) : x;
    case 6:
      return MoveAxis(Apply(kSoftmax, MoveAxis(x, axis, -1)), -1, axis);
    case 7:
      return x * traced.Reals(partial);
    case 8:
      return traced.Input(partial) - x;
    case 9:
      return Select(Less(x, twin), x, Reduce(kMean, twin, Shape{axis}, true));
    case 10:
      return shape[axis] > 1 ? Split(x, either_way, b.Indices({1, -1}), 2)[random.Int(0, 1)] : x;
    case 11:
      return rank < 5 ? Unsqueeze(x, {random.Int(-rank - 1, rank)}) : x;
    case 12:
      return shape[axis] == 1 && rank > 1 ? Squeeze(x, {either_way}) : Apply(kTanh, x);
    case 13:
      return rank < 6 ? Reshape(x, b.Indices(AnyRegrouping(random, shape))) : x;
    case 14:
      return b.Emit(kCumsum, {x, b.Constant<int64_t>({}, {either_way})});
    case 15:
      small.resize(rank);
      small[axis] += 1;
      std::ranges::replace(small, 0, 1);
      return b.Emit(kTile, {x, b.Constant({rank}, small)});
    case 16:
      return Reshape(b.Emit(kReverseV2, {x, b.Constant<int32_t>({1}, {axis})}), ShapeOf(twin));
    default:
      return Transpose(x, AnyOrder(random, rank));
  }
}

TEST(Layout, KeepsTheResultsOfRandomGraphs) {
  ForEachSeed(400, [](Random& random) {
    Traced traced(random);
    // The twin graph has fixed shapes, and so tells the sizes that the other leaves open.
    Random echo = random;
    Traced fixed(echo);
    const auto grow = [](Traced& graph, Random& draws, bool open, std::vector<Shape>& shapes) {
      const Shape shape = {draws.Int(1, 2), draws.Int(1, 4), draws.Int(2, 4), draws.Int(2, 6)};
      std::vector<Value> values = {graph.Convolve(graph.Input(shape, open), draws.Int(2, 4))};
      for (int i = 0; i < 8; ++i) {
        const Value x = values[draws.Int(std::max(i - 2, 0), i)];
        if (!open && std::ssize(shapes) == i) shapes.push_back(*x.outline());
        const Shape order = AnyOrder(draws, shapes[i].rank());
        const Value twin = Transpose(Apply(kAbs, Transpose(x, order)), ir::Inverse(order));
        values.push_back(shapes[i].elements() < 2000 ? AnyNode(graph, draws, x, shapes[i], twin)
                                                     : x);
      }
      const Value last = Apply(kNeg, values.back());
      return std::vector{Transpose(last, AnyOrder(draws, last.rank())), Apply(kAbs, values[4])};
    };
    std::vector<Shape> shapes;
    fixed.Check(grow(fixed, echo, false, shapes));
    traced.Check(grow(traced, random, true, shapes));
  });
}

TEST(Layout, LeavesNoTransposeBetweenConvolutions) {
  for (const bool open : {false, true}) {
    Random random(1);
    Traced traced(random);
    ir::Builder& b = traced.builder();
    const Value stem = Apply(kRelu, traced.Convolve(traced.Input({2, 3, 6, 5}, open), 4));
    const Value gate = Apply(kLogistic, traced.Convolve(Reduce(kMean, stem, Shape{2, 3}, true), 4));
    const std::vector<Value> halves = Split(stem * gate, 1, b.Indices({2, 2}), 2);
    const Value joined =
        ir::Concat({halves[1], Combine(kPrelu, stem, traced.Reals({4, 1, 1})), halves[0]}, 1);
    const Value padded =
        b.Emit(kPad, {joined, b.Constant<int32_t>({4, 2}, {0, 0, 0, 0, 1, 0, 0, 2})});
    const Value cut = Slice(padded, {{-1, 1}});
    b.Assume(cut, Shape{ir::kOpen, 8, ir::kOpen, ir::kOpen});
    const std::vector<Op> ops = OpsOf(traced.Check({traced.Convolve(cut, 3)}));
    EXPECT_EQ(std::ranges::count(ops, kTranspose), 2);
    EXPECT_EQ(ops.front(), kTranspose);
    EXPECT_EQ(ops.back(), kTranspose);
  }
}

TEST(Layout, LearnsARankFromATranspose) {
  Random random(4);
  Traced traced(random);
  ir::Builder& b = traced.builder();
  // Which axes a bare SQUEEZE drops depends on the open size.
  const Value x = b.Emit(kSqueeze, {traced.Input({2, 3, 4, 5}, true)});
  b.Assume(x, Shape{ir::kOpen, 3, 4, 5});
  const Value stem = traced.Convolve(x, 4);
  const Graph graph = traced.Check({traced.Convolve(stem + traced.Convolve(stem, 4), 2)});
  EXPECT_EQ(std::ranges::count(OpsOf(graph), kTranspose), 2);
}

TEST(Layout, TurnsAnImageIntoTokensWithoutATranspose) {
  Random random(2);
  Traced traced(random);
  const Value image = traced.Convolve(MoveAxis(traced.Input({1, 4, 5, 3}), -1, 1), 6);
  const Value tokens = Transpose(Reshape(image, {1, 6, 20}), {0, 2, 1});
  EXPECT_THAT(OpsOf(traced.Check({tokens})), ElementsAre(kConv2D, kReshape));
}

TEST(Layout, LeavesAPadNextToTheConvolutionThatReadsIt) {
  Random random(4);
  Traced traced(random);
  ir::Builder& b = traced.builder();
  const Value image = MoveAxis(traced.Input({1, 3, 4, 5}), 1, -1);
  const Value padded = b.Emit(kPad, {image, b.Constant<int32_t>({4, 2}, {0, 0, 1, 1, 1, 1, 0, 0})});
  const Value y = b.Emit(kConv2D, {padded, traced.Reals({2, 3, 3, 3})});
  EXPECT_THAT(OpsOf(traced.Check({y})), ElementsAre(kTranspose, kPad, kConv2D));
}

TEST(Layout, ReadsAShapeWithoutTransposingItsTensor) {
  Random random(3);
  Traced traced(random);
  const Value image = traced.Convolve(MoveAxis(traced.Input({2, 4, 5, 3}, true), -1, 1), 6);
  const Graph graph = traced.Check({Cast(ShapeOf(image), DataType::kFloat32)});
  EXPECT_EQ(std::ranges::count(OpsOf(graph), kTranspose), 0);
}

}  // namespace
}  // namespace baton::test
