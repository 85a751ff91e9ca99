// What ONNX's node tests leave out: open sizes, functions, control flow, old opsets, and models
// that are quantized.

#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "runtime/model_impl.h"
#include "tests/onnx/fixture.h"
#include "tests/onnx/writer.h"
#include "tests/support/status_matchers.h"

namespace baton::test::wire {
namespace {

using ::testing::Contains;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

Status Gives(const Fields& graph, const std::vector<Trial>& trials, int64_t opset = 21,
             const Fields& more = {}) {
  return Check(Load(File(graph + Output("y"), opset, more)), trials);
}

TEST(OnnxShapes, FollowEachResizeOfOneInterpreter) {
  // As a transformer adds its positions and splits its heads, with sizes that it reads as it runs.
  const Fields graph = Input("x", Dims{1, -1, 2}) + Weights("table", {3, 1}, {10, 20, 30}) +
                       Indices("zero", {1}, {0}) + Indices("one", {1}, {1}) +
                       Indices("heads", {2}, {2, -1}) + Apply("Shape", {"x"}, {"shape"}) +
                       Apply("Gather", {"shape", "one"}, {"length"}) +
                       Apply("Slice", {"table", "zero", "length"}, {"positions"}) +
                       Apply("Add", {"x", "positions"}, {"sum"}) +
                       Apply("Concat", {"zero", "length", "heads"}, {"sizes"}, Int("axis", 0)) +
                       Apply("Reshape", {"sum", "sizes"}, {"split"}) +
                       Apply("Transpose", {"split"}, {"y"}, Ints("perm", {0, 2, 1, 3}));
  const Trial brief = {{Reals({1, 1, 2}, {1, 2})}, {Reals({1, 2, 1, 1}, {11, 12})}};
  const Trial longer = {{Reals({1, 3, 2}, {1, 2, 3, 4, 5, 6})},
                        {Reals({1, 2, 3, 1}, {11, 23, 35, 12, 24, 36})}};
  EXPECT_THAT(Gives(graph, {brief, longer, brief}), IsOk());
  EXPECT_FALSE(Gives(graph, {{{Reals({2, 1, 2}, {1, 2, 3, 4})}, {}}}).ok());
}

TEST(OnnxShapes, TakeARankButNoSizeFromValueInfo) {
  const Fields graph =
      Input("x", {}) + Apply("Neg", {"x"}, {"a"}) + Apply("Transpose", {"a"}, {"y"});
  EXPECT_THAT(Gives(graph, {}), FailsWith(StatusCode::kUnimplemented, "rank"));
  EXPECT_THAT(
      Gives(graph + Info("a", {7, 7}), {{{Reals({1, 2}, {1, 2})}, {Reals({2, 1}, {-1, -2})}}}),
      IsOk());
}

TEST(OnnxGraph, TakesAnInputWithAnInitializerForAConstant) {
  EXPECT_THAT(Gives(Input("w", Dims{1}) + Input("x", Dims{1}) + Weights("w", {1}, {3}) +
                        Apply("Mul", {"x", "w"}, {"y"}),
                    {{{Reals({1}, {2})}, {Reals({1}, {6})}}}),
              IsOk());
}

TEST(OnnxGraph, ReadsEachOperatorByTheRulesOfItsOpset) {
  const struct {
    int64_t opset;
    Fields nodes;
    Data expected;
  } cases[] = {
      {7, Apply("Clip", {"x"}, {"y"}, Float("max", 2)), Reals({1, 2, 2}, {1, 1, 2, 2})},
      {7,
       Apply("Slice", {"x"}, {"y"},
             Ints("starts", {1}) + Ints("ends", {INT64_MAX}) + Ints("axes", {1})),
       Reals({1, 1, 2}, {3, 3})},
      {7, Apply("Pad", {"x"}, {"y"}, Ints("pads", {0, 0, 1, 0, -1, 0}) + Float("value", 9)),
       Reals({1, 1, 3}, {9, 1, 1})},
      {7, Apply("Upsample", {"x"}, {"y"}, Floats("scales", {1, 1, 1.5})),
       Reals({1, 2, 3}, {1, 1, 1, 3, 3, 3})},
      {9, Apply("TopK", {"x"}, {"y", "i"}, Int("k", 1) + Int("axis", 1)), Reals({1, 1, 2}, {3, 3})},
      {11, Apply("Split", {"x"}, {"a", "y"}, Ints("split", {1, 1}) + Int("axis", 1)),
       Reals({1, 1, 2}, {3, 3})},
      {11, Apply("Squeeze", {"x"}, {"y"}, Ints("axes", {0})), Reals({2, 2}, {1, 1, 3, 3})},
      {11, Apply("ReduceSum", {"x"}, {"y"}, Ints("axes", {1})), Reals({1, 1, 2}, {4, 4})},
      {12, Apply("Softmax", {"x"}, {"y"}, Int("axis", 1)),
       Reals({1, 2, 2}, {0.0596F, 0.0596F, 0.4404F, 0.4404F})},
      {13, Apply("Softmax", {"x"}, {"y"}, Int("axis", 1)),
       Reals({1, 2, 2}, {0.1192F, 0.1192F, 0.8808F, 0.8808F})},
      {18, Apply("ReduceMean", {"x"}, {"y"}, Int("noop_with_empty_axes", 1)),
       Reals({1, 2, 2}, {1, 1, 3, 3})},
      {23, Weights("s", {2}, {2, 3}) + Apply("RMSNormalization", {"x", "s"}, {"y"}),
       Reals({1, 2, 2}, {2, 3, 2, 3})},
      {29, Weights("w", {2, 1}, {1, 2}) + Apply("Gemm", {"x", "w"}, {"y"}, Int("transA", 1)),
       Reals({1, 2, 1}, {7, 7})},
      {18,
       Indices("zero", {1}, {0}) + Apply("Slice", {"x", "zero", "zero"}, {"none"}) +
           Apply("ReduceMax", {"none"}, {"y"}, Int("keepdims", 0)),
       Reals({}, {-INFINITY})},
      // Equal scores, so each query averages the values up to its own.
      {23,
       Weights("k", {1, 2, 2}, {1, 1, 1, 1}) +
           Apply("Attention", {"x", "k", "x"}, {"y"},
                 Int("q_num_heads", 2) + Int("kv_num_heads", 2) + Int("is_causal", 1)),
       Reals({1, 2, 2}, {1, 1, 2, 2})},
      {23,
       Weights("cos", {1, 2, 1}, {1, 0}) + Weights("sin", {1, 2, 1}, {0, 1}) +
           Apply("RotaryEmbedding", {"x", "cos", "sin"}, {"y"}, Int("num_heads", 1)),
       Reals({1, 2, 2}, {1, 1, -3, 3})},
      {11,
       Indices("last", {}, {-1}) +
           Apply("SplitToSequence", {"x"}, {"s"}, Int("axis", 1) + Int("keepdims", 0)) +
           Apply("SequenceAt", {"s", "last"}, {"a"}) + Apply("SequenceInsert", {"s", "a"}, {"t"}) +
           Apply("ConcatFromSequence", {"t"}, {"y"}, Int("axis", 0)),
       Reals({3, 2}, {1, 1, 3, 3, 3, 3})},
  };
  for (const auto& [opset, nodes, expected] : cases) {
    EXPECT_THAT(Gives(Input("x", Dims{1, 2, 2}) + nodes,
                      {{{Reals({1, 2, 2}, {1, 1, 3, 3})}, {expected}}}, opset),
                IsOk())
        << nodes;
  }
}

Fields Local(std::string_view name, const Names& inputs, const Names& outputs,
             const Fields& more = {}) {
  return Apply(name, inputs, outputs, Domain("local") + more);
}

TEST(OnnxFunction, TakesAttributesFromItsCallOrItsDefaults) {
  const Fields functions =
      Function("Leak", {"a"}, {"b"}, Apply("LeakyRelu", {"a"}, {"b"}, Reference("alpha", "slope")),
               Float("slope", 0.5F)) +
      Function(
          "Twice", {"a", "unused"}, {"b"},
          Local("Leak", {"a"}, {"t"}, Reference("slope", "first")) + Local("Leak", {"t"}, {"b"}),
          NoDefault("first"));
  const auto gives = [&](const Fields& attributes, float expected) {
    return Gives(Input("x", Dims()) + Local("Twice", {"x"}, {"y"}, attributes),
                 {{{Reals({}, {-8})}, {Reals({}, {expected})}}}, 21, functions);
  };
  EXPECT_THAT(gives("", -2), IsOk());
  EXPECT_THAT(gives(Float("last", 1), 0),
              FailsWith(StatusCode::kInvalidArgument, R"(has no attribute "last")"));
  EXPECT_THAT(gives(Float("first", 0.25F), -1), IsOk());
  EXPECT_THAT(
      gives(Int("first", 1), 0),
      FailsWith(
          StatusCode::kInvalidArgument,
          R"(node 0 Twice "y": its attribute "alpha" must be a float (at its inner node LeakyRelu "b"))"));
}

TEST(OnnxFunction, MayNotExpandWithoutEnd) {
  const Fields graph = Input("x", Dims()) + Local("F0", {"x"}, {"y"});
  EXPECT_THAT(Gives(graph, {}, 21, Function("F0", {"a"}, {"b"}, Local("F0", {"a"}, {"b"}))),
              FailsWith(StatusCode::kResourceExhausted, "nest over"));
  Fields doubling = Function("F25", {"a"}, {"a"}, "");
  for (int i = 0; i < 25; ++i) {
    const std::string next = Text("F", i + 1);
    doubling +=
        Function(Text("F", i), {"a"}, {"b"}, Local(next, {"a"}, {"t"}) + Local(next, {"t"}, {"b"}));
  }
  EXPECT_THAT(Gives(graph, {}, 21, doubling),
              FailsWith(StatusCode::kResourceExhausted, "expand to over"));
}

Fields If(std::string_view condition, const Fields& if_true, const Fields& if_false,
          const std::string& result = "y") {
  return Apply("If", {std::string(condition)}, {result},
               Subgraph("then_branch", if_true + Output("r")) +
                   Subgraph("else_branch", if_false + Output("r")));
}

TEST(OnnxIf, PassesWhatItsBranchesCapture) {
  const Fields inner = If("d", Apply("Add", {"a", "w"}, {"r"}), Apply("Neg", {"b"}, {"r"}), "r");
  const Fields graph = Input("c", Dims(), kBool) + Input("d", Dims(), kBool) + Input("a", Dims{1}) +
                       Input("b", Dims{2}) + Weights("w", {1}, {10}) +
                       If("c", Apply("Identity", {"b"}, {"r"}), inner);
  const auto trial = [](bool c, bool d, const Data& y) {
    return Trial{{Truth(c), Truth(d), Reals({1}, {1}), Reals({2}, {2, 3})}, {y}};
  };
  EXPECT_THAT(
      Gives(graph, {trial(true, true, Reals({2}, {2, 3})), trial(false, true, Reals({1}, {11})),
                    trial(false, false, Reals({2}, {-2, -3}))}),
      IsOk());
}

TEST(OnnxIf, PreparesOnlyTheBranchThatTheShapesChoose) {
  const Fields nodes = Indices("one", {1}, {1}) + Apply("Shape", {"x"}, {"n"}, Int("start", 1)) +
                       Apply("Equal", {"n", "one"}, {"c"}) +
                       If("c", Apply("Squeeze", {"x", "one"}, {"r"}), Apply("Neg", {"x"}, {"r"}));
  const Trial wide = {{Reals({1, 2}, {1, 2})}, {Reals({1, 2}, {-1, -2})}};
  EXPECT_THAT(
      Gives(Input("x", Dims{1, -1}) + nodes, {wide, {{Reals({1, 1}, {5})}, {Reals({1}, {5})}}}),
      IsOk());

  const Result<Model> fixed = Load(File(Input("x", Dims{1, 2}) + nodes + Output("y")));
  ASSERT_THAT(Check(fixed, {wide}), IsOk());
  EXPECT_THAT(OpsOf(*fixed), Not(Contains(Op::kIf)));
}

TEST(OnnxLoop, GrowsWhatItCarriesAndStacksWhatItScans) {
  const Fields body = Input("i", Dims(), kInt64) + Input("go", Dims(), kBool) + Input("v", {}) +
                      Apply("Concat", {"v", "x"}, {"longer"}, Int("axis", 0)) +
                      Apply("ReduceSum", {"longer"}, {"sum"}) +
                      Apply("Less", {"sum", "limit"}, {"more"}) + Output("more") +
                      Output("longer") + Output("sum");
  const Fields graph = Input("n", Dims(), kInt64) + Input("c", Dims(), kBool) +
                       Input("x", Dims{1}) + Weights("limit", {}, {7}) +
                       Apply("Loop", {"n", "c", "x"}, {"all", "y"}, Subgraph("body", body)) +
                       Output("all");
  const Data x = Reals({1}, {2});
  EXPECT_THAT(
      Gives(graph, {{{Longs({}, {9}), Truth(true), x},
                     {Reals({4}, {2, 2, 2, 2}), Reals({3, 1}, {4, 6, 8})}},
                    {{Longs({}, {1}), Truth(true), x}, {Reals({2}, {2, 2}), Reals({1, 1}, {4})}},
                    {{Longs({}, {9}), Truth(false), x}, {x, Reals({0, 1}, {})}}}),
      IsOk());
}

TEST(OnnxLoop, ObeysItsBodysConditionThoughItHasNoneItself) {
  const Fields body = Input("i", Dims(), kInt64) + Input("go", Dims(), kBool) + Input("v", Dims()) +
                      Apply("Add", {"v", "v"}, {"w"}) + Apply("Less", {"w", "limit"}, {"more"}) +
                      Output("more") + Output("w");
  const Fields graph = Input("x", Dims()) + Indices("n", {}, {9}) + Weights("limit", {}, {7}) +
                       Apply("Loop", {"n", "", "x"}, {"y"}, Subgraph("body", body));
  EXPECT_THAT(Gives(graph, {{{Reals({}, {1})}, {Reals({}, {8})}}}), IsOk());
}

TEST(OnnxLoop, AppendsToASequence) {
  // "rows" has the rows of x, and "nodes" make "longer" from "list" in each of as many rounds.
  const auto gives = [](const Fields& nodes, const Fields& use, const Data& y) {
    const Fields body = Input("i", Dims(), kInt64) + Input("go", Dims(), kBool) +
                        Input("list", {}) + Apply("SequenceAt", {"rows", "i"}, {"row"}) + nodes +
                        Output("go") + Output("longer");
    const Fields graph = Input("x", Dims{-1, -1}) + Indices("last", {}, {-1}) +
                         Apply("SplitToSequence", {"x"}, {"rows"}) +
                         Apply("SequenceLength", {"rows"}, {"n"}) +
                         Apply("SequenceEmpty", {}, {"none"}) +
                         Apply("Loop", {"n", "", "none"}, {"all"}, Subgraph("body", body));
    return Gives(graph + use, {{{Reals({3, 2}, {1, 2, 3, 0, 0, 6})}, {y}}});
  };
  const Fields append = Apply("SequenceInsert", {"list", "row"}, {"longer"});
  const auto join = [](const Fields& how) {
    return Apply("ConcatFromSequence", {"all"}, {"y"}, how);
  };
  EXPECT_THAT(gives(append, join(Int("axis", 0)), Reals({3, 2}, {1, 2, 3, 0, 0, 6})), IsOk());
  EXPECT_THAT(gives(append, join(Int("axis", -1)), Reals({1, 6}, {1, 2, 3, 0, 0, 6})), IsOk());
  EXPECT_THAT(gives(append, join(Int("axis", 2) + Int("new_axis", 1)),
                    Reals({1, 2, 3}, {1, 3, 0, 2, 0, 6})),
              IsOk());
  const Fields at = Apply("SequenceAt", {"all", "last"}, {"y"});
  EXPECT_THAT(gives(append, at, Reals({1, 2}, {0, 6})), IsOk());

  EXPECT_THAT(gives(append + Apply("SequenceLength", {"list"}, {"so_far"}), at, {}),
              FailsWith(StatusCode::kUnimplemented, "whose length varies"));
  EXPECT_THAT(gives(Apply("Identity", {"list"}, {"longer"}), at, {}),
              FailsWith(StatusCode::kUnimplemented, "append one tensor"));
  EXPECT_THAT(gives(Apply("NonZero", {"row"}, {"ragged"}) +
                        Apply("SequenceInsert", {"list", "ragged"}, {"longer"}),
                    at, {}),
              FailsWith(StatusCode::kInvalidArgument, "may differ only along axis 0"));
}

TEST(OnnxScan, GoesAlongAnyAxisInEitherDirection) {
  const Fields body = Input("sum", {}) + Input("column", {}) +
                      Apply("Add", {"sum", "column"}, {"next"}) + Output("next") + Output("next");
  const Fields graph =
      Input("x", Dims{2, -1}) + Weights("zeros", {2}, {0, 0}) +
      Apply("Scan", {"zeros", "x"}, {"total", "y"},
            Subgraph("body", body) + Int("num_scan_inputs", 1) + Ints("scan_input_axes", {1}) +
                Ints("scan_input_directions", {1}) + Ints("scan_output_axes", {-1}) +
                Ints("scan_output_directions", {1}));
  EXPECT_THAT(
      Gives(graph, {{{Reals({2, 3}, {1, 2, 3, 4, 5, 6})}, {Reals({2, 3}, {6, 5, 3, 15, 11, 6})}}}),
      IsOk());
}

// The scale `name` and the uint8 zero point `name`0.
Fields Table(const std::string& name, float scale, uint8_t zero_point) {
  return Weights(name, {}, {scale}) + Stored<uint8_t>(name + "0", kUint8, {}, {zero_point});
}

Fields Contrib(std::string_view op, const Names& inputs, const Fields& more = {}) {
  return Apply(op, inputs, {"y"}, Domain("com.microsoft") + more);
}

TEST(OnnxFused, OperatorsEqualTheirParts) {
  // A query of zeros weighs alike all the keys that it may see.
  const Fields constants =
      Input("x", Dims{1, -1, 2}) + Weights("q", {1, 2, 2}, {0, 0, 0, 0}) +
      Weights("past", {1, 1, 2, 2}, {8, 0, 99, 99}) + Weights("cos", {3, 1}, {1, 0, -1}) +
      Weights("sin", {3, 1}, {0, 1, 0}) + Stored<int32_t>("one", kInt32, {1}, {1}) +
      Stored<int32_t>("two", kInt32, {1}, {2}) + Stored<int32_t>("three", kInt32, {1}, {3});
  const Fields head = Int("num_heads", 1);
  const Fields grouped = head + Int("kv_num_heads", 1);
  const Names cached = {"q", "x", "x", "past", "past", "two", "three"};
  const auto present = [&](const Names& inputs, const Fields& more) {
    return Apply("GroupQueryAttention", inputs, {"o", "y"},
                 Domain("com.microsoft") + grouped + more);
  };
  const auto steps = [](const std::vector<float>& elements) { return Reals({1, 2, 2}, elements); };
  const std::pair<Fields, Data> cases[] = {
      {Contrib("MultiHeadAttention", {"q", "x", "x"}, head), steps({2, 3, 2, 3})},
      {Contrib("MultiHeadAttention", {"q", "x", "x", "", "one"}, head), steps({1, 2, 1, 2})},
      {Weights("w", {2, 6}, {0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}) +
           Contrib("Attention", {"x", "w"}, head + Int("unidirectional", 1)),
       steps({2, 1, 3, 2})},
      {Contrib("GroupQueryAttention", cached, grouped), steps({4.5, 1, 4, 2})},
      {Contrib("GroupQueryAttention", cached, grouped + Int("local_window_size", 2)),
       steps({4.5, 1, 2, 3})},
      {present({"q", "x", "x", "past", "past", "two", "three", "cos", "sin"}, Int("do_rotary", 1)),
       Reals({1, 1, 3, 2}, {8, 0, -2, 1, -3, -4})},
      {Indices("start", {1}, {1}) + Contrib("RotaryEmbedding", {"x", "start", "cos", "sin"}),
       steps({-2, 1, -3, -4})},
      {Stored<int32_t>("words", kInt32, {1, 2}, {1, 0}) + Weights("g", {2}, {1, 2}) +
           Weights("table", {2, 2}, {0, 3, 0, 0}) + Weights("places", {2, 2}, {1, 0, 1, 0}) +
           Contrib("EmbedLayerNormalization", {"words", "", "table", "places", "", "g", "g"}),
       steps({2, 0, 0, 4})},
      {Weights("w", {1, 2, 1}, {4, -1}) +
           Contrib("FusedConv", {"x", "w"},
                   String("activation", "Clip") + Floats("activation_params", {0, 3})),
       Reals({1, 1, 2}, {1, 3})},
      {Apply("Flatten", {"x"}, {"m"}, Int("axis", 2)) + Weights("w", {2, 1}, {-3, 2}) +
           Contrib("FusedGemm", {"m", "w"},
                   String("activation", "LeakyRelu") + Float("activation_alpha", 0.5F)),
       Reals({2, 1}, {1, -0.5})},
  };
  for (const auto& [nodes, expected] : cases) {
    EXPECT_THAT(Gives(constants + nodes, {{{steps({1, 2, 3, 4})}, {expected}}}), IsOk()) << nodes;
  }
}

TEST(OnnxQuantized, AnLstmTakesItsWeightsAsBytes) {
  // Each gate is 1 in the first step, and 1 + 2 * the hidden state in the second.
  const Fields graph =
      Input("x", Dims{2, 1, 1}) + Stored<int8_t>("w", kInt8, {1, 1, 4}, {1, 2, 4, 8}) +
      Weights("ws", {1, 4}, {1, 0.5, 0.25, 0.125}) +
      Stored<int8_t>("w0", kInt8, {1, 4}, {0, 0, 0, 0}) +
      Stored<uint8_t>("r", kUint8, {1, 1, 4}, {7, 7, 7, 7}) + Weights("rs", {1}, {0.5}) +
      Stored<uint8_t>("r0", kUint8, {1}, {3}) +
      Contrib("DynamicQuantizeLSTM", {"x", "w", "r", "", "", "", "", "", "ws", "w0", "rs", "r0"});
  std::vector<float> hidden;
  float cell = 0;
  for (int step = 0; step < 2; ++step) {
    const float gate = step == 0 ? 1 : 1 + 2 * hidden.back();
    const float open = 1 / (1 + std::exp(-gate));
    cell = open * (cell + std::tanh(gate));
    hidden.push_back(open * std::tanh(cell));
  }
  EXPECT_THAT(Gives(graph, {{{Reals({2, 1, 1}, {1, 1})}, {Reals({2, 1, 1, 1}, hidden)}}}), IsOk());
}

TEST(OnnxQuantized, OperatorsWorkOnTheRealValues) {
  // x stands for (-1, 2), and w for the columns (1, 2) and (6, -2).
  const Fields tables = Input("x", Dims{1, 1, 2}, kUint8) + Table("s", 0.5F, 10) +
                        Table("t", 0.25F, 100) + Stored<int8_t>("w", kInt8, {2, 2}, {1, 3, 2, -1}) +
                        Weights("ws", {2}, {1, 2}) + Stored<int8_t>("w0", kInt8, {2}, {0, 0}) +
                        Stored<int32_t>("bias", kInt32, {2}, {2, 1});
  const Names unary = {"x", "s", "s0", "t", "t0"};
  const Names binary = {"x", "s", "s0", "x", "s", "s0", "t", "t0"};
  const auto bytes = [](const Shape& shape, const std::vector<uint8_t>& elements) {
    return Of(shape, elements);
  };
  const std::pair<Fields, Data> cases[] = {
      {Contrib("QLinearAdd", binary), bytes({1, 1, 2}, {92, 116})},
      {Contrib("QLinearMul", binary), bytes({1, 1, 2}, {104, 116})},
      {Contrib("QLinearSigmoid", unary), bytes({1, 1, 2}, {101, 104})},
      {Contrib("QLinearLeakyRelu", unary, Float("alpha", 0.5F)), bytes({1, 1, 2}, {98, 108})},
      {Contrib("QLinearSoftmax", unary, Int("opset", 13)), bytes({1, 1, 2}, {100, 104})},
      {Contrib("QLinearGlobalAveragePool", unary), bytes({1, 1, 1}, {102})},
      {Contrib("QLinearGlobalAveragePool", unary, Int("channels_last", 1)),
       bytes({1, 1, 2}, {96, 108})},
      {Contrib("QLinearAveragePool", unary, Ints("kernel_shape", {2})), bytes({1, 1, 1}, {102})},
      {Contrib("QLinearConcat", {"t", "t0", "x", "s", "s0", "x", "t", "t0"}, Int("axis", 2)),
       bytes({1, 1, 4}, {96, 108, 8, 14})},
      {Apply("QLinearMatMul", {"x", "s", "s0", "w", "ws", "w0", "t", "t0"}, {"y"}),
       bytes({1, 1, 2}, {112, 60})},
      {Apply("Flatten", {"x"}, {"m"}) +
           Contrib("QGemm", {"m", "s", "s0", "w", "ws", "w0", "bias", "t", "t0"}),
       bytes({1, 2}, {116, 64})},
      {Apply("MatMulInteger", {"x", "w", "s0"}, {"y"}), Of<int32_t>({1, 1, 2}, {6, -10})},
      {Contrib("DequantizeLinear", {"x", "s", "s0"}), Reals({1, 1, 2}, {-1, 2})},
  };
  for (const auto& [nodes, expected] : cases) {
    EXPECT_THAT(Gives(tables + nodes, {{{bytes({1, 1, 2}, {8, 14})}, {expected}}}), IsOk())
        << nodes;
  }
}

TEST(OnnxQuantized, Uint4SaturatesAtItsOwnLimits) {
  const Fields graph = Input("x", Dims{3}) + Weights("s", {}, {1}) +
                       Stored<uint8_t>("z", kUint4, {}, {2}) +
                       Apply("QuantizeLinear", {"x", "s", "z"}, {"q"}) +
                       Apply("DequantizeLinear", {"q", "s", "z"}, {"a"}) +
                       Stored<uint8_t>("w", kUint4, {3}, {0xf0, 0x01}) +
                       Apply("DequantizeLinear", {"w", "s"}, {"y"}) + Output("a");
  EXPECT_THAT(Gives(graph, {{{Reals({3}, {-9, 1, 99})},
                             {Reals({3}, {-2, 1, 13}), Reals({3}, {0, 15, 1})}}}),
              IsOk());
}

TEST(OnnxQuantized, MatMulNBitsUnpacksItsBlocks) {
  std::vector<uint8_t> packed(16, 0x88);
  packed[0] = 0xa9;  // 1 and 2, in the first block.
  packed[8] = 0x85;  // -3, in the second.
  std::vector<float> x(32);
  std::iota(x.begin(), x.end(), 1.0F);
  const Fields graph =
      Input("x", Dims{1, 32}) + Stored("w", kUint8, {1, 2, 8}, packed) +
      Weights("s", {2}, {1, 0.5F}) +
      Contrib("MatMulNBits", {"x", "w", "s"}, Int("K", 32) + Int("N", 1) + Int("block_size", 16));
  EXPECT_THAT(Gives(graph, {{{Reals({1, 32}, x)}, {Reals({1, 1}, {1 + 4 - 1.5F * 17})}}}), IsOk());
}

TEST(OnnxQuantized, GatherBlockQuantizedUnpacksTheChosenRows) {
  const std::vector<uint8_t> bytes = {0, 0, 0xa9, 0x85};
  const std::pair<Fields, std::vector<float>> cases[] = {
      {Stored("t", kUint8, {2, 2}, bytes), {1, 2, -6, 0}},
      {Stored("t", kUint4, {2, 4}, bytes), {9, 10, 10, 16}},
      {Stored("t", kInt4, {2, 4}, bytes), {-7, -6, 10, -16}},
  };
  for (const auto& [table, row] : cases) {
    EXPECT_THAT(Gives(Input("i", Dims{1}, kInt64) + table + Weights("s", {2, 2}, {9, 9, 1, 2}) +
                          Contrib("GatherBlockQuantized", {"t", "i", "s"}, Int("block_size", 2)),
                      {{{Longs({1}, {-1})}, {Reals({1, 4}, row)}}}),
                IsOk());
  }
}

TEST(OnnxQuantized, ConvIntegerIsExactBeyondWhatAFloatHolds) {
  constexpr int kDepth = 301;
  const std::vector<uint8_t> full(kDepth, 255);
  const Fields graph = Input("x", Dims{1, kDepth, 1, 1}, kUint8) +
                       Stored("w", kUint8, {1, kDepth, 1, 1}, full) +
                       Apply("ConvInteger", {"x", "w"}, {"y"});
  EXPECT_THAT(Gives(graph, {{{Of({1, kDepth, 1, 1}, full)},
                             {Of<int32_t>({1, 1, 1, 1}, {kDepth * 255 * 255})}}}),
              IsOk());
}

TEST(OnnxQuantized, ADynamicConvolutionThatEndsInFloatsIsDoneOnce) {
  // So many full weights that exact sums would take several convolutions.
  constexpr int kDepth = 301;
  std::vector<float> x(kDepth);
  x[0] = -55;
  x[1] = 200;
  x[2] = 1.8F;
  const Result<Model> model =
      Load(File(Input("x", Dims{1, kDepth, 1, 1}) +
                Stored("w", kUint8, {1, kDepth, 1, 1}, std::vector<uint8_t>(kDepth, 255)) +
                Table("ws", 1, 5) + Stored<int32_t>("bias", kInt32, {1}, {1000}) +
                Apply("DynamicQuantizeLinear", {"x"}, {"q", "s", "z"}) +
                Apply("ConvInteger", {"q", "w", "z", "ws0"}, {"sums"}) +
                Apply("Add", {"sums", "bias"}, {"all"}) +
                Apply("Cast", {"all"}, {"y"}, Int("to", kFloat)) + Output("y")));
  ASSERT_THAT(Check(model, {{{Reals({1, kDepth, 1, 1}, x)},
                             {Reals({1, 1, 1, 1}, {(-55 + 200 + 2) * 250 + 1000})}}}),
              IsOk());
  EXPECT_THAT(OpsOf(*model), Contains(Op::kConv2D).Times(1));
}

TEST(OnnxQuantized, ADynamicProductIsOneNodeThatStandsForItsChain) {
  const Fields graph = Input("x", Dims{-1, 2}) +
                       Stored<uint8_t>("w", kUint8, {2, 2}, {11, 13, 12, 9}) + Table("ws", 2, 10) +
                       Apply("DynamicQuantizeLinear", {"x"}, {"q", "s", "z"}) +
                       Apply("Mul", {"s", "ws"}, {"scale"}) +
                       Apply("MatMulInteger", {"q", "w", "z", "ws0"}, {"sums"}) +
                       Apply("Cast", {"sums"}, {"real"}, Int("to", kFloat)) +
                       Apply("Mul", {"real", "scale"}, {"y"}) + Output("y");
  // The whole input spans 255, so its second row rounds to (0, 2).
  const Result<Model> model = Load(File(graph));
  ASSERT_THAT(Check(model, {{{Reals({2, 2}, {-55, 200, 0.3F, 1.8F})},
                             {Reals({2, 2}, {690, -730, 8, -4})}}}),
              IsOk());
  const std::vector<Node>& nodes = Model::Impl::Of(*model).module.graphs.front().nodes;
  ASSERT_EQ(nodes.size(), 1U);
  EXPECT_THAT(nodes.front().origins, UnorderedElementsAre(0, 1, 2, 3, 4));
}

}  // namespace
}  // namespace baton::test::wire
