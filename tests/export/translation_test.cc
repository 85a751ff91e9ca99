#include "export/translation.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graph/op_definition.h"
#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "graph/ops/stablehlo.h"
#include "schema/tflite_generated.h"
#include "tests/support/graph_builder.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;
using tflite::Operator;
using tflite::Translate;
using tflite::Translation;

auto IsOperator(std::string_view name, int node) {
  return AllOf(Field(&Operator::name, name), Field(&Operator::node, node));
}

std::map<std::string_view, std::string> OptionsOf(const Operator& op) {
  std::map<std::string_view, std::string> options;
  for (const tflite::Option& option : op.options) {
    std::string& text = options[option.name] = option.text;
    for (double number : option.numbers) text += Text(text.empty() ? "" : " ", number);
  }
  return options;
}

TEST(Translate, ListsOptionsByTheirNamesInTheSchema) {
  GraphBuilder builder;
  const TensorId output = builder.Add(
      Op::kDepthwiseConv2D, {builder.Input({1, 4, 4, 2}), builder.Input({1, 1, 1, 6})},
      ConvAttributes{.padding = Padding::kSame, .stride = {2, 3}, .activation = kRelu6Bounds});
  const Translation translation = Translate(builder.Build({output}));
  ASSERT_THAT(translation.operators, ElementsAre(IsOperator("DEPTHWISE_CONV_2D", 0)));
  EXPECT_THAT(OptionsOf(translation.operators[0]),
              UnorderedElementsAre(Pair("padding", "SAME"), Pair("stride_h", "2"),
                                   Pair("stride_w", "3"), Pair("dilation_h_factor", "1"),
                                   Pair("dilation_w_factor", "1"), Pair("depth_multiplier", "3"),
                                   Pair("fused_activation_function", "RELU6")));
}

TEST(Translate, DequantizesAHalfFilterWithoutCopyingIt) {
  GraphBuilder builder;
  const TensorId input = builder.Input({1, 1, 1, 1});
  const TensorId filter =
      builder.Constant({1, 1, 1, 1}, {DataType::kFloat16}, std::vector<std::byte>(2));
  const Graph graph = builder.Build({builder.Add(Op::kConv2D, {input, filter})});
  const Translation translation = Translate(graph);
  ASSERT_THAT(translation.operators,
              ElementsAre(IsOperator("DEQUANTIZE", 0), IsOperator("CONV_2D", 0)));
  EXPECT_THAT(translation.operators[0].inputs, ElementsAre(filter));
  EXPECT_EQ(translation.operators[1].inputs[1], translation.operators[0].outputs[0]);
  EXPECT_EQ(translation.tensors[filter].constant->data(), graph.tensors[filter].constant->data());
}

TEST(Translate, GivesAConvolutionTheBiasThatTfliteNeeds) {
  GraphBuilder builder;
  const TensorId input = builder.Input({1, 1, 1, 1}, Int16(0.5));
  const TensorId filter = builder.Constant<int8_t>({2, 1, 1, 1}, {1, 2}, {{2, 4}, {0, 0}});
  const Translation translation =
      Translate(builder.Build({builder.Add(Op::kConv2D, {input, filter})}));
  const TensorInfo& bias = translation.tensors[translation.operators.at(0).inputs.at(2)];
  EXPECT_EQ(bias.type, DataType::kInt64);
  EXPECT_EQ(bias.shape, Shape{2});
  EXPECT_THAT(bias.quantization.scales, ElementsAre(1, 2));
}

TEST(Translate, GoesOnPastANodeThatTfliteCannotExpress) {
  GraphBuilder builder;
  const TensorId input = builder.Input({1}, {DataType::kInt64});
  const TensorId sum = builder.Add(Op::kAdd, {input, input}, ArithmeticAttributes{{2, 3}});
  const Translation translation = Translate(builder.Build({builder.Add(Op::kNeg, {sum})}));
  EXPECT_THAT(translation.statuses,
              ElementsAre(FailsWith(StatusCode::kUnimplemented, "from 2 to 3 on int64"), IsOk()));
  EXPECT_THAT(translation.operators, ElementsAre(IsOperator("NEG", 1)));
}

TEST(Translate, RefusesOptionsThatTfliteLacks) {
  GraphBuilder builder;
  const TensorId x = builder.Input({1, 1});
  const Translation translation = Translate(builder.Build(
      {builder.Add(Op::kFullyConnected, {x, x}, FullyConnectedAttributes{.one_input_scale = true}),
       builder.Add(Op::kStablehloScatter, {x, x, x},
                   SliceStackAttributes{.checks_indices = true})}));
  EXPECT_THAT(translation.statuses,
              ElementsAre(FailsWith(StatusCode::kUnimplemented, "all its rows one scale"),
                          FailsWith(StatusCode::kUnimplemented, "checks its indices")));
  EXPECT_TRUE(translation.operators.empty());
}

TEST(Translate, PadsForAPoolsBorderOnlyIfThatIsNotTflitesOwnPadding) {
  GraphBuilder builder;
  const TensorId x = builder.Input({1, 4, 4, 1}, Int8(1));
  const auto pool = [&](Op op, int before) {
    return builder.Add(
        op, {x},
        PoolAttributes{.window = {3, 3}, .stride = {2, 2}, .border = {{before, before}, {1, 1}}});
  };
  const Translation translation = Translate(builder.Build(
      {pool(Op::kMaxPool2D, 0), pool(Op::kMaxPool2D, 1), pool(Op::kAveragePool2D, 1)}));
  ASSERT_THAT(translation.operators,
              ElementsAre(IsOperator("MAX_POOL_2D", 0), IsOperator("PADV2", 1),
                          IsOperator("MAX_POOL_2D", 1), IsOperator("DEQUANTIZE", 2),
                          IsOperator("PAD", 2), IsOperator("AVERAGE_POOL_2D", 2),
                          IsOperator("MUL", 2), IsOperator("QUANTIZE", 2)));
  EXPECT_EQ(OptionsOf(translation.operators[0])["padding"], "SAME");
}

// The fields of a table of options. Empty for any other name.
std::set<std::string_view> FieldsOf(std::string_view table) {
  for (const flatbuffers::TypeTable* members :
       {tflite::wire::BuiltinOptionsTypeTable(), tflite::wire::BuiltinOptions2TypeTable()}) {
    for (size_t i = 1; i < members->num_elems; ++i) {
      if (members->names[i] != table) continue;
      const flatbuffers::TypeTable* type = members->type_refs[i - 1]();
      std::set<std::string_view> fields(type->names, type->names + type->num_elems);
      if (table == "ResizeBilinearOptions") {
        std::erase_if(fields, [](std::string_view name) { return name.starts_with("new_"); });
      }
      return fields;
    }
  }
  return {};
}

TEST(Translate, GivesEveryOperatorANameOfTflitesAndEveryOptionOfItsTable) {
  constexpr Op kLacking[] = {Op::kErf, Op::kScanGru, Op::kScanLstm, Op::kScanRnn};
  for (const OpDefinition& definition : AllDefinitions()) {
    if (definition.kind == OpKind::kInterpreted) continue;
    SCOPED_TRACE(definition.name);
    // Rules look at no more than types and shapes, so these operands do for all.
    GraphBuilder builder;
    const std::vector inputs(8, builder.Input({1, 1, 1, 1}));
    const Translation translation =
        Translate(builder.Build(builder.AddWithOutputs(definition.op, inputs, {}, {{}, {}})));
    if (std::ranges::count(kLacking, definition.op) > 0) {
      EXPECT_THAT(translation.statuses,
                  ElementsAre(FailsWith(StatusCode::kUnimplemented,
                                        Text("TFLite lacks ", definition.name))));
      continue;
    }
    ASSERT_THAT(translation.statuses, ElementsAre(IsOk()));
    for (const Operator& op : translation.operators) {
      if (op.code == FileNode::kCustomCode) continue;
      EXPECT_EQ(op.name, EnumNameBuiltinOperator(tflite::wire::BuiltinOperator{op.code}));
      std::vector<std::string_view> names(op.options.size());
      std::ranges::transform(op.options, names.begin(), &tflite::Option::name);
      EXPECT_THAT(names, UnorderedElementsAreArray(FieldsOf(op.options_format)));
    }
  }
}

}  // namespace
}  // namespace baton::test
