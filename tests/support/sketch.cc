#include "tests/support/sketch.h"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "base/text.h"
#include "graph/op_definition.h"
#include "graph/ops/convolution.h"
#include "graph/ops/image.h"
#include "graph/shape_inference.h"

namespace baton::test {
namespace {

TensorTable InferredTensors(const Graph& graph) {
  TensorTable tensors = MakeTensorTable(graph);
  const Status status = InferGraph(graph, tensors);
  EXPECT_TRUE(status.ok()) << status.message();
  return tensors;
}

std::string DescribeWindow(Padding padding, Size2D stride, std::string_view what, Size2D size) {
  return Text(padding == Padding::kSame ? " same" : " valid", ", stride ", stride.height, "x",
              stride.width, ", ", what, " ", size.height, "x", size.width);
}

}  // namespace

void FillElements(Random& random, DataType type, std::span<std::byte> bytes, float limit) {
  if (type == DataType::kFloat32) {
    random.Fill({reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float)}, limit);
    return;
  }
  random.Fill(bytes);
  if (type != DataType::kFloat16) return;
  // Clearing three bits of the exponent leaves a finite number below 1/4, subnormals included.
  for (size_t high = 1; high < bytes.size(); high += 2) bytes[high] &= std::byte{0xb3};
}

std::string Describe(const Graph& graph) {
  const TensorTable tensors = InferredTensors(graph);
  std::string text;
  for (const Node& node : graph.nodes) {
    text += Text("\nt", node.outputs[0], " ", tensors[node.outputs[0]], " = ", Name(node.op));
    for (TensorId id : node.inputs) {
      if (id != kNoTensor) text += Text(" (t", id, " ", tensors[id], ")");
    }
    if (const auto* conv = node.options.find<ConvAttributes>()) {
      text += DescribeWindow(conv->padding, conv->stride, "dilation", conv->dilation);
    } else if (const auto* pool = node.options.find<PoolAttributes>()) {
      text += DescribeWindow(pool->padding, pool->stride, "window", pool->window);
    }
  }
  return text;
}

Sketch::Sketch(Random& random)
    : Sketch(random, random.Pick({DataType::kFloat32, DataType::kInt8, DataType::kUint8})) {}

Shape Sketch::shape(TensorId id) const { return InferredTensors(Build({}))[id].shape; }

Encoding Sketch::AnyEncoding(DataType type) {
  if (type == DataType::kFloat32) return {};
  if (type == DataType::kInt16)
    return Int16(random_.OneIn(4) ? 0x1p-13F : random_.Real(1e-4F, 2e-4F));
  // A power of two makes many results fall halfway between two steps.
  const float scale = random_.OneIn(4) ? 0x1p-5F : random_.Real(0.02F, 0.05F);
  const int zero = random_.OneIn(4) ? random_.Pick({0, 255}) : random_.Int(90, 166);
  return type == DataType::kInt8 ? Int8(scale, zero - 128) : Uint8(scale, zero);
}

Clamp Sketch::AnyActivation() {
  return random_.Pick<Clamp>({{}, {}, {}, kReluBounds, kRelu6Bounds, kReluN1To1Bounds});
}

int64_t Sketch::AnyChannels() {
  return random_.Pick(
      {random_.Int(1, 4), random_.Int(5, 20), 8 * random_.Int(1, 4), random_.Int(21, 80)});
}

TensorId Sketch::Image(int64_t channels) {
  return Input({random_.Pick({1, 1, 2, 3}), random_.Int(1, 9), random_.Int(1, 12), channels});
}

TensorId Sketch::Constant(const Shape& shape) { return Constant(shape, AnyEncoding(), 2); }

TensorId Sketch::Constant(const Shape& shape, const Encoding& encoding, float limit) {
  const Buffer buffer = *Buffer::Allocate(StorageBytes(encoding.type, shape.elements()));
  const std::span<std::byte> bytes(buffer.data(), buffer.size());
  FillElements(random_, encoding.type, bytes, limit);
  return builder_.Constant(shape, encoding, bytes);
}

TensorId Sketch::Pad(TensorId x, const std::vector<int32_t>& margins) {
  return builder_.Add(Op::kPad, {x, builder_.Constant({std::ssize(margins) / 2, 2}, margins)});
}

Encoding Sketch::WeightEncoding(int64_t outputs, int axis, float limit) {
  if (is_float()) return {random_.OneIn(4) ? DataType::kFloat16 : DataType::kFloat32};
  const auto any_scale = [&] { return random_.Real(0.5F, 1) * limit / 128; };
  if (type_ == DataType::kUint8) {
    const int zero = random_.Pick({128, 0, 255, random_.Int(110, 146), 127, 135});
    return Uint8(any_scale(), zero);
  }
  if (type_ == DataType::kInt16 && random_.OneIn(3)) {
    return random_.OneIn(2) ? Int8(any_scale(), 0)
                            : Encoding{DataType::kInt4, {{16 * any_scale()}, {0}}};
  }
  if (type_ != DataType::kInt16 && random_.OneIn(3)) {
    const int zero = random_.Pick({0, 0, random_.Int(-9, 9)});
    return Int8(any_scale(), zero);
  }
  Quantization table = {.zero_points = std::vector<int32_t>(outputs), .axis = axis};
  for (int64_t c = 0; c < outputs; ++c) table.scales.push_back(any_scale());
  return {DataType::kInt8, table};
}

TensorId Sketch::Bias(const Filter& filter) {
  const int32_t huge = filter.huge_bias;
  if (huge == 0 && random_.OneIn(5)) return kNoTensor;
  if (is_float()) return Constant({filter.outputs});
  std::vector<int32_t> bias(filter.outputs);
  for (int32_t& value : bias) {
    value = huge == 0 ? random_.Int(0, 9000) : random_.Int(huge / 2, huge);
    if (random_.OneIn(2)) value = -value;
  }
  if (type_ != DataType::kInt16 || random_.OneIn(3)) return builder_.Indices(bias);
  std::vector<int64_t> wide(bias.begin(), bias.end());
  for (int64_t& value : wide) value *= 255;
  return builder_.Constant({filter.outputs}, wide);
}

TensorId Sketch::Weighted(Op op, TensorId x, const Filter& filter,
                          const ConvAttributes& attributes) {
  const auto [height, width] = filter.size;
  const int64_t depth = shape(x).back() / filter.groups;
  Shape dims = {filter.outputs, height, width, depth};
  Attributes options = attributes;
  int axis = 0;
  if (op == Op::kDepthwiseConv2D) {
    dims = {1, height, width, filter.outputs};
    axis = 3;
  } else if (op == Op::kFullyConnected) {
    dims = {filter.outputs, depth};
    options = FullyConnectedAttributes{random_.OneIn(2), attributes.activation};
  }
  const int64_t products = dims.elements() / filter.outputs;
  const float limit = 1.5F / std::sqrt(static_cast<float>(products));
  const TensorId weights = Constant(dims, WeightEncoding(filter.outputs, axis, limit), limit);
  Encoding output = AnyEncoding();
  if (filter.huge_bias != 0) {
    output.quantization.scales[0] *= static_cast<float>(filter.huge_bias) * limit / 8192;
  }
  return builder_.Add(op, {x, weights, Bias(filter)}, options, output);
}

TensorId Sketch::AnyConvolution(Op op, TensorId x, Filter filter, Clamp activation) {
  const auto any = [&](std::initializer_list<int> choices) -> Size2D {
    const int height = random_.Pick(choices);
    return {height, random_.OneIn(3) ? random_.Pick(choices) : height};
  };
  filter.size = any({1, 1, 2, 3, 3, 3, 5});
  ConvAttributes conv = {.padding = Padding::kSame,
                         .stride = any({1, 1, 1, 2, 2, 3}),
                         .dilation = any({1, 1, 1, 2, 3}),
                         .activation = activation};
  const Shape image = shape(x);
  const bool fits = (filter.size.height - 1) * conv.dilation.height < image[1] &&
                    (filter.size.width - 1) * conv.dilation.width < image[2];
  if (fits && random_.OneIn(2)) conv.padding = Padding::kValid;
  return Weighted(op, x, filter, conv);
}

TensorId Sketch::AnyPool(Op op, TensorId x) {
  PoolAttributes pool = {.padding = Padding::kSame,
                         .window = {random_.Int(1, 4), random_.Int(1, 5)},
                         .stride = {random_.Int(1, 3), random_.Int(1, 3)},
                         .activation = AnyActivation()};
  const Shape image = shape(x);
  const bool fits = pool.window.height <= image[1] && pool.window.width <= image[2];
  if (fits && random_.OneIn(2)) pool.padding = Padding::kValid;
  return random_.OneIn(2) ? builder_.Add(op, {x}, pool) : Add(op, {x}, pool);
}

TensorId Sketch::AnyPoolWithBorder(Op op, TensorId x) {
  const Shape image = shape(x);
  const Size2D window = {random_.Int(1, std::min<int64_t>(image[1], 4)),
                         random_.Int(1, std::min<int64_t>(image[2], 5))};
  const auto any_margin = [&] {
    return Size2D{random_.Int(0, window.height - 1), random_.Int(0, window.width - 1)};
  };
  return Add(op, {x},
             PoolAttributes{.window = window,
                            .stride = {random_.Int(1, 3), random_.Int(1, 3)},
                            .activation = AnyActivation(),
                            .border = {any_margin(), any_margin(), random_.OneIn(2)}});
}

TensorId Sketch::AnyResize(TensorId x) {
  const TensorId size = builder_.Indices({random_.Int(1, 16), random_.Int(1, 16)});
  const auto resize = random_.Pick<ResizeAttributes>({{}, {true, false}, {false, true}});
  return random_.OneIn(2) ? builder_.Add(Op::kResizeBilinear, {x, size}, resize)
                          : Add(Op::kResizeBilinear, {x, size}, resize);
}

}  // namespace baton::test
