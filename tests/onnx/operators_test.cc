// The operators that ONNX 1.12 has no node tests for. The values follow from their definitions.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/as_text.h"
#include "base/text.h"
#include "tests/onnx/fixture.h"
#include "tests/onnx/writer.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test::wire {
namespace {

Type WireTypeOf(const Data& data) {
  switch (data.type) {
    case DataType::kUint8:
      return kUint8;
    case DataType::kInt8:
      return kInt8;
    case DataType::kInt64:
      return kInt64;
    default:
      return kFloat;
  }
}

// One node, whose first input is the model's and whose others are stored.
Status NodeGives(std::string_view op, const std::vector<Data>& inputs, const Data& expected,
                 const Fields& more = {}, int64_t opset = 24) {
  Fields graph;
  Names names;
  for (const Data& data : inputs) {
    const std::string name = Text("x", names.size());
    const Dims dims(data.shape.begin(), data.shape.end());
    const std::string_view bytes = AsText(data.constant->span());
    graph += names.empty() ? Input(name, dims, WireTypeOf(data))
                           : Initializer(Head(name, WireTypeOf(data), dims) + Bytes(9, bytes));
    names.push_back(name);
  }
  return Check(Load(File(graph + Apply(op, names, {"y"}, more) + Output("y"), opset)),
               {{{inputs.front()}, {expected}}});
}

Fields Microsoft() { return Domain("com.microsoft"); }
Data Codes(const Shape& shape, const std::vector<uint8_t>& codes) { return Of(shape, codes); }

// What a function gives for the same three numbers.
Data Sampled(double (*function)(double)) {
  std::vector<float> results;
  for (double x : {-0.75, 0.5, 2.0}) results.push_back(static_cast<float>(function(x)));
  return Reals({3}, results);
}

double ExactGelu(double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); }
double ExactSwish(double x, double alpha) { return x / (1 + std::exp(-alpha * x)); }

TEST(OnnxOperators, ComputeActivations) {
  const Data x = Sampled([](double v) { return v; });
  const Data two = Reals({3}, {2, 2, 2});
  const auto gives = [](std::string_view op, const std::vector<Data>& inputs,
                        double (*function)(double), const Fields& more = {}) {
    EXPECT_THAT(NodeGives(op, inputs, Sampled(function), more, 29), IsOk()) << op;
  };
  gives("Expm1", {x}, [](double v) { return std::expm1(v); });
  gives("Log1p", {x}, [](double v) { return std::log1p(v); });
  gives("Mish", {x}, [](double v) { return v * std::tanh(std::log1p(std::exp(v))); });
  gives("Swish", {x}, [](double v) { return ExactSwish(v, 3); }, Float("alpha", 3));
  gives("SwiGLU", {x, two}, [](double v) { return 2 * ExactSwish(v, 1); });
  gives("GeGLU", {x, two}, [](double v) { return 2 * ExactGelu(v); });
  gives("QuickGelu", {x}, [](double v) { return ExactSwish(v, 1.702); }, Microsoft());
  gives("BiasGelu", {x, two}, [](double v) { return ExactGelu(v + 2); }, Microsoft());
  const auto fast = [](double v) {
    return v / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v)));
  };
  gives("FastGelu", {x}, fast, Microsoft());
}

TEST(OnnxOperators, CombineBits) {
  const std::vector inputs = {Codes({2}, {0b1100, 0xFF}), Codes({}, {0b1010})};
  EXPECT_THAT(NodeGives("BitwiseAnd", inputs, Codes({2}, {0b1000, 0b1010})), IsOk());
  EXPECT_THAT(NodeGives("BitwiseOr", inputs, Codes({2}, {0b1110, 0xFF})), IsOk());
  EXPECT_THAT(NodeGives("BitwiseXor", inputs, Codes({2}, {0b0110, 0xF5})), IsOk());
  EXPECT_THAT(NodeGives("BitwiseNot", {Longs({2}, {0, -6})}, Longs({2}, {-1, 5})), IsOk());
}

TEST(OnnxOperators, TakeNorms) {
  const Data x = Reals({1, 1, 3}, {3, -4, 0});
  EXPECT_THAT(NodeGives("LpNormalization", {x}, Reals(x.shape, {0.6, -0.8, 0})), IsOk());
  EXPECT_THAT(
      NodeGives("LpNormalization", {x}, Reals(x.shape, {3.F / 7, -4.F / 7, 0}), Int("p", 1)),
      IsOk());
  EXPECT_THAT(NodeGives("LpPool", {x}, Reals({1, 1, 2}, {5, 4}), Ints("kernel_shape", {2})),
              IsOk());
  EXPECT_THAT(NodeGives("GlobalLpPool", {x}, Reals({1, 1, 1}, {7}), Int("p", 1)), IsOk());
}

TEST(OnnxOperators, NormalizeGroupsWithAScaleForEachChannelOrGroup) {
  const Data x = Reals({1, 2, 2}, {1, 3, 3, 1});
  EXPECT_THAT(NodeGives("GroupNormalization", {x, Reals({2}, {1, 2}), Reals({2}, {0, 1})},
                        Reals(x.shape, {-1, 1, 3, -1}), Int("num_groups", 1)),
              IsOk());
  EXPECT_THAT(NodeGives("GroupNormalization", {x, Reals({1}, {2}), Reals({1}, {1})},
                        Reals(x.shape, {-1, 3, 3, -1}), Int("num_groups", 1), 18),
              IsOk());
}

TEST(OnnxOperators, AddColumnsIntoAnImage) {
  const Data columns = Reals({1, 2, 2}, {1, 2, 10, 20});
  EXPECT_THAT(NodeGives("Col2Im", {columns, Longs({1}, {3}), Longs({1}, {2})},
                        Reals({1, 1, 3}, {1, 12, 20})),
              IsOk());
  EXPECT_THAT(NodeGives("Col2Im", {columns, Longs({2}, {2, 1}), Longs({2}, {1, 2})},
                        Reals({1, 1, 2, 1}, {10, 20}), Ints("pads", {0, 1, 0, 0})),
              IsOk());
}

TEST(OnnxOperators, MakeAnAffineGrid) {
  const std::vector inputs = {Reals({1, 2, 3}, {1, 0, 0, 0, 2, 1}), Longs({4}, {1, 1, 2, 2})};
  EXPECT_THAT(
      NodeGives("AffineGrid", inputs, Reals({1, 2, 2, 2}, {-0.5, 0, 0.5, 0, -0.5, 2, 0.5, 2})),
      IsOk());
  EXPECT_THAT(NodeGives("AffineGrid", inputs, Reals({1, 2, 2, 2}, {-1, -1, 1, -1, -1, 3, 1, 3}),
                        Int("align_corners", 1)),
              IsOk());
}

TEST(OnnxOperators, CropAndPadWithTheOddOneOutAtTheEnd) {
  EXPECT_THAT(NodeGives("CenterCropPad", {Reals({5, 1}, {1, 2, 3, 4, 5}), Longs({2}, {2, 4})},
                        Reals({2, 4}, {0, 2, 0, 0, 0, 3, 0, 0})),
              IsOk());
}

TEST(OnnxOperators, WriteIntoACache) {
  EXPECT_THAT(
      NodeGives("TensorScatter",
                {Reals({2, 2, 1}, {1, 2, 3, 4}), Reals({2, 1, 1}, {8, 9}), Longs({2}, {1, 0})},
                Reals({2, 2, 1}, {1, 8, 9, 4})),
      IsOk());
}

TEST(OnnxOperators, EraseFromASequence) {
  const Fields graph = Input("x", Dims{1}) + Weights("a", {1}, {2}) + Weights("b", {1}, {3}) +
                       Indices("i", {}, {-2}) + Apply("SequenceConstruct", {"x", "a", "b"}, {"s"}) +
                       Apply("SequenceErase", {"s", "i"}, {"t"}) +
                       Apply("ConcatFromSequence", {"t"}, {"y"}, Int("axis", 0)) + Output("y");
  EXPECT_THAT(Check(Load(File(graph)), {{{Reals({1}, {1})}, {Reals({2}, {1, 3})}}}), IsOk());
}

TEST(OnnxOperators, MultiplyMatricesAsOnnxRuntimeFusesThem) {
  EXPECT_THAT(
      NodeGives("FusedMatMul", {Reals({2, 1}, {1, 2}), Reals({2, 2}, {1, 2, 3, 4})},
                Reals({1, 2}, {3.5, 5}), Microsoft() + Int("transA", 1) + Float("alpha", 0.5)),
      IsOk());
  const Data weights = Of<int8_t>({2, 1}, {3, -2});
  const Data half = Reals({}, {0.5});
  EXPECT_THAT(NodeGives("DynamicQuantizeMatMul", {Reals({1, 2}, {10, 255}), weights, half},
                        Reals({1, 1}, {-240}), Microsoft()),
              IsOk());
  EXPECT_THAT(NodeGives("MatMulIntegerToFloat", {Codes({1, 2}, {5, 2}), weights, half, half},
                        Reals({1, 1}, {2.75}), Microsoft()),
              IsOk());
}

TEST(OnnxOperators, ComputeOnQuantizedCodes) {
  // The numbers are -1 and 3.
  const Data x = Codes({1, 1, 2}, {8, 16});
  const Data half = Reals({}, {0.5});
  const Data ten = Codes({}, {10});
  const Data fine = Reals({}, {1.F / 256});
  const Data zero = Codes({}, {0});
  const auto gives = [](std::string_view op, const std::vector<Data>& inputs, const Data& expected,
                        const Fields& more = {}) {
    EXPECT_THAT(NodeGives(op, inputs, expected, Microsoft() + more), IsOk()) << op;
  };
  gives("QLinearSigmoid", {x, half, ten, fine, zero}, Codes(x.shape, {69, 244}));
  gives("QLinearSoftmax", {x, half, ten, fine, zero}, Codes(x.shape, {5, 251}), Int("opset", 13));
  gives("QLinearLeakyRelu", {x, half, ten, half, ten}, Codes(x.shape, {9, 16}),
        Float("alpha", 0.5));
  gives("QLinearGlobalAveragePool", {x, half, ten, half, ten}, Codes({1, 1, 1}, {12}));
  gives("QLinearMul", {x, half, ten, x, half, ten, half, zero}, Codes(x.shape, {2, 18}));
}

TEST(OnnxOperators, DrawNumbersWithTheMeanThatIsAskedFor) {
  const auto mean_of = [](const Fields& nodes) {
    const Fields graph = nodes + Apply("Cast", {"r"}, {"y"}, Int("to", kFloat)) + Output("y");
    Result<Interpreter> interpreter = Interpreter::Create(*Load(File(graph)));
    EXPECT_THAT(interpreter->Invoke(), IsOk());
    const std::vector<float> drawn = GetOutput(*interpreter);
    EXPECT_NE(std::ranges::min(drawn), std::ranges::max(drawn));
    return std::reduce(drawn.begin(), drawn.end(), 0.0) / static_cast<double>(drawn.size());
  };
  const Fields seed = Float("seed", 1);
  const Fields many = seed + Ints("shape", {4000});
  EXPECT_NEAR(mean_of(Apply("RandomNormal", {}, {"r"}, many + Float("mean", 5))), 5, 0.1);
  EXPECT_NEAR(mean_of(Apply("RandomUniform", {}, {"r"}, many + Float("high", 4))), 2, 0.1);
  EXPECT_NEAR(mean_of(Weights("w", {1, 2}, {0, std::log(3.F)}) +
                      Apply("Multinomial", {"w"}, {"r"}, seed + Int("sample_size", 4000))),
              0.75, 0.05);
}

}  // namespace
}  // namespace baton::test::wire
