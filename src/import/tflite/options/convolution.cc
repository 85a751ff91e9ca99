#include "graph/ops/convolution.h"

#include <cmath>
#include <string>
#include <utility>

#include "graph/ops/convolution_nd.h"
#include "graph/ops/image.h"
#include "graph/ops/matmul.h"
#include "import/tflite/options/option_map.h"
#include "import/tflite/options/readers.h"
#include "import/tflite/weight_formats.h"

namespace baton::tflite {
namespace {

// Converters have written wrong depth multipliers, so the shapes decide it, as in TFLite.
template <typename Options>
Result<Attributes> Conv(const Options& options) {
  BATON_ASSIGN_OR_RETURN(const Padding padding, ReadPadding(options));
  BATON_ASSIGN_OR_RETURN(const Clamp activation, ReadActivation(options));
  return ConvAttributes{.padding = padding,
                        .stride = {options.stride_h(), options.stride_w()},
                        .dilation = {options.dilation_h_factor(), options.dilation_w_factor()},
                        .activation = activation};
}

Result<Attributes> Pool(const wire::Pool2DOptions& options) {
  BATON_ASSIGN_OR_RETURN(const Padding padding, ReadPadding(options));
  BATON_ASSIGN_OR_RETURN(const Clamp activation, ReadActivation(options));
  return PoolAttributes{.padding = padding,
                        .window = {options.filter_height(), options.filter_width()},
                        .stride = {options.stride_h(), options.stride_w()},
                        .activation = activation};
}

Result<Attributes> TransposeConv(const wire::TransposeConvOptions& options) {
  BATON_ASSIGN_OR_RETURN(const Padding padding, ReadPadding(options));
  BATON_ASSIGN_OR_RETURN(const Clamp activation, ReadActivation(options));
  return ConvAttributes{.padding = padding,
                        .stride = {options.stride_h(), options.stride_w()},
                        .activation = activation};
}

Result<Attributes> Conv3D(const wire::Conv3DOptions& options) {
  BATON_ASSIGN_OR_RETURN(const Padding padding, ReadPadding(options));
  BATON_ASSIGN_OR_RETURN(const Clamp activation, ReadActivation(options));
  return Conv3DAttributes{
      padding,
      {options.stride_d(), options.stride_h(), options.stride_w()},
      {options.dilation_d_factor(), options.dilation_h_factor(), options.dilation_w_factor()},
      activation};
}

Result<Attributes> BatchMatMul(const wire::BatchMatMulOptions& options) {
  return BatchMatMulAttributes{options.adj_x(), options.adj_y(),
                               options.asymmetric_quantize_inputs()};
}

template <typename Options>
Status ReadConv(const StoredNode& stored, Node& node) {
  BATON_RETURN_IF_ERROR(RelabelHybridWeights(stored, node));
  return Read<Conv<Options>>(stored, node);
}

// The file has (output shape, filter, input, optional bias).
template <auto kConvert>
Status ReadTransposed(const StoredNode& stored, Node& node) {
  const std::vector<TensorId> ids = node.inputs;
  if (ids.size() < 3 || ids.size() > 4 || ids[0] == kNoTensor) {
    return InvalidArgument("it must have an output shape, a filter, an input and at most a bias");
  }
  node.inputs = {ids[2], ids[1], ids.size() == 4 ? ids[3] : kNoTensor, ids[0]};
  return Read<kConvert>(stored, node);
}

// Makes a fused TANH or SIGN_BIT nodes of its own.
Status SplitOffActivation(wire::ActivationFunctionType activation, const StoredNode& stored,
                          Node& node) {
  std::vector<TensorInfo>& tensors = stored.graph.tensors;
  const TensorId output = node.outputs.empty() ? kNoTensor : node.outputs.front();
  if (output < 0 || output >= std::ssize(tensors) || tensors[output].type != DataType::kFloat32) {
    return Unimplemented("Baton has the fused activation ",
                         EnumNameActivationFunctionType(activation), " only for a float32 output");
  }
  const auto add = [&](TensorInfo tensor) {
    tensors.push_back(std::move(tensor));
    return static_cast<TensorId>(tensors.size() - 1);
  };
  const auto follow = [&](Op op, std::vector<TensorId> inputs, TensorId result) {
    stored.followers.push_back(
        {.op = op, .inputs = std::move(inputs), .outputs = {result}, .origins = node.origins});
  };
  const TensorId sums = node.outputs.front() = add({});
  if (activation == wire::ActivationFunctionType::TANH) {
    follow(Op::kTanh, {sums}, output);
    return {};
  }
  BATON_ASSIGN_OR_RETURN(Buffer zero, Buffer::Allocate(sizeof(float)));
  const TensorId negative = add({.type = DataType::kBool});
  const TensorId threshold = add({});
  tensors[threshold].constant = SharedBytes(std::move(zero));
  follow(Op::kLess, {sums, threshold}, negative);
  follow(Op::kCast, {negative}, output);
  return {};
}

Result<Int4Inputs> ReadQuantSpec(std::span<const std::byte> bytes, File& file) {
  BATON_ASSIGN_OR_RETURN(OptionMap map, OptionMap::Read(bytes, file));
  const std::string name = map.String("spec");
  BATON_RETURN_IF_ERROR(map.status());
  const bool centred = name == "cint2_fp32_int4_e8m0_drq";
  if (!centred && name != "int2_fp32_int4_e8m0_drq") {
    return Unimplemented("Baton lacks the quant_spec ", Quoted(name));
  }
  const float dilation = map.Float("act_dilation");
  BATON_RETURN_IF_ERROR(map.status());
  if (dilation < 0 || !std::isfinite(dilation)) {
    return InvalidArgument("its act_dilation is ", dilation, ", but must be finite and 0 or more");
  }
  return Int4Inputs{.dilation = dilation, .weight_offset = centred ? 0.5F : 0};
}

Status ReadFullyConnected(const StoredNode& stored, Node& node) {
  using Activation = wire::ActivationFunctionType;
  using Format = wire::FullyConnectedOptionsWeightsFormat;
  BATON_RETURN_IF_ERROR(RelabelHybridWeights(stored, node));
  const auto* options = Find<wire::FullyConnectedOptions>(stored.node);
  if (options == nullptr) return {};
  if (options->weights_format() == Format::SHUFFLED4x16INT8) {
    BATON_RETURN_IF_ERROR(UnshuffleWeights(stored, node));
  } else if (options->weights_format() != Format::DEFAULT) {
    return InvalidArgument("its weights' format has the unknown code ",
                           static_cast<int>(options->weights_format()));
  }
  FullyConnectedAttributes attributes = {
      .keep_dims = options->keep_num_dims(),
      .asymmetric_inputs = options->asymmetric_quantize_inputs()};
  if (const std::span spec = std::as_bytes(Values(options->quant_spec())); !spec.empty()) {
    BATON_ASSIGN_OR_RETURN(attributes.int4_inputs, ReadQuantSpec(spec, stored.file));
  }
  const Activation activation = options->fused_activation_function();
  if (activation == Activation::TANH || activation == Activation::SIGN_BIT) {
    BATON_RETURN_IF_ERROR(SplitOffActivation(activation, stored, node));
  } else {
    BATON_ASSIGN_OR_RETURN(attributes.activation, ReadActivation(*options));
  }
  node.options = attributes;
  return {};
}

// None reads quantized_bias_type. It is the width of TFLite's sums, and Baton's are exact.
constexpr Reader kConvolution[] = {
    {Op::kAveragePool2D, Read<Pool>},
    {Op::kBatchMatmul, Read<BatchMatMul>},
    {Op::kConv2D, ReadConv<wire::Conv2DOptions>},
    {Op::kConv3D, Read<Conv3D>},
    {Op::kConv3DTranspose, ReadTransposed<Conv3D>},
    {Op::kDepthwiseConv2D, ReadConv<wire::DepthwiseConv2DOptions>},
    {Op::kFullyConnected, ReadFullyConnected},
    {Op::kL2Pool2D, Read<Pool>},
    {Op::kMaxPool2D, Read<Pool>},
    {Op::kTransposeConv, ReadTransposed<TransposeConv>},
};

}  // namespace

std::span<const Reader> ConvolutionReaders() { return kConvolution; }

}  // namespace baton::tflite
