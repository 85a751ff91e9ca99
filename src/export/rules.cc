#include "export/rules.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "export/option_formats.h"
#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/detection.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/gathering.h"
#include "graph/ops/image.h"
#include "graph/ops/matmul.h"
#include "graph/ops/movement.h"
#include "graph/ops/normalization.h"
#include "graph/ops/padding.h"
#include "graph/ops/random.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/recurrent.h"
#include "graph/ops/reduce_window.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "graph/ops/scattering.h"
#include "graph/ops/stablehlo.h"
#include "kernels/reference/elements.h"

namespace baton::tflite {
namespace {

// What several families share.

constexpr std::string_view kActivationOption = "fused_activation_function";

std::optional<std::string_view> FusedName(Clamp bounds) {
  if (bounds == Clamp()) return "NONE";
  if (bounds == kReluBounds) return "RELU";
  if (bounds == kRelu6Bounds) return "RELU6";
  if (bounds == kReluN1To1Bounds) return "RELU_N1_TO_1";
  return std::nullopt;
}

// A scalar that is encoded like the node's output.
TensorId AddBound(Draft& draft, float real) {
  const TensorInfo bound = {.type = draft.output().type,
                            .quantization = draft.output().quantization};
  alignas(float) std::byte element[sizeof(float)] = {};
  const TensorView view = {.info = &bound, .data = element};
  reference::RealWriter(view).Set(0, real);
  return draft.AddConstant(bound, std::span(element).first(view.bytes()));
}

// Bounds that TFLite has no name for become operators of their own.
void SetActivation(Draft& draft, Clamp bounds) {
  draft.Set(kActivationOption, FusedName(bounds).value_or("NONE"));
  if (FusedName(bounds)) return;
  if (!kRealTypes.contains(draft.output().type)) {
    return draft.Fail(Unimplemented("Baton cannot export an activation from ", bounds.min, " to ",
                                    bounds.max, " on ", draft.output().type));
  }
  if (std::isfinite(bounds.min)) draft.Follow(Op::kMaximum, AddBound(draft, bounds.min));
  if (std::isfinite(bounds.max)) draft.Follow(Op::kMinimum, AddBound(draft, bounds.max));
}

void NoActivation(Draft& draft) { SetActivation(draft, {}); }

void SetStrides(Draft& draft, Padding padding, Size2D stride) {
  draft.Set("padding", padding == Padding::kSame ? "SAME" : "VALID");
  draft.Set("stride_w", stride.width);
  draft.Set("stride_h", stride.height);
}

void SetDilation(Draft& draft, Size2D dilation) {
  draft.Set("dilation_w_factor", dilation.width);
  draft.Set("dilation_h_factor", dilation.height);
}

void SetIndexType(Draft& draft, std::string_view option, int output = 0) {
  draft.Set(option, draft.output(output).type == DataType::kInt64 ? "INT64" : "INT32");
}

// Windows and weights.

// FLOAT32 is the schema's default, and leaves the width of the sums to the kernel.
void LeaveBiasType(Draft& draft) { draft.Set("quantized_bias_type", "FLOAT32"); }

void DequantizeHalves(Draft& draft) {
  const TensorInfo& filter = draft.input(1);
  if (filter.type == DataType::kFloat16) draft.Precede(Op::kDequantize, 1, {.shape = filter.shape});
}

// TFLite's convolutions cannot do without one.
void SupplyBias(Draft& draft, int64_t channels) {
  if (draft.has_input(2)) return;
  const TensorInfo& input = draft.input(0);
  TensorInfo bias = {.shape = {channels}};
  if (input.type != DataType::kFloat32) {
    bias.type = input.type == DataType::kInt16 ? DataType::kInt64 : DataType::kInt32;
    for (float scale : draft.input(1).quantization.scales) {
      bias.quantization.scales.push_back(scale * input.quantization.scale());
      bias.quantization.zero_points.push_back(0);
    }
  }
  draft.op().inputs.resize(2);
  draft.op().inputs.push_back(draft.AddConstant(std::move(bias), {}));
}

// TFLite has (output shape, filter, input, optional bias).
void OrderAsTransposed(Draft& draft) {
  std::vector<TensorId>& inputs = draft.op().inputs;
  const TensorId shape = draft.has_input(3) ? inputs[3] : draft.AddIndices(draft.output().shape);
  inputs.resize(draft.has_input(2) ? 3 : 2);
  inputs.insert(inputs.begin() + 2, std::exchange(inputs[0], shape));
}

void Conv(Draft& draft) {
  const auto& conv = draft.attributes<ConvAttributes>();
  DequantizeHalves(draft);
  SetStrides(draft, conv.padding, conv.stride);
  SetActivation(draft, conv.activation);
}

void Conv2D(Draft& draft) {
  Conv(draft);
  SupplyBias(draft, draft.input(1).shape[0]);
  SetDilation(draft, draft.attributes<ConvAttributes>().dilation);
  LeaveBiasType(draft);
}

void DepthwiseConv2D(Draft& draft) {
  const int64_t channels = draft.input(1).shape[3];
  Conv(draft);
  SupplyBias(draft, channels);
  SetDilation(draft, draft.attributes<ConvAttributes>().dilation);
  draft.Set("depth_multiplier", channels / std::max<int64_t>(draft.input(0).shape[3], 1));
}

void TransposeConv(Draft& draft) {
  const Size2D dilation = draft.attributes<ConvAttributes>().dilation;
  if (dilation.height != 1 || dilation.width != 1) {
    draft.Fail(Unimplemented("TFLite lacks a dilated TRANSPOSE_CONV"));
  }
  Conv(draft);
  OrderAsTransposed(draft);
  LeaveBiasType(draft);
}

void Conv3D(Draft& draft) {
  const auto& conv = draft.attributes<Conv3DAttributes>();
  if (draft.node().op == Op::kConv3DTranspose) OrderAsTransposed(draft);
  SetStrides(draft, conv.padding, {conv.stride[1], conv.stride[2]});
  draft.Set("stride_d", conv.stride[0]);
  SetDilation(draft, {conv.dilation[1], conv.dilation[2]});
  draft.Set("dilation_d_factor", conv.dilation[0]);
  SetActivation(draft, conv.activation);
}

void FullyConnected(Draft& draft) {
  const auto& layer = draft.attributes<FullyConnectedAttributes>();
  if (layer.one_input_scale) {
    draft.Fail(Unimplemented("TFLite lacks a FULLY_CONNECTED that gives all its rows one scale"));
  }
  DequantizeHalves(draft);
  SetActivation(draft, layer.activation);
  draft.Set("weights_format", "DEFAULT");
  draft.Set("keep_num_dims", layer.keep_dims);
  draft.Set("asymmetric_quantize_inputs", layer.asymmetric_inputs);
  LeaveBiasType(draft);
  std::vector<uint8_t> spec;
  if (const std::optional<Int4Inputs>& int4 = layer.int4_inputs) {
    const bool centred = int4->weight_offset != 0;
    spec = EncodeFlexBufferMap(
        {{.name = "spec", .text = centred ? "cint2_fp32_int4_e8m0_drq" : "int2_fp32_int4_e8m0_drq"},
         {.name = "act_dilation", .numbers = {int4->dilation}}});
  }
  draft.SetList("quant_spec", spec);
}

void BatchMatMul(Draft& draft) {
  const auto& product = draft.attributes<BatchMatMulAttributes>();
  draft.Set("adj_x", product.transpose_a);
  draft.Set("adj_y", product.transpose_b);
  draft.Set("asymmetric_quantize_inputs", product.asymmetric_inputs);
}

// In the order of the fields of MediaPipe's struct.
void Pool(Draft& draft) {
  const auto& pool = draft.attributes<PoolAttributes>();
  SetStrides(draft, pool.padding, pool.stride);
  draft.Set("filter_width", pool.window.width);
  draft.Set("filter_height", pool.window.height);
  SetActivation(draft, pool.activation);
}

void MediaPipePool(Draft& draft) {
  const bool unpools = draft.node().op == Op::kMaxUnpool2D;
  draft.BecomeCustom(unpools ? "MaxUnpooling2D" : "MaxPoolingWithArgmax2D");
  Pool(draft);
}

void Resize(Draft& draft) {
  const auto& resize = draft.attributes<ResizeAttributes>();
  draft.Set("align_corners", resize.align_corners);
  draft.Set("half_pixel_centers", resize.half_pixel_centers);
}

void DetectionPostProcess(Draft& draft) {
  const auto& detection = draft.attributes<DetectionAttributes>();
  draft.BecomeCustom("TFLite_Detection_PostProcess");
  draft.Set("num_classes", detection.classes);
  draft.Set("max_detections", detection.max_detections);
  draft.Set("use_regular_nms", detection.per_class);
  draft.Set("detections_per_class", detection.detections_per_class);
  draft.Set("max_classes_per_detection", detection.classes_per_detection);
  draft.Set("nms_score_threshold", detection.score_threshold);
  draft.Set("nms_iou_threshold", detection.iou_threshold);
  draft.Set("y_scale", detection.scales[0]);
  draft.Set("x_scale", detection.scales[1]);
  draft.Set("h_scale", detection.scales[2]);
  draft.Set("w_scale", detection.scales[3]);
}

// Elementwise operators.

void Arithmetic(Draft& draft) {
  SetActivation(draft, draft.attributes<ArithmeticAttributes>().activation);
}

void AddOrSub(Draft& draft) {
  Arithmetic(draft);
  draft.Set("pot_scale_int16", false);  // The general kernel takes powers of two as well.
}

void Bucketize(Draft& draft) {
  draft.SetList("boundaries", draft.attributes<BucketizeAttributes>().boundaries);
}

void FakeQuant(Draft& draft) {
  const auto& range = draft.attributes<FakeQuantAttributes>();
  draft.Set("min", range.min);
  draft.Set("max", range.max);
  draft.Set("num_bits", range.bits);
  draft.Set("narrow_range", range.narrow_range);
}

void Gelu(Draft& draft) {
  draft.Set("approximate", draft.attributes<GeluAttributes>().approximate);
}

void LeakyRelu(Draft& draft) { draft.Set("alpha", draft.attributes<LeakyReluAttributes>().alpha); }

// Along an axis.

void Reduce(Draft& draft) {
  draft.Set("keep_dims", draft.attributes<ReduceAttributes>().keep_dims);
}

void Softmax(Draft& draft) { draft.Set("beta", draft.attributes<SoftmaxAttributes>().beta); }

void ArgExtreme(Draft& draft) { SetIndexType(draft, "output_type"); }

void Unique(Draft& draft) { SetIndexType(draft, "idx_out_type", 1); }

void Cumsum(Draft& draft) {
  const auto& sums = draft.attributes<CumsumAttributes>();
  draft.Set("exclusive", sums.exclusive);
  draft.Set("reverse", sums.reverse);
}

void LocalResponse(Draft& draft) {
  const auto& response = draft.attributes<LocalResponseAttributes>();
  draft.Set("radius", response.radius);
  draft.Set("bias", response.bias);
  draft.Set("alpha", response.alpha);
  draft.Set("beta", response.beta);
}

// Shapes and movement.

// Also for IDENTITY. The shape is given both ways, because some readers know only one.
void Reshape(Draft& draft) {
  // A requested shape may have a -1, and then outlasts a resize. But [0] is an old way to write [].
  const std::optional<Shape>& requested = draft.attributes<ReshapeAttributes>().shape;
  const Shape& shape = requested && *requested != Shape{0} ? *requested : draft.output().shape;
  draft.Become(Op::kReshape);
  draft.SetList("new_shape", shape);
  if (draft.has_input(1) && draft.input(1).shape.rank() == 1) return;
  draft.op().inputs = {draft.node().inputs[0], draft.AddIndices(shape)};
}

void Squeeze(Draft& draft) {
  draft.SetList("squeeze_dims", draft.attributes<SqueezeAttributes>().axes);
}

void ShapeOf(Draft& draft) { SetIndexType(draft, "out_type"); }

void Axis(Draft& draft) { draft.Set("axis", draft.attributes<AxisAttributes>().axis); }

void Concatenation(Draft& draft) {
  Axis(draft);
  NoActivation(draft);
}

void Pack(Draft& draft) {
  draft.Set("values_count", draft.node().inputs.size());
  Axis(draft);
}

void Unpack(Draft& draft) {
  draft.Set("num", draft.node().outputs.size());
  Axis(draft);
}

void Split(Draft& draft) { draft.Set("num_splits", draft.node().outputs.size()); }

void StridedSlice(Draft& draft) {
  const auto& slice = draft.attributes<StridedSliceAttributes>();
  draft.Set("begin_mask", static_cast<int32_t>(slice.begin_mask));
  draft.Set("end_mask", static_cast<int32_t>(slice.end_mask));
  draft.Set("ellipsis_mask", static_cast<int32_t>(slice.ellipsis_mask));
  draft.Set("new_axis_mask", static_cast<int32_t>(slice.new_axis_mask));
  draft.Set("shrink_axis_mask", static_cast<int32_t>(slice.shrink_axis_mask));
  draft.Set("offset", slice.end_is_offset);
}

void Gather(Draft& draft) {
  const auto& gather = draft.attributes<GatherAttributes>();
  draft.Set("axis", gather.axis);
  draft.Set("batch_dims", gather.batch_axes);
}

void MirrorPad(Draft& draft) {
  draft.Set("mode", draft.attributes<MirrorPadAttributes>().repeats_edge ? "SYMMETRIC" : "REFLECT");
}

void DepthBlock(Draft& draft) {
  draft.Set("block_size", draft.attributes<DepthBlockAttributes>().block_size);
}

void ReverseSequence(Draft& draft) {
  const auto& axes = draft.attributes<ReverseSequenceAttributes>();
  draft.Set("seq_dim", axes.sequence_axis);
  draft.Set("batch_dim", axes.batch_axis);
}

void SparseToDense(Draft& draft) {
  draft.Set("validate_indices", draft.attributes<SparseToDenseAttributes>().ordered);
}

void SparseLookup(Draft& draft) {
  constexpr std::string_view kDivisors[] = {"SUM", "MEAN", "SQRTN"};
  const auto divisor = draft.attributes<SparseLookupAttributes>().divisor;
  draft.Set("combiner", kDivisors[static_cast<int>(divisor)]);
}

// Recurrent cells.

void SetCell(Draft& draft, const CellActivation& activation, bool asymmetric_inputs) {
  std::optional<std::string_view> name = FusedName(activation.bounds);
  if (activation.curve != CellActivation::Curve::kLinear) {
    if (activation.bounds != Clamp()) name.reset();
    if (name) name = activation == kTanhActivation ? "TANH" : "SIGN_BIT";
  }
  if (!name) draft.Fail(Unimplemented("TFLite lacks this activation in a recurrent cell"));
  draft.Set(kActivationOption, name.value_or("NONE"));
  draft.Set("asymmetric_quantize_inputs", asymmetric_inputs);
}

// An integer LSTM has one for each gate and one for the hidden state, or else three for each gate.
void AddIntermediates(Draft& draft, const RecurrentAttributes& cell) {
  const auto add = [&](DataType type, ByteProducts::Encoding encoding) {
    TensorInfo tensor = {.type = type, .shape = {0}};
    if (encoding.scale != 0) tensor.quantization = {{encoding.scale}, {encoding.zero_point}};
    draft.op().intermediates.push_back(draft.AddTensor(std::move(tensor)));
  };
  for (int gate = 0; gate < kGateCount; ++gate) {
    add(DataType::kInt16, {cell.gate_scales[gate]});
    if (!cell.byte_products) continue;
    add(DataType::kInt8, (*cell.byte_products)[gate].input);
    add(DataType::kInt8, (*cell.byte_products)[gate].recurrent);
  }
  if (!cell.byte_products) add(DataType::kInt8, {cell.hidden_scale, cell.hidden_zero_point});
}

void Rnn(Draft& draft) {
  const auto& cell = draft.attributes<RecurrentAttributes>();
  const Op op = draft.node().op;
  SetCell(draft, cell.activation, cell.asymmetric_inputs);
  if (op != Op::kRnn && op != Op::kLstm) draft.Set("time_major", cell.time_major);
  if (CountDirections(op) == 2) draft.Set("merge_outputs", cell.merge_outputs);
}

void Lstm(Draft& draft) {
  constexpr int kRecurrentToCellWeights = 7;
  const auto& cell = draft.attributes<RecurrentAttributes>();
  Rnn(draft);
  draft.Set("cell_clip", cell.cell_clip);
  draft.Set("proj_clip", cell.projection_clip);
  if (cell.hidden_scale != 0) AddIntermediates(draft, cell);
  if (draft.node().op == Op::kLstm) draft.Set("kernel_type", cell.basic ? "BASIC" : "FULL");
  if (draft.node().op == Op::kUnidirectionalSequenceLstm) {
    draft.Set("diagonal_recurrent_tensors", draft.input(kRecurrentToCellWeights).shape.rank() == 1);
  }
}

void Svdf(Draft& draft) {
  const auto& svdf = draft.attributes<SvdfAttributes>();
  draft.Set("rank", svdf.rank);
  SetCell(draft, svdf.activation, svdf.asymmetric_inputs);
}

// Random numbers.

// TFLite counts the draws itself, and keeps 32 bits of a seed.
void Random(Draft& draft) {
  const auto& seeds = draft.attributes<RandomAttributes>();
  draft.op().inputs.pop_back();
  draft.Set("seed", static_cast<int32_t>(seeds.key));
  draft.Set("seed2", static_cast<int32_t>(seeds.stream));
}

void BitGenerator(Draft& draft) {
  const bool threefry = draft.attributes<BitGeneratorAttributes>().threefry;
  draft.Set("algorithm", threefry ? "THREEFRY" : "PHILOX");
}

// StableHLO.

// By Combiner. A body has one of StableHLO's own operators, most of which the IR lacks.
constexpr struct {
  std::string_view function;
  std::string_view body;
} kCombiners[] = {{"ADD", "STABLEHLO_ADD"},         {"MUL", "STABLEHLO_MULTIPLY"},
                  {"MINIMUM", "STABLEHLO_MINIMUM"}, {"MAXIMUM", "STABLEHLO_MAXIMUM"},
                  {"ALL", "STABLEHLO_AND"},         {"ANY", "STABLEHLO_OR"}};

int AddCombiner(Draft& draft, std::optional<Combiner> function) {
  return draft.AddBody(
      {draft.output().type, function ? kCombiners[static_cast<int>(*function)].body : ""});
}

void ReduceWindow(Draft& draft) {
  const Combiner function = draft.attributes<ReduceWindowAttributes>().function;
  draft.Set("reduce_function", kCombiners[static_cast<int>(function)].function);
}

void StablehloReduceWindow(Draft& draft) {
  const auto& windows = draft.attributes<ReduceWindowAttributes>();
  const int rank = draft.input(0).shape.rank();
  const auto filled = [&](const Shape& list, int64_t neutral) {
    return list.rank() > 0 ? list : Shape::Filled(rank, neutral);
  };
  draft.SetList("window_dimensions", filled(windows.window, 1));
  draft.SetList("window_strides", filled(windows.strides, 1));
  draft.SetList("base_dilations", filled(windows.input_dilations, 1));
  draft.SetList("window_dilations", filled(windows.dilations, 1));
  std::vector<int64_t> padding;
  for (int axis = 0; axis < rank; ++axis) {
    padding.push_back(filled(windows.pad_before, 0)[axis]);
    padding.push_back(filled(windows.pad_after, 0)[axis]);
  }
  draft.SetList("padding", padding);
  draft.Set("body_subgraph_index", AddCombiner(draft, windows.function));
}

void StablehloPad(Draft& draft) {
  const auto& pad = draft.attributes<StablehloPadAttributes>();
  draft.SetList("edge_padding_low", pad.before);
  draft.SetList("edge_padding_high", pad.after);
  draft.SetList("interior_padding", pad.between);
}

void StablehloGather(Draft& draft) {
  const auto& stack = draft.attributes<SliceStackAttributes>();
  draft.SetList("offset_dims", stack.slice_axes);
  draft.SetList("collapsed_slice_dims", stack.dropped_axes);
  draft.SetList("start_index_map", stack.indexed_axes);
  draft.Set("index_vector_dim", stack.vector_axis);
  draft.SetList("slice_sizes", stack.slice_shape);
  draft.Set("indices_are_sorted", false);
}

void StablehloScatter(Draft& draft) {
  const auto& stack = draft.attributes<SliceStackAttributes>();
  if (stack.checks_indices)
    draft.Fail(Unimplemented("TFLite lacks a scatter that checks its indices"));
  draft.Set("indices_are_sorted", false);
  draft.SetList("update_window_dims", stack.slice_axes);
  draft.SetList("inserted_window_dims", stack.dropped_axes);
  draft.SetList("scatter_dims_to_operand_dims", stack.indexed_axes);
  draft.Set("index_vector_dim", stack.vector_axis);
  draft.Set("unique_indices", false);
  draft.Set("update_computation_subgraph_index", AddCombiner(draft, stack.function));
}

constexpr Rule kRules[] = {
    {Op::kAdd, "AddOptions", AddOrSub},
    {Op::kArgMax, "ArgMaxOptions", ArgExtreme},
    {Op::kArgMin, "ArgMinOptions", ArgExtreme},
    {Op::kAveragePool2D, "Pool2DOptions", Pool},
    {Op::kBatchMatmul, "BatchMatMulOptions", BatchMatMul},
    {Op::kBidirectionalSequenceLstm, "BidirectionalSequenceLSTMOptions", Lstm},
    {Op::kBidirectionalSequenceRnn, "BidirectionalSequenceRNNOptions", Rnn},
    {Op::kBucketize, "BucketizeOptions", Bucketize},
    {Op::kConcatenation, "ConcatenationOptions", Concatenation},
    {Op::kConv2D, "Conv2DOptions", Conv2D},
    {Op::kConv3D, "Conv3DOptions", Conv3D},
    {Op::kConv3DTranspose, "Conv3DOptions", Conv3D},
    {Op::kCumsum, "CumsumOptions", Cumsum},
    {Op::kDepthToSpace, "DepthToSpaceOptions", DepthBlock},
    {Op::kDepthwiseConv2D, "DepthwiseConv2DOptions", DepthwiseConv2D},
    {Op::kDetectionPostProcess, Operator::kFlexBufferMap, DetectionPostProcess},
    {Op::kDiv, "DivOptions", Arithmetic},
    {Op::kEmbeddingLookupSparse, "EmbeddingLookupSparseOptions", SparseLookup},
    {Op::kFakeQuant, "FakeQuantOptions", FakeQuant},
    {Op::kFullyConnected, "FullyConnectedOptions", FullyConnected},
    {Op::kGather, "GatherOptions", Gather},
    {Op::kGelu, "GeluOptions", Gelu},
    {Op::kIdentity, "ReshapeOptions", Reshape},
    {Op::kL2Normalization, "L2NormOptions", NoActivation},
    {Op::kL2Pool2D, "Pool2DOptions", Pool},
    {Op::kLeakyRelu, "LeakyReluOptions", LeakyRelu},
    {Op::kLocalResponseNormalization, "LocalResponseNormalizationOptions", LocalResponse},
    {Op::kLstm, "LSTMOptions", Lstm},
    {Op::kMaxPool2D, "Pool2DOptions", Pool},
    {Op::kMaxPoolWithArgmax2D, Operator::kMediaPipeStruct, MediaPipePool},
    {Op::kMaxUnpool2D, Operator::kMediaPipeStruct, MediaPipePool},
    {Op::kMean, "ReducerOptions", Reduce},
    {Op::kMirrorPad, "MirrorPadOptions", MirrorPad},
    {Op::kMul, "MulOptions", Arithmetic},
    {Op::kMultinomial, "RandomOptions", Random},
    {Op::kOneHot, "OneHotOptions", Axis},
    {Op::kPack, "PackOptions", Pack},
    {Op::kRandomStandardNormal, "RandomOptions", Random},
    {Op::kRandomUniform, "RandomOptions", Random},
    {Op::kReduceAll, "ReducerOptions", Reduce},
    {Op::kReduceAny, "ReducerOptions", Reduce},
    {Op::kReduceMax, "ReducerOptions", Reduce},
    {Op::kReduceMin, "ReducerOptions", Reduce},
    {Op::kReduceProd, "ReducerOptions", Reduce},
    {Op::kReduceWindow, "ReduceWindowOptions", ReduceWindow},
    {Op::kReshape, "ReshapeOptions", Reshape},
    {Op::kResizeBilinear, "ResizeBilinearOptions", Resize},
    {Op::kResizeNearestNeighbor, "ResizeNearestNeighborOptions", Resize},
    {Op::kReverseSequence, "ReverseSequenceOptions", ReverseSequence},
    {Op::kRnn, "RNNOptions", Rnn},
    {Op::kShape, "ShapeOptions", ShapeOf},
    {Op::kSoftmax, "SoftmaxOptions", Softmax},
    {Op::kSpaceToDepth, "SpaceToDepthOptions", DepthBlock},
    {Op::kSparseToDense, "SparseToDenseOptions", SparseToDense},
    {Op::kSplit, "SplitOptions", Split},
    {Op::kSplitV, "SplitVOptions", Split},
    {Op::kSqueeze, "SqueezeOptions", Squeeze},
    {Op::kStablehloGather, "StablehloGatherOptions", StablehloGather},
    {Op::kStablehloPad, "StablehloPadOptions", StablehloPad},
    {Op::kStablehloReduceWindow, "StablehloReduceWindowOptions", StablehloReduceWindow},
    {Op::kStablehloRngBitGenerator, "StablehloRngBitGeneratorOptions", BitGenerator},
    {Op::kStablehloScatter, "StablehloScatterOptions", StablehloScatter},
    {Op::kStridedSlice, "StridedSliceOptions", StridedSlice},
    {Op::kSub, "SubOptions", AddOrSub},
    {Op::kSum, "ReducerOptions", Reduce},
    {Op::kSvdf, "SVDFOptions", Svdf},
    {Op::kTransposeConv, "TransposeConvOptions", TransposeConv},
    {Op::kUnidirectionalSequenceLstm, "UnidirectionalSequenceLSTMOptions", Lstm},
    {Op::kUnidirectionalSequenceRnn, "SequenceRNNOptions", Rnn},
    {Op::kUnique, "UniqueOptions", Unique},
    {Op::kUnpack, "UnpackOptions", Unpack},
};

}  // namespace

const Rule* FindRule(Op op) {
  const Rule* found = std::ranges::find(kRules, op, &Rule::op);
  return found != std::end(kRules) ? found : nullptr;
}

}  // namespace baton::tflite
