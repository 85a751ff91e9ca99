// The options of recurrent operators and of window reductions.

#include "graph/ops/recurrent.h"

#include "graph/ops/image.h"
#include "graph/ops/reduce_window.h"
#include "tests/import/fixture.h"

namespace baton::test {
namespace {

using enum StatusCode;
using ::testing::FieldsAre;

class TfliteNode : public TfliteTest {
 protected:
  // Importing does not check operands, so one will do.
  wire::OperatorT& AddNode(Builtin op) {
    file.Add(op, {file.Input({1})});
    return *file.subgraph().operators.back();
  }

  template <typename T>
  Result<T> Imported() const {
    BATON_ASSIGN_OR_RETURN(const Graph graph, ImportGraph());
    return graph.nodes.back().attributes<T>();
  }
};

TEST_F(TfliteNode, ReadsAnLstmAndItsIntermediates) {
  wire::OperatorT& node = AddNode(Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM);
  auto& options = file.SetOptions<wire::UnidirectionalSequenceLSTMOptionsT>();
  options.fused_activation_function = wire::ActivationFunctionType::TANH;
  options.cell_clip = 3;
  options.proj_clip = 4;
  options.time_major = true;
  for (float scale : {1.0F, 2.0F, 3.0F, 4.0F, 5.0F}) {
    node.intermediates.push_back(file.Tensor({0}, Int8(scale, -7)));
  }
  EXPECT_THAT(Imported<RecurrentAttributes>(),
              IsOkAnd(FieldsAre(kTanhActivation, 3, 4, true, false, false, false,
                                ElementsAre(1, 2, 3, 4), 5, -7, ::testing::Eq(std::nullopt))));
  node.intermediates[2] = 99;
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "intermediate tensor 99 does not exist"));
}

TEST_F(TfliteNode, ReadsThreeIntermediatesForEachGateOfBytes) {
  wire::OperatorT& node = AddNode(Builtin::LSTM);
  file.SetOptions<wire::LSTMOptionsT>();
  for (int i = 1; i <= 12; ++i) {
    node.intermediates.push_back(file.Tensor({0}, Int8(static_cast<float>(i), -i)));
  }
  ASSERT_OK_AND_ASSIGN(const RecurrentAttributes options, Imported<RecurrentAttributes>());
  EXPECT_THAT(options.gate_scales, ElementsAre(1, 4, 7, 10));
  EXPECT_EQ(options.hidden_scale, 0x1p-15F);
  ASSERT_TRUE(options.byte_products.has_value());
  EXPECT_THAT(options.byte_products->back(), FieldsAre(FieldsAre(11, -11), FieldsAre(12, -12)));
}

TEST_F(TfliteNode, ReadsTheOtherRecurrentOperators) {
  AddNode(Builtin::BIDIRECTIONAL_SEQUENCE_RNN);
  auto& rnn = file.SetOptions<wire::BidirectionalSequenceRNNOptionsT>();
  rnn.merge_outputs = rnn.asymmetric_quantize_inputs = true;
  rnn.fused_activation_function = wire::ActivationFunctionType::RELU6;
  EXPECT_THAT(
      Imported<RecurrentAttributes>(),
      IsOkAnd(FieldsAre(CellActivation{.bounds = kRelu6Bounds}, 0, 0, false, true, true, false,
                        ElementsAre(0, 0, 0, 0), 0, 0, ::testing::Eq(std::nullopt))));
  AddNode(Builtin::LSTM);
  file.SetOptions<wire::LSTMOptionsT>().kernel_type = wire::LSTMKernelType::BASIC;
  EXPECT_TRUE(Imported<RecurrentAttributes>()->basic);
  AddNode(Builtin::SVDF);
  file.SetOptions<wire::SVDFOptionsT>().rank = 3;
  EXPECT_THAT(Imported<SvdfAttributes>(), IsOkAnd(FieldsAre(3, CellActivation(), false)));
}

TEST_F(TfliteNode, TurnsAnOldLstmsOutputsIntoItsState) {
  const TensorId x = file.Input({2, 1});
  const TensorId w = file.Constant<float>({1, 1}, {1});
  const TensorId b = file.Constant<float>({1}, {1});
  file.Output(file.Add(Builtin::LSTM, {x, w, w, w, w, w, w, w, w, -1, -1, -1, b, b, b, b, -1, -1}));
  std::vector<int32_t>& outputs = file.subgraph().operators.back()->outputs;
  outputs.insert(outputs.begin(), {file.Tensor({2, 4}), file.Tensor({2, 1}), file.Tensor({2, 1})});
  EXPECT_THAT(ImportOutputShapes(), IsOkAnd(ElementsAre(Shape{2, 1})));
}

TEST_F(TfliteNode, ReadsMediaPipesPools) {
  for (const char* name : {"MaxPoolingWithArgmax2D", "MaxUnpooling2D"}) {
    file.AddCustom(name, {file.Input({1})});
    std::vector<uint8_t>& bytes = file.subgraph().operators.back()->custom_options;
    EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "have 0 bytes, but need 24"));
    for (uint8_t word : {1, 2, 3, 4, 5, 3, 0, 0}) bytes.insert(bytes.end(), {word, 0, 0, 0});
    EXPECT_THAT(Imported<PoolAttributes>(),
                IsOkAnd(FieldsAre(Padding::kSame, FieldsAre(5, 4), FieldsAre(3, 2), kRelu6Bounds,
                                  Border())));
  }
  EXPECT_EQ(ImportGraph()->nodes[0].op, Op::kMaxPoolWithArgmax2D);
  EXPECT_EQ(ImportGraph()->nodes[1].op, Op::kMaxUnpool2D);
}

TEST_F(TfliteNode, ReadsTheFunctionOfAWindow) {
  wire::ReduceWindowOptionsT named;
  named.reduce_function = wire::ReduceWindowFunction::MAXIMUM;
  AddNode(Builtin::REDUCE_WINDOW).builtin_options_2.Set(named);
  EXPECT_EQ(Imported<ReduceWindowAttributes>()->function, Combiner::kMaximum);

  wire::StablehloReduceWindowOptionsT options;
  options.window_dimensions = {2, 3};
  options.window_strides = {4, 5};
  options.window_dilations = {6, 7};
  options.base_dilations = {8, 9};
  options.padding = {1, -2, 3, 4};
  options.body_subgraph_index = 1;
  AddNode(Builtin::STABLEHLO_REDUCE_WINDOW).builtin_options_2.Set(options);
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "it names subgraph 1"));
  file.StartSubgraph();
  AddNode(Builtin::MUL);
  EXPECT_THAT(Imported<ReduceWindowAttributes>(),
              IsOkAnd(FieldsAre(Combiner::kMultiply, Shape{2, 3}, Shape{4, 5}, Shape{6, 7},
                                Shape{8, 9}, Shape{1, 3}, Shape{-2, 4})));
}

}  // namespace
}  // namespace baton::test
