#include "graph/ops/movement.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "graph/ops/gathering.h"
#include "graph/ops/image.h"
#include "graph/ops/rearranging.h"
#include "tests/htp/fixture.h"

namespace baton::test {
namespace {

using ::testing::HasSubstr;
using List = std::vector<int32_t>;

// One input of any rank, with an axis or two that are long enough to be tiled.
struct Moving {
  Moving(Random& source, int least_rank, int most_rank = kMaxRank)
      : random(source), sketch(source, AnyQuantizedType(source)), b(sketch.builder()) {
    const int rank = random.Int(least_rank, random.OneIn(3) ? most_rank : std::min(most_rank, 4));
    while (shape.rank() < rank) shape.push_back(random.Int(1, rank > 4 ? 3 : 5));
    for (int i = 0; i < 2 && rank > 0; ++i) shape[AnyAxis()] = random.Int(1, rank > 4 ? 8 : 40);
  }

  TensorId Input() { return sketch.Input(shape); }
  int AnyAxis() { return random.Int(0, shape.rank() - 1); }

  // pick(size) for each axis.
  List Each(const std::function<int(int64_t)>& pick) const {
    List list;
    for (int64_t size : shape) list.push_back(pick(size));
    return list;
  }

  TensorId Margins(const List& limits) {
    List margins;
    for (int32_t limit : limits) {
      for (int side = 0; side < 2; ++side)
        margins.push_back(random.OneIn(2) ? random.Int(0, limit) : 0);
    }
    return b.Constant({std::ssize(limits), 2}, margins);
  }

  TensorId Filler(TensorId like) {
    const std::byte bytes[] = {std::byte{0xA5}, std::byte{0xC3}};
    return b.Constant({}, b.encoding(like), std::span(bytes, ElementBytes(sketch.type())));
  }

  void Check(const std::vector<TensorId>& outputs, int steps = 0) {
    CheckOnHtp(b.Build(outputs), random, steps);
  }

  Random& random;
  Sketch sketch;
  GraphBuilder& b;
  Shape shape;
};

TEST(HtpMovement, TransposesAnyRank) {
  ForEachSeed(30, [](Random& random) {
    Moving m(random, 1);
    List axes(m.shape.rank());
    std::iota(axes.begin(), axes.end(), 0);
    for (int32_t& axis : axes) std::swap(axis, axes[m.AnyAxis()]);
    m.Check({m.b.Add(Op::kTranspose, {m.Input(), m.b.Indices(axes)})});
  });
}

TEST(HtpMovement, MovesChannelsBetweenPlanesAndPixels) {
  Random random(1);
  for (DataType type : {DataType::kInt8, DataType::kInt16}) {
    for (int channels : {2, 3, 4, 5, 16, 41}) {
      Sketch sketch(random, type);
      GraphBuilder& b = sketch.builder();
      const TensorId planes = sketch.Input({2, channels, 9, 37});
      const TensorId pixels = b.Add(Op::kTranspose, {planes, b.Indices({0, 2, 3, 1})});
      const TensorId back = b.Add(Op::kTranspose, {pixels, b.Indices({0, 3, 1, 2})});
      const TensorId one =
          b.Add(Op::kSlice, {pixels, b.Indices({0, 0, 0, 1}), b.Indices({-1, -1, -1, 1})});
      const TensorId turned = b.Add(Op::kTranspose, {planes, b.Indices({3, 2, 0, 1})});
      CheckOnHtp(b.Build({pixels, back, one, turned}), random, /*steps=*/0);
    }
  }
}

TEST(HtpMovement, SlicesWithAnySteps) {
  ForEachSeed(30, [](Random& random) {
    Moving m(random, 1);
    const List begin = m.Each([&](int64_t size) { return random.Int(0, size / 2); });
    const List steps = m.Each([&](int64_t) { return random.Pick({1, 1, 1, 2, 3, -1, -2}); });
    const TensorId x = m.Input();
    const StridedSliceAttributes masks = {.begin_mask = static_cast<uint32_t>(random.Int(0, 255)),
                                          .end_mask = 255};
    const List sizes = m.Each([&](int64_t size) { return random.Int(1, size - size / 2); });
    const TensorId first = m.b.Indices(begin);
    m.Check({m.b.Add(Op::kStridedSlice, {x, first, first, m.b.Indices(steps)}, masks),
             m.b.Add(Op::kSlice, {x, first, m.b.Indices(sizes)}),
             m.b.Add(Op::kReverseV2, {x, m.b.Indices({m.AnyAxis()})})});
  });
}

TEST(HtpMovement, JoinsPartsOfAnyScaleAndSkipsEmptyOnes) {
  ForEachSeed(24, [](Random& random) {
    Moving m(random, 1, kMaxRank - 1);
    const int axis = m.AnyAxis();
    const TensorId x = m.Input();
    const TensorId packed = m.b.Add(Op::kPack, {x, m.sketch.Constant(m.shape), x},
                                    AxisAttributes{random.Int(0, m.shape.rank())});
    std::vector<TensorId> parts = {x};
    for (int i = random.Int(0, 3); i > 0; --i) {
      m.shape[axis] = random.Pick({0, 1, 3, 17});
      parts.push_back(random.OneIn(2) ? m.Input() : m.b.Input(m.shape, m.b.encoding(x)));
    }
    m.Check({packed, m.b.Add(Op::kConcatenation, parts, AxisAttributes{axis})}, /*steps=*/1);
  });
}

TEST(HtpMovement, CutsAlongAnyAxis) {
  ForEachSeed(18, [](Random& random) {
    Moving m(random, 1);
    const int axis = m.AnyAxis();
    const Op op = random.Pick({Op::kSplit, Op::kSplitV, Op::kUnpack});
    m.shape[axis] = op == Op::kUnpack ? 3 : 3 * random.Int(2, 18);
    const TensorId x = m.Input();
    std::vector<TensorId> inputs = {x};
    if (op == Op::kSplit) inputs = {m.b.Indices({axis}), x};
    if (op == Op::kSplitV) inputs = {x, m.b.Indices({1, -1, 2}), m.b.Indices({axis})};
    m.Check(m.b.AddWithOutputs(op, inputs, AxisAttributes{axis}, std::vector(3, m.b.encoding(x))));
  });
}

TEST(HtpMovement, PadsMirrorsAndDilates) {
  ForEachSeed(20, [](Random& random) {
    Moving m(random, 1, 6);
    const TensorId x = m.Input();
    const TensorId margins = m.Margins(m.Each([](int64_t) { return 2; }));
    const int repeated = random.Int(0, 1);
    const TensorId mirrored =
        m.Margins(m.Each([&](int64_t size) { return std::min<int>(size - 1 + repeated, 3); }));
    const List dilations = m.Each([&](int64_t) { return random.Pick({1, 1, 2, 3}); });
    m.Check({m.b.Add(Op::kPad, {x, margins}), m.b.Add(Op::kPadv2, {x, margins, m.Filler(x)}),
             m.b.Add(Op::kMirrorPad, {x, mirrored}, MirrorPadAttributes{repeated == 1}),
             m.b.Add(Op::kDilate, {x, m.b.Indices(dilations), m.Filler(x)})});
  });
}

TEST(HtpMovement, TilesAndBroadcasts) {
  ForEachSeed(20, [](Random& random) {
    Moving m(random, 1, kMaxRank - 1);
    List whole = m.Each([](int64_t size) { return size; });
    whole.insert(whole.begin(), random.Int(1, 2));
    for (int i = 0; i < 3; ++i) m.shape[m.AnyAxis()] = 1;
    const TensorId x = m.Input();
    const List multiples = m.Each([&](int64_t) { return random.Pick({1, 1, 2, 3}); });
    m.Check({m.b.Add(Op::kBroadcastTo, {x, m.b.Indices(whole)}),
             m.b.Add(Op::kTile, {x, m.b.Indices(multiples)})});
  });
}

TEST(HtpMovement, GathersByConstantIndices) {
  ForEachSeed(20, [](Random& random) {
    Moving m(random, 1, kMaxRank - 1);
    const int axis = m.AnyAxis();
    const int batch_axes = random.Int(0, std::min(axis, 2));
    const Shape listed =
        Joined(m.shape.dims().first(batch_axes), Shape{2, random.Int(1, 9)}.dims());
    List indices(listed.elements());
    for (int32_t& index : indices) index = random.Int(0, m.shape[axis] - 1);
    const List position = m.Each([&](int64_t size) { return random.Int(0, size - 1); });
    const TensorId x = m.Input();
    m.Check({m.b.Add(Op::kGather, {x, m.b.Constant(listed, indices)},
                     GatherAttributes{axis, batch_axes}),
             m.b.Add(Op::kGatherNd,
                     {x, m.b.Indices({position.begin(), position.begin() + axis + 1})})});
  });
}

TEST(HtpMovement, ResizesToTheNearestNeighbour) {
  ForEachSeed(16, [](Random& random) {
    Moving m(random, 4, 4);
    const TensorId size = m.b.Indices({random.Int(1, 20), random.Int(1, 20)});
    const ResizeAttributes options = {random.OneIn(2), random.OneIn(2)};
    m.Check({m.b.Add(Op::kResizeNearestNeighbor, {m.Input(), size}, options)});
  });
}

TEST(HtpMovement, SwapsSpaceWithDepth) {
  ForEachSeed(8, [](Random& random) {
    Moving m(random, 4, 4);
    const DepthBlockAttributes block = {random.Int(1, 3)};
    for (int axis : {1, 2}) m.shape[axis] *= block.block_size;
    const TensorId deep = m.b.Add(Op::kSpaceToDepth, {m.Input()}, block);
    m.Check({deep, m.b.Add(Op::kDepthToSpace, {deep}, block)});
  });
}

TEST(HtpMovement, SwapsSpaceWithBatches) {
  ForEachSeed(16, [](Random& random) {
    Moving m(random, 2, 5);
    List block;
    List margins;
    for (int axis = 1, last = random.Int(1, m.shape.rank() - 1); axis <= last; ++axis) {
      const int size = block.emplace_back(random.Int(1, 3));
      const int64_t filled = m.shape[axis] + margins.emplace_back(random.Int(0, 2));
      margins.push_back(RoundUp(filled, size) - filled);
    }
    const TensorId sizes = m.b.Indices(block);
    const TensorId border = m.b.Constant({std::ssize(block), 2}, margins);
    const TensorId batches = m.b.Add(Op::kSpaceToBatchNd, {m.Input(), sizes, border});
    m.Check({batches, m.b.Add(Op::kBatchToSpaceNd, {batches, sizes, border})});
  });
}

TEST(HtpMovement, ReinterpretsBytes) {
  Random random(1);
  GraphBuilder b;
  const TensorId x = b.Add(Op::kBitcast, {b.Input({700}, Int8(1))}, {}, Uint8(2, 3));
  CheckOnHtp(b.Build({x, b.Add(Op::kBitcast, {x}, {}, Int8(3))}), random, /*steps=*/0);
}

TEST(HtpMovement, SaysWhatItRefuses) {
  GraphBuilder b;
  const TensorId x = b.Input({4, 2}, Int8(1));
  const std::string refusals = HtpRefusals(b.Build({
      b.Add(Op::kGather, {x, b.Input({3}, {DataType::kInt32})}),
      b.Add(Op::kPadv2, {x, b.Constant<int32_t>({2, 2}, {1, 1, 1, 1}), b.Input({}, Int8(1))}),
      b.Add(Op::kBitcast, {x}, {}, Int16(1)),
      b.Add(Op::kResizeNearestNeighbor, {b.Input({1, 1, 1, 1}, Int8(1)), b.Indices({1, 5000000})}),
  }));
  EXPECT_THAT(refusals, HasSubstr("htp needs the indices to be a constant"));
  EXPECT_THAT(refusals, HasSubstr("htp needs the filler to be a constant"));
  EXPECT_THAT(refusals, HasSubstr("htp reinterprets only between types of one size"));
  EXPECT_THAT(refusals, HasSubstr("the output takes 5000000 positions by index"));
}

}  // namespace
}  // namespace baton::test
