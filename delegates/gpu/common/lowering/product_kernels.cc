#include "delegates/gpu/common/lowering/product_kernels.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace baton::gpu {
namespace {

// With fewer work items than this, part of the device has nothing to do.
int64_t ItemsToFill(const DeviceInfo& device) { return device.is_software ? 64 : 4096; }

// What product.shader computes. Its comments explain the terms.
struct Product {
  enum class Form { kPointwise, kWindowed, kTransposed };
  struct Steps {
    int64_t source = 0;
    int64_t weights = 0;
    int64_t pixel = 0;
    int64_t slice = 0;
  };

  int64_t matrices;
  int64_t rows;
  int64_t depth;
  Steps steps = {};
  Form form = Form::kPointwise;
  bool has_z = false;
  std::vector<Argument> window = {};
};

struct ProductTile {
  int32_t rows;
  int32_t slices;

  Extent Count(int64_t all_rows, int64_t all_slices) const {
    return {CeilDiv(all_rows, rows), CeilDiv(all_slices, slices)};
  }
};

// A larger tile loads less for each product, but makes fewer items. Eight texels of sums are as
// many as phones hold in registers without running fewer items at once.
ProductTile ChooseTile(const Product& product, int64_t slices, const DeviceInfo& device) {
  for (const ProductTile tile : {ProductTile{4, 2}, {4, 1}, {2, 1}}) {
    const Extent count = tile.Count(product.rows, slices);
    const int64_t items = count[0] * count[1];
    const bool wastes_little = 3 * items * tile.rows * tile.slices < 4 * product.rows * slices;
    if (wastes_little && items * product.matrices >= ItemsToFill(device)) return tile;
  }
  return {1, 1};
}

Value RunProduct(Builder& b, const Factors& factors, const Product& product, const Shape& result) {
  const int64_t slices = factors.weights.slices();
  const ProductTile tile = ChooseTile(product, slices, b.device());
  const Extent tiles = tile.Count(product.rows, slices);
  const Product::Steps& steps = product.steps;
  const bool ragged = factors.weights.shape[2] % 4 != 0;
  Call call = {
      .shader = "product",
      .inputs = {factors.source, factors.weights, factors.bias},
      .shape = result,
      .options = {tile.rows, tile.slices, static_cast<int32_t>(product.form), product.has_z ? 1 : 0,
                  ragged ? 1 : 0},
      .arguments = {Ints(factors.source.pixels(), factors.weights.pixels(), product.depth),
                    Ints(product.rows, slices, tiles[0], tiles[1]),
                    Ints(steps.source, steps.weights, steps.pixel, steps.slice)},
      .grid = Extent{tiles[0], tiles[1] * product.matrices},
      .steps_per_item = factors.weights.shape[1] * product.depth * tile.rows * tile.slices};
  call.arguments.insert(call.arguments.end(), product.window.begin(), product.window.end());
  return b.Run(call);
}

// How much of the depth one item sums. A second launch pays only where the first would keep few
// items busy for long.
int64_t DepthOfAPart(const Value& weights, int64_t rows) {
  constexpr int64_t kMostRows = 4;
  constexpr int64_t kWantedItems = 8192;
  constexpr int64_t kLeastPart = 128;
  const int64_t depth = weights.pixels();
  const bool is_long = depth > 2048 || (depth >= 512 && depth * weights.channels() >= 1 << 18);
  if (rows > kMostRows || !is_long) return depth;
  const int64_t parts = CeilDiv(kWantedItems, rows * weights.slices());
  return std::max(RoundUp(CeilDiv(depth, parts), 4), kLeastPart);
}

Value MultiplyInParts(Builder& b, const Factors& factors, int64_t part, const Shape& result) {
  const int64_t rows = factors.source.pixels();
  const int64_t outputs = result.back();
  const int64_t parts = CeilDiv(factors.weights.pixels(), part);
  const Value partial_sums =
      RunProduct(b, {factors.source, factors.weights, ZeroBias(b, outputs)},
                 {parts, rows, part, {.source = part / 4 * rows, .weights = part, .pixel = rows}},
                 {1, parts, rows, outputs});
  const Value ones =
      b.Constant({parts, outputs}, [](std::span<float> numbers) { std::ranges::fill(numbers, 1); });
  return ConvolveDepthwise(b, {partial_sums, ones, factors.bias},
                           {{.input = parts, .taps = parts}, {.input = rows, .output = rows}},
                           result);
}

bool IsPointwise(const WindowAxis& axis) {
  return axis.taps == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.input == axis.output;
}

// For one matrix.
Product ProductOfWindows(const Windows& windows, int64_t batch, int64_t depth) {
  const auto& [z, y, x] = windows.axes;
  if (std::ranges::all_of(windows.axes, IsPointwise)) {
    return {1, batch * z.output * y.output * x.output, depth};
  }
  // The last lane is for the batch, which a stride must leave as it is.
  const auto each = [&](int64_t WindowAxis::* field) {
    return Ints(windows.axes[2].*field, windows.axes[1].*field, windows.axes[0].*field, 1);
  };
  const Argument source = each(windows.transposed ? &WindowAxis::output : &WindowAxis::input);
  const Argument result = each(windows.transposed ? &WindowAxis::input : &WindowAxis::output);
  const Argument stride = each(&WindowAxis::stride);
  Product product = {
      .matrices = 1,
      .rows = batch,
      .depth = depth,
      .form = windows.transposed ? Product::Form::kTransposed : Product::Form::kWindowed,
      .has_z = !IsPointwise(z) || z.input > 1};
  Argument phases = {};
  Argument phase_size = {};
  for (int axis = 0; axis < 3; ++axis) {
    phases[axis] = windows.transposed ? std::min(stride[axis], result[axis]) : 1;
    phase_size[axis] = static_cast<int32_t>(CeilDiv(result[axis], phases[axis]));
    product.matrices *= phases[axis];
    product.rows *= phase_size[axis];
  }
  product.window = {source,
                    result,
                    phases,
                    phase_size,
                    each(&WindowAxis::taps),
                    stride,
                    each(&WindowAxis::dilation),
                    each(&WindowAxis::pad_before)};
  return product;
}

}  // namespace

Value ZeroBias(Builder& b, int64_t channels) {
  return b.Constant({channels}, [](std::span<float> /*zeros*/) {});
}

Value MultiplyRows(Builder& b, const Factors& factors, const Shape& result) {
  const int64_t matrices = factors.weights.shape[0];
  const int64_t depth = factors.weights.shape[2];
  const int64_t rows = result.Product(0, result.rank() - 1) / matrices;
  if (matrices == 1) {
    const int64_t part = DepthOfAPart(factors.weights, rows);
    if (part < depth) return MultiplyInParts(b, factors, part, result);
  }
  const Product::Steps steps = {
      .source = factors.source.pixels() == rows ? 0 : rows, .weights = depth, .pixel = rows};
  return RunProduct(b, factors, {matrices, rows, depth, steps}, result);
}

Value Convolve(Builder& b, const Factors& factors, const Windows& windows, const Shape& result) {
  const auto& [source, weights, bias] = factors;
  const int64_t groups = weights.shape[0];
  const int64_t depth = weights.shape[2];
  const int64_t outputs = weights.channels();
  Product product = ProductOfWindows(windows, result[0], depth);
  if (groups == 1) {
    return product.form == Product::Form::kPointwise ? MultiplyRows(b, factors, result)
                                                     : RunProduct(b, factors, product, result);
  }

  product.matrices = groups;
  product.steps.weights = weights.pixels() / groups;
  if (depth % 4 == 0 && outputs % 4 == 0) {
    product.steps.source = depth / 4 * source.pixels();
    product.steps.slice = weights.slices();
    return RunProduct(b, factors, product, result);
  }
  // Groups that share slices are taken apart, and put together again.
  product.steps.source = source.pixels();
  product.steps.pixel = product.rows;
  const Shape apart = {groups, source.pixels(), depth};
  const Value sources = b.Rearrange(source, apart, apart, {depth, groups * depth, 1});
  const Value sums = RunProduct(b, {sources, weights, ZeroBias(b, outputs)}, product,
                                {groups, product.rows, outputs});
  const Value together = b.Rearrange(sums, result, {product.rows, groups, outputs},
                                     {outputs, product.rows * outputs, 1});
  return b.Combine(Function::kAdd, together, bias);
}

Value ConvolveDepthwise(Builder& b, const Factors& factors, const Window& window,
                        const Shape& result) {
  constexpr int32_t kTileRows = 4;
  const auto& [y, x] = window;
  const int64_t batch = factors.source.shape[0];
  const int64_t slices = factors.weights.slices();
  const bool shares_rows =
      y.taps == 3 && y.dilation == 1 && y.stride <= 2 &&
      batch * (y.output / kTileRows) * x.output * slices >= ItemsToFill(b.device());
  const int32_t tile_rows = shares_rows ? kTileRows : 1;
  const int64_t row_tiles = CeilDiv(y.output, tile_rows);
  const int64_t multiplier = result.back() / factors.source.channels();
  const auto each = [&](int64_t WindowAxis::* field) {
    return Ints(window.x.*field, window.y.*field);
  };
  return b.Run(
      {.shader = "depthwise",
       .inputs = {factors.source, factors.weights, factors.bias},
       .shape = result,
       .options = {tile_rows, shares_rows ? static_cast<int32_t>(y.stride) : 0,
                   multiplier > 1 ? 1 : 0},
       .arguments = {Ints(factors.source.pixels(), multiplier, row_tiles), each(&WindowAxis::input),
                     each(&WindowAxis::output), each(&WindowAxis::taps), each(&WindowAxis::stride),
                     each(&WindowAxis::dilation), each(&WindowAxis::pad_before)},
       .grid = Extent{batch * row_tiles * x.output, slices},
       .steps_per_item = y.taps * x.taps * tile_rows});
}

}  // namespace baton::gpu
