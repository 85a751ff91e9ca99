// The operators that multiply by weights. Each only says which elements meet.

#include "delegates/htp/executor/kernels/products.h"

#include <algorithm>
#include <optional>

#include "base/errors.h"
#include "delegates/htp/compiler/builders/moves.h"
#include "delegates/htp/compiler/builders/products_filter.h"
#include "delegates/htp/compiler/lowering.h"
#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/matmul.h"

namespace baton::htp {
namespace {

// The depthwise kernel takes each weight less its zero point, as an int16.
bool FitsDepthwise(const TensorView& weights) {
  return weights.type() != DataType::kInt16 ||
         std::ranges::all_of(weights.quantization().zero_points, [](int32_t z) { return z == 0; });
}

Status Convolution(Builder& builder) {
  BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the filter"));
  const Operands node = builder.node();
  const FilterLayout layout = LayoutOfFilter(node);
  Filter filter = {
      .window = ConvWindow(node),
      .node_channels = layout.outputs(),
      .activation = node.attributes<ConvAttributes>().activation,
      .is_depthwise = layout.groups > 1 && layout.depth == 1 && FitsDepthwise(node.input(1))};
  filter.locate = [layout, width = filter.window.x.taps, is_depthwise = filter.is_depthwise](
                      int64_t /*matrix*/, int64_t output, int64_t y, int64_t x) {
    const int64_t first = is_depthwise ? 0 : output / layout.group_outputs * layout.depth;
    return WeightStrip{{first, first + layout.depth},
                       output * layout.channel_stride + (y * width + x) * layout.tap_stride};
  };
  const Value input = builder.Input(0);
  const Value result = builder.Output();
  if (filter.is_depthwise) {
    const auto [batch, height, width, channels] = input.shape;
    const Value repeated = Broadcast(builder, input, {batch * height, width, channels, 1},
                                     {batch * height, width, channels, layout.group_outputs});
    filter.inputs = {0, 1};
    filter.outputs = {0, layout.outputs()};
    return AddFilter(builder, filter, repeated.As({batch, height, width, layout.outputs()}),
                     result);
  }
  // Narrow groups share a filter, with zeros between them, since lanes would otherwise be idle.
  const int64_t together = std::max<int64_t>(kBlockChannels / 2 / layout.group_outputs, 1);
  for (int64_t first = 0; first < layout.groups; first += together) {
    const int64_t end = std::min(first + together, layout.groups);
    filter.inputs = {first * layout.depth, end * layout.depth};
    filter.outputs = {first * layout.group_outputs, end * layout.group_outputs};
    BATON_RETURN_IF_ERROR(AddFilter(builder, filter, input, result));
  }
  return {};
}

// One axis of a transposed convolution. Its padded output is cut into cells as long as the stride,
// and the outputs at each phase of those cells are a plain convolution of the input.
class PhasedAxis {
 public:
  explicit PhasedAxis(const WindowAxis& transposed) : transposed_(transposed) {}

  int64_t phases() const { return transposed_.stride; }
  // The part of the first cell that is padding.
  int64_t margin() const { return transposed_.pad_before % phases(); }
  int64_t cells() const { return CeilDiv(margin() + transposed_.input, phases()); }

  WindowAxis window() const {
    return {.taps = taps(), .pad_before = taps() - 1 - transposed_.pad_before / phases()};
  }

  // The node's tap that is a tap of the window, if there is one.
  std::optional<int64_t> NodeTap(int64_t phase, int64_t tap) const {
    const int64_t distance = phase + (taps() - 1 - tap) * phases();
    if (distance >= transposed_.extent() || distance % transposed_.dilation != 0) return {};
    return distance / transposed_.dilation;
  }

 private:
  int64_t taps() const { return CeilDiv(transposed_.extent(), phases()); }

  WindowAxis transposed_;
};

Status TransposedConvolution(Builder& builder) {
  BATON_RETURN_IF_ERROR(builder.RequireConstant(1, "the filter"));
  const Operands node = builder.node();
  const VolumeConvolution conv = AsVolumeConvolution(node);
  const PhasedAxis rows(conv.axes[1]);
  const PhasedAxis columns(conv.axes[2]);
  const Shape& output = node.output().shape;
  const int64_t batch = output[0];
  const int64_t channels = output[3];
  const Shape padded = {batch, rows.cells() * rows.phases(), columns.cells() * columns.phases(),
                        channels};
  if (!padded.Check().ok() || padded.elements() > kMostBytes) {
    return ResourceExhausted("its strides round the output up to ", padded, "; htp's limit is ",
                             kMostBytes, " elements (use smaller strides or a smaller input)");
  }
  const int64_t depth = node.input(0).shape[3];
  Filter filter = {.window = {rows.window(), columns.window()},
                   .inputs = {0, depth},
                   .outputs = {0, rows.phases() * columns.phases() * channels},
                   .node_channels = channels,
                   .activation = conv.activation};
  filter.locate = [=](int64_t /*matrix*/, int64_t c, int64_t y, int64_t x) -> WeightStrip {
    const std::optional row = rows.NodeTap(c / channels / columns.phases(), y);
    const std::optional column = columns.NodeTap(c / channels % columns.phases(), x);
    if (!row || !column) return {};
    const int64_t tap = *row * conv.axes[2].taps + *column;
    return {{0, depth}, c % channels * conv.output_stride + tap * conv.tap_stride};
  };
  const Value cells = builder.Temporary(ElementOf(node.output().type()),
                                        {batch, rows.cells(), columns.cells(), filter.outputs.end});
  BATON_RETURN_IF_ERROR(AddFilter(builder, filter, builder.Input(0), cells));
  const Value image =
      Transpose(builder, cells,
                {batch * rows.cells(), columns.cells(), rows.phases(), columns.phases() * channels},
                {0, 2, 1, 3});
  builder.SetOutput(0,
                    Slice(builder, image, padded, {0, rows.margin(), columns.margin(), 0}, output));
  return {};
}

// With its last two axes swapped.
Value TransposeMatrices(Builder& builder, const Value& value, int64_t rows, int64_t columns) {
  return Transpose(builder, value, {Volume(value.shape) / (rows * columns), rows, columns},
                   {0, 2, 1});
}

// As [matrices, 1, rows, columns].
Value BroadcastMatrices(Builder& builder, const Value& value, Shape own_batch, Shape batch,
                        int64_t rows, int64_t columns) {
  const Dims result = {batch.elements(), 1, rows, columns};
  for (Shape* shape : {&own_batch, &batch}) {
    shape->push_back(rows);
    shape->push_back(columns);
  }
  return Broadcast(builder, value, own_batch, batch).As(result);
}

// Input 1 as a filter. It holds a matrix, [columns, depth] if it is transposed, for each position
// of `own_batch`, which is broadcast to `batch`.
Filter MatrixFilter(Builder& builder, int64_t depth, int64_t columns, bool is_transposed,
                    const Shape& own_batch = {}, const Shape& batch = {}) {
  Filter filter = {.inputs = {0, depth},
                   .outputs = {0, columns},
                   .node_channels = columns,
                   .matrices = batch.elements()};
  if (builder.node().input(1).is_constant()) {
    filter.locate = [=, strides = BroadcastStrides(own_batch, batch.rank())](
                        int64_t matrix, int64_t column, int64_t /*y*/, int64_t /*x*/) {
      int64_t first = 0;
      for (int axis = batch.rank() - 1; axis >= 0; matrix /= batch[axis--]) {
        first += matrix % batch[axis] * strides[axis] * depth * columns;
      }
      return is_transposed ? WeightStrip{{0, depth}, first + column * depth}
                           : WeightStrip{{0, depth}, first + column, columns};
    };
    return filter;
  }
  Value matrices = builder.Input(1);
  if (is_transposed) matrices = TransposeMatrices(builder, matrices, columns, depth);
  filter.computed = BroadcastMatrices(builder, matrices, own_batch, batch, depth, columns);
  return filter;
}

// The rows are the pixels of `input`, and its channels are the depth.
Status MultiplyRows(Builder& builder, const Filter& filter, const Value& input) {
  Dims shape = input.shape;
  shape[kChannels] = filter.outputs.size();
  return AddFilter(builder, filter, input, builder.Output().As(shape));
}

Status FullyConnected(Builder& builder) {
  const Operands node = builder.node();
  const int64_t depth = node.input(1).shape[1];
  Filter filter = MatrixFilter(builder, depth, node.input(1).shape[0], /*is_transposed=*/true);
  filter.activation = node.attributes<FullyConnectedAttributes>().activation;
  Value input = builder.Input(0);
  if (input.shape[kChannels] != depth) input.shape = {1, 1, Volume(input.shape) / depth, depth};
  return MultiplyRows(builder, filter, input);
}

Status BatchMatMul(Builder& builder) {
  const Operands node = builder.node();
  const auto& matmul = node.attributes<BatchMatMulAttributes>();
  const auto [rows, depth, columns] = SizeOfMatMul(node);
  Value input = builder.Input(0);
  if (matmul.transpose_a) input = TransposeMatrices(builder, input, depth, rows);
  const Shape own_batch = BatchAxes(node.input(1).shape);
  if (own_batch.elements() == 1) {
    const Filter filter = MatrixFilter(builder, depth, columns, matmul.transpose_b);
    return MultiplyRows(builder, filter,
                        input.As({1, Volume(input.shape) / (rows * depth), rows, depth}));
  }
  const Shape batch = BatchAxes(node.output().shape);
  const Filter filter = MatrixFilter(builder, depth, columns, matmul.transpose_b, own_batch, batch);
  return MultiplyRows(
      builder, filter,
      BroadcastMatrices(builder, input, BatchAxes(node.input(0).shape), batch, rows, depth));
}

constexpr Lowering kProducts[] = {
    {Op::kBatchMatmul, BatchMatMul},
    {Op::kConv2D, Convolution},
    {Op::kDepthwiseConv2D, Convolution},
    {Op::kFullyConnected, FullyConnected},
    {Op::kTransposeConv, TransposedConvolution},
};

}  // namespace

std::span<const Lowering> ProductLowerings() { return kProducts; }

}  // namespace baton::htp
