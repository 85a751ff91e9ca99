#include "graph/ops/movement.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graph/ops/gathering.h"
#include "graph/ops/padding.h"
#include "graph/ops/rearranging.h"
#include "tests/gpu/any_tensor.h"
#include "tests/gpu/fixture.h"

namespace baton::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr GpuCheck kUnchanged = {.share = 0, .steps = 0};

using GpuMovement = GpuTest;
BATON_ON_EACH_GPU_ROUTE(GpuMovement);

TensorId MarginsOf(Sketch& s, const std::vector<int32_t>& margins) {
  return s.builder().Constant({std::ssize(margins) / 2, 2}, margins);
}

TEST_P(GpuMovement, ReshapesTransposesRepeatsAndReverses) {
  ForEachSeed(12, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Shape shape = AnyShapeOfRank(random, random.Int(0, 5));
    const TensorId x = s.Input(shape);
    Shape order;
    Shape multiples;
    Shape reversed;
    Shape broadcast = shape.Extended(shape.rank() + 1);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      order.push_back(axis);
      std::swap(order.back(), order[random.Int(0, axis)]);
      multiples.push_back(random.Int(1, 2));
      if (random.OneIn(3)) reversed.push_back(axis);
      if (shape[axis] == 1) broadcast[axis + 1] = 5;
    }
    Check(s.Build({b.Add(Op::kReshape, {x, b.Indices({-1})}), b.Add(Op::kSqueeze, {x}),
                   b.Add(Op::kExpandDims, {x, b.Indices({random.Int(0, shape.rank())})}),
                   b.Add(Op::kIdentity, {x}), b.Add(Op::kTranspose, {x, IndicesOf(s, order)}),
                   b.Add(Op::kTile, {x, IndicesOf(s, multiples)}),
                   b.Add(Op::kReverseV2, {x, IndicesOf(s, reversed)}),
                   b.Add(Op::kBroadcastTo, {x, IndicesOf(s, broadcast)}),
                   b.Add(Op::kFill, {IndicesOf(s, shape), b.Input({}, b.encoding(x))}, {},
                         b.encoding(x))}),
          random, kUnchanged);
  });
}

TEST_P(GpuMovement, AReshapeThatKeepsTheChannelsIsNoKernel) {
  Random random(1);
  GraphBuilder b;
  const TensorId y = b.Add(Op::kReshape, {b.Input({2, 3, 4, 5}), b.Indices({1, 24, 5})});
  EXPECT_THAT(Check(b.Build({y}), random, kUnchanged), IsEmpty());
}

TEST_P(GpuMovement, SlicesAndSplits) {
  ForEachSeed(12, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Shape shape = AnyShapeOfRank(random, random.Int(1, 5));
    const TensorId x = s.Input(shape);
    Shape begin;
    Shape size;
    Shape steps;
    for (int64_t length : shape) {
      begin.push_back(random.OneIn(2) ? random.Int(0, length - 1) : (length - 1) / 4 * 4);
      size.push_back(random.Int(1, length - begin.back()));
      steps.push_back(random.Pick({1, 1, 1, 2, -1, -3}));
    }
    const StridedSliceAttributes masks = {.end_mask = ~0U,
                                          .shrink_axis_mask = random.Pick({0U, 1U, 6U})};
    const TensorId first = IndicesOf(s, begin);
    std::vector<TensorId> outputs = {
        b.Add(Op::kSlice, {x, first, IndicesOf(s, size)}),
        b.Add(Op::kStridedSlice, {x, first, first, IndicesOf(s, steps)}, masks)};

    const int axis = random.Int(0, shape.rank() - 1);
    const auto cut = [&](Op op, const std::vector<TensorId>& inputs, int64_t count) {
      const std::vector encodings(count, b.encoding(x));
      for (TensorId id : b.AddWithOutputs(op, inputs, AxisAttributes{axis}, encodings)) {
        outputs.push_back(id);
      }
    };
    cut(Op::kUnpack, {x}, shape[axis]);
    cut(Op::kSplit, {b.Indices({axis}), x}, shape[axis] % 2 == 0 ? 2 : 1);
    cut(Op::kSplitV, {x, IndicesOf(s, {begin[axis], 0, -1}), b.Indices({axis})}, 3);
    Check(s.Build(outputs), random, kUnchanged);
  });
}

TEST_P(GpuMovement, JoinsAnyNumberOfPiecesThoughSomeAreEmpty) {
  ForEachSeed(20, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Encoding encoding = s.AnyEncoding();
    const bool packs = random.OneIn(3);
    Shape shape = AnyShapeOfRank(random, random.Int(packs ? 0 : 1, 4));
    const int axis = random.OneIn(2) ? -1 : random.Int(0, shape.rank() - (packs ? 0 : 1));
    const int unit = random.Pick({1, 4});
    std::vector<TensorId> pieces(random.Pick({1, 2, 3, 7, 8, 52}));
    for (TensorId& piece : pieces) {
      if (!packs) shape[*ResolveAxis(axis, shape.rank())] = unit * random.Int(0, 3);
      piece = b.Input(shape, encoding);
    }
    Check(s.Build({b.Add(packs ? Op::kPack : Op::kConcatenation, pieces, AxisAttributes{axis})}),
          random, kUnchanged);
  });
}

TEST_P(GpuMovement, JoiningKeepsNumbersAndTheOthersKeepBytes) {
  Random random(1);
  GraphBuilder b;
  const TensorId x = b.Input({3, 8}, Int8(0.03F, -20));
  const TensorId y = b.Input({3, 4}, Int8(0.05F, 40));
  const Encoding other = Int8(0.05F, 7);
  const TensorId margins = b.Constant<int32_t>({2, 2}, {1, 0, 4, 1});
  Check(b.Build({b.Add(Op::kConcatenation, {x, y}, AxisAttributes{1}, other),
                 b.Add(Op::kIdentity, {x}, {}, other), b.Add(Op::kPad, {y, margins}, {}, other)}),
        random, kUnchanged);
}

TEST_P(GpuMovement, PadsWithZerosAComputedFillerOrMirrorImages) {
  ForEachSeed(20, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const Shape shape = AnyShapeOfRank(random, random.Int(0, 5));
    const TensorId x = s.Input(shape);
    const MirrorPadAttributes mirror = {random.OneIn(2)};
    std::vector<int32_t> any;
    std::vector<int32_t> mirrored;
    for (int side = 0; side < 2 * shape.rank(); ++side) {
      any.push_back(random.Pick({0, 0, 1, 4}));
      const int64_t most = shape[side / 2] - (mirror.repeats_edge ? 0 : 1);
      mirrored.push_back(random.OneIn(2) ? 0 : random.Int(0, most));
    }
    Check(s.Build({s.Pad(x, any),
                   b.Add(Op::kPadv2, {x, MarginsOf(s, any), b.Input({1}, b.encoding(x))}),
                   b.Add(Op::kMirrorPad, {x, MarginsOf(s, mirrored)}, mirror),
                   s.Pad(s.Input({0, 3}), {1, 1, 0, 2})}),
          random, kUnchanged);
  });
}

TEST_P(GpuMovement, TradesSpaceForDepthAndForBatches) {
  ForEachSeed(6, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    GraphBuilder& b = s.builder();
    const DepthBlockAttributes depth = {random.Int(2, 3)};
    Shape shape = AnyShapeOfRank(random, 4);
    for (int axis : {1, 2}) shape[axis] *= depth.block_size;
    const TensorId x = s.Input(shape);
    const TensorId deep = b.Add(Op::kSpaceToDepth, {x}, depth);

    Shape block;
    std::vector<int32_t> margins;
    for (int axis = 1, last = random.Int(1, 3); axis <= last; ++axis) {
      block.push_back(random.Int(1, 3));
      margins.push_back(random.Int(0, 2));
      const int64_t length = shape[axis] + margins.back();
      margins.push_back(static_cast<int32_t>(RoundUp(length, block.back()) - length));
    }
    const TensorId batches =
        b.Add(Op::kSpaceToBatchNd, {x, IndicesOf(s, block), MarginsOf(s, margins)});
    std::ranges::reverse(margins.begin(), margins.begin() + 2);
    Check(s.Build(
              {deep, b.Add(Op::kDepthToSpace, {deep}, depth), batches,
               b.Add(Op::kBatchToSpaceNd, {batches, IndicesOf(s, block), MarginsOf(s, margins)})}),
          random, kUnchanged);
  });
}

TEST_P(GpuMovement, GathersByConstantIndices) {
  ForEachSeed(30, [](Random& random) {
    Sketch s = SketchOfAnyRealType(random);
    const Shape shape = AnyShapeOfRank(random, random.Int(1, 4));
    const int axis = random.Int(0, shape.rank() - 1);
    const GatherAttributes gather = {axis, random.Int(0, axis)};
    const Shape listed = Joined(shape.dims().first(gather.batch_axes),
                                AnyShapeOfRank(random, random.Int(0, 2)).dims());
    std::vector<int32_t> indices(listed.elements());
    for (int32_t& index : indices) index = random.Int(0, shape[axis] - 1);
    const TensorId list = s.builder().Constant(listed, indices);
    Check(s.Build({s.builder().Add(Op::kGather, {s.Input(shape), list}, gather)}), random,
          kUnchanged);
  });
}

TEST_P(GpuMovement, MovesBoolsAndJoinsSevenPiecesInOneKernel) {
  Random random(1);
  GraphBuilder b;
  std::vector<TensorId> pieces(7);
  for (TensorId& piece : pieces) piece = b.Input({5, 3}, {DataType::kBool});
  EXPECT_THAT(Check(b.Build({b.Add(Op::kConcatenation, pieces, AxisAttributes{1})}), random),
              SizeIs(1));
}

TEST_P(GpuMovement, LeavesIndicesThatMayBeWrongToTheCpu) {
  const auto refusal = [](Op op, bool computed) {
    GraphBuilder b;
    const TensorId indices = computed ? b.Input({1}, {DataType::kInt32}) : b.Indices({4});
    return Refusals(b.Build({b.Add(op, {b.Input({4, 3}), indices})}));
  };
  EXPECT_THAT(refusal(Op::kGather, true), HasSubstr("its indices are computed"));
  EXPECT_THAT(refusal(Op::kGather, false), HasSubstr("index 4 is outside an axis of size 4"));
  EXPECT_THAT(refusal(Op::kReverseV2, true), HasSubstr("its axes are computed"));
  EXPECT_THAT(refusal(Op::kReverseV2, false), HasSubstr("axis 4"));
}

TEST_P(GpuMovement, RefusesWhatItsNumbersCannotHold) {
  GraphBuilder b;
  const TensorId integers = b.Add(Op::kIdentity, {b.Input({2}, {DataType::kInt32})});
  EXPECT_THAT(Refusals(b.Build({integers})), HasSubstr("input 0 is int32"));

  b = {};
  const TensorId table = b.Input({(1 << 24) + 1}, Int8(1));
  EXPECT_THAT(Refusals(b.Build({b.Add(Op::kGather, {table, b.Indices({0})})})),
              HasSubstr("the GPU's limit is 16777216"));

  b = {};
  const TensorId batches =
      b.Add(Op::kSpaceToBatchNd, {b.Input({1, 2, 2, 2, 2}), b.Indices({2, 2, 2, 2}),
                                  b.Constant({4, 2}, std::vector<int32_t>(8))});
  EXPECT_THAT(Refusals(b.Build({batches})), HasSubstr("its blocks have 4 axes"));
}

}  // namespace
}  // namespace baton::test
