// Operators with windows or weights.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "export/option_formats.h"
#include "export/rules/families.h"
#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/detection.h"
#include "graph/ops/image.h"
#include "graph/ops/matmul.h"

namespace baton::tflite {
namespace {

void SetStrides(Draft& draft, Padding padding, Size2D stride) {
  draft.Set("padding", padding == Padding::kSame ? "SAME" : "VALID");
  draft.Set("stride_w", stride.width);
  draft.Set("stride_h", stride.height);
}

void SetDilation(Draft& draft, Size2D dilation) {
  draft.Set("dilation_w_factor", dilation.width);
  draft.Set("dilation_h_factor", dilation.height);
}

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

constexpr Rule kLayerRules[] = {
    {Op::kAveragePool2D, "Pool2DOptions", Pool},
    {Op::kBatchMatmul, "BatchMatMulOptions", BatchMatMul},
    {Op::kConv2D, "Conv2DOptions", Conv2D},
    {Op::kConv3D, "Conv3DOptions", Conv3D},
    {Op::kConv3DTranspose, "Conv3DOptions", Conv3D},
    {Op::kDepthwiseConv2D, "DepthwiseConv2DOptions", DepthwiseConv2D},
    {Op::kDetectionPostProcess, Operator::kFlexBufferMap, DetectionPostProcess},
    {Op::kFullyConnected, "FullyConnectedOptions", FullyConnected},
    {Op::kL2Pool2D, "Pool2DOptions", Pool},
    {Op::kMaxPool2D, "Pool2DOptions", Pool},
    {Op::kMaxPoolWithArgmax2D, Operator::kMediaPipeStruct, MediaPipePool},
    {Op::kMaxUnpool2D, Operator::kMediaPipeStruct, MediaPipePool},
    {Op::kResizeBilinear, "ResizeBilinearOptions", Resize},
    {Op::kResizeNearestNeighbor, "ResizeNearestNeighborOptions", Resize},
    {Op::kTransposeConv, "TransposeConvOptions", TransposeConv},
};

}  // namespace

std::span<const Rule> LayerRules() { return kLayerRules; }

}  // namespace baton::tflite
