// The compiler's stages: boxes, numbers, and what each level does to the traffic and the waves.

#include "delegates/htp/compiler/compiler.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "delegates/htp/compiler/box.h"
#include "delegates/htp/compiler/lowering.h"
#include "delegates/htp/compiler/numbers.h"
#include "delegates/htp/compiler/scheduling/allocation.h"
#include "delegates/htp/compiler/scheduling/sequencing.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "tests/htp/fixture.h"
#include "tests/htp/shaped.h"
#include "tests/support/random_graph.h"

namespace baton::test {
namespace {

using htp::Level;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// How many of the boxes hold each element of a shape.
std::vector<int> Coverage(const std::vector<htp::Box>& boxes, const htp::Dims& shape) {
  std::vector<int> counts(htp::Volume(shape));
  for (int64_t i = 0; i < std::ssize(counts); ++i) {
    const htp::Box element = {
        {i / shape[3] / shape[2] / shape[1], i / shape[3] / shape[2] % shape[1],
         i / shape[3] % shape[2], i % shape[3]},
        {1, 1, 1, 1}};
    for (const htp::Box& box : boxes) counts[i] += Intersect(box, element).volume();
  }
  return counts;
}

TEST(HtpBoxes, CoverAStretchOfElementsExactly) {
  ForEachSeed(200, [](Random& random) {
    const htp::Dims shape = {random.Int(1, 3), random.Int(1, 4), random.Int(1, 4),
                             random.Int(1, 5)};
    const int begin = random.Int(0, htp::Volume(shape));
    const Range stretch = {begin, random.Int(begin, htp::Volume(shape))};
    const std::vector<htp::Box> boxes = htp::BoxesOf(stretch, shape);
    EXPECT_LE(boxes.size(), 7);
    const std::vector<int> counts = Coverage(boxes, shape);
    for (int i = 0; i < std::ssize(counts); ++i) EXPECT_EQ(counts[i], stretch.contains(i) ? 1 : 0);
  });
}

TEST(HtpBoxes, FrameAndPictureMakeTheWhole) {
  const htp::Box whole = {.size = {2, 4, 5, 3}};
  const htp::Box picture = {{0, 1, 2, 1}, {2, 2, 3, 1}};
  std::vector<htp::Box> boxes = Frame(whole, picture);
  boxes.push_back(picture);
  EXPECT_THAT(Coverage(boxes, whole.size), Each(1));
}

TEST(HtpNumbers, ScaleAnySumToWithinAThousandthOfAStep) {
  ForEachSeed(2000, [](Random& random) {
    const double multiplier = std::ldexp(random.Real(-1, 1), random.Int(-40, 15));
    const auto sum =
        static_cast<int64_t>(std::ldexp(random.Real(-1, 1), random.Int(0, 17)) / multiplier);
    const double exact = std::clamp(static_cast<double>(sum) * multiplier - 5, -32768.0, 32767.0);
    const int32_t got = htp::Round(Fine(sum, *htp::MakeScale(multiplier, "")), {-5, -32768, 32767});
    EXPECT_NEAR(got, exact, 0.501) << sum << " times " << multiplier;
  });
}

TEST(HtpNumbers, RoundTiesToAnEvenNumberOfSteps) {
  std::vector<int32_t> got;
  for (int sum : {-3, -1, 1, 3, 5}) {
    got.push_back(htp::Round(Fine(sum, *htp::MakeScale(0.5, "")), {7, 0, 255}));
  }
  EXPECT_THAT(got, ElementsAre(5, 7, 7, 9, 9));
}

TEST(HtpNumbers, RefuseAHugeMultiplierAndDropATinyOne) {
  EXPECT_THAT(std::string(htp::MakeScale(40000, "the ratio").status().message()),
              HasSubstr("the ratio is 40000; htp's multipliers are less than 32768"));
  EXPECT_EQ(htp::MakeScale(1e-30, "")->multiplier, 0);
}

struct Compiled {
  Compiled(const Graph& graph, const htp::Options& options)
      : binary(*htp::CompilePartition(Shaped(graph), options, [](LogLevel, std::string_view) {})),
        header(htp::ReadAs<htp::Header>(binary.data())),
        commands(reinterpret_cast<const htp::Command*>(binary.data() + header.commands.offset),
                 header.commands.bytes / sizeof(htp::Command)) {}

  int64_t Spilled() const {
    int64_t bytes = 0;
    for (const htp::Command& command : commands) {
      const auto [n, height, width, channels] = command.output.size;
      if (command.output.space == htp::Space::kDdr) bytes += n * height * width * channels;
    }
    return bytes;
  }

  int WavesThatFillAndCompute() const {
    int count = 0;
    bool fills = false;
    bool computes = false;
    for (const htp::Command& command : commands) {
      fills |= command.inputs[0].space > htp::Space::kVtcm;
      computes |= command.opcode > htp::Opcode::kSet;
      if (command.ends_wave == 0) continue;
      count += fills && computes ? 1 : 0;
      fills = computes = false;
    }
    return count;
  }

  SharedBytes binary;
  htp::Header header;
  std::span<const htp::Command> commands;
};

htp::Options WithRoomFor(const Graph& graph, htp::Options options) {
  while (HtpRefusals(graph, options).find("of VTCM") != std::string::npos) options.vtcm_bytes *= 2;
  return options;
}

// Each of its layers gives kLayerBytes, which is twice kSmallVtcm.
constexpr int64_t kLayerBytes = 128 * 64 * 32;
constexpr int64_t kSmallVtcm = kLayerBytes / 2;

Graph ChainOfFourLayers() {
  Random random(1);
  Sketch sketch(random, DataType::kInt8);
  TensorId x = sketch.Input({1, 128, 64, 32});
  for (Op op : {Op::kConv2D, Op::kDepthwiseConv2D, Op::kConv2D, Op::kDepthwiseConv2D}) {
    x = sketch.Weighted(op, x, {32, {3, 3}}, {.padding = Padding::kSame});
  }
  return sketch.Build({x});
}

TEST(HtpCompiler, SpillsEveryLayerAtLevel0) {
  EXPECT_EQ(Compiled(ChainOfFourLayers(), {.level = Level::kNodeAtATime}).Spilled(),
            4 * kLayerBytes);
}

TEST(HtpCompiler, SpillsOnlyTheOutputAtLevel1IfThereIsRoom) {
  EXPECT_EQ(Compiled(ChainOfFourLayers(), {.level = Level::kResident}).Spilled(), kLayerBytes);
  EXPECT_GT(Compiled(ChainOfFourLayers(), {kSmallVtcm, Level::kResident}).Spilled(),
            2 * kLayerBytes);
}

TEST(HtpCompiler, ChainsTilesOfLayersThatDoNotFitFromLevel2) {
  for (Level level : {Level::kChained, Level::kOverlapped}) {
    const Compiled compiled(ChainOfFourLayers(), {kSmallVtcm, level});
    EXPECT_EQ(compiled.Spilled(), kLayerBytes);
    EXPECT_LE(compiled.header.vtcm_bytes, kSmallVtcm);
  }
}

TEST(HtpCompiler, OverlapsFillsWithComputationOnlyAtLevel3) {
  EXPECT_EQ(Compiled(ChainOfFourLayers(), {kSmallVtcm, Level::kChained}).WavesThatFillAndCompute(),
            0);
  EXPECT_GT(
      Compiled(ChainOfFourLayers(), {kSmallVtcm, Level::kOverlapped}).WavesThatFillAndCompute(), 4);
}

TEST(HtpCompiler, GivesUpOnTilesThatAreTooLargeForVtcm) {
  const Graph graph = Shaped(ChainOfFourLayers());
  TensorTable tensors = MakeTensorTable(graph);
  ASSERT_OK_AND_ASSIGN(const htp::Network network, htp::Lower(graph, tensors, {}));
  const htp::Sequence sequence = htp::ProposeSequences(network, {})->front();
  EXPECT_THAT(htp::Allocate(network, sequence, {kSmallVtcm}).status().message(),
              HasSubstr("do not fit in VTCM"));
}

// Why the compiler refuses a graph, none of whose tensors ever gets memory.
std::string CompileError(const Graph& graph, const htp::Options& options = {}) {
  const Logger quiet = [](LogLevel /*level*/, std::string_view /*message*/) {};
  return std::string(htp::CompilePartition(Shaped(graph), options, quiet).status().message());
}

TEST(HtpCompiler, TakesAPartitionThatOnlyGivesAConstant) {
  GraphBuilder b;
  EXPECT_EQ(CompileError(b.Build({b.Constant<int8_t>({2}, {1, 2}, {{1}, {0}})})), "");
}

TEST(HtpCompiler, RefusesAPartitionWhoseAddressesWouldWrap) {
  GraphBuilder b;
  std::vector<TensorId> outputs;
  for (int i = 0; i < 11; ++i) {
    outputs.push_back(b.Add(Op::kTanh, {b.Input({200'001, 1000}, Int8(1))}));
  }
  EXPECT_THAT(CompileError(b.Build(outputs)), HasSubstr("bytes of DDR; htp's limit is"));
}

TEST(HtpCompiler, RefusesMoreTilesThanItCanSchedule) {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kTanh, {b.Input({4096, 4096}, Int8(1))});
  const TensorId y = b.Add(Op::kTranspose, {x, b.Indices({1, 0})});
  EXPECT_THAT(CompileError(b.Build({y}), {32 << 10}), HasSubstr("reads of them"));
}

TEST(HtpCompiler, BoundsItsSearchForTiles) {
  GraphBuilder b;
  const std::vector<TensorId> parts(8000, b.Input({4, 4096}, Int8(1)));
  const TensorId y = b.Add(Op::kConcatenation, parts, AxisAttributes{0});
  EXPECT_THAT(CompileError(b.Build({y}), {32 << 10}), HasSubstr("the search for its tiles"));
}

TEST(HtpSpans, GiveTheHullOfAnyStretch) {
  ForEachSeed(20, [](Random& random) {
    std::vector<Range> each(random.Int(1, 20));
    for (Range& span : each) span = {random.Int(-50, 0), random.Int(1, 50)};
    const htp::Spans spans(std::ssize(each), [&](int64_t i) { return each[i]; });
    for (int64_t first = 0; first < spans.size(); ++first) {
      Range hull = each[first];
      for (int64_t last = first; last < spans.size(); ++last) {
        hull = {std::min(hull.begin, each[last].begin), std::max(hull.end, each[last].end)};
        EXPECT_EQ(spans.Hull({first, last + 1}), hull);
      }
    }
  });
}

TEST(HtpCompiler, BoundsItsSearchForRoom) {
  GraphBuilder b;
  const TensorId x = b.Input({4}, Int8(1));
  std::vector<TensorId> outputs(7500);
  for (TensorId& y : outputs) y = b.Add(Op::kReverseV2, {x, b.Indices({0})});
  EXPECT_THAT(CompileError(b.Build(outputs)), HasSubstr("the search for room"));
}

TEST(HtpCompiler, CountsItsTilesAgainstTheMemoryLimit) {
  GraphBuilder b;
  const TensorId y = b.Add(Op::kTanh, {b.Input({4096, 4096}, Int8(1))});
  const auto budget = std::make_shared<MemoryBudget>(1 << 20);
  const MemoryBudget::Scope limited(budget.get());
  EXPECT_THAT(CompileError(b.Build({y}), {16 << 10}), HasSubstr("its tiles: "));
}

TEST(HtpCompiler, RefusesAWindowThatTakesAnOperationForEachOfManyRows) {
  GraphBuilder b;
  const TensorId filter = b.Constant({1, 5000, 2, 1}, std::vector<int8_t>(10'000), {{1}, {0}});
  const TensorId y = b.Add(Op::kConv2D, {b.Input({1, 1, 1, 1}, Int8(1)), filter},
                           ConvAttributes{.padding = Padding::kSame, .dilation = {1, 60'000}});
  EXPECT_THAT(CompileError(b.Build({y})), HasSubstr("more operations than htp's limit"));
}

TEST(HtpCompiler, RefusesToSearchAConstantOfFloats) {
  GraphBuilder b;
  const TensorId x = b.Constant({1000}, std::vector<float>(1000));
  const TensorId y = b.Add(Op::kArgMax, {x, b.Indices({0})}, {}, {DataType::kInt32});
  EXPECT_THAT(CompileError(b.Build({y})), HasSubstr("input 0 is float32"));
}

TEST(HtpNumbers, AnExtremeScaleLeavesBoundsWithinTheType) {
  for (float scale : {1e-45F, 3e38F}) {
    const TensorInfo info = {.type = DataType::kUint8, .quantization = {{scale}, {3}}};
    EXPECT_TRUE(htp::Holds(htp::Element::kU8, htp::RoundingOf({&info}, {0, 6})));
  }
}

// From a view's first byte to its last, and `beyond` more.
Range AddressesOf(const htp::View& view, int64_t beyond = 0) {
  int64_t bytes = view.channels() * int64_t{view.element_bytes()};
  for (int axis = 0; axis < htp::kChannels; ++axis) {
    bytes += (view.size[axis] - int64_t{1}) * view.stride[axis];
  }
  return {view.address, view.address + bytes + beyond};
}

// What a kernel reads past an input changes no result, but it would still be a data race.
void ExpectNoWritesWithinReach(const htp::Command& reader, std::span<const htp::Command> wave) {
  for (const htp::View& input : reader.inputs) {
    const Range read =
        AddressesOf(input, reader.opcode > htp::Opcode::kSet ? htp::kVectorBytes : 0);
    for (const htp::Command& writer : wave) {
      if (writer.output.space != input.space) continue;
      const Range written = AddressesOf(writer.output);
      EXPECT_TRUE(written.end <= read.begin || read.end <= written.begin)
          << "a write to " << written.begin << " meets a read from " << read.begin;
    }
  }
}

TEST(HtpCompiler, WritesNothingThatAnotherCommandOfTheWaveMayRead) {
  ForEachSeed(40, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, random.Int(4, 14)));
    const Compiled compiled(graph, WithRoomFor(graph, {random.Int(4, 40) << 10}));
    for (std::span rest = compiled.commands; !rest.empty();) {
      const std::span wave(rest.begin(), std::ranges::find(rest, 1, &htp::Command::ends_wave) + 1);
      for (const htp::Command& reader : wave) ExpectNoWritesWithinReach(reader, wave);
      rest = rest.subspan(wave.size());
    }
  });
}

TEST(HtpCompiler, FoldsPadsAndConcatenationsIntoTheirNeighbours) {
  Random random(2);
  Sketch sketch(random, DataType::kUint8);
  GraphBuilder& b = sketch.builder();
  const TensorId padded = sketch.Pad(sketch.Input({1, 6, 6, 32}), {0, 0, 1, 1, 1, 1, 0, 0});
  const auto pool = [&](Op op) { return b.Add(op, {padded}, PoolAttributes{.window = {3, 3}}); };
  const Graph graph = sketch.Build({b.Add(
      Op::kConcatenation, {pool(Op::kMaxPool2D), pool(Op::kAveragePool2D)}, AxisAttributes{3})});
  EXPECT_EQ(Compiled(graph, {.level = Level::kNodeAtATime}).header.layers, 4);
  EXPECT_EQ(Compiled(graph, {.level = Level::kResident}).header.layers, 2);
  CheckOnHtp(graph, random);
}

TEST(HtpCompiler, GathersScatteredRowsWithoutATileForEach) {
  constexpr int kRows = 20'000;
  Random random(3);
  Sketch sketch(random, DataType::kInt8);
  GraphBuilder& b = sketch.builder();
  std::vector<int32_t> picks(kRows / 2);
  for (int32_t& pick : picks) pick = random.Int(0, kRows - 1);
  const Graph graph =
      sketch.Build({b.Add(Op::kGather, {sketch.Input({kRows, 16}), b.Indices(picks)})});
  EXPECT_LT(Compiled(graph, {.vtcm_bytes = 256 << 10}).commands.size(), picks.size() / 10);
  CheckOnHtp(graph, random, 0);
}

TEST(HtpCompiler, GivesTheSameBytesForAnyVtcmLevelAndLegalOrder) {
  ForEachSeed(20, [](Random& random) {
    Sketch sketch(random, AnyQuantizedType(random));
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, random.Int(4, 14)));
    SCOPED_TRACE(Describe(graph));
    ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(graph));
    const auto run = [&](const htp::Options& options) {
      const Delegate htp = htp::MakeDelegate(options, "test", Shuffling(random.Int(0, 1 << 30)));
      std::vector<std::byte> bytes;
      Result<Interpreter> interpreter = Interpreter::Create(model, {{htp}, 1, false});
      EXPECT_THAT(interpreter.status(), IsOk());
      if (!interpreter.ok()) return bytes;
      Random(0).Fill(interpreter->input(0).bytes());
      EXPECT_THAT(interpreter->Invoke(), IsOk());
      for (int k = 0; k < interpreter->output_count(); ++k) {
        std::ranges::copy(interpreter->output(k).bytes(), std::back_inserter(bytes));
      }
      return bytes;
    };
    const std::vector<std::byte> wanted = run({});
    for (int level = 0; level <= 3; ++level) {
      const htp::Options options =
          WithRoomFor(graph, {random.Int(4, 40) << 10, static_cast<Level>(level)});
      EXPECT_TRUE(run(options) == wanted) << "level " << level << " in " << options.vtcm_bytes;
    }
  });
}

}  // namespace
}  // namespace baton::test
