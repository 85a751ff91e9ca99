#include "graph/ops/image.h"

#include "tests/support/run_op.h"

namespace baton::test {
namespace {

using enum Op;

TEST(Pool, LeavesPaddingOutInEveryType) {
  const PoolAttributes same = {.padding = Padding::kSame, .window = {2, 2}, .stride = {2, 2}};
  const PoolAttributes tall = {.window = {3, 1}, .stride = {1, 2}};
  for (const Encoding& type : RealEncodings()) {
    const Array image = Reals(type, {1, 3, 3, 1}, {-1, -2, -3, -4, -5, -6, -7, -8, -9});
    EXPECT_THAT(RunOp(kAveragePool2D, {image}, same),
                Gives(Reals(type, {1, 2, 2, 1}, {-3, -4.5, -7.5, -9})));
    EXPECT_THAT(RunOp(kMaxPool2D, {image}, same),
                Gives(Reals(type, {1, 2, 2, 1}, {-1, -3, -7, -9})));
    EXPECT_THAT(RunOp(kAveragePool2D, {image}, tall), Gives(Reals(type, {1, 1, 2, 1}, {-4, -6})));
    EXPECT_THAT(RunOp(kMaxPool2D, {image}, tall), Gives(Reals(type, {1, 1, 2, 1}, {-1, -3})));
  }
}

TEST(Pool, LeavesItsBorderOutAndMayRoundItsSizeUp) {
  const struct {
    int window, stride, before, after;
    bool round_up;
    Numbers means, maxima;
  } cases[] = {{3, 2, 2, 0, false, {-1, -3, -7}, {-1, -1, -5}},
               {3, 2, 0, 2, false, {-3, -7, -9}, {-1, -5, -9}},
               {3, 2, 1, 1, false, {-2, -5, -8}, {-1, -3, -7}},
               {2, 2, 0, 0, true, {-2, -6, -9}, {-1, -5, -9}},
               {4, 3, 2, 0, true, {-2, -6}, {-1, -3}},
               {3, 3, 2, 0, true, {-1, -5, -9}, {-1, -3, -9}},
               {6, 2, 0, 0, true, {-5}, {-1}},
               {7, 1, 1, 0, false, {}, {}},
               // A fourth window would start in the border.
               {2, 2, 1, 1, true, {-1, -4, -8}, {-1, -3, -7}}};
  for (const Encoding& type : {Encoding(), Uint8(0.25, 120)}) {
    for (const auto& [window, stride, before, after, round_up, means, maxima] : cases) {
      const Numbers line = {-1, -3, -5, -7, -9};
      const int64_t size = std::ssize(means);
      const PoolAttributes across = {.window = {1, window},
                                     .stride = {1, stride},
                                     .border = {{0, before}, {0, after}, round_up}};
      const PoolAttributes down = {.window = {window, 1},
                                   .stride = {stride, 1},
                                   .border = {{before, 0}, {after, 0}, round_up}};
      EXPECT_THAT(RunOp(kAveragePool2D, {Reals(type, {1, 1, 5, 1}, line)}, across),
                  Gives(Reals(type, {1, 1, size, 1}, means), 1e-6));
      EXPECT_THAT(RunOp(kMaxPool2D, {Reals(type, {1, 5, 1, 1}, line)}, down),
                  Gives(Reals(type, {1, size, 1, 1}, maxima)));
    }
  }
  const PoolAttributes corner = {
      .window = {2, 2}, .activation = kRelu6Bounds, .border = {.before = {1, 1}}};
  EXPECT_THAT(RunOp(kL2Pool2D, {Floats({1, 1, 3, 1}, {1, -7, 9})}, corner),
              Gives(Floats({1, 1, 3, 1}, {1, 5, 6}), 1e-6));
}

TEST(Pool, RefusesABorderThatItCannotHave) {
  const Array image = Floats({1, 1, 1, 1}, {1});
  const auto pool = [](Size2D after, Padding padding = Padding::kValid) {
    return PoolAttributes{.padding = padding, .window = {2, 3}, .border = {.after = after}};
  };
  for (Size2D after : {Size2D{2, 0}, Size2D{0, 3}, Size2D{-1, 0}}) {
    EXPECT_THAT(RunOp(kMaxPool2D, {image}, pool(after)),
                Refuses(StatusCode::kInvalidArgument, "narrower than the window, which is 2x3"));
  }
  EXPECT_THAT(RunOp(kMaxPool2D, {image}, pool({1, 1}, Padding::kSame)),
              Refuses(StatusCode::kInvalidArgument, "both SAME padding and a border"));
  EXPECT_THAT(RunOp(kMaxPoolWithArgmax2D, {image}, pool({1, 1})),
              Refuses(StatusCode::kUnimplemented, "lacks a border", {{}, {}}));
  EXPECT_THAT(RunOp(kMaxUnpool2D, {image, image}, pool({1, 1})),
              Refuses(StatusCode::kUnimplemented, "lacks a border"));
}

TEST(Pool, KeepsBatchesAndChannelsApartAndClamps) {
  const PoolAttributes pairs = {.window = {1, 2}, .activation = kRelu6Bounds};
  for (const Encoding& type : RealEncodings()) {
    const Array image = Reals(type, {2, 1, 2, 2}, {1, -2, 3, -1, 9, 4, 7, 5});
    EXPECT_THAT(RunOp(kAveragePool2D, {image}, pairs),
                Gives(Reals(type, {2, 1, 1, 2}, {2, 0, 6, 4.5})));
    EXPECT_THAT(RunOp(kMaxPool2D, {image}, pairs), Gives(Reals(type, {2, 1, 1, 2}, {3, 0, 6, 5})));
  }
}

TEST(Pool, RoundsTiesToEvenAndRescales) {
  const Array image = Stored(Int8(1), {1, 2, 1, 3}, {0, 1, -2, 1, 2, -3});
  const PoolAttributes both = {.window = {2, 1}};
  EXPECT_THAT(RunOp(kAveragePool2D, {image}, both),
              Gives(Stored(Int8(1), {1, 1, 1, 3}, {0, 2, -2})));
  EXPECT_THAT(RunOp(kMaxPool2D, {image}, both),
              Gives(Stored(Int8(0.5, 1), {1, 1, 1, 3}, {3, 5, -3})));
}

TEST(Pool, TakesNoTimeOverAVastEmptyImage) {
  const Array nothing = Floats({1 << 10, 1 << 15, 1 << 15, 0}, {});
  EXPECT_THAT(RunOp(kMaxPool2D, {nothing}), Gives(nothing));
}

TEST(L2Pool, TakesTheRootOfTheMeanSquareWithoutThePadding) {
  const PoolAttributes pairs = {
      .padding = Padding::kSame, .window = {1, 2}, .stride = {1, 2}, .activation = kRelu6Bounds};
  EXPECT_THAT(RunOp(kL2Pool2D, {Floats({1, 1, 5, 1}, {1, -7, 9, 9, -3})}, pairs),
              Gives(Floats({1, 1, 3, 1}, {5, 6, 3})));
}

TEST(MaxUnpool, PutsBackWhatAPoolWithArgmaxTook) {
  const PoolAttributes pool = {.window = {2, 2}, .stride = {2, 2}};
  const Array maxima = Floats({1, 1, 2, 1}, {7, -1});
  const Array taps = Floats({1, 1, 2, 1}, {2.1, 1.1});
  EXPECT_THAT(
      RunOp(kMaxPoolWithArgmax2D, {Floats({1, 2, 4, 1}, {1, 2, -3, -1, 7, 4, -2, -1})}, pool),
      GivesAll({maxima, taps}, 1e-6));
  EXPECT_THAT(RunOp(kMaxUnpool2D, {maxima, taps}, pool),
              Gives(Floats({1, 2, 4, 1}, {0, 0, 0, -1, 7, 0, 0, 0})));
  EXPECT_THAT(RunOp(kMaxUnpool2D, {maxima, Floats({1, 1, 2, 1}, {0, 4})}, pool),
              Refuses(StatusCode::kInvalidArgument, "the index 4 is outside the window's 0 to 3"));
  EXPECT_THAT(
      RunOp(kMaxUnpool2D, {maxima, taps}, PoolAttributes{.window = {2, 2}, .stride = {2, 4}}),
      Refuses(StatusCode::kInvalidArgument, "column -1, outside the output [1,2,4,1]"));
}

TEST(ResizeNearestNeighbor, PlacesItsSamplesByEachConventionInEveryType) {
  const std::pair<ResizeAttributes, Numbers> cases[] = {
      {{}, {1, 1, 2, 2, 3}},
      {{.half_pixel_centers = true}, {1, 1, 2, 3, 3}},
      {{.align_corners = true}, {1, 2, 2, 3, 3}}};
  for (const Encoding& type : RealEncodings()) {
    for (const auto& [attributes, reals] : cases) {
      const auto run = [&](const Shape& shape, const Numbers& size, ResizeAttributes resize) {
        return RunOp(kResizeNearestNeighbor, {Reals(type, shape, {1, 2, 3}), Indices(size)},
                     resize);
      };
      EXPECT_THAT(run({1, 1, 3, 1}, {1, 5}, attributes), Gives(Reals(type, {1, 1, 5, 1}, reals)));
      EXPECT_THAT(run({1, 3, 1, 1}, {5, 1}, attributes), Gives(Reals(type, {1, 5, 1, 1}, reals)));
    }
  }
  EXPECT_THAT(RunOp(kResizeNearestNeighbor,
                    {Int32s({2, 1, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}), Indices({2, 1})}),
              Gives(Int32s({2, 2, 1, 2}, {1, 2, 1, 2, 5, 6, 5, 6})));
}

TEST(ResizeBilinear, PlacesItsSamplesByEachConventionInEveryType) {
  const std::pair<ResizeAttributes, Numbers> cases[] = {
      {{}, {0, 3, 6, 6}},
      {{.half_pixel_centers = true}, {0, 1.5, 4.5, 6}},
      {{.align_corners = true}, {0, 2, 4, 6}}};
  for (const Encoding& type : RealEncodings()) {
    for (const auto& [attributes, reals] : cases) {
      EXPECT_THAT(
          RunOp(kResizeBilinear, {Reals(type, {1, 1, 2, 1}, {0, 6}), Indices({1, 4})}, attributes),
          Gives(Reals(type, {1, 1, 4, 1}, reals), 1e-6));
      EXPECT_THAT(
          RunOp(kResizeBilinear, {Reals(type, {1, 2, 1, 1}, {0, 6}), Indices({4, 1})}, attributes),
          Gives(Reals(type, {1, 4, 1, 1}, reals), 1e-6));
    }
  }
}

TEST(ResizeBilinear, ShrinksEachBatchAndChannel) {
  const Array image = Floats({2, 2, 2, 2}, {1, 10, 2, 20, 3, 30, 6, 60, 0, 0, 0, 0, 0, -4, 8, 0});
  const auto run = [&](ResizeAttributes attributes) {
    return RunOp(kResizeBilinear, {image, Indices({1, 1})}, attributes);
  };
  EXPECT_THAT(run({.half_pixel_centers = true}), Gives(Floats({2, 1, 1, 2}, {3, 30, 2, -1})));
  EXPECT_THAT(run({.align_corners = true}), Gives(Floats({2, 1, 1, 2}, {1, 10, 0, 0})));
}

}  // namespace
}  // namespace baton::test
