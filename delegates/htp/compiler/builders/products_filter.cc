#include "delegates/htp/compiler/builders/products_filter.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/errors.h"
#include "delegates/htp/compiler/builders/products_packing.h"
#include "delegates/htp/executor/kernels/products.h"
#include "kernels/reference/rounding.h"

namespace baton::htp {
namespace {

// Of one window, and of one block of weights. Both fit in the least VTCM with room for more pixels.
constexpr int64_t kMostSliceBytes = 256 << 10;
// With this, the sum of a slice's window fits in 32 bits.
constexpr int64_t kMostExtent = 65535;
// Validation lists their terms, and a stride or a computed operand can ask for any number of them.
constexpr int64_t kMostOutputs = 1 << 22;
// For one node's groups and slices. Each has a copy of its terms.
constexpr int64_t kMostOperations = 1 << 12;

Status CheckFilterSize(const Filter& filter) {
  const auto& [y, x] = filter.window;
  if (const int64_t extent = std::max(y.extent(), x.extent()); extent > kMostExtent) {
    return ResourceExhausted("its window spans ", extent, " pixels; htp's limit is ", kMostExtent,
                             " (use a smaller filter or dilation)");
  }
  if (filter.outputs.size() > kMostOutputs) {
    return ResourceExhausted("it needs ", filter.outputs.size(), " sums for each pixel or row; ",
                             "htp's limit is ", kMostOutputs, " (use a smaller layer)");
  }
  const double weights = static_cast<double>(filter.matrices) * filter.outputs.size() * y.taps *
                         x.taps * filter.inputs.size();
  if (weights <= kMostBytes) return {};
  return ResourceExhausted("it needs ", weights, " weights; htp's limit is ", kMostBytes,
                           " (use a smaller layer)");
}

// A bound on the magnitude of any sum, without its bias. It needs no look at the weights.
int64_t MostSum(const Operands& node, const Filter& filter, int32_t weight_zero_point) {
  return filter.window.y.taps * filter.window.x.taps * filter.inputs.size() *
         ReachOf(node.input(0)) * ReachOf(node.input(1).type(), weight_zero_point);
}

struct FilterTerms {
  std::vector<ChannelTerms> channels;
  ProductParameters parameters;  // But for the window.
};

Result<FilterTerms> TermsOf(const Operands& node, const Filter& filter, bool is_sliced) {
  const TensorView& input = node.input(0);
  const TensorView& weights = node.input(1);
  FilterTerms terms = {};
  terms.parameters.rounding = RoundingOf(node.output(), filter.activation);
  bool is_wide = is_sliced;
  int64_t most_weight = 0;
  for (int64_t output = filter.outputs.begin; output < filter.outputs.end; ++output) {
    const int64_t c = output % filter.node_channels;
    BATON_ASSIGN_OR_RETURN(const Scale scale,
                           MakeScale(reference::ProductMultiplier(input, weights, c, node.output()),
                                     "input 0's scale times input 1's over the output's"));
    const int32_t zero_point = weights.quantization().zero_point(c);
    const int32_t centre = filter.is_depthwise                  ? zero_point
                           : weights.type() == DataType::kUint8 ? 128
                                                                : 0;
    const int64_t most_sum = MostSum(node, filter, zero_point);
    const int64_t bias = std::clamp(node.has_input(2) ? node.input(2).index(c) : 0,
                                    most_sum - INT64_MAX, INT64_MAX - most_sum);
    terms.channels.push_back({scale, bias, zero_point, centre});
    is_wide = is_wide || std::abs(bias) + most_sum > INT32_MAX;
    if (centre != zero_point) terms.parameters.has_offsets = 1;
    most_weight = std::max(most_weight, ReachOf(weights.type(), centre));
  }
  const int64_t most_in_group = input.type() == DataType::kInt16 ? 2 * 32768 : 4 * 255;
  if (is_wide) terms.parameters.carry_period = (int64_t{1} << 31) / (most_in_group * most_weight);
  return terms;
}

// One slice, unless that would be too large. Then they have some of the channels each, and also
// only one row of taps if that makes them fewer, as it does for a much dilated window.
Result<std::vector<FilterSlice>> SlicesOf(const Filter& filter, Element element, int64_t most) {
  const WindowAxis& y = filter.window.y;
  const WindowAxis& x = filter.window.x;
  const int64_t depth = filter.inputs.size();
  const auto channels_that_fit = [&](int64_t rows) {
    const int64_t pixels = ((rows - 1) * y.dilation + 1) * x.extent();
    const int64_t weights = rows * x.taps * kBlockChannels;
    const int64_t elements =
        std::max(filter.is_depthwise ? pixels * kBlockChannels : pixels, weights);
    return kMostSliceBytes / (elements * static_cast<int64_t>(element));
  };
  const int64_t of_all = channels_that_fit(y.taps);
  const int64_t of_one = std::max<int64_t>(channels_that_fit(1), 1);
  const bool by_rows = of_all == 0 || y.taps * CeilDiv(depth, of_one) < CeilDiv(depth, of_all);
  const int64_t rows = by_rows ? 1 : y.taps;
  const int64_t channels = by_rows ? of_one : of_all;
  if (y.taps / rows * CeilDiv(depth, channels) > most) {
    return ResourceExhausted("its groups and window take more operations than htp's limit ",
                             "(use fewer groups, or a smaller filter or dilation)");
  }
  // Short runs waste much of their groups, and long ones spare the kernel's outer loop.
  const bool joins_taps = !filter.is_depthwise && x.taps > 1 && x.dilation == 1;
  std::vector<FilterSlice> slices;
  for (int64_t row = 0; row < y.taps; row += rows) {
    for (int64_t c = filter.inputs.begin; c < filter.inputs.end; c += channels) {
      slices.push_back({.rows = {row, row + rows},
                        .inputs = {c, std::min(c + channels, filter.inputs.end)},
                        .joins_taps = joins_taps,
                        .has_bias = slices.empty()});
    }
  }
  return slices;
}

Access WindowsAlong(int axis, const WindowAxis& window) {
  return {axis, -window.pad_before, window.extent(), window.stride};
}

TapAxis TapsOf(const WindowAxis& window) {
  return {static_cast<int32_t>(window.taps), static_cast<int32_t>(window.stride),
          static_cast<int32_t>(window.dilation)};
}

}  // namespace

Status AddFilter(Builder& builder, const Filter& filter, const Value& input, const Value& result) {
  const Operands node = builder.node();
  BATON_RETURN_IF_ERROR(CheckFilterSize(filter));
  const int64_t most_slices = std::min(kMostOperations - std::ssize(builder.node_operations()),
                                       kMostOutputs / filter.outputs.size());
  BATON_ASSIGN_OR_RETURN(const std::vector<FilterSlice> slices,
                         SlicesOf(filter, builder.element(input), most_slices));
  BATON_ASSIGN_OR_RETURN(FilterTerms terms, TermsOf(node, filter, slices.size() > 1));
  const Box part = Box{.size = result.shape}.With(kChannels, filter.outputs);
  Value sums;
  for (const FilterSlice& slice : slices) {
    WindowAxis y = filter.window.y;
    y.taps = slice.rows.size();
    y.pad_before -= slice.rows.begin * y.dilation;
    terms.parameters.y = TapsOf(y);
    terms.parameters.x = TapsOf(filter.window.x);
    terms.parameters.joins_taps = slice.joins_taps ? 1 : 0;
    const Access channels =
        filter.is_depthwise ? Access::Along(kChannels) : Access::Whole(slice.inputs.size());
    const Read windows = {
        .value = input,
        .axes = {Access::Along(0), WindowsAlong(1, y), WindowsAlong(2, filter.window.x), channels},
        .padding = ZeroPointOf(node.input(0)),
        .shift = {0, 0, 0, slice.inputs.begin},
        .packed = slice.joins_taps};
    Read weights = Read::Whole(PackWeights(builder, filter, slice, terms.channels));
    if (filter.matrices > 1) weights.axes[0] = Access::Along(0);
    weights.axes[2] = {.follows = kChannels, .divisor = kBlockChannels};
    const bool is_last = &slice == &slices.back();
    sums = builder.Add({.opcode = filter.is_depthwise ? Opcode::kDepthwise : Opcode::kConvolve,
                        .parameters = Parameters::Of(terms.parameters),
                        .reads = {windows, weights, Read{sums}},
                        .result = is_last ? result : builder.Temporary(Element::kS64, part.size),
                        .part = is_last ? part : Box{},
                        .granule = kBlockChannels});
  }
  return {};
}

}  // namespace baton::htp
