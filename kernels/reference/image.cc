#include "graph/ops/image.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "base/errors.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"
#include "kernels/reference/pixels.h"

namespace baton::reference {
namespace {

// The largest of some elements, with the interface of Mean.
class Largest {
 public:
  Largest(const TensorView& input, const TensorView& output, Clamp activation)
      : input_(input), output_(output, activation) {}

  void Add(int64_t input_index) { largest_ = std::max(largest_, input_[input_index]); }
  void Finish(int64_t output_index) { output_.Set(output_index, std::exchange(largest_, kNone)); }

 private:
  static constexpr float kNone = -std::numeric_limits<float>::infinity();

  RealReader input_;
  RealWriter output_;
  float largest_ = kNone;
};

class RootMeanSquare {
 public:
  RootMeanSquare(const TensorView& input, const TensorView& output, Clamp activation)
      : input_(input.as<float>()), output_(output, activation) {}

  void Add(int64_t input_index) {
    sum_ += double{input_[input_index]} * input_[input_index];
    ++count_;
  }
  void Finish(int64_t output_index) {
    output_.Set(output_index, static_cast<float>(std::sqrt(sum_ / count_)));
    sum_ = count_ = 0;
  }

 private:
  const float* input_;
  RealWriter output_;
  double sum_ = 0;
  double count_ = 0;
};

// Padding takes no part: a window on the border has fewer elements.
template <typename Combiner>
Status Pool(const Operands& node) {
  const Window window = PoolWindow(node);
  const int64_t channels = node.output().shape[3];
  Combiner combiner(node.input(0), node.output(), node.attributes<PoolAttributes>().activation);
  ForEachPixel(node.output().shape, [&](int64_t batch, int64_t y, int64_t x, int64_t out_pixel) {
    const WindowTaps taps(window, batch, y, x);
    for (int64_t c = 0; c < channels; ++c) {
      taps.ForEach([&](int64_t pixel, int64_t /*tap*/) { combiner.Add(pixel * channels + c); });
      combiner.Finish(out_pixel * channels + c);
    }
  });
  return {};
}

// Of equal elements, the first wins.
Status MaxPoolWithArgmax(const Operands& node) {
  // MediaPipe adds this to each tap, so that it truncates to itself after any rounding.
  constexpr float kMargin = 0.1F;
  const Window window = PoolWindow(node);
  const int64_t channels = node.output().shape[3];
  const float* input = node.input(0).as<float>();
  const RealWriter maxima(node.output(), node.attributes<PoolAttributes>().activation);
  ForEachPixel(node.output().shape, [&](int64_t batch, int64_t y, int64_t x, int64_t out_pixel) {
    const WindowTaps taps(window, batch, y, x);
    for (int64_t c = 0; c < channels; ++c) {
      float largest = 0;
      int64_t where = -1;
      taps.ForEach([&](int64_t pixel, int64_t tap) {
        const float value = input[pixel * channels + c];
        if (where >= 0 && !(value > largest)) return;
        largest = value;
        where = tap;
      });
      maxima.Set(out_pixel * channels + c, largest);
      node.output(1).as<float>()[out_pixel * channels + c] = static_cast<float>(where) + kMargin;
    }
  });
  return {};
}

// Puts each element at its tap of its window, in an image of zeros.
Status MaxUnpool(const Operands& node) {
  const auto& pool = node.attributes<PoolAttributes>();
  const Shape& from = node.input(0).shape;
  const Shape& to = node.output().shape;
  const auto along = [&](int axis, int taps, int stride) {
    WindowAxis result = {.input = to[axis], .output = from[axis], .taps = taps, .stride = stride};
    result.pad_before = std::max<int64_t>(result.Span({0, from[axis]}).size() - to[axis], 0) / 2;
    return result;
  };
  const WindowAxis rows = along(1, pool.window.height, pool.stride.height);
  const WindowAxis columns = along(2, pool.window.width, pool.stride.width);
  const int64_t taps = rows.taps * columns.taps;
  FillWithZero(node.output());
  Status status;
  ForEachPixel(from, [&](int64_t batch, int64_t y, int64_t x, int64_t pixel) {
    for (int64_t c = 0; c < from[3] && status.ok(); ++c) {
      const float stored = node.input(1).as<float>()[pixel * from[3] + c];
      if (!(stored > -1 && stored < static_cast<double>(taps))) {
        status = InvalidArgument("the index ", stored, " is outside the window's 0 to ", taps - 1);
        return;
      }
      const auto tap = static_cast<int64_t>(stored);
      const int64_t row = rows.Position(y, tap / columns.taps);
      const int64_t column = columns.Position(x, tap % columns.taps);
      if (!Range{0, to[1]}.contains(row) || !Range{0, to[2]}.contains(column)) {
        status = InvalidArgument("the index ", tap, " leads to row ", row, " and column ", column,
                                 ", outside the output ", to);
        return;
      }
      node.output().as<float>()[((batch * to[1] + row) * to[2] + column) * to[3] + c] =
          node.input(0).as<float>()[pixel * from[3] + c];
    }
  });
  return status;
}

// As in TFLite, elements are copied whatever the output's scale.
Status ResizeNearestNeighbor(const Operands& node) {
  const auto& resize = node.attributes<ResizeAttributes>();
  const Shape& from = node.input(0).shape;
  const Shape& to = node.output().shape;
  const auto row_of = NearestNeighbours(from[1], to[1], resize);
  const auto column_of = NearestNeighbours(from[2], to[2], resize);
  const int64_t pixel_bytes = StorageBytes(node.output().type(), to[3]);
  const int64_t row_bytes = to[2] * pixel_bytes;
  std::byte* output = node.output().data;
  for (int64_t batch = 0; batch < to[0]; ++batch) {
    for (int64_t y = 0; y < to[1]; ++y, output += row_bytes) {
      if (y > 0 && row_of(y) == row_of(y - 1)) {
        std::memcpy(output, output - row_bytes, row_bytes);
        continue;
      }
      const std::byte* row =
          node.input(0).data + (batch * from[1] + row_of(y)) * from[2] * pixel_bytes;
      for (int64_t x = 0; x < to[2]; ++x) {
        std::memcpy(output + x * pixel_bytes, row + column_of(x) * pixel_bytes, pixel_bytes);
      }
    }
  }
  return {};
}

float Interpolate(float a, float b, float fraction) { return a + (b - a) * fraction; }

Status ResizeBilinear(const Operands& node) {
  const auto& resize = node.attributes<ResizeAttributes>();
  const Shape& from = node.input(0).shape;
  const Shape& to = node.output().shape;
  const RealReader input(node.input(0));
  const RealWriter output(node.output());
  ForEachPixel(to, [&](int64_t batch, int64_t y, int64_t x, int64_t out_pixel) {
    const Neighbours rows = BilinearNeighbours(y, from[1], to[1], resize);
    const Neighbours columns = BilinearNeighbours(x, from[2], to[2], resize);
    for (int64_t c = 0; c < to[3]; ++c) {
      const auto along = [&](int64_t row) {
        const int64_t start = (batch * from[1] + row) * from[2];
        return Interpolate(input[(start + columns.first) * to[3] + c],
                           input[(start + columns.second) * to[3] + c], columns.fraction);
      };
      output.Set(out_pixel * to[3] + c,
                 Interpolate(along(rows.first), along(rows.second), rows.fraction));
    }
  });
  return {};
}

constexpr Kernel kImageKernels[] = {
    {Op::kAveragePool2D, Pool<Mean>},
    {Op::kL2Pool2D, Pool<RootMeanSquare>},
    {Op::kMaxPool2D, Pool<Largest>},
    {Op::kMaxPoolWithArgmax2D, MaxPoolWithArgmax},
    {Op::kMaxUnpool2D, MaxUnpool},
    {Op::kResizeBilinear, ResizeBilinear},
    {Op::kResizeNearestNeighbor, ResizeNearestNeighbor},
};

}  // namespace

Neighbours BilinearNeighbours(int64_t out, int64_t input_size, int64_t output_size,
                              const ResizeAttributes& resize) {
  const float scale = SampleSpacing(input_size, output_size, resize);
  const float centre = resize.half_pixel_centers ? 0.5F : 0;
  const float position = std::max((static_cast<float>(out) + centre) * scale - centre, 0.0F);
  const int64_t first = std::min(static_cast<int64_t>(position), input_size - 1);
  return {first, std::min(first + 1, input_size - 1), position - static_cast<float>(first)};
}

std::span<const Kernel> ImageKernels() { return kImageKernels; }

}  // namespace baton::reference
