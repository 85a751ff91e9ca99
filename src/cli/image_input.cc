#include "cli/image_input.h"

#include <algorithm>
#include <string_view>

#include "base/errors.h"

namespace baton::cli {
namespace {

bool IsChannelCount(int64_t size) { return size == 1 || size == 3 || size == 4; }

// For limits of rank 3 or 4.
bool AsksForChannelsLast(const ShapeLimits& limits) {
  const auto holds_channels = [&](int from_back) {
    const int axis = limits.most.rank() - from_back;
    return limits.least[axis] == limits.most[axis] && IsChannelCount(limits.most[axis]);
  };
  return holds_channels(1) && !holds_channels(3);
}

Result<std::vector<double>> ForEachChannel(std::string_view flag, const std::vector<double>& values,
                                           double fallback, int64_t channels) {
  if (std::ssize(values) == channels) return values;
  if (values.size() <= 1) return std::vector(channels, values.empty() ? fallback : values[0]);
  return InvalidArgument(flag, " has ", values.size(), " values but the model takes ",
                         Counted(channels, "channel"));
}

// With the weights of ITU-R BT.601.
int Luma(const uint8_t* pixel) {
  return (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
}

}  // namespace

std::optional<ImageLayout> FindImageLayout(const Shape& shape, const ShapeLimits* limits) {
  if (shape.elements() == 0) return {};
  // [1,N] is a batch of one vector.
  if (shape.rank() == 2 && shape[0] > 1) return ImageLayout{shape[0], shape[1], 1};
  if (shape.rank() != 3 && shape.rank() != 4) return {};
  const Shape full = shape.Extended(4);
  if (full[0] != 1) return {};
  const bool is_first =
      IsChannelCount(full[1]) && limits != nullptr && !AsksForChannelsLast(*limits);
  if (IsChannelCount(full[3]) && !is_first) return ImageLayout{full[1], full[2], full[3]};
  if (IsChannelCount(full[1])) return ImageLayout{full[2], full[3], full[1], true};
  return {};
}

std::optional<Shape> ShapeForImage(const ShapeLimits& limits, int64_t height, int64_t width) {
  const int rank = limits.most.rank();
  if (rank != 3 && rank != 4) return {};
  const Shape least = limits.least.Extended(4);
  const Shape most = limits.most.Extended(4);
  Shape shape =
      AsksForChannelsLast(limits) ? Shape{1, height, width, 3} : Shape{1, 3, height, width};
  for (int axis = 0; axis < 4; ++axis)
    shape[axis] = std::clamp(shape[axis], least[axis], most[axis]);
  return Shape(shape.dims().last(rank));
}

Status StoreImage(const Image& image, const ImageLayout& layout, const Normalization& normalization,
                  const Elements& elements) {
  const auto [height, width, channels, channels_first] = layout;
  BATON_ASSIGN_OR_RETURN(const std::vector<double> mean,
                         ForEachChannel("--mean", normalization.mean, 0, channels));
  BATON_ASSIGN_OR_RETURN(const std::vector<double> deviation,
                         ForEachChannel("--std", normalization.deviation, 1, channels));
  BATON_ASSIGN_OR_RETURN(const Image resampled, Resample(image, width, height));
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      const uint8_t* pixel = resampled.pixel(x, y);
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t index =
            channels_first ? (c * height + y) * width + x : (y * width + x) * channels + c;
        const int value = channels == 1 ? Luma(pixel) : pixel[c];
        elements.Set(index, (value - mean[c]) / deviation[c]);
      }
    }
  }
  return {};
}

}  // namespace baton::cli
