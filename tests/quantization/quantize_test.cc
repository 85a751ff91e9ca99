#include "baton/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graph/op_definition.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "graph/ops/normalization.h"
#include "graph/ops/reshape.h"
#include "import/import.h"
#include "inspect/quantization/tally.h"
#include "passes/rewrite.h"
#include "tests/support/random_graph.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Status FillEvenly(int sample, Interpreter& interpreter) {
  Random random(sample);
  for (int i = 0; i < interpreter.input_count(); ++i) {
    random.Fill(interpreter.input(i).data<float>(), 3);
  }
  return {};
}

Result<QuantizedModel> Quantized(const Graph& graph, DataType type = DataType::kInt8,
                                 const Calibration& calibration = {4, FillEvenly}) {
  BATON_ASSIGN_OR_RETURN(const Model model, MakeModel(graph));
  return Quantize(model, calibration, {.activations = type, .interpreter = {.threads = 1}});
}

Graph GraphIn(const QuantizedModel& model) {
  return Import(*SharedBytes::CopyOf(model.file), "the result")->graphs.front();
}

std::vector<std::string_view> OpsIn(const QuantizedModel& model) {
  std::vector<std::string_view> ops;
  for (const Node& node : GraphIn(model).nodes) ops.push_back(Name(node.op));
  return ops;
}

// Worked out apart from the report, on the samples of `Quantized`.
double SqnrOf(const Graph& floats, const QuantizedModel& model, int output) {
  Interpreter right = *MakeInterpreter(floats, {.threads = 1});
  Interpreter found = *Interpreter::Create(*Model::FromBuffer(model.file), {.threads = 1});
  double signal = 0;
  double noise = 0;
  for (int sample = 0; sample < 4; ++sample) {
    for (Interpreter* interpreter : {&right, &found}) {
      EXPECT_THAT(FillEvenly(sample, *interpreter), IsOk());
      EXPECT_THAT(interpreter->Invoke(), IsOk());
    }
    const std::vector<float> a = GetOutput(right, output);
    const std::vector<float> b = GetOutput(found, output);
    for (size_t i = 0; i < a.size(); ++i) {
      signal += std::pow(a[i], 2);
      noise += std::pow(double{a[i]} - b.at(i), 2);
    }
  }
  return noise == 0 ? kInfinity : 10 * std::log10(signal / noise);
}

void ExpectTfliteRules(const Graph& graph, const Node& node, DataType type) {
  const auto input = [&](int i) -> const TensorInfo& { return graph.tensors[node.inputs[i]]; };
  const TensorInfo& output = graph.tensors[node.outputs[0]];
  const bool is_wide = type == DataType::kInt16;
  if (node.op == Op::kDequantize) {
    EXPECT_THAT(graph.outputs, ::testing::Contains(node.outputs[0]));
    return;
  }
  if (output.type == DataType::kFloat32 && !OutputAxisOfWeights(node.op)) return;
  EXPECT_EQ(output.type, type);
  EXPECT_TRUE(!is_wide || output.quantization.zero_point() == 0);
  if (const std::optional<int> axis = OutputAxisOfWeights(node.op)) {
    const Quantization& table = input(1).quantization;
    EXPECT_EQ(input(1).type, DataType::kInt8);
    EXPECT_EQ(std::ssize(table.scales), input(1).shape[*axis]);
    EXPECT_THAT(table.zero_points, ::testing::Each(0));
    EXPECT_THAT(input(1).constant->span(), ::testing::Each(::testing::Ne(std::byte{0x80})));
    EXPECT_EQ(input(2).type, is_wide ? DataType::kInt64 : DataType::kInt32);
    for (int c = 0; c < std::ssize(table.scales); ++c) {
      EXPECT_EQ(input(2).quantization.scale(c), table.scale(c) * input(0).quantization.scale());
    }
  }
  constexpr Op kOfOneScale[] = {Op::kAveragePool2D, Op::kConcatenation, Op::kMaxPool2D,
                                Op::kPad,           Op::kReshape,       Op::kResizeBilinear};
  for (int i = 0; i < std::ssize(node.inputs) && std::ranges::count(kOfOneScale, node.op) > 0;
       ++i) {
    EXPECT_TRUE(input(i).type != type || input(i).quantization == output.quantization);
  }
  if (node.op == Op::kLogistic) {
    EXPECT_EQ(output.quantization,
              is_wide ? (Quantization{{0x1p-15F}, {0}}) : (Quantization{{0x1p-8F}, {-128}}));
  }
}

TEST(Quantize, MakesRandomGraphsIntegerByTflitesRulesAndReportsTheirTrueError) {
  std::vector<double> ratios;
  ForEachSeed(40, [&](Random& random) {
    Sketch sketch(random, DataType::kFloat32);
    std::vector<TensorId> outputs = GrowRandomGraph(sketch, random.Int(1, 10));
    outputs.back() = sketch.Add(Op::kTanh, {outputs.back()});
    const Graph floats = sketch.Build(outputs);
    SCOPED_TRACE(Describe(floats));
    const DataType type = random.Pick({DataType::kInt8, DataType::kInt16});
    ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(floats, type));
    // Those that only move the input to an output.
    for (const QuantizedModel::FloatNode& node : model.float_nodes)
      EXPECT_THAT(node.reason, HasSubstr("only floats"));
    const Graph graph = GraphIn(model);
    for (const Node& node : graph.nodes) ExpectTfliteRules(graph, node, type);
    for (int i = 0; i < std::ssize(outputs); ++i) {
      ratios.push_back(model.outputs[i].sqnr);
      EXPECT_FLOAT_EQ(ratios.back(), SqnrOf(floats, model, i));
    }
  });
  // A few graphs cancel their own signal, as x - x does.
  ASSERT_FALSE(ratios.empty());
  std::ranges::sort(ratios);
  EXPECT_GT(ratios[ratios.size() / 10], 28);
}

TensorId Dense(GraphBuilder& b, TensorId x, const std::vector<float>& weights,
               const std::vector<float>& bias) {
  const int64_t outputs = std::ssize(bias);
  return b.Add(Op::kFullyConnected,
               {x, b.Constant({outputs, std::ssize(weights) / outputs}, weights),
                b.Constant({outputs}, bias)});
}

TEST(Quantize, KeepsTheBiasOfAChannelWhoseWeightsAreTinyOrZero) {
  GraphBuilder b;
  const Graph graph =
      b.Build({Dense(b, b.Input({8, 2}), {1, -1, 1e-20F, 1e-20F, 0, 0, 0, 0}, {0, 5, -5, 0})});
  for (DataType type : {DataType::kInt8, DataType::kInt16}) {
    ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(graph, type));
    EXPECT_LT(model.outputs[0].worst_error, type == DataType::kInt8 ? 0.05 : 0.001);
  }
}

TEST(Quantize, TakesTheMeanErrorOfRoundedWeightsOutOfTheBias) {
  // Each small weight rounds to 0, and meets inputs of 9 to 11: together they are worth 3.
  std::vector<float> weights(101, 0.003F);
  weights[0] = 1;
  GraphBuilder b;
  const TensorId x =
      b.Add(Op::kAdd, {b.Add(Op::kTanh, {b.Input({16, 101})}), b.Constant<float>({}, {10})});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(b.Build({Dense(b, x, weights, {0})})));
  EXPECT_LT(model.outputs[0].worst_error, 0.2);
}

TEST(Quantize, TakesTensorsThatAreAlwaysZero) {
  GraphBuilder b;
  const TensorId dead = b.Add(Op::kRelu, {Dense(b, b.Input({8, 1}), {1}, {-100})});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(b.Build({Dense(b, dead, {2}, {1})})));
  EXPECT_THAT(OpsIn(model),
              ElementsAre("QUANTIZE", "FULLY_CONNECTED", "FULLY_CONNECTED", "DEQUANTIZE"));
  EXPECT_LT(model.outputs[0].worst_error, 0.004);
}

TEST(Quantize, BlamesTheLayerThatLosesAndNotThoseAfterIt) {
  GraphBuilder b;
  TensorId x = Dense(b, b.Input({64, 1}), {1, 1.01F}, {0, 0});
  x = Dense(b, x, {1, -1}, {0});  // The difference is about one step of its terms.
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(b.Build({Dense(b, x, {3}, {0})})));
  ASSERT_EQ(model.layers.size(), 3);
  EXPECT_THAT(model.layers[0].name, HasSubstr("node 1 FULLY_CONNECTED"));
  EXPECT_LT(model.layers[0].sqnr, 15);
  EXPECT_GT(model.layers[1].sqnr, 40);
}

TEST(Quantize, LeavesInFloatsWhatHasNoIntegerKernel) {
  GraphBuilder b;
  const TensorId sine = b.Add(Op::kSin, {Dense(b, b.Input({8, 1}), {1}, {0})});
  const TensorId moved = b.Add(Op::kReshape, {sine}, ReshapeAttributes{Shape{4, 2}});
  const TensorId cosine = b.Add(Op::kCos, {moved});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model,
                       Quantized(b.Build({b.Add(Op::kTanh, {cosine})})));
  EXPECT_THAT(OpsIn(model), ElementsAre("QUANTIZE", "FULLY_CONNECTED", "DEQUANTIZE", "SIN",
                                        "RESHAPE", "COS", "QUANTIZE", "TANH", "DEQUANTIZE"));
  ASSERT_EQ(model.float_nodes.size(), 3);
  EXPECT_THAT(model.float_nodes[0].name, HasSubstr("node 1 SIN"));
  EXPECT_THAT(model.float_nodes[1].reason, HasSubstr("only floats before it and after it"));
  EXPECT_GT(model.outputs[0].sqnr, 35);
}

TEST(Quantize, LeavesAMaskAndItsSoftmaxInFloats) {
  for (float mask : {-1e4F, -1e30F, -kInfinity}) {
    GraphBuilder b;
    const TensorId scores = Dense(b, b.Input({8, 1}), {1, -1, 2}, {0, 0, 0});
    const TensorId masked = b.Add(Op::kAdd, {scores, b.Constant<float>({3}, {0, 0, mask})});
    ASSERT_OK_AND_ASSIGN(const QuantizedModel model,
                         Quantized(b.Build({b.Add(Op::kSoftmax, {masked})})));
    EXPECT_EQ(model.float_nodes.size(), 2);
    EXPECT_LT(model.outputs[0].worst_error, 0.02);
  }
}

TEST(Quantize, QuantizesThePartsOfWhatTfliteLacks) {
  GraphBuilder b;
  const TensorId two = b.Constant<float>({2}, {0.5, -2});
  TensorId x = b.Add(Op::kBatchNorm, {b.Input({1, 6, 6, 2}), two, two});
  x = b.Add(Op::kMaxPool2D, {x}, PoolAttributes{.window = {3, 3}, .border = {.before = {2, 0}}});
  x = b.Add(Op::kReshape, {x}, ReshapeAttributes{Shape{4, 12}});
  x = b.Add(Op::kLayerNorm, {x}, LayerNormAttributes{.epsilon = 1e-5F});
  x = b.Add(Op::kDiv, {b.Add(Op::kNeg, {x}), b.Constant<float>({}, {3})});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(b.Build({x})));
  EXPECT_THAT(model.float_nodes, IsEmpty());
  EXPECT_THAT(OpsIn(model), ::testing::IsSupersetOf({"DEPTHWISE_CONV_2D", "PADV2", "RSQRT"}));
  EXPECT_GT(model.outputs[0].sqnr, 25);
}

TEST(Quantize, SpellsOutForInt16WhatLiteRtHasOnlyForInt8) {
  GraphBuilder b;
  const TensorId x = b.Input({32, 2});
  const TensorId two = b.Constant<float>({2}, {0.5, -2});
  const Graph graph = b.Build({b.Add(Op::kHardSwish, {x}), b.Add(Op::kPrelu, {x, two}),
                               b.Add(Op::kSquaredDifference, {two, x})});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(graph, DataType::kInt16));
  EXPECT_THAT(model.float_nodes, IsEmpty());
  EXPECT_THAT(OpsIn(model), ::testing::Each(::testing::AnyOf("QUANTIZE", "ADD", "SUB", "MUL",
                                                             "RELU", "DEQUANTIZE")));
  for (const QuantizedModel::Loss& output : model.outputs)
    EXPECT_GT(output.sqnr, 70) << output.name;
}

TEST(Quantize, LeavesTheArithmeticOfAnIndexInFloats) {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kMul, {b.Input({64}), b.Constant<float>({}, {1000})});
  const TensorId index = b.Add(Op::kCast, {x}, {}, {DataType::kInt32});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model,
                       Quantized(b.Build({index, b.Add(Op::kTanh, {b.Input({1})})})));
  EXPECT_EQ(model.outputs[0].worst_error, 0);
  EXPECT_THAT(model.float_nodes.at(0).reason, HasSubstr("part of computing an index"));
}

TEST(Quantize, CoversEveryRowOfATableThoughCalibrationReadsOne) {
  GraphBuilder b;
  const TensorId row =
      b.Add(Op::kGather, {b.Constant<float>({2, 1}, {1, 10}), b.Input({1}, {DataType::kInt32})});
  ASSERT_OK_AND_ASSIGN(const QuantizedModel model, Quantized(b.Build({b.Add(Op::kAbs, {row})})));
  const Graph graph = GraphIn(model);
  EXPECT_FLOAT_EQ(graph.tensors[graph.nodes[0].inputs[0]].quantization.scale(), 10.0F / 255);
}

TEST(Quantize, KeepsTheChosenSignatureAndWarnsOfTheOthers) {
  Module module;
  for (const char* key : {"first", "second"}) {
    GraphBuilder b;
    const TensorId x = b.Input({std::ssize(module.graphs) + 1});
    const TensorId y = b.Add(Op::kTanh, {x});
    module.signatures.push_back(
        {key, static_cast<int>(module.graphs.size()), {{"x", x}}, {{"y", y}}});
    module.graphs.push_back(b.Build({y}));
  }
  std::string log;
  const auto keep = [&](LogLevel, std::string_view line) { log += line; };
  ASSERT_OK_AND_ASSIGN(const QuantizedModel result,
                       Quantize(*MakeModel(module), {1, FillEvenly},
                                {.interpreter = {.signature = "second", .log = keep}}));
  EXPECT_THAT(log, HasSubstr("signature \"first\" is left out"));
  ASSERT_OK_AND_ASSIGN(const Model model, Model::FromBuffer(result.file));
  ASSERT_OK_AND_ASSIGN(const Interpreter interpreter,
                       Interpreter::Create(model, {.signature = "second"}));
  EXPECT_EQ(interpreter.FindInput("x"), 0);
  EXPECT_EQ(interpreter.FindOutput("y"), 0);
  EXPECT_THAT(interpreter.input(0).shape(), ElementsAre(2));
}

Graph OneNode(Op op, const Encoding& encoding = {}) {
  GraphBuilder b;
  return b.Build({b.Add(op, {b.Input({4}, encoding)})});
}

TEST(Quantize, RefusesBadCalls) {
  constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;
  const Graph graph = OneNode(Op::kTanh);
  const auto filled_by = [&](decltype(Calibration::fill) fill) {
    return Quantized(graph, DataType::kInt8, {3, std::move(fill)}).status();
  };
  EXPECT_THAT(Quantized(graph, DataType::kUint8).status(), FailsWith(kInvalid, "not uint8"));
  EXPECT_THAT(Quantized(graph, DataType::kInt8, {0, FillEvenly}).status(),
              FailsWith(kInvalid, "at least one sample"));
  EXPECT_THAT(filled_by({}), FailsWith(kInvalid, "a function"));
  EXPECT_THAT(filled_by([](int, Interpreter&) { return InvalidArgument("no data"); }),
              FailsWith(kInvalid, "no data"));
  EXPECT_THAT(filled_by([](int sample, Interpreter& interpreter) {
                interpreter.input(0).data<float>()[1] = sample == 2 ? NAN : 0;
                return Status();
              }),
              FailsWith(kInvalid, "sample 2: element 1 of input 0"));
  EXPECT_THAT(filled_by([](int sample, Interpreter& interpreter) {
                return interpreter.Resize({{0, {sample + 1}}});
              }),
              FailsWith(kInvalid, "is [2], but was [1] in the first sample"));
}

TEST(Quantize, RefusesModelsThatItCanDoNothingFor) {
  constexpr StatusCode kLacking = StatusCode::kUnimplemented;
  EXPECT_THAT(Quantized(OneNode(Op::kTanh, Int8(1))).status(),
              FailsWith(StatusCode::kInvalidArgument, "no float32 node"));
  EXPECT_THAT(Quantized(OneNode(Op::kSin)).status(),
              FailsWith(kLacking, "the first is node 0 SIN"));
  EXPECT_THAT(Quantized(OneNode(Op::kErf)).status(), FailsWith(kLacking, "TFLite lacks ERF"));
}

TEST(Quantize, RefusesResourceVariables) {
  GraphBuilder b;
  const TensorId handle = b.Constant({}, {DataType::kResource}, std::array<std::byte, 4>());
  const Graph graph = b.Build({b.Add(Op::kTanh, {b.Add(Op::kReadVariable, {handle}, {}, {})})});
  EXPECT_THAT(Quantized(graph).status(),
              FailsWith(StatusCode::kUnimplemented, "resource variables"));
}

TEST(Tally, ClipsARareOutlierOnlyWhereStepsAreScarce) {
  std::vector<float> values(1'000'000);
  Random(1).Fill(values, 1);
  quantization::Tally tally;
  tally.Add(values);
  EXPECT_NEAR(tally.Summarize(255).bulk.max, 1, 0.04);
  tally.Add(std::vector{20.0F});
  EXPECT_EQ(tally.Summarize(255).seen.max, 20);
  // The end e has the least 1e6 * ((e + 1) / 255)^2 / 12 + (20 - e)^2.
  EXPECT_NEAR(tally.Summarize(255).bulk.max, 8.2, 0.3);
  EXPECT_EQ(tally.Summarize(65535).bulk.max, 20);
}

}  // namespace
}  // namespace baton::test
