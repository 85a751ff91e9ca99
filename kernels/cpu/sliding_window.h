// What depthwise convolution and pooling have in common.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "graph/window.h"
#include "kernels/cpu/image_kernel.h"
#include "kernels/cpu/tasks.h"

namespace baton::cpu {

class SlidingWindow : public ImageKernel {
 public:
  Range InputRows(Range rows) const override { return window_.y.Span(rows); }

 protected:
  SlidingWindow(const Window& window, int64_t channels) : window_(window) {
    prototype_.channels = channels;
    prototype_.width = window.x.output;
    prototype_.stride = window.x.stride;
    prototype_.dilation = window.x.dilation;
    prototype_.pad_before = window.x.pad_before;
    taps_.reserve(window.x.output);
    for (int64_t x = 0; x < window.x.output; ++x) {
      const Range taps = window.x.TapsInside(x);
      taps_.push_back({static_cast<int32_t>(taps.begin), static_cast<int32_t>(taps.end)});
      if (taps.size() < window.x.taps) continue;
      if (prototype_.inner_end == 0) prototype_.inner_begin = x;
      prototype_.inner_end = x + 1;
    }
    prototype_.taps = taps_.data();

    const int64_t rows = std::min(window.y.taps, window.y.input);
    traits_.input = {window.y.input, window.x.input, channels};
    traits_.output = {window.y.output, window.x.output, channels};
    traits_.scratch_bytes = RoundUp(rows * sizeof(void*), kAlignment);
    traits_.element_cost = rows * std::min(window.x.taps, window.x.input) * kTapCost + kElementCost;
  }

  // The arguments for output row `y`, given the address of each input row. The list of those takes
  // the start of the scratch.
  template <typename AddressOf>
  micro::WindowArgs RowArgs(const ImageTask& task, int64_t y, AddressOf address_of) const {
    auto** rows = reinterpret_cast<const void**>(task.scratch);
    const Range taps = window_.y.TapsInside(y);
    for (int64_t i = 0; i < taps.size(); ++i) {
      rows[i] = address_of(window_.y.Position(y, taps.begin + i));
    }
    micro::WindowArgs args = prototype_;
    args.rows = rows;
    args.row_count = taps.size();
    args.input_stride = task.input.pixel_stride;
    args.weights += taps.begin * args.weight_row_step;
    return args;
  }

  Window window_;
  micro::WindowArgs prototype_ = {};

 private:
  std::vector<micro::Taps> taps_;
};

}  // namespace baton::cpu
