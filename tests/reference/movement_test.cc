#include "graph/ops/movement.h"

#include <string_view>

#include "graph/shape_inference.h"
#include "kernels/reference/kernels.h"
#include "tests/support/run_op.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using enum Op;
using enum StatusCode;

// Every type with one number to an element.
std::vector<Encoding> Types() {
  using enum DataType;
  std::vector<Encoding> types = RealEncodings();
  for (DataType type : {kFloat16, kBfloat16, kFloat64, kInt32, kInt64, kUint16, kUint32, kUint64}) {
    types.push_back({type});
  }
  return types;
}

TEST(Movement, MovesElementsOfEveryType) {
  for (const Encoding& type : Types()) {
    const Array x = Reals(type, {2, 1, 2}, {1, 2, 3, 4});
    EXPECT_THAT(RunOp(kReshape, {x, Indices({-1})}), Gives(Reals(type, {4}, {1, 2, 3, 4})));
    EXPECT_THAT(RunOp(kSqueeze, {x}), Gives(Reals(type, {2, 2}, {1, 2, 3, 4})));
    EXPECT_THAT(RunOp(kConcatenation, {x, Reals(type, {2, 1, 1}, {5, 6})}, AxisAttributes{-1}),
                Gives(Reals(type, {2, 1, 3}, {1, 2, 5, 3, 4, 6})));
    EXPECT_THAT(RunOp(kPad, {x, Constant(Int32s({3, 2}, {0, 0, 1, 0, 0, 1}))}),
                Gives(Reals(type, {2, 2, 3}, {0, 0, 0, 1, 2, 0, 0, 0, 0, 3, 4, 0})));
    EXPECT_THAT(
        RunOp(kStridedSlice, {x, Indices({0, 0, 1}), Indices({2, 1, -3}), Indices({1, 1, -1})}),
        Gives(Reals(type, {2, 1, 2}, {2, 1, 4, 3})));
  }
}

TEST(Movement, MovesComplexNumbersAndBooleans) {
  const Array margins = Constant(Stored({DataType::kInt64}, {1, 2}, {1, 0}));
  for (DataType type : {DataType::kComplex64, DataType::kComplex128}) {
    EXPECT_THAT(RunOp(kPad, {Stored({type}, {1}, {1, 2}), margins}),
                Gives(Stored({type}, {2}, {0, 0, 1, 2})));
  }
  EXPECT_THAT(RunOp(kPad, {Stored({DataType::kBool}, {1}, {1}), margins}),
              Gives(Stored({DataType::kBool}, {2}, {0, 1})));
}

TEST(Concatenation, JoinsAlongAnOuterAxisPastAnEmptyInput) {
  EXPECT_THAT(RunOp(kConcatenation,
                    {Floats({1, 2}, {1, 2}), Floats({0, 2}, {}), Floats({2, 2}, {3, 4, 5, 6})}),
              Gives(Floats({3, 2}, {1, 2, 3, 4, 5, 6})));
}

TEST(Concatenation, RescalesInputsThatAreEncodedDifferently) {
  EXPECT_THAT(
      RunOp(kConcatenation,
            {Stored(Uint8(1, 10), {2, 1}, {1, 2}), Stored(Uint8(2), {2, 2}, {3, 4, 5, 200})},
            AxisAttributes{1}),
      Gives(Stored(Uint8(1, 10), {2, 3}, {1, 16, 18, 2, 20, 255})));
}

TEST(Pad, FillsAroundNothing) {
  EXPECT_THAT(RunOp(kPad, {Stored(Int8(1, -7), {0}, {}), Constant(Int32s({1, 2}, {1, 1}))}),
              Gives(Stored(Int8(1, -7), {2}, {-7, -7})));
}

TEST(StridedSlice, SelectsAsNumPyDoes) {
  const auto run = [](const Numbers& begin, const Numbers& end, const Numbers& strides,
                      StridedSliceAttributes masks = {}) {
    const Array x = Int32s({3, 4}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    return RunOp(kStridedSlice, {x, Indices(begin), Indices(end), Indices(strides)}, masks);
  };
  // x[0:3:2, 1:99:2]
  EXPECT_THAT(run({0, 1}, {3, 99}, {2, 2}), Gives(Int32s({2, 2}, {1, 3, 9, 11})));
  // x[::-1, ::-3]
  EXPECT_THAT(run({0, 0}, {0, 0}, {-1, -3}, {.begin_mask = 3, .end_mask = 3}),
              Gives(Int32s({3, 2}, {11, 8, 7, 4, 3, 0})));
  // x[-2]
  EXPECT_THAT(run({-2}, {0}, {1}, {.shrink_axis_mask = 1}), Gives(Int32s({4}, {4, 5, 6, 7})));
  // x[..., None, 2]
  EXPECT_THAT(run({0, 0, 2}, {0, 0, 3}, {1, 1, 1},
                  {.ellipsis_mask = 1, .new_axis_mask = 2, .shrink_axis_mask = 4}),
              Gives(Int32s({3, 1}, {2, 6, 10})));
  // x[1:1+1, 1:1+2]
  EXPECT_THAT(run({1, 1}, {1, 2}, {1, 1}, {.end_is_offset = true}), Gives(Int32s({1, 2}, {5, 6})));
  // x[2:1]
  EXPECT_THAT(run({2}, {1}, {1}), Gives(Int32s({0, 4}, {})));
}

TEST(Movement, MovesHalfBytes) {
  const Encoding int4 = {DataType::kInt4};
  const Array x = Stored(int4, {3, 3}, {0x21, 0x43, 0x65, 0x87, 0x09});
  EXPECT_THAT(RunOp(kTranspose, {x, Indices({1, 0})}),
              Gives(Stored(int4, {3, 3}, {0x41, 0x27, 0x85, 0x63, 0x09})));
  EXPECT_THAT(RunOp(kGather, {x, Int32s({1}, {1})}), Gives(Stored(int4, {1, 3}, {0x54, 0x06})));
  EXPECT_THAT(RunOp(kPad, {Stored(int4, {1}, {0x0f}), Constant(Int32s({1, 2}, {1, 1}))}),
              Gives(Stored(int4, {3}, {0xf0, 0x00})));
}

TEST(Movement, MovesStringsAndPadsThemWithEmptyOnes) {
  GraphBuilder builder;
  const TensorId words = builder.Constant<std::string_view>({2}, {"to", "be"});
  const TensorId picked = builder.Add(kGather, {words, builder.Indices({1, 0, 1})});
  const TensorId padded = builder.Add(kPad, {picked, builder.Constant<int32_t>({1, 2}, {0, 1})});
  const Graph graph = builder.Build({padded});
  TensorTable tensors = MakeTensorTable(graph);
  std::vector<Buffer> memory;
  for (const Node& node : graph.nodes) {
    ASSERT_THAT(InferShapes({node, tensors}), IsOk());
    ASSERT_OK_AND_ASSIGN(std::vector<Buffer> outputs, reference::Evaluate(node, tensors));
    memory.push_back(std::move(outputs.front()));
  }
  EXPECT_TRUE(std::ranges::equal(tensors[padded].values<std::string_view>(),
                                 std::vector<std::string_view>{"be", "to", "be", ""}));
}

TEST(Concatenation, JoinsScalarsIntoAVector) {
  EXPECT_THAT(RunOp(kConcatenation, {Int32s({}, {4}), Int32s({}, {5})}),
              Gives(Int32s({2}, {4, 5})));
  EXPECT_THAT(RunOp(kConcatenation, {Floats({}, {4}), Floats({}, {5})}),
              Gives(Floats({2}, {4, 5})));
}

TEST(Pack, AddsTheAxisThatUnpackRemoves) {
  const Array a = Floats({2}, {1, 2});
  const Array b = Floats({2}, {3, 4});
  const Array both = Floats({2, 2}, {1, 3, 2, 4});
  EXPECT_THAT(RunOp(kPack, {a, b}), Gives(Floats({2, 2}, {1, 2, 3, 4})));
  EXPECT_THAT(RunOp(kPack, {a, b}, AxisAttributes{-1}), Gives(both));
  EXPECT_THAT(RunOp(kUnpack, {both}, AxisAttributes{-1}), GivesAll({a, b}));
  EXPECT_THAT(RunOp(kPack, {a, both}),
              Refuses(kInvalidArgument, "input 1 is [2,2], but must be [2]"));
  EXPECT_THAT(RunOp(kUnpack, {both}),
              Refuses(kInvalidArgument, "cannot be unpacked into 1 output"));
  EXPECT_THAT(RunOp(kUnpack, {both}), Refuses(kUnimplemented, "output 1 is int8", {{}, Int8(1)}));
}

TEST(Split, CutsEqualOrGivenParts) {
  const Array x = Floats({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
  const Array last = Int32s({}, {-1});
  EXPECT_THAT(RunOp(kSplit, {last, x}),
              GivesAll({Floats({2, 2}, {1, 2, 5, 6}), Floats({2, 2}, {3, 4, 7, 8})}));
  EXPECT_THAT(
      RunOp(kSplitV, {x, Indices({0, -1, 1}), last}),
      GivesAll({Floats({2, 0}, {}), Floats({2, 3}, {1, 2, 3, 5, 6, 7}), Floats({2, 1}, {4, 8})}));

  const auto refuses = [](const char* text) {
    return Refuses(kInvalidArgument, text, std::vector<Encoding>(3));
  };
  EXPECT_THAT(RunOp(kSplit, {last, x}), refuses("cannot be split into 3 equal parts"));
  EXPECT_THAT(RunOp(kSplit, {Indices({}), x}), refuses("must have one element"));
  EXPECT_THAT(RunOp(kSplitV, {x, Indices({1, 1, 1}), last}), refuses("the parts leave 1"));
  EXPECT_THAT(RunOp(kSplitV, {x, Indices({-1, 3, 2}), last}),
              refuses("part 2 cannot take 2 of the 1"));
  EXPECT_THAT(RunOp(kSplitV, {x, Indices({-1, -1, 1}), last}), refuses("part 1 cannot take -1"));
}

TEST(Slice, TakesABoxThatFits) {
  const Array x = Floats({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(RunOp(kSlice, {x, Int32s({2}, {0, 1}), Indices({2, -1})}),
              Gives(Floats({2, 2}, {2, 3, 5, 6})));
  for (const Numbers& begin : {Numbers{0, 2}, Numbers{-1, 0}, Numbers{0}}) {
    EXPECT_THAT(RunOp(kSlice, {x, Indices(begin), Indices({1, 2})}),
                Refuses(kInvalidArgument, "does not fit in [2,3]"));
  }
}

TEST(ExpandDims, AddsAnAxisOfOne) {
  const Array x = Floats({2}, {1, 2});
  EXPECT_THAT(RunOp(kExpandDims, {x, Int32s({}, {-1})}), Gives(Floats({2, 1}, {1, 2})));
  EXPECT_THAT(RunOp(kExpandDims, {x, Indices({2})}), Refuses(kInvalidArgument, "axis 2 does not"));
}

TEST(Bitcast, SplitsAndJoinsElementsAlongTheLastAxis) {
  const Array halves = Stored({DataType::kUint16}, {1, 2}, {0, 0x3f80});
  EXPECT_THAT(RunOp(kBitcast, {Floats({1}, {1})}), Gives(Int32s({1}, {0x3f800000})));
  EXPECT_THAT(RunOp(kBitcast, {Floats({1}, {1})}), Gives(halves));
  EXPECT_THAT(RunOp(kBitcast, {halves}), Gives(Floats({1}, {1})));
  EXPECT_THAT(RunOp(kBitcast, {halves}),
              Refuses(kInvalidArgument, "needs a last axis of 4", {{DataType::kInt64}}));
  EXPECT_THAT(RunOp(kBitcast, {halves}),
              Refuses(kUnimplemented, "output 0 is string", {{DataType::kString}}));
}

}  // namespace
}  // namespace baton::test
