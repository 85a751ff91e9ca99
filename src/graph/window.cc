#include "graph/window.h"

#include "graph/ops/convolution.h"
#include "graph/ops/image.h"

namespace baton {
namespace {

Window Place(Padding padding, const Shape& image, Size2D taps, Size2D stride, Size2D dilation) {
  return {.y = PlaceWindow(padding, {.input = image[1],
                                     .taps = taps.height,
                                     .stride = stride.height,
                                     .dilation = dilation.height}),
          .x = PlaceWindow(padding, {.input = image[2],
                                     .taps = taps.width,
                                     .stride = stride.width,
                                     .dilation = dilation.width})};
}

// Every window that is kept has a tap on the input.
void WidenByBorder(WindowAxis& axis, int before, int after, bool round_up) {
  const int64_t reach = axis.input + before + after + (round_up ? axis.stride - 1 : 0);
  const int64_t fitting = CeilDiv(std::max<int64_t>(reach - axis.extent() + 1, 0), axis.stride);
  axis.output = axis.input > 0 ? std::min(fitting, CeilDiv(before + axis.input, axis.stride)) : 0;
  axis.pad_before = before;
}

}  // namespace

WindowAxis PlaceWindow(Padding padding, WindowAxis axis) {
  if (padding == Padding::kValid) {
    axis.output = CeilDiv(std::max<int64_t>(axis.input - axis.extent() + 1, 0), axis.stride);
  } else {
    axis.output = CeilDiv(axis.input, axis.stride);
    axis.pad_before = std::max<int64_t>(axis.Span({0, axis.output}).size() - axis.input, 0) / 2;
  }
  return axis;
}

Window ConvWindow(const Operands& node) {
  const auto& conv = node.attributes<ConvAttributes>();
  const Shape& filter = node.input(1).shape;
  const Size2D taps = {static_cast<int>(filter[1]), static_cast<int>(filter[2])};
  return Place(conv.padding, node.input(0).shape, taps, conv.stride, conv.dilation);
}

Window PoolWindow(const Operands& node) {
  const auto& pool = node.attributes<PoolAttributes>();
  Window window = Place(pool.padding, node.input(0).shape, pool.window, pool.stride, {});
  if (const Border& border = pool.border; border != Border()) {
    WidenByBorder(window.y, border.before.height, border.after.height, border.round_up);
    WidenByBorder(window.x, border.before.width, border.after.width, border.round_up);
  }
  return window;
}

}  // namespace baton
