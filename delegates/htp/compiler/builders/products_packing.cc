#include "delegates/htp/compiler/builders/products_packing.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>

#include "delegates/htp/executor/kernels/products.h"
#include "kernels/reference/elements.h"

namespace baton::htp {
namespace {

void ReadWeights(const TensorView& weights, int64_t first, int64_t stride, int32_t centre,
                 std::span<int16_t> to) {
  const auto read = [&](auto at) {
    for (int64_t i = 0; i < std::ssize(to); ++i) to[i] = at(first + i * stride) - centre;
  };
  if (weights.type() == DataType::kInt8) {
    read([data = weights.as<int8_t>()](int64_t i) { return data[i]; });
  } else if (weights.type() == DataType::kUint8) {
    read([data = weights.as<uint8_t>()](int64_t i) { return data[i]; });
  } else {
    read([&](int64_t i) { return reference::LoadInteger(weights, i); });
  }
}

// It outlives the builder, as a constant's `fill`.
class WeightPacker {
 public:
  WeightPacker(const Operands& node, const Filter& filter, const FilterSlice& slice,
               const std::vector<ChannelTerms>& terms)
      : weights_(&node.input(1)),
        element_(ElementOf(node.input(0).type())),
        input_zero_point_(ZeroPointOf(node.input(0))),
        filter_(filter),
        slice_(slice),
        terms_(terms),
        joined_taps_(slice.joins_taps ? filter.window.x.taps : 1),
        run_groups_(GroupsOf(joined_taps_ * slice.inputs.size(), element_)) {}

  Dims shape() const {
    return {filter_.matrices, 1, CeilDiv(std::ssize(terms_), kBlockChannels), BlockWords(groups())};
  }

  void WriteBlocks(std::span<int32_t> blocks) const {
    const auto [matrices, one, count, words] = shape();
    std::vector<int16_t> weights(groups() * group_size());
    for (int64_t matrix = 0; matrix < matrices; ++matrix) {
      for (int64_t c = 0; c < std::ssize(terms_); ++c) {
        int32_t* block = &blocks[(matrix * count + c / kBlockChannels) * words];
        ReadChannel(matrix, c, weights);
        WriteTerms(c, std::accumulate(weights.begin(), weights.end(), int64_t{0}), block);
        WriteGroups(weights, block + kHeaderWords + c % kBlockChannels);
      }
    }
  }

  void WriteHeaders(std::span<int32_t> headers) const {
    for (int64_t c = 0; c < std::ssize(terms_); ++c) {
      WriteTerms(c, 0, &headers[c / kBlockChannels * kHeaderWords]);
    }
  }

 private:
  int64_t taps() const { return slice_.rows.size() * filter_.window.x.taps; }
  int64_t groups() const { return taps() / joined_taps_ * run_groups_; }
  bool packs_bytes() const { return element_ == Element::kU8 && !filter_.is_depthwise; }
  int64_t group_size() const { return packs_bytes() ? 4 : 2; }

  // In the order of the window's runs. It leaves alone what fills up their last groups.
  void ReadChannel(int64_t matrix, int64_t c, std::span<int16_t> weights) const {
    const Range inputs = slice_.inputs;
    const int64_t width = filter_.window.x.taps;
    for (int64_t tap = 0; tap < taps(); ++tap) {
      const std::span to = weights.subspan(
          tap / joined_taps_ * run_groups_ * group_size() + tap % joined_taps_ * inputs.size(),
          inputs.size());
      const WeightStrip strip = filter_.locate(matrix, filter_.outputs.begin + c,
                                               slice_.rows.begin + tap / width, tap % width);
      const Range both = {std::max(strip.inputs.begin, inputs.begin),
                          std::min(strip.inputs.end, inputs.end)};
      if (both != inputs) std::ranges::fill(to, -terms_[c].offset());
      if (both.empty()) continue;
      ReadWeights(*weights_, strip.first + (both.begin - strip.inputs.begin) * strip.stride,
                  strip.stride, terms_[c].centre,
                  to.subspan(both.begin - inputs.begin, both.size()));
    }
  }

  void WriteGroups(std::span<const int16_t> weights, int32_t* words) const {
    const int64_t size = group_size();
    for (int64_t i = 0; i < std::ssize(weights); i += size, words += kBlockChannels) {
      const int16_t* group = &weights[i];
      if (size == 2) {
        std::memcpy(words, group, kWordBytes);
      } else {
        *words =
            (group[0] & 0xFF) | (group[1] & 0xFF) << 8 | (group[2] & 0xFF) << 16 | group[3] << 24;
      }
    }
  }

  // The kernel multiplies elements as they are, and the bias takes their zero point back off.
  void WriteTerms(int64_t c, int64_t packed_sum, int32_t* block) const {
    const ChannelTerms& terms = terms_[c];
    const int64_t sum = packed_sum + taps() * slice_.inputs.size() * terms.offset();
    const uint64_t bias = slice_.has_bias ? terms.bias : 0;
    auto& header = *reinterpret_cast<BlockHeader*>(block);
    const auto lane = static_cast<int32_t>(c % kBlockChannels);
    header.set_bias(lane, bias - input_zero_point_ * sum);
    header.offset[lane] = terms.offset();
    header.multiplier[lane] = terms.scale.multiplier;
    header.shift[lane] = terms.scale.shift;
  }

  const TensorView* weights_;
  Element element_;
  int32_t input_zero_point_;
  Filter filter_;
  FilterSlice slice_;
  std::vector<ChannelTerms> terms_;
  int64_t joined_taps_;
  int64_t run_groups_;
};

}  // namespace

Value PackWeights(Builder& builder, const Filter& filter, const FilterSlice& slice,
                  const std::vector<ChannelTerms>& terms) {
  const WeightPacker packer(builder.node(), filter, slice, terms);
  const Dims shape = packer.shape();
  if (!filter.computed.present()) {
    return builder.Constant<int32_t>(shape, std::bind_front(&WeightPacker::WriteBlocks, packer));
  }
  const Value headers = builder.Constant<int32_t>(
      {1, 1, shape[2], kHeaderWords}, std::bind_front(&WeightPacker::WriteHeaders, packer));
  const Access columns = {.follows = 2, .extent = kBlockChannels, .stride = kBlockChannels};
  const Read matrices = {
      .value = filter.computed,
      .axes = {Access::Along(0), Access::Along(1), Access::Whole(slice.inputs.size()), columns},
      .shift = {0, 0, slice.inputs.begin, 0}};
  Read own_header = Read::Whole(headers);
  own_header.axes[2] = Access::Along(2);
  const TensorView& input = builder.node().input(0);
  const PackParameters pack = {
      .input_bytes = static_cast<int32_t>(ElementOf(input.type())),
      .input_zero_point = ZeroPointOf(input),
      .centre = terms.front().centre + OffsetOf(builder.node().input(1).type())};
  return builder.Add({.opcode = Opcode::kPackWeights,
                      .parameters = Parameters::Of(pack),
                      .reads = {matrices, own_header},
                      .result = builder.Temporary(Element::kS32, shape),
                      .granule = shape[kChannels]});
}

}  // namespace baton::htp
