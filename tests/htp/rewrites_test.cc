#include "delegates/htp/compiler/islands/rewrites.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "delegates/htp/compiler/islands/integer_passes.h"
#include "delegates/htp/compiler/validation.h"
#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "graph/verifier.h"
#include "inspect/elements.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/kernels.h"
#include "tests/htp/fixture.h"
#include "tests/htp/quantized_graph.h"
#include "tests/support/sketch.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class HtpIslands : public ::testing::Test {
 protected:
  TensorId Bytes() { return b.Input({2, 4}, Int8(0.05F, 3)); }
  TensorId Scalar(float number) { return b.Constant<float>({}, {number}); }
  TensorId Vector() { return b.Constant<float>({4}, {0.3F, -1, 2, 0.7F}); }
  TensorId Real(TensorId x) { return b.Add(Op::kDequantize, {x}, {}, {}); }
  TensorId Stored(TensorId x, const Encoding& encoding = Int8(0.04F, -5)) {
    return b.Add(Op::kQuantize, {x}, {}, encoding);
  }
  TensorId Row(TensorId x, int row) {
    return b.Add(Op::kSlice, {x, b.Indices({row, 0}), b.Indices({1, 4})});
  }
  TensorId RunningSum(TensorId x) { return b.Add(Op::kCumsum, {x, b.Indices({1})}); }

  // The operators that are left.
  std::string Rewrite(const std::vector<TensorId>& outputs) {
    const Graph graph = WithDeclaredShapes(b.Build(outputs));
    Result<Graph> result = htp::KeepWhole(graph);
    if (!result.ok()) return std::string(result.status().message());
    rewritten = *std::move(result);
    EXPECT_THAT(Verify(rewritten), IsOk());
    std::string names;
    std::vector<bool> accounted(graph.nodes.size());
    for (const Node& node : rewritten.nodes) {
      names += Text(names.empty() ? "" : " ", Name(node.op));
      EXPECT_FALSE(node.origins.empty()) << names;
      for (int origin : node.origins) accounted[origin] = true;
    }
    EXPECT_THAT(accounted, ::testing::Each(true));
    return names;
  }

  // A letter for each node's group, or a dash if it is refused.
  std::string Validate(const std::vector<TensorId>& outputs) {
    verdicts = htp::ValidateNodes(WithDeclaredShapes(b.Build(outputs)), {});
    std::string letters;
    for (const Verdict& verdict : verdicts) {
      letters += verdict.refusal.empty() ? static_cast<char>('a' + verdict.group) : '-';
    }
    return letters;
  }

  GraphBuilder b;
  Graph rewritten;
  std::vector<Verdict> verdicts;
};

TEST_F(HtpIslands, AReciprocalBecomesADivisionOfOne) {
  ASSERT_EQ(Rewrite({b.Add(Op::kReciprocal, {Bytes()})}), "DIV");
  const TensorInfo& one = rewritten.tensors[rewritten.nodes[0].inputs[0]];
  EXPECT_EQ(one.quantization, (Quantization{{1}, {0}}));
  EXPECT_EQ(*one.constant->data(), std::byte{1});
}

TEST_F(HtpIslands, AProductWithAReciprocalBecomesADivision) {
  const TensorId x = Bytes();
  const TensorId y = Bytes();
  ASSERT_EQ(Rewrite({Stored(b.Add(Op::kMul, {b.Add(Op::kReciprocal, {Real(y)}), Real(x)}))}),
            "DIV");
  EXPECT_THAT(rewritten.nodes[0].inputs, ElementsAre(x, y));
}

TEST_F(HtpIslands, AFunctionOfOneTensorBecomesItsTable) {
  const TensorId x = Real(Bytes());
  const TensorId wave = b.Add(Op::kAdd, {b.Add(Op::kSin, {x}), Scalar(0.25F)});
  ASSERT_EQ(Rewrite({Stored(b.Add(Op::kMul, {x, wave}))}), "CUSTOM");
  const std::vector<int32_t>& table = rewritten.nodes[0].attributes<htp::TableAttributes>().outputs;
  ASSERT_EQ(table.size(), 256U);
  for (int stored = -128; stored < 128; ++stored) {
    const double real = (stored - 3) * 0.05;
    const double steps = std::clamp(real * (std::sin(real) + 0.25) / 0.04 - 5, -128.0, 127.0);
    EXPECT_NEAR(table[stored + 128], steps, 0.501) << stored;
  }
}

TEST_F(HtpIslands, AChoiceBetweenFunctionsOfShortsBecomesATable) {
  const TensorId x = Real(b.Input({3}, Int16(1e-4F)));
  const TensorId positive = b.Add(Op::kGreater, {x, Scalar(0)}, {}, {DataType::kBool});
  const TensorId y = b.Add(Op::kSelectV2, {positive, x, b.Add(Op::kCos, {x})}, {}, {});
  ASSERT_EQ(Rewrite({Stored(y, Uint8(0.02F, 100))}), "CUSTOM");
  const std::vector<int32_t>& table = rewritten.nodes[0].attributes<htp::TableAttributes>().outputs;
  ASSERT_EQ(table.size(), 65536U);
  EXPECT_EQ(table[32768], 150);
  EXPECT_EQ(table[32768 + 20000], 200);
}

TEST_F(HtpIslands, AGateGetsSixteenBitsWhereThoseAreEnough) {
  const auto gated = [&](const Encoding& output) {
    b = {};
    const TensorId gate = b.Add(Op::kLogistic, {Real(Bytes())});
    return Rewrite({Stored(b.Add(Op::kMul, {gate, Real(Bytes())}), output)});
  };
  EXPECT_EQ(gated(Int8(0.04F)), "CUSTOM QUANTIZE MUL QUANTIZE");
  EXPECT_EQ(gated(Int16(1e-5F)), "DEQUANTIZE LOGISTIC DEQUANTIZE MUL QUANTIZE");
}

TEST_F(HtpIslands, AMeanOfSquaresGetsSixteenBitsWhereThoseAreEnough) {
  // The squares reach 6.55^2, so 16 bits leave each within 6.5e-4.
  const auto power = [&](float step) {
    b = {};
    const TensorId squares = b.Add(Op::kSquare, {Real(Bytes())});
    return Rewrite({Stored(b.Add(Op::kMean, {squares, b.Indices({1})}), Int8(step))});
  };
  EXPECT_EQ(power(0.0027F), "CUSTOM MEAN QUANTIZE");
  EXPECT_EQ(power(0.0025F), "DEQUANTIZE SQUARE MEAN QUANTIZE");
}

TEST_F(HtpIslands, FloatSlopesAndASumOfThreeRunInIntegers) {
  const TensorId leaky = b.Add(Op::kPrelu, {Real(Bytes()), Vector()});
  const TensorId sum = b.Add(Op::kAdd, {b.Add(Op::kAdd, {leaky, Real(Bytes())}), Real(Bytes())});
  Random random(1);
  CheckOnHtp(b.Build({Stored(sum)}), random);
}

TEST_F(HtpIslands, ARoundingThatNothingFusesWithStillBelongsToANode) {
  const TensorId most = b.Add(Op::kReduceMax, {b.Add(Op::kRelu, {Real(Bytes())}), b.Indices({0})});
  const TensorId least =
      b.Add(Op::kReduceMin, {b.Add(Op::kSub, {Real(Bytes()), most}), b.Indices({0})});
  Random random(1);
  CheckOnHtp(b.Build({Stored(b.Add(Op::kSub, {Real(Bytes()), least}))}), random);
}

TEST_F(HtpIslands, AnInstanceNormRunsInIntegers) {
  const auto mean = [&](TensorId x) {
    return b.Add(Op::kMean, {x, b.Indices({1, 2})}, ReduceAttributes{true});
  };
  const TensorId x = Real(b.Input({2, 5, 3, 4}, Int8(0.05F, 3)));
  const TensorId centred = b.Add(Op::kSub, {x, mean(x)});
  const TensorId variance = b.Add(Op::kAdd, {mean(b.Add(Op::kSquare, {centred})), Scalar(1e-5F)});
  const TensorId normal = b.Add(Op::kMul, {centred, b.Add(Op::kRsqrt, {variance})});
  const TensorId y = b.Add(Op::kAdd, {b.Add(Op::kMul, {normal, Vector()}), Vector()});
  Random random(1);
  CheckOnHtp(b.Build({Stored(y)}), random);
}

TEST_F(HtpIslands, AMaskRunsInIntegersOnEitherSide) {
  const std::byte bits[] = {std::byte{1}, std::byte{0}, std::byte{0}, std::byte{1}};
  const TensorId mask = b.Constant({4}, {DataType::kBool}, bits);
  const TensorId x = Real(Bytes());
  const TensorId kept = b.Add(Op::kSelectV2, {mask, x, Scalar(-1e9F)}, {}, {});
  const TensorId filled = b.Add(Op::kSelectV2, {mask, Vector(), x}, {}, {});
  const TensorId mixed = b.Add(Op::kSelectV2, {mask, Bytes(), Bytes()}, {}, Int8(0.05F, 3));
  Random random(1);
  CheckOnHtp(b.Build({Stored(kept, Int8(0.05F)), Stored(filled, Int16(0.05F)), mixed}), random, 0);
}

TEST_F(HtpIslands, AnExtremeAndItsPlaceAreFoundInIntegers) {
  const TensorId x = Real(Bytes());
  const TensorId place = b.Add(Op::kArgMax, {x, b.Indices({1})}, {}, {DataType::kInt64});
  Random random(1);
  CheckOnHtp(b.Build({place, b.Add(Op::kReduceMin, {x, b.Indices({1})})}), random, 0);
}

TEST_F(HtpIslands, BytesMayCancelInADifferenceOfShorts) {
  const TensorId difference = b.Add(Op::kSub, {Real(Bytes()), Real(Bytes())});
  Random random(1);
  CheckOnHtp(b.Build({Stored(difference, Int16(2e-4F))}), random);
}

TEST_F(HtpIslands, AMultiplyAddForEachChannelBecomesABatchNorm) {
  const TensorId scaled = b.Add(Op::kMul, {Real(Bytes()), Vector()});
  EXPECT_EQ(Rewrite({Stored(b.Add(Op::kSub, {scaled, Vector()}))}), "BATCH_NORM");
}

TEST_F(HtpIslands, ANormalizationThatIsSpelledOutBecomesOneNode) {
  const TensorId x = Real(Bytes());
  const TensorId sum =
      b.Add(Op::kSum, {b.Add(Op::kSquare, {x}), b.Indices({1})}, ReduceAttributes{true});
  const TensorId inverse = b.Add(Op::kReciprocal, {b.Add(Op::kSqrt, {sum})});
  EXPECT_EQ(Rewrite({Stored(b.Add(Op::kMul, {x, inverse}))}), "L2_NORMALIZATION");
}

TEST_F(HtpIslands, MixedWidthsGetAConversionAndKeepTheirActivation) {
  const TensorId sum = b.Add(Op::kAdd, {Real(Bytes()), Real(b.Input({4}, Int16(1e-4F)))},
                             ArithmeticAttributes{kReluBounds});
  ASSERT_EQ(Rewrite({Stored(sum, Int16(3e-4F))}), "QUANTIZE ADD");
  EXPECT_EQ(rewritten.nodes[1].attributes<ArithmeticAttributes>().activation, kReluBounds);
}

TEST_F(HtpIslands, AConstantBehindADequantizeIsAConstant) {
  const TensorId weights = b.Constant<int8_t>({1, 4}, {1, 2, 3, 4}, {{0.1F}, {0}});
  EXPECT_EQ(Rewrite({Stored(b.Add(Op::kFullyConnected, {Real(Bytes()), Real(weights)}))}),
            "FULLY_CONNECTED");
}

TEST_F(HtpIslands, EachSliceOfAFloatInputQuantizesItInItsOwnWay) {
  const TensorId x = b.Input({2, 4});
  const TensorId first = Stored(b.Add(Op::kSqueeze, {Row(x, 0)}), Int8(0.1F));
  EXPECT_EQ(Rewrite({first, Stored(Row(x, 1), Uint8(0.2F))}),
            "QUANTIZE SLICE SQUEEZE QUANTIZE SLICE");
}

TEST_F(HtpIslands, ADequantizeMovesPastTheLastMovement) {
  const TensorId joined = b.Add(Op::kConcatenation, {Real(Bytes()), Real(Bytes())});
  EXPECT_EQ(Rewrite({Row(joined, 3)}), "CONCATENATION SLICE DEQUANTIZE");
}

TEST_F(HtpIslands, AnOutputThatEqualsAnInputKeepsANode) {
  const TensorId x = Bytes();
  const TensorId real = Real(x);
  EXPECT_EQ(Rewrite({Stored(real, b.encoding(x)), Stored(real), real}),
            "DEQUANTIZE IDENTITY QUANTIZE");
}

TEST_F(HtpIslands, ARefusedReaderOfADequantizeDoesNotSpoilTheOthers) {
  const TensorId x = Bytes();
  const TensorId real = Real(x);
  const TensorId same = Stored(real, b.encoding(x));
  EXPECT_EQ(Validate({same, Stored(b.Add(Op::kAdd, {RunningSum(real), real}))}), "aa---");
}

TEST_F(HtpIslands, AGroupTakesInWhatRunsInItsMiddle) {
  const TensorId x = Bytes();
  const TensorId real = Real(x);
  const TensorId between = b.Add(Op::kIdentity, {Stored(real, b.encoding(x))});
  const TensorId sum = Stored(b.Add(Op::kAdd, {Real(between), real}));
  EXPECT_EQ(Validate({b.Add(Op::kIdentity, {sum})}), "aaaaaag");
}

TEST_F(HtpIslands, AnIslandWhoseFloatsAreAnOutputIsRefusedWithTheRemedy) {
  const TensorId curve = b.Add(Op::kTanh, {Real(Bytes())});
  ASSERT_EQ(Validate({curve, Stored(curve)}), "---");
  EXPECT_THAT(verdicts[1].refusal, HasSubstr("input 0 is float32; htp takes int8, uint8 or int16"));
  EXPECT_THAT(verdicts[1].refusal, HasSubstr("baton quantize"));
}

TEST_F(HtpIslands, ConversionsAloneInAFloatModelMakeNoPartition) {
  const TensorId rounded = Real(Stored(b.Input({2, 4})));
  EXPECT_EQ(Validate({Real(Stored(RunningSum(rounded)))}), "-----");
}

// On the reference kernels, with inputs that follow from the seed.
std::vector<std::vector<double>> StoredOutputs(const Graph& graph, uint64_t seed) {
  Random random(seed);
  TensorTable tensors = MakeTensorTable(graph);
  std::vector<Buffer> memory;
  const auto allocate = [&](TensorId id) -> TensorView& {
    tensors[id].data = memory.emplace_back(*Buffer::Allocate(tensors[id].bytes())).data();
    return tensors[id];
  };
  for (TensorId id : graph.inputs) {
    const TensorView& x = allocate(id);
    FillElements(random, x.type(), {x.data, static_cast<size_t>(x.bytes())});
  }
  for (const Node& node : graph.nodes) {
    if (const auto* table = node.options.find<htp::TableAttributes>()) {
      const TensorView& x = tensors[node.inputs[0]];
      const TensorView& y = allocate(node.outputs[0]);
      for (int64_t i = 0; i < x.elements(); ++i) {
        const int64_t row = reference::LoadInt64(x, i) - LimitsOf(x.type()).min;
        reference::StoreInteger(y, i, table->outputs[row]);
      }
    } else {
      std::vector<Buffer> outputs = *reference::Evaluate(node, tensors);
      std::ranges::move(outputs, std::back_inserter(memory));
    }
  }
  std::vector<std::vector<double>> outputs;
  for (TensorId id : graph.outputs) {
    const Elements stored = Elements(tensors[id]).Stored();
    std::vector<double>& output = outputs.emplace_back();
    for (int64_t i = 0; i < stored.size(); ++i) output.push_back(stored.Get(i));
  }
  return outputs;
}

TEST(HtpRandomIslands, StayWithinOneStepOfTheirFloats) {
  int rewritten = 0;
  ForEachSeed(40, [&](Random& random) {
    const Graph graph = AnyQuantizedGraph(random);
    SCOPED_TRACE(Describe(graph));
    for (const htp::Island& island : htp::FindIslands(graph)) {
      ASSERT_OK_AND_ASSIGN(const std::optional<Graph> integers, htp::InIntegers(island));
      if (!integers) continue;
      ++rewritten;
      const int seed = random.Int(0, 1000);
      const auto wanted = StoredOutputs(island.graph, seed);
      const auto got = StoredOutputs(*integers, seed);
      for (size_t k = 0; k < wanted.size(); ++k) {
        const bool is_float = island.graph.tensors[island.graph.outputs[k]].quantization.empty();
        ASSERT_THAT(got[k], Pointwise(DoubleNear(is_float ? 0 : 1), wanted[k]))
            << "the island from node " << island.nodes.front();
      }
    }
  });
  EXPECT_GT(rewritten, 40);
}

}  // namespace
}  // namespace baton::test
