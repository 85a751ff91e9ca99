// Files that are well formed, but lie or ask for far more work than their size.

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/text.h"
#include "tests/onnx/fixture.h"
#include "tests/onnx/writer.h"
#include "tests/support/status_matchers.h"

namespace baton::test::wire {
namespace {

Status LoadingOf(const Fields& graph, const Fields& functions = {}) {
  return Load(File(graph + Output("y"), 21, functions)).status();
}

// With a condition "c", and the same graph for both branches, which writes "r".
Fields EitherWay(const Fields& branch) {
  return Input("c", Dims(), kBool) + Apply("If", {"c"}, {"y"},
                                           Subgraph("then_branch", branch + Output("r")) +
                                               Subgraph("else_branch", branch + Output("r")));
}

TEST(HostileOnnx, HasTablesThatAreFarLargerThanTheirBytes) {
  const auto many = [](const Fields& one) {
    Fields all;
    for (int i = 0; i < 50'000; ++i) all += one;
    return all;
  };
  const Fields long_list = Initializer(Bytes(7, std::string(200'000, '\0')));
  for (const Fields& graph : {many(Bytes(5, "")), many(Bytes(13, "")), many(Bytes(15, "")),
                              Bytes(1, many(Bytes(5, ""))), long_list}) {
    const std::string file = File(graph + Output("y"));
    EXPECT_THAT(Model::FromBuffer(std::as_bytes(std::span(file)), {.max_memory = 1 << 20}).status(),
                FailsWith(StatusCode::kResourceExhausted, "its tables: "));
  }
}

TEST(HostileOnnx, GathersFromAShapeAlongAnAxisThatItLacks) {
  EXPECT_THAT(
      LoadingOf(Input("x", Dims{-1}) + Indices("i", {}, {0}) + Apply("Shape", {"x"}, {"s"}) +
                Apply("Gather", {"s", "i"}, {"y"}, Int("axis", 3))),
      FailsWith(StatusCode::kInvalidArgument, "axis 3"));
}

TEST(HostileOnnx, HidesAnUnknownOperatorInADefaultOfAFunction) {
  const Fields branches = Reference("then_branch", "g") + Reference("else_branch", "g");
  const Fields function = Function("F", {"c"}, {"b"}, Apply("If", {"c"}, {"b"}, branches),
                                   Subgraph("g", Apply("Unheard", {}, {"r"}) + Output("r")));
  EXPECT_THAT(
      LoadingOf(Input("c", Dims(), kBool) + Apply("F", {"c"}, {"y"}, Domain("local")), function),
      FailsWith(StatusCode::kUnimplemented, "graphs as the attributes"));
}

TEST(HostileOnnx, GivesAnOuterNameToASequenceInTheMiddleOfAPattern) {
  const Fields branch = Apply("DynamicQuantizeLinear", {"x"}, {"q", "s", "z"}) +
                        Apply("MatMulInteger", {"q", "w", "z"}, {"p"}) +
                        Apply("Cast", {"p"}, {"f"}, Int("to", kFloat)) +
                        Apply("Mul", {"s", "t"}, {"u"}) + Apply("SequenceEmpty", {}, {"w"}) +
                        Apply("Mul", {"f", "u"}, {"r"});
  EXPECT_THAT(LoadingOf(Input("x", Dims{1, 1}) + Stored<int8_t>("w", kInt8, {1, 1}, {1}) +
                        Weights("t", {}, {1}) + EitherWay(branch)),
              FailsWith(StatusCode::kInvalidArgument, R"("w" has two values)"));
}

TEST(HostileOnnx, RepeatsALongListByCallingFunctions) {
  const Fields list = Ints("value_ints", Dims(20000, 1));
  // The list lies in the innermost function, or is handed down to it.
  for (const bool is_argument : {false, true}) {
    const Fields pass_on = Domain("local") + Reference("list", "list");
    Fields functions =
        Function("F12", {}, {"b"},
                 Apply("Constant", {}, {"b"}, is_argument ? Reference("value_ints", "list") : list),
                 NoDefault("list"));
    for (int i = 0; i < 12; ++i) {
      const std::string next = Text("F", i + 1);
      functions += Function(Text("F", i), {}, {"b"},
                            Apply(next, {}, {"a"}, pass_on) + Apply(next, {}, {"b"}, pass_on),
                            NoDefault("list"));
    }
    const Fields argument = is_argument ? Ints("list", Dims(20000, 1)) : "";
    EXPECT_THAT(LoadingOf(Apply("F0", {}, {"y"}, Domain("local") + argument), functions),
                FailsWith(StatusCode::kResourceExhausted, "256 times its size"));
  }
}

TEST(HostileOnnx, CopiesALongSequenceOverAndOver) {
  Fields graph = Input("y", Dims()) + Apply("SequenceConstruct", Names(4096, "y"), {"s"});
  for (int i = 0; i < 1000; ++i) graph += Apply("Identity", {"s"}, {Text("s", i)});
  EXPECT_THAT(LoadingOf(graph), FailsWith(StatusCode::kResourceExhausted, "256 times its size"));
}

TEST(HostileOnnx, DeclaresAFalseRank) {
  const Fields graph = Input("x", {}) + Apply("Neg", {"x"}, {"a"}) + Info("a", {1, 1, 1}) +
                       Apply("Transpose", {"a"}, {"y"}) + Output("y");
  EXPECT_THAT(Check(Load(File(graph)), {{{Reals({1, 2}, {1, 2})}, {}}}),
              FailsWith(StatusCode::kInvalidArgument, "Transpose"));
}

}  // namespace
}  // namespace baton::test::wire
