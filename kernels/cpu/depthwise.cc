// Depthwise convolution. Bytes are convolved as floats, which hold their sums exactly and multiply
// them in one instruction where integers need several. Shorts are summed in int32.

#include "base/errors.h"
#include "graph/ops/convolution.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/filter.h"
#include "kernels/cpu/kernel_factories.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/reference/elements.h"

namespace baton::cpu {
namespace {

// The most products of two bytes that, with the low byte of a bias, stay below 2^24. As many
// products of a short and a byte fit int32.
constexpr int64_t kMaxExactTaps = 258;

// With a depth multiplier, each input channel is a group with several outputs, and GEMM does it. It
// also takes shorts with a zero point, which the taps that are skipped here would have to cancel.
bool TakesDepthwise(const Operands& node) {
  if (!HasPackableWeights(node) && !IsHybridConvolution(node)) return false;
  if (IsShorts(node.input(0)) && !IsSymmetric(node.input(0))) return false;
  const FilterLayout layout = LayoutOfFilter(node);
  return layout.group_outputs == 1 && (IsFloat(node.input(0)) || layout.taps <= kMaxExactTaps);
}

// As [tap][channel], `stride` to a tap: real for an input of floats, and else counting steps.
Result<const float*> PackWeights(const TensorView& filter, const TensorView& input, int64_t stride,
                                 WeightStore& store) {
  const int64_t channels = filter.shape.back();
  const Quantization& table = filter.quantization();
  const auto pack = [&](std::byte* memory) {
    const reference::RealReader reals(filter);
    for (int64_t i = 0; i < filter.elements(); ++i) {
      const int64_t c = i % channels;
      const int64_t at = i / channels * stride + c;
      if (IsShorts(input)) {
        reinterpret_cast<int16_t*>(memory)[2 * at] =
            static_cast<int16_t>(reference::LoadInteger(filter, i));
      } else {
        reinterpret_cast<float*>(memory)[at] =
            IsFloat(input)
                ? reals[i]
                : static_cast<float>(reference::LoadInteger(filter, i) - table.zero_point(c));
      }
    }
  };
  const std::string packing = Text("depthwise ", input.type(), " ", stride);
  const int64_t size = filter.elements() / channels * stride * int64_t{sizeof(float)};
  BATON_ASSIGN_OR_RETURN(const std::byte* packed, store.Get(filter, packing, size, pack));
  return reinterpret_cast<const float*>(packed);
}

class DepthwiseConvolution final : public SlidingWindow {
 public:
  DepthwiseConvolution(const Chain& chain, const Context& context, const float* weights,
                       int64_t weight_stride)
      : SlidingWindow(ChainWindow(chain, context), context.tensors[chain.output].shape.back()),
        kernel_(KernelFor(context.tensors[chain.input], context.kernels.vector.depthwise)),
        epilogue_(chain, context) {
    const Operands node = context.operands(*chain.head);
    const int64_t channels = prototype_.channels;
    multipliers_ = Multipliers(node, context);
    if (IsFloat(node.input(0))) {
      bias_ =
          PerChannel<float>(channels, context, [&](int64_t c) { return BiasOf<float>(node, c); });
    } else if (IsShorts(node.input(0))) {
      wide_bias_ =
          PerChannel<double>(channels, context, [&](int64_t c) { return WideBiasOf(node, c); });
    } else {
      // Each part is exact as a float, though the whole may not be.
      bias_ = PerChannel<float>(channels, context,
                                [&](int64_t c) { return BiasOf<int32_t>(node, c) & 0xff; });
      high_bias_ = PerChannel<float>(channels, context,
                                     [&](int64_t c) { return BiasOf<int32_t>(node, c) & ~0xff; });
      count_steps_ = context.kernels.vector.count_steps;
      decoding_ = DecodingOf(node.input(0));
      ring_offset_ = traits_.scratch_bytes;
      ring_rows_ = std::min(window_.y.extent(), window_.y.input);
      ring_row_bytes_ = RoundUp(window_.x.input * channels * sizeof(float), kAlignment);
      traits_.scratch_bytes += ring_rows_ * ring_row_bytes_;
    }
    prototype_.weights = weights;
    prototype_.weight_stride = weight_stride;
    prototype_.weight_row_step = window_.x.taps * weight_stride;
    prototype_.bias = bias_.data();
    prototype_.high_bias = high_bias_.data();
    prototype_.wide_bias = wide_bias_.data();
    prototype_.multipliers = multipliers_.data();
    traits_.algorithm = Text("depthwise ", window_.y.taps, "x", window_.x.taps);
  }

  void Compute(const ImageTask& task) const override {
    int64_t next_row = 0;
    for (int64_t y = task.rows.begin; y < task.rows.end; ++y) {
      micro::WindowArgs args;
      if (count_steps_ == nullptr) {
        args = RowArgs(task, y, [&](int64_t row) { return task.input.At(row); });
      } else {
        const Range rows = window_.y.Span({y, y + 1});
        next_row = std::max(next_row, rows.begin);
        for (; next_row < std::min(rows.end, window_.y.input); ++next_row) Convert(task, next_row);
        args = RowArgs(task, y, [&](int64_t row) { return RingRow(task, row); });
        args.input_stride = args.channels;
      }
      args.epilogue = epilogue_.At(task, y, 0);
      kernel_(args);
    }
  }

 private:
  // Each row of bytes is converted once, into a ring as tall as the window.
  float* RingRow(const ImageTask& task, int64_t row) const {
    return reinterpret_cast<float*>(task.scratch + ring_offset_ +
                                    row % ring_rows_ * ring_row_bytes_);
  }

  void Convert(const ImageTask& task, int64_t row) const {
    const int64_t channels = prototype_.channels;
    const int64_t run = task.input.pixel_stride == channels ? window_.x.input : 1;
    for (int64_t x = 0; x < window_.x.input; x += run) {
      count_steps_({.input = task.input.At(row, x),
                    .decoding = decoding_,
                    .count = run * channels,
                    .output = RingRow(task, row) + x * channels,
                    .encoding = {}});
    }
  }

  micro::Kernel<micro::WindowArgs> kernel_;
  ChainEpilogue epilogue_;
  std::vector<float> bias_;
  std::vector<double> wide_bias_;
  std::vector<float> multipliers_;

  // Bytes only.
  std::vector<float> high_bias_;
  micro::Kernel<micro::UnaryArgs> count_steps_ = nullptr;
  micro::Decoding decoding_ = {};
  int64_t ring_offset_ = 0;
  int64_t ring_rows_ = 0;
  int64_t ring_row_bytes_ = 0;
};

constexpr Op kDepthwiseOps[] = {Op::kDepthwiseConv2D};

}  // namespace

ImageKernelOr MakeDepthwiseConvolution(const Chain& chain, const Context& context) {
  const TensorView& filter = context.operands(*chain.head).input(1);
  const int64_t stride = RoundUp(filter.shape.back(), context.kernels.vector.lanes);
  BATON_ASSIGN_OR_RETURN(const float* weights, PackWeights(filter, context.tensors[chain.input],
                                                           stride, context.weights));
  return std::make_unique<DepthwiseConvolution>(chain, context, weights, stride);
}

extern constexpr Lowering kDepthwise = {kDepthwiseOps, kRealTypes, TakesDepthwise,
                                        Fuses::kNeighbours, LowerImage<MakeDepthwiseConvolution>};

}  // namespace baton::cpu
