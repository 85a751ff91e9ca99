#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/gathering.h"
#include "graph/ops/generating.h"
#include "graph/ops/image.h"
#include "graph/ops/movement.h"
#include "graph/ops/padding.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "graph/ops/scattering.h"
#include "tests/import/fixture.h"

namespace baton::test {
namespace {

using enum StatusCode;
using Activation = wire::ActivationFunctionType;
using ::testing::FieldsAre;

class TfliteOptions : public TfliteTest {
 protected:
  // Adds a node and returns its options. Importing does not check operands, so one will do.
  template <typename Options>
  Options& AddNode(Builtin op) {
    file.Output(file.Add(op, {file.Input({2, 3})}));
    return file.SetOptions<Options>();
  }

  // Of the latest node.
  template <typename T>
  Result<T> Imported() const {
    BATON_ASSIGN_OR_RETURN(const Graph graph, ImportGraph());
    return graph.nodes.back().attributes<T>();
  }
};

template <typename Options>
void FillConv(Options& options) {
  options.padding = wire::Padding::SAME;
  options.stride_h = 2;
  options.stride_w = 3;
  options.dilation_h_factor = 4;
  options.dilation_w_factor = 5;
  options.fused_activation_function = Activation::RELU6;
}

TEST_F(TfliteOptions, ReadsConvolutions) {
  const auto filled = FieldsAre(Padding::kSame, FieldsAre(2, 3), FieldsAre(4, 5), Clamp{0, 6}, 0);
  FillConv(AddNode<wire::Conv2DOptionsT>(Builtin::CONV_2D));
  EXPECT_THAT(Imported<ConvAttributes>(), IsOkAnd(filled));
  FillConv(AddNode<wire::DepthwiseConv2DOptionsT>(Builtin::DEPTHWISE_CONV_2D));
  EXPECT_THAT(Imported<ConvAttributes>(), IsOkAnd(filled));
}

TEST_F(TfliteOptions, TakesTheDepthMultiplierFromTheShapes) {
  const TensorId filter = file.Constant({1, 1, 1, 6}, std::vector<float>(6));
  file.Output(file.Add(Builtin::DEPTHWISE_CONV_2D, {file.Input({1, 4, 4, 2}), filter}));
  auto& options = file.SetOptions<wire::DepthwiseConv2DOptionsT>();
  options.stride_h = options.stride_w = 1;
  options.depth_multiplier = 7;
  EXPECT_THAT(ImportOutputShapes(), IsOkAnd(ElementsAre(Shape{1, 4, 4, 6})));
}

TEST_F(TfliteOptions, ReadsPools) {
  for (Builtin op : {Builtin::AVERAGE_POOL_2D, Builtin::MAX_POOL_2D}) {
    auto& options = AddNode<wire::Pool2DOptionsT>(op);
    options.padding = wire::Padding::VALID;
    options.filter_height = 2;
    options.filter_width = 3;
    options.stride_h = 4;
    options.stride_w = 5;
    options.fused_activation_function = Activation::RELU_N1_TO_1;
    EXPECT_THAT(Imported<PoolAttributes>(),
                IsOkAnd(FieldsAre(Padding::kValid, FieldsAre(2, 3), FieldsAre(4, 5), Clamp{-1, 1},
                                  Border())));
  }
}

TEST_F(TfliteOptions, ReadsFullyConnected) {
  auto& options = AddNode<wire::FullyConnectedOptionsT>(Builtin::FULLY_CONNECTED);
  options.keep_num_dims = true;
  options.fused_activation_function = Activation::RELU;
  EXPECT_THAT(Imported<FullyConnectedAttributes>(),
              IsOkAnd(FieldsAre(true, Clamp{.min = 0}, false, ::testing::Eq(std::nullopt), false)));
}

TEST_F(TfliteOptions, ReadsWhetherToValidateIndices) {
  auto& options = AddNode<wire::SparseToDenseOptionsT>(Builtin::SPARSE_TO_DENSE);
  EXPECT_THAT(Imported<SparseToDenseAttributes>(), IsOkAnd(FieldsAre(false)));
  options.validate_indices = true;
  EXPECT_THAT(Imported<SparseToDenseAttributes>(), IsOkAnd(FieldsAre(true)));
}

TEST_F(TfliteOptions, ReadsTheActivationOfArithmetic) {
  AddNode<wire::AddOptionsT>(Builtin::ADD).fused_activation_function = Activation::RELU;
  EXPECT_THAT(Imported<ArithmeticAttributes>(), IsOkAnd(FieldsAre(Clamp{.min = 0})));
  AddNode<wire::SubOptionsT>(Builtin::SUB).fused_activation_function = Activation::RELU6;
  EXPECT_THAT(Imported<ArithmeticAttributes>(), IsOkAnd(FieldsAre(Clamp{0, 6})));
  AddNode<wire::MulOptionsT>(Builtin::MUL).fused_activation_function = Activation::RELU_N1_TO_1;
  EXPECT_THAT(Imported<ArithmeticAttributes>(), IsOkAnd(FieldsAre(Clamp{-1, 1})));
}

TEST_F(TfliteOptions, ReadsTheParametersOfFunctions) {
  AddNode<wire::DivOptionsT>(Builtin::DIV).fused_activation_function = Activation::RELU6;
  EXPECT_THAT(Imported<ArithmeticAttributes>(), IsOkAnd(FieldsAre(Clamp{0, 6})));
  AddNode<wire::GeluOptionsT>(Builtin::GELU).approximate = true;
  EXPECT_THAT(Imported<GeluAttributes>(), IsOkAnd(FieldsAre(true)));
  AddNode<wire::LeakyReluOptionsT>(Builtin::LEAKY_RELU).alpha = 0.25F;
  EXPECT_THAT(Imported<LeakyReluAttributes>(), IsOkAnd(FieldsAre(0.25F)));
  AddNode<wire::BucketizeOptionsT>(Builtin::BUCKETIZE).boundaries = {1, 5};
  EXPECT_THAT(Imported<BucketizeAttributes>(), IsOkAnd(FieldsAre(ElementsAre(1, 5))));
  auto& levels = AddNode<wire::FakeQuantOptionsT>(Builtin::FAKE_QUANT);
  levels.min = -1;
  levels.max = 2;
  levels.num_bits = 4;
  levels.narrow_range = true;
  EXPECT_THAT(Imported<FakeQuantAttributes>(), IsOkAnd(FieldsAre(-1, 2, 4, true)));
}

TEST_F(TfliteOptions, ReadsStablehloArithmeticAsTflitesOwn) {
  const TensorId x = file.Input({2});
  for (const auto& [code, op] : {std::pair{Builtin::STABLEHLO_ADD, Op::kAdd},
                                 {Builtin::STABLEHLO_MULTIPLY, Op::kMul},
                                 {Builtin::STABLEHLO_MAXIMUM, Op::kMaximum},
                                 {Builtin::STABLEHLO_MINIMUM, Op::kMinimum}}) {
    file.Output(file.Add(code, {x, x}));
    const Result<Graph> graph = ImportGraph();
    ASSERT_TRUE(graph.ok()) << graph.status().message();
    EXPECT_EQ(graph->nodes.back().op, op);
  }
}

TEST_F(TfliteOptions, ReadsAxesFlagsAndFactors) {
  AddNode<wire::ConcatenationOptionsT>(Builtin::CONCATENATION).axis = -2;
  EXPECT_THAT(Imported<AxisAttributes>(), IsOkAnd(FieldsAre(-2)));
  AddNode<wire::ReducerOptionsT>(Builtin::MEAN).keep_dims = true;
  EXPECT_THAT(Imported<ReduceAttributes>(), IsOkAnd(FieldsAre(true)));
  AddNode<wire::SoftmaxOptionsT>(Builtin::SOFTMAX).beta = 0.5F;
  EXPECT_THAT(Imported<SoftmaxAttributes>(), IsOkAnd(FieldsAre(0.5F)));
  AddNode<wire::SqueezeOptionsT>(Builtin::SQUEEZE).squeeze_dims = {0, -1};
  EXPECT_THAT(Imported<SqueezeAttributes>(), IsOkAnd(FieldsAre(Shape{0, -1})));
  AddNode<wire::ResizeBilinearOptionsT>(Builtin::RESIZE_BILINEAR).align_corners = true;
  EXPECT_THAT(Imported<ResizeAttributes>(), IsOkAnd(FieldsAre(true, false)));
  AddNode<wire::ResizeBilinearOptionsT>(Builtin::RESIZE_BILINEAR).half_pixel_centers = true;
  EXPECT_THAT(Imported<ResizeAttributes>(), IsOkAnd(FieldsAre(false, true)));
}

TEST_F(TfliteOptions, ReadsTheMasksOfASlice) {
  auto& options = AddNode<wire::StridedSliceOptionsT>(Builtin::STRIDED_SLICE);
  options.begin_mask = 1;
  options.end_mask = 2;
  options.ellipsis_mask = 4;
  options.new_axis_mask = 8;
  options.shrink_axis_mask = 16;
  options.offset = true;
  EXPECT_THAT(Imported<StridedSliceAttributes>(), IsOkAnd(FieldsAre(1, 2, 4, 8, 16, true)));
}

TEST_F(TfliteOptions, ReadsAxesAndBlocks) {
  auto& gather = AddNode<wire::GatherOptionsT>(Builtin::GATHER);
  gather.axis = 2;
  gather.batch_dims = 1;
  EXPECT_THAT(Imported<GatherAttributes>(), IsOkAnd(FieldsAre(2, 1)));
  auto& reverse = AddNode<wire::ReverseSequenceOptionsT>(Builtin::REVERSE_SEQUENCE);
  reverse.seq_dim = 3;
  reverse.batch_dim = 1;
  EXPECT_THAT(Imported<ReverseSequenceAttributes>(), IsOkAnd(FieldsAre(3, 1)));
  AddNode<wire::OneHotOptionsT>(Builtin::ONE_HOT).axis = -1;
  EXPECT_THAT(Imported<AxisAttributes>(), IsOkAnd(FieldsAre(-1)));
  AddNode<wire::DepthToSpaceOptionsT>(Builtin::DEPTH_TO_SPACE).block_size = 2;
  EXPECT_THAT(Imported<DepthBlockAttributes>(), IsOkAnd(FieldsAre(2)));
  AddNode<wire::SpaceToDepthOptionsT>(Builtin::SPACE_TO_DEPTH).block_size = 3;
  EXPECT_THAT(Imported<DepthBlockAttributes>(), IsOkAnd(FieldsAre(3)));
}

TEST_F(TfliteOptions, ChecksTheCountsThatOptionsRepeat) {
  auto& pack = AddNode<wire::PackOptionsT>(Builtin::PACK);
  pack.axis = 1;
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "1 input, but its options say 0"));
  pack.values_count = 1;
  EXPECT_THAT(Imported<AxisAttributes>(), IsOkAnd(FieldsAre(1)));
  auto& unpack = AddNode<wire::UnpackOptionsT>(Builtin::UNPACK);
  unpack.num = 1;
  unpack.axis = -2;
  EXPECT_THAT(Imported<AxisAttributes>(), IsOkAnd(FieldsAre(-2)));
  AddNode<wire::SplitOptionsT>(Builtin::SPLIT).num_splits = 2;
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "1 output, but its options say 2"));
}

TEST_F(TfliteOptions, ReadsModesAndRefusesUnknownOnes) {
  auto& shape = AddNode<wire::ShapeOptionsT>(Builtin::SHAPE);
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "must be int32 or int64"));
  shape.out_type = wire::TensorType::INT64;
  EXPECT_THAT(Imported<ShapeAttributes>(), IsOkAnd(FieldsAre(DataType::kInt64)));

  auto& pad = AddNode<wire::MirrorPadOptionsT>(Builtin::MIRROR_PAD);
  pad.mode = wire::MirrorPadMode{2};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "mode has the unknown code 2"));
  pad.mode = wire::MirrorPadMode::SYMMETRIC;
  EXPECT_THAT(Imported<MirrorPadAttributes>(), IsOkAnd(FieldsAre(true)));

  auto& lookup = AddNode<wire::EmbeddingLookupSparseOptionsT>(Builtin::EMBEDDING_LOOKUP_SPARSE);
  lookup.combiner = wire::CombinerType{3};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "combiner has the unknown code 3"));
  lookup.combiner = wire::CombinerType::SQRTN;
  EXPECT_THAT(Imported<SparseLookupAttributes>(),
              IsOkAnd(FieldsAre(SparseLookupAttributes::Divisor::kNormOfWeights)));
}

TEST_F(TfliteOptions, ReshapesByTheOptionsTheSecondInputOrTheDeclaredShape) {
  AddNode<wire::ReshapeOptionsT>(Builtin::RESHAPE).new_shape = {-1, 2};

  const TensorId x = file.Input({2, 3});
  file.Output(file.Add(Builtin::RESHAPE, {x, file.Constant<int32_t>({2}, {6, 1})}));

  const TensorId without_options = file.Add(Builtin::RESHAPE, {x});
  file.tensor(without_options).shape = {1, 6};
  file.Output(without_options);

  const TensorId without_new_shape = file.Add(Builtin::RESHAPE, {x});
  file.SetOptions<wire::ReshapeOptionsT>();
  file.tensor(without_new_shape).shape = {6};
  file.Output(without_new_shape);

  EXPECT_THAT(ImportOutputShapes(),
              IsOkAnd(ElementsAre(Shape{3, 2}, Shape{6, 1}, Shape{1, 6}, Shape{6})));
}

TEST_F(TfliteOptions, GivesTheDefaultsForAnAbsentTableOrOneOfAnotherKind) {
  file.Add(Builtin::SOFTMAX, {file.Input({2})});
  EXPECT_THAT(Imported<SoftmaxAttributes>(), IsOkAnd(FieldsAre(1)));
  AddNode<wire::MulOptionsT>(Builtin::ADD).fused_activation_function = Activation::RELU;
  EXPECT_THAT(Imported<ArithmeticAttributes>(), IsOkAnd(FieldsAre(Clamp())));
}

TEST_F(TfliteOptions, RefusesAFusedActivationThatIsNotAClamp) {
  auto& options = AddNode<wire::AddOptionsT>(Builtin::ADD);
  options.fused_activation_function = Activation::TANH;
  EXPECT_THAT(ImportGraph(), FailsWith(kUnimplemented,
                                       "node 0 ADD \"t1\": Baton lacks the fused activation TANH"));
  options.fused_activation_function = Activation{77};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "activation has the unknown code 77"));
}

TEST_F(TfliteOptions, RefusesAFusedActivationOnConcatenation) {
  AddNode<wire::ConcatenationOptionsT>(Builtin::CONCATENATION).fused_activation_function =
      Activation::RELU;
  EXPECT_THAT(ImportGraph(),
              FailsWith(kUnimplemented, "CONCATENATION \"t1\": Baton lacks a fused"));
}

TEST_F(TfliteOptions, RefusesWeightsInAnotherFormat) {
  auto& options = AddNode<wire::FullyConnectedOptionsT>(Builtin::FULLY_CONNECTED);
  options.weights_format = wire::FullyConnectedOptionsWeightsFormat{2};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "format has the unknown code 2"));
}

TEST_F(TfliteOptions, RefusesAnUnknownPadding) {
  AddNode<wire::Pool2DOptionsT>(Builtin::MAX_POOL_2D).padding = wire::Padding{2};
  EXPECT_THAT(ImportGraph(), FailsWith(kInvalidArgument, "padding has the unknown code 2"));
}

TEST_F(TfliteOptions, RefusesListsOfMoreAxesThanAShapeHolds) {
  AddNode<wire::ReshapeOptionsT>(Builtin::RESHAPE).new_shape = {6, 1, 1, 1, 1, 1, 1, 1, 1};
  EXPECT_THAT(ImportOutputShapes(), FailsWith(kResourceExhausted, "over 8 axes"));
  AddNode<wire::SqueezeOptionsT>(Builtin::SQUEEZE).squeeze_dims.resize(9);
  EXPECT_THAT(ImportGraph(), FailsWith(kResourceExhausted, "lists 9 axes"));
}

}  // namespace
}  // namespace baton::test
