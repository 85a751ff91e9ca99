#include "baton/custom_operator.h"

#include <algorithm>
#include <stdexcept>

#include "baton/inspect.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum StatusCode;

// Multiplies by the byte in its options.
class Scale final : public CustomKernel {
 public:
  explicit Scale(std::span<const std::byte> options) : factor_(static_cast<int>(options[0])) {}

  Status Prepare(CustomNode& node) override {
    if (node.input(0).shape().size() != 1) return {kInvalidArgument, "it scales only vectors"};
    return node.SetOutputShape(0, node.input(0).shape());
  }

  Status Run(CustomNode& node) override {
    std::ranges::transform(node.input(0).data<float>(), node.output(0).data<float>().begin(),
                           [this](float x) { return x * static_cast<float>(factor_); });
    return {};
  }

 private:
  int factor_;
};

// Keeps the positive elements, so only a run can tell its output's shape.
class Positives final : public CustomKernel {
 public:
  Status Prepare(CustomNode& /*node*/) override { return {}; }

  Status Run(CustomNode& node) override {
    const auto positive = [](float x) { return x > 0; };
    const int64_t count = std::ranges::count_if(node.input(0).data<float>(), positive);
    if (count == 0) return {kInvalidArgument, "nothing is positive"};
    BATON_RETURN_IF_ERROR(node.SetOutputShape(0, {&count, 1}));
    std::ranges::copy_if(node.input(0).data<float>(), node.output(0).data<float>().begin(),
                         positive);
    return {};
  }
};

class CustomOperator : public ::testing::Test {
 protected:
  // Runs the named operators one after another on a vector of three.
  Result<Interpreter> Load(const std::vector<std::string>& names) {
    TfliteWriter writer;
    TensorId x = writer.Input({3});
    for (const std::string& name : names) {
      x = writer.AddCustom(name, {x});
      writer.subgraph().operators.back()->custom_options = {10};
    }
    writer.Output(x);
    file_ = writer.Finish();
    BATON_ASSIGN_OR_RETURN(const Model model, Model::FromBuffer(file_, options_));
    return Interpreter::Create(model);
  }

 private:
  std::vector<std::byte> file_;
  ModelOptions options_ = {{
      {"Scale", [](auto options) { return std::make_unique<Scale>(options); }},
      {"Positives", [](auto) { return std::make_unique<Positives>(); }},
      {"Throws", [](auto) -> Status { throw std::runtime_error("no luck"); }},
      {"Broken", [](auto) { return Status(kInvalidArgument, "bad options"); }},
  }};
};

TEST_F(CustomOperator, GetsItsOptionsAndFollowsAResize) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Load({"Scale"}));
  EXPECT_THAT(Dump(interpreter), HasSubstr("Node   0 Operator Custom Name Scale\n"));
  ASSERT_THAT(interpreter.Resize({{0, {2}}}), IsOk());
  EXPECT_THAT(interpreter.output(0).shape(), ElementsAre(2));
  EXPECT_THAT(interpreter.Resize({{0, {2, 2}}}),
              FailsWith(kInvalidArgument, "node 0 Scale \"t1\": it scales only vectors"));
  SetInput<float>(interpreter, 0, {1, 2});
  ASSERT_THAT(interpreter.Invoke(), IsOk());
  EXPECT_THAT(GetOutput(interpreter), ElementsAre(10, 20));
}

TEST_F(CustomOperator, MaySetAShapeInTheRunAndFailInOne) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Load({"Positives", "Scale"}));
  const std::vector<float> rounds[][2] = {
      {{1, -2, 3}, {10, 30}}, {{0, 0, 0}, {}}, {{4, 5, 0}, {40, 50}}, {{1, 2, 3}, {10, 20, 30}}};
  for (const auto& [input, output] : rounds) {
    SetInput(interpreter, 0, input);
    if (output.empty()) {
      EXPECT_THAT(interpreter.Invoke(), FailsWith(kInvalidArgument, "nothing is positive"));
    } else {
      ASSERT_THAT(interpreter.Invoke(), IsOk());
      EXPECT_EQ(GetOutput(interpreter), output);
    }
  }
}

TEST_F(CustomOperator, ThatCannotBeHadSaysWhatToDo) {
  EXPECT_THAT(Load({"Broken"}), FailsWith(kInvalidArgument, "node 0 Broken \"t1\": bad options"));
  EXPECT_THAT(Load({"Throws"}), FailsWith(kBackendFailure, "no luck"));
  EXPECT_THAT(Load({"Scale", "Other"}),
              FailsWith(kUnimplemented, "ModelOptions::custom_operators"));
  const Result<Interpreter> flex = Load({"FlexErf", "FlexRoll", "FlexErf"});
  EXPECT_THAT(flex,
              FailsWith(kUnimplemented, "\"FlexErf\" (2 nodes), custom \"FlexRoll\" (1 node)"));
  EXPECT_THAT(flex, FailsWith(kUnimplemented, "without SELECT_TF_OPS"));
}

}  // namespace
}  // namespace baton::test
