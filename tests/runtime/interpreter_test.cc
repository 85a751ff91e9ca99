#include "baton/interpreter.h"

#include <cstdlib>

#include "runtime/model_impl.h"
#include "tests/runtime/packed_bytes.h"
#include "tests/support/graph_builder.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using enum Op;
using enum StatusCode;

// The first input's rows times [[1, 10], [1, -1]], plus the second input.
Graph Dense() {
  GraphBuilder b;
  const TensorId x = b.Input({1, 2});
  const TensorId offset = b.Input({2});
  return b.Build({b.Add(
      kAdd, {b.Add(kFullyConnected, {x, b.Constant<float>({2, 2}, {1, 10, 1, -1})}), offset})});
}

std::vector<float> Compute(Interpreter& interpreter, const std::vector<float>& first_input) {
  SetInput(interpreter, 0, first_input);
  EXPECT_THAT(interpreter.Invoke(), IsOk());
  return GetOutput(interpreter);
}

TEST(Interpreter, DescribesItsTensorsAndStartsThemAsZeros) {
  GraphBuilder b;
  ASSERT_OK_AND_ASSIGN(
      const Interpreter interpreter,
      MakeInterpreter(b.Build({b.Add(kDequantize, {b.Input({2, 3}, Int8(0.5, -7))}, {}, {})})));
  const Tensor input = interpreter.input(0);
  EXPECT_EQ(input.name(), "t0");
  EXPECT_THAT(input.shape(), ElementsAre(2, 3));
  EXPECT_EQ(input.scale(), 0.5);
  EXPECT_EQ(input.zero_point(), -7);
  EXPECT_EQ(input.data<int8_t>().size(), 6U);
  EXPECT_THAT(ValuesOf<int8_t>(input), Each(0));
  EXPECT_TRUE(input.data<uint8_t>().empty());
  EXPECT_EQ(interpreter.output(0).scale(), 0);
  EXPECT_EQ(interpreter.FindOutput("t1"), 0);
  EXPECT_EQ(interpreter.FindInput("t1"), std::nullopt);
  for (const Tensor& none : {interpreter.input(-1), interpreter.input(1), interpreter.output(1)}) {
    EXPECT_FALSE(none);
    EXPECT_TRUE(none.name().empty() && none.shape().empty() && none.data<float>().empty());
  }
}

TEST(Interpreter, KeepsInputsAndOutputsThatLaterNodesRead) {
  GraphBuilder b;
  const TensorId x = b.Input({1, 2});
  const TensorId relu = b.Add(kRelu, {b.Add(kSqueeze, {x})});
  const Graph graph = b.Build({b.Add(kMul, {relu, relu}), relu, x});
  for (const Delegate& delegate : {CpuDelegate(), ReferenceDelegate()}) {
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(graph, {{delegate}}));
    EXPECT_THAT(Compute(interpreter, {-2, 3}), ElementsAre(0, 9));
    EXPECT_THAT(GetOutput(interpreter, 1), ElementsAre(0, 3));
    EXPECT_THAT(GetOutput(interpreter, 2), ElementsAre(-2, 3));
    EXPECT_THAT(ValuesOf(interpreter.input(0)), ElementsAre(-2, 3));
  }
}

TEST(Resize, GoesUpAndDownKeepingOtherInputsHandlesAndPackedWeights) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(Dense()));
  const Tensor output = interpreter.output(0);
  const int64_t packed = PackedBytes(interpreter);
  SetInput(interpreter, 1, {100, 200});
  for (int64_t rows : {3, 100, 0, 1}) {
    ASSERT_THAT(interpreter.Resize({{0, {rows, 2}}}), IsOk());
    EXPECT_THAT(output.shape(), ElementsAre(rows, 2));
    std::vector<float> input;
    std::vector<float> expected;
    for (int64_t i = 0; i < rows; ++i) {
      const auto row = static_cast<float>(i);
      input.insert(input.end(), {row, 1});
      expected.insert(expected.end(), {row + 110, row + 199});
    }
    EXPECT_EQ(Compute(interpreter, input), expected);
    EXPECT_EQ(PackedBytes(interpreter), packed);
  }
}

TEST(Resize, ChangesNothingWhenItFails) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(Dense()));
  SetInput(interpreter, 1, {100, 200});
  const std::byte* address = interpreter.input(0).bytes().data();
  const std::tuple<std::vector<InputShape>, StatusCode, std::string> cases[] = {
      {{{0, {1, 3}}}, kInvalidArgument, "node 0 FULLY_CONNECTED"},
      {{{0, {4, 2}}, {1, {3}}}, kInvalidArgument, "node 1 ADD"},
      {{{0, {4, 2}}, {2, {1}}}, kInvalidArgument, "there is no input 2; the model has 2 inputs"},
      {{{-1, {1}}}, kInvalidArgument, "there is no input -1"},
      {{{1, {-1}}}, kInvalidArgument, "input 1 \"t1\": the shape [-1] has a negative dimension"},
      {{{0, {1 << 30, 1 << 30}}}, kResourceExhausted, "over the limit"},
      {{{0, std::vector<int64_t>(9, 1)}}, kResourceExhausted, "over 8 axes"}};
  for (const auto& [shapes, code, text] : cases) {
    EXPECT_THAT(interpreter.Resize(shapes), FailsWith(code, text));
    EXPECT_EQ(interpreter.input(0).bytes().data(), address);
    EXPECT_THAT(Compute(interpreter, {1, 2}), ElementsAre(121, 199));
  }
}

TEST(Signatures, KeepTheirOwnNamesInputsAndOutputs) {
  GraphBuilder b;
  const Graph relu = b.Build({b.Add(kRelu, {b.Input({1})})});
  const Graph broken = b.Build({b.Add(kMaxPool2D, {0})});
  Module module = {
      {Dense(), relu, broken},
      {{"relu", 1, {{"x", 0}}, {{"y", 1}}}, {"dense", 0, {{"offset", 1}}}, {"broken", 2}}};
  ASSERT_OK_AND_ASSIGN(const Model model, Model::Impl::Create(std::move(module)));
  EXPECT_THAT(model.signatures(), ElementsAre("relu", "dense", "broken"));
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model));
  EXPECT_EQ(interpreter.FindInput("offset"), 1);
  EXPECT_EQ(interpreter.FindInput("t1"), 1);
  EXPECT_THAT(Compute(interpreter, {1, 2}), ElementsAre(21, -1));

  ASSERT_THAT(interpreter.SelectSignature("relu"), IsOk());
  EXPECT_THAT(interpreter.SelectSignature("broken"), FailsWith(kInvalidArgument, "MAX_POOL_2D"));
  EXPECT_THAT(interpreter.SelectSignature("x"),
              FailsWith(kInvalidArgument, R"(no signature "x"; it has "relu", "dense", "broken")"));
  EXPECT_EQ(interpreter.input_count(), 1);
  EXPECT_EQ(interpreter.FindOutput("y"), 0);
  EXPECT_EQ(interpreter.FindInput("offset"), std::nullopt);
  ASSERT_THAT(interpreter.Resize({{0, {3}}}), IsOk());
  EXPECT_THAT(Compute(interpreter, {-1, 0, 5}), ElementsAre(0, 0, 5));

  ASSERT_THAT(interpreter.SelectSignature("dense"), IsOk());
  EXPECT_THAT(ValuesOf(interpreter.input(0)), ElementsAre(1, 2));
  EXPECT_THAT(GetOutput(interpreter), ElementsAre(21, -1));
}

TEST(InterpreterOptions, AreChecked) {
  const auto create = [](const InterpreterOptions& options) {
    return MakeInterpreter(Dense(), options).status();
  };
  EXPECT_THAT(create({.threads = -1}), FailsWith(kInvalidArgument, "the thread count is -1"));
  EXPECT_THAT(create({.threads = 257}), FailsWith(kInvalidArgument, "the thread count is 257"));
  EXPECT_THAT(create({{CpuDelegate(), nullptr}}), FailsWith(kInvalidArgument, "null"));
}

TEST(InterpreterOptions, ReportAnUnknownInstructionSet) {
  const char* outer = std::getenv("BATON_ISA");
  const std::string saved = outer != nullptr ? outer : "";
  setenv("BATON_ISA", "sse9", 1);
  EXPECT_THAT(MakeInterpreter(Dense()).status(),
              FailsWith(kInvalidArgument, "BATON_ISA is \"sse9\", but must be portable"));
  EXPECT_THAT(MakeInterpreter(Dense(), {{ReferenceDelegate()}}).status(), IsOk());
  setenv("BATON_ISA", saved.c_str(), 1);
}

}  // namespace
}  // namespace baton::test
