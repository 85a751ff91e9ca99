// Bilinear resizing. Each input row is widened once, and output rows are blends of two of those.

#include <array>
#include <vector>

#include "graph/ops/image.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/kernel_factories.h"
#include "kernels/cpu/tasks.h"
#include "kernels/reference/pixels.h"

namespace baton::cpu {
namespace {

class Resize final : public ImageKernel {
 public:
  Resize(const Operands& node, const micro::VectorKernels& kernels)
      : attributes_(node.attributes<ResizeAttributes>()),
        resize_row_(KernelFor(node.input(0), kernels.resize_row)),
        blend_(KernelFor(node.output(), kernels.blend)),
        decoding_(DecodingOf(node.input(0))),
        encoding_(EncodingOf(node.output())) {
    const Shape& from = node.input(0).shape;
    const Shape& to = node.output().shape;
    columns_.reserve(to[2]);
    for (int64_t x = 0; x < to[2]; ++x) {
      const auto [first, second, fraction] =
          reference::BilinearNeighbours(x, from[2], to[2], attributes_);
      columns_.push_back({static_cast<int32_t>(first), static_cast<int32_t>(second), fraction});
    }
    row_bytes_ = RoundUp((to[2] * to[3] + kernels.lanes) * sizeof(float), kAlignment);
    traits_ = {.algorithm = "bilinear",
               .input = {from[1], from[2], from[3]},
               .output = {to[1], to[2], to[3]},
               .scratch_bytes = 2 * row_bytes_,
               .element_cost = 2 * kElementCost};
  }

  Range InputRows(Range rows) const override {
    return {RowsAround(rows.begin).first, RowsAround(rows.end - 1).second + 1};
  }

  void Compute(const ImageTask& task) const override {
    const ImageSize size = traits_.output;
    // Neighbouring rows differ in their lowest bit, which picks each one's place.
    std::array<int64_t, 2> held = {-1, -1};
    const auto widened = [&](int64_t row) {
      auto* memory = reinterpret_cast<float*>(task.scratch + row % 2 * row_bytes_);
      if (std::exchange(held[row % 2], row) != row) {
        resize_row_({.input = task.input.At(row),
                     .input_stride = task.input.pixel_stride,
                     .decoding = decoding_,
                     .channels = size.channels,
                     .columns = columns_.data(),
                     .width = size.width,
                     .output = memory});
      }
      return memory;
    };

    const int64_t run = task.output.pixel_stride == size.channels ? size.width : 1;
    for (int64_t y = task.rows.begin; y < task.rows.end; ++y) {
      const reference::Neighbours rows = RowsAround(y);
      const float* top = widened(rows.first);
      const float* bottom = widened(rows.second);
      for (int64_t x = 0; x < size.width; x += run) {
        blend_({.top = top + x * size.channels,
                .bottom = bottom + x * size.channels,
                .fraction = rows.fraction,
                .count = run * size.channels,
                .output = task.output.At(y, x),
                .encoding = encoding_});
      }
    }
  }

 private:
  reference::Neighbours RowsAround(int64_t y) const {
    return reference::BilinearNeighbours(y, traits_.input.height, traits_.output.height,
                                         attributes_);
  }

  ResizeAttributes attributes_;
  micro::Kernel<micro::ResizeRowArgs> resize_row_;
  micro::Kernel<micro::BlendArgs> blend_;
  micro::Decoding decoding_;
  micro::Encoding encoding_;
  std::vector<micro::Between> columns_;
  int64_t row_bytes_;
};

constexpr Op kResizeOps[] = {Op::kResizeBilinear};

}  // namespace

ImageKernelOr MakeResize(const Chain& chain, const Context& context) {
  return std::make_unique<Resize>(context.operands(*chain.head), context.kernels.vector);
}

extern constexpr Lowering kResize = {.ops = kResizeOps,
                                     .types = kKernelTypes,
                                     .takes = nullptr,
                                     .fuses = Fuses::kNothing,
                                     .make_image_kernel = MakeResize};

}  // namespace baton::cpu
