#include "delegates/htp/executor/kernels/products.h"

#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/products_tile.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

using WrappingInts [[gnu::vector_size(sizeof(Ints))]] = uint32_t;

bool CoversTaps(const TapAxis& axis, int32_t outputs, int32_t inputs) {
  return axis.taps > 0 && axis.stride > 0 && axis.dilation > 0 &&
         int64_t{outputs - 1} * axis.stride + int64_t{axis.taps - 1} * axis.dilation < inputs;
}

// The elements of each run. A depthwise kernel's is one, in each lane.
int32_t RunLength(const View& input, const ProductParameters& product, bool is_depthwise) {
  return is_depthwise ? 1 : input.channels() * (product.joins_taps != 0 ? product.x.taps : 1);
}

Runs RunsOf(const View& input, const ProductParameters& product, bool is_depthwise) {
  const int32_t length = RunLength(input, product, is_depthwise);
  return {.first = 0,
          .rows = product.y.taps,
          .row_stride = input.stride[1] * product.y.dilation,
          .columns = product.joins_taps != 0 ? 1 : product.x.taps,
          .column_stride = input.stride[2] * product.x.dilation,
          .groups = static_cast<int32_t>(GroupsOf(length, input.element))};
}

template <bool kIsDepthwise>
bool CheckProduct(const Command& command) {
  const auto product = command.parameters.as<ProductParameters>();
  const auto& [input, weights, earlier, unused] = command.inputs;
  const View& output = command.output;
  if (!IsActivation(input.element) || input.size[0] != output.size[0] ||
      !CoversTaps(product.y, output.size[1], input.size[1]) ||
      !CoversTaps(product.x, output.size[2], input.size[2])) {
    return false;
  }
  if (kIsDepthwise && (input.channels() != output.channels() || product.has_offsets != 0)) {
    return false;
  }
  const uint32_t pixel_bytes = input.channels() * input.element_bytes();
  if (product.joins_taps != 0 && input.stride[2] != pixel_bytes) return false;
  const Runs runs = RunsOf(input, product, kIsDepthwise);
  if (weights.element != Element::kS32 ||
      (weights.size[0] != 1 && weights.size[0] != output.size[0]) ||
      weights.size[2] * kBlockChannels < output.channels() ||
      weights.channels() != BlockWords(runs.rows * runs.columns * runs.groups)) {
    return false;
  }
  if (product.carry_period <= 0) return Holds(output.element, product.rounding);
  return (output.element == Element::kS64 || Holds(output.element, product.rounding)) &&
         (!earlier.present() || (earlier.element == Element::kS64 && SameSize(earlier, output)));
}

// Gathers output pixels into a band, whichever rows they are in, and then passes each strip of the
// weights over the whole band while that strip is in the nearest cache.
class Convolver {
 public:
  Convolver(const Call& call, bool is_depthwise, TileFunction (*choose)(int32_t, int32_t))
      : input_(call.inputs[0]),
        weights_(call.inputs[1]),
        earlier_(call.inputs[2]),
        output_(call.output),
        product_(call.parameters.as<ProductParameters>()),
        runs_(RunsOf(input_, product_, is_depthwise)),
        run_length_(RunLength(input_, product_, is_depthwise)),
        channel_bytes_(is_depthwise ? input_.element_bytes() : 0),
        choose_(choose) {}

  void Run() {
    const bool shares_weights = weights_.size[0] == 1;
    for (int32_t batch = 0; batch < output_.size[0]; ++batch) {
      matrix_ = shares_weights ? 0 : batch;
      for (int32_t y = 0; y < output_.size[1]; ++y) {
        for (int32_t x = 0; x < output_.size[2];) {
          x += Gather(batch, y, x);
          if (count_ == kBandPixels) FinishBand();
        }
      }
      if (count_ > 0 && (!shares_weights || batch + 1 == output_.size[0])) FinishBand();
    }
  }

 private:
  static constexpr int32_t kBandPixels = 64;
  static constexpr int32_t kStripChannels = kTileVectors * kLanes;

  // Some adjacent channels of one block.
  struct Strip {
    const BlockHeader* header;
    const int32_t* weights;
    int32_t lane;  // Of its first channel, in the block.
    int32_t channel;
    int32_t channels;
  };

  bool is_wide() const { return product_.carry_period > 0; }

  // Adds as much of a row as there is room for, and returns how much that was.
  int32_t Gather(int32_t batch, int32_t y, int32_t x) {
    const int32_t first = count_;
    const int32_t count = Min(output_.size[2] - x, kBandPixels - first);
    const auto list = [first, count](auto* addresses, uint8_t* start, size_t step) {
      for (int32_t i = 0; i < count; ++i) addresses[first + i] = start + i * step;
    };
    list(windows_, input_.at(batch, y * product_.y.stride, x * product_.x.stride),
         input_.stride[2] * product_.x.stride);
    list(outputs_, output_.at(batch, y, x), output_.stride[2]);
    if (is_wide()) list(earlier_sums_, earlier_.at(batch, y, x), earlier_.stride[2]);
    count_ += count;
    return count;
  }

  void FinishBand() {
    // A tile that overhangs the band repeats its last pixel.
    for (int32_t p = count_; p % kTilePixels != 0; ++p) windows_[p] = windows_[p - 1];
    for (int32_t p = 0; product_.has_offsets != 0 && p < count_; ++p) {
      window_sums_[p] = input_.element == Element::kU8 ? SumOfWindow<uint8_t>(windows_[p])
                                                       : SumOfWindow<int16_t>(windows_[p]);
    }
    for (int32_t channel = 0; channel < output_.channels(); channel += kStripChannels) {
      const int32_t* block = weights_.at<int32_t>(matrix_, 0, channel / kBlockChannels);
      const int32_t lane = channel % kBlockChannels;
      const Strip strip = {reinterpret_cast<const BlockHeader*>(block), block + kHeaderWords + lane,
                           lane, channel, Min(output_.channels() - channel, kStripChannels)};
      if (is_wide()) {
        for (int32_t first = 0; first < count_; first += kTilePixels) SumInLongs(strip, first);
      } else if (output_.element == Element::kU8) {
        SumInInts<uint8_t>(strip);
      } else {
        SumInInts<int16_t>(strip);
      }
    }
    count_ = 0;
  }

  template <typename Visit>
  void ForEachRun(Visit visit) const {
    for (int32_t row = 0; row < runs_.rows; ++row) {
      for (int32_t column = 0; column < runs_.columns; ++column) {
        visit(row * runs_.row_stride + column * runs_.column_stride);
      }
    }
  }

  template <typename T>
  int32_t SumOfWindow(const uint8_t* window) const {
    Ints lanes;
    for (int i = 0; i < kLanes; ++i) lanes[i] = i;
    const int32_t last = (run_length_ - 1) / kLanes * kLanes;
    const Ints is_inside = lanes < run_length_ - last;
    WrappingInts sums = {};
    ForEachRun([&](uint32_t offset) {
      const auto* run = reinterpret_cast<const T*>(window + offset);
      for (int32_t i = 0; i < last; i += kLanes) {
        sums += reinterpret_cast<WrappingInts>(Load(run + i));
      }
      sums += reinterpret_cast<WrappingInts>(Load(run + last) & is_inside);
    });
    uint32_t sum = 0;
    for (int i = 0; i < kLanes; ++i) sum += sums[i];
    return static_cast<int32_t>(sum);
  }

  template <typename T>
  void SumInInts(const Strip& strip) const {
    const BlockHeader& header = *strip.header;
    const Rounder rounder(product_.rounding);
    const bool has_offsets = product_.has_offsets != 0;
    Runs runs = runs_;
    runs.first = strip.channel * channel_bytes_;
    TileSums sums;
    for (int32_t first = 0; first < count_; first += kTilePixels) {
      const int32_t pixels = Min(count_ - first, kTilePixels);
      choose_(pixels, strip.channels)(runs, windows_ + first, header.bias_low + strip.lane,
                                      strip.weights, sums);
      for (int32_t v = 0; v * kLanes < strip.channels; ++v) {
        const int32_t lane = strip.lane + v * kLanes;
        const int32_t channel = strip.channel + v * kLanes;
        const int32_t count = Min(strip.channels - v * kLanes, kLanes);
        const Scales scales(Load(header.multiplier + lane), Load(header.shift + lane));
        const auto offsets = reinterpret_cast<WrappingInts>(Load(header.offset + lane));
        for (int32_t p = 0; p < pixels; ++p) {
          auto sum = reinterpret_cast<WrappingInts>(sums[v][p]);
          if (has_offsets) sum += offsets * static_cast<uint32_t>(window_sums_[first + p]);
          Store(reinterpret_cast<T*>(outputs_[first + p]) + channel,
                rounder.Round(scales.Fine(reinterpret_cast<Ints>(sum))), count);
        }
      }
    }
  }

  void SumInLongs(const Strip& strip, int32_t first) const {
    const int32_t pixels = Min(count_ - first, kTilePixels);
    const TileFunction multiply = choose_(pixels, strip.channels);
    // From -1, a partial sum of 2^31 fits too.
    int32_t start[kStripChannels];
    for (int32_t& value : start) value = -1;
    uint64_t totals[kTilePixels][kStripChannels] = {};
    TileSums sums = {};
    const int32_t* weights = strip.weights;
    ForEachRun([&](uint32_t offset) {
      for (int32_t done = 0, groups = 0; done < runs_.groups; done += groups) {
        groups = Min(runs_.groups - done, product_.carry_period);
        const uint32_t at = offset + strip.channel * channel_bytes_ + done * kWordBytes;
        multiply({at, 1, 0, 1, 0, groups}, windows_ + first, start, weights, sums);
        weights += groups * kBlockChannels;
        for (int32_t p = 0; p < pixels; ++p) {
          for (int v = 0; v < kTileVectors; ++v) {
            for (int i = 0; i < kLanes; ++i) totals[p][v * kLanes + i] += sums[v][p][i] + 1LL;
          }
        }
      }
    });
    for (int32_t p = 0; p < pixels; ++p) {
      for (int32_t c = 0; c < strip.channels; ++c) FinishLong(strip, first + p, c, totals[p][c]);
    }
  }

  void FinishLong(const Strip& strip, int32_t pixel, int32_t c, uint64_t products) const {
    const BlockHeader& header = *strip.header;
    const int32_t lane = strip.lane + c;
    const int32_t channel = strip.channel + c;
    uint64_t total = products + header.bias(lane);
    if (product_.has_offsets != 0) total += int64_t{header.offset[lane]} * window_sums_[pixel];
    if (earlier_.present())
      total += reinterpret_cast<const int64_t*>(earlier_sums_[pixel])[channel];
    const auto sum = static_cast<int64_t>(total);
    if (output_.element == Element::kS64) {
      reinterpret_cast<int64_t*>(outputs_[pixel])[channel] = sum;
      return;
    }
    const int32_t value =
        Round(Fine(sum, {header.multiplier[lane], header.shift[lane]}), product_.rounding);
    if (output_.element == Element::kU8) {
      outputs_[pixel][channel] = static_cast<uint8_t>(value);
    } else {
      reinterpret_cast<int16_t*>(outputs_[pixel])[channel] = static_cast<int16_t>(value);
    }
  }

  const Tile& input_;
  const Tile& weights_;
  const Tile& earlier_;
  const Tile& output_;
  const ProductParameters product_;
  const Runs runs_;
  const int32_t run_length_;
  const uint32_t channel_bytes_;  // From one output channel's window to the next one's.
  TileFunction (*const choose_)(int32_t pixels, int32_t channels);

  int32_t matrix_ = 0;
  int32_t count_ = 0;
  const uint8_t* windows_[kBandPixels];
  const uint8_t* earlier_sums_[kBandPixels];
  uint8_t* outputs_[kBandPixels];
  int32_t window_sums_[kBandPixels];
};

template <bool kIsDepthwise, typename OnBytes, typename OnShorts>
void RunProduct(const Call& call) {
  const bool on_bytes = call.inputs[0].element == Element::kU8;
  Convolver(call, kIsDepthwise, on_bytes ? ChooseTile<OnBytes> : ChooseTile<OnShorts>).Run();
}

}  // namespace

constexpr Kernel kConvolve = {CheckProduct<false>, RunProduct<false, ByteGroups, ShortGroups>};
constexpr Kernel kDepthwise = {CheckProduct<true>,
                               RunProduct<true, OwnChannels<uint8_t>, OwnChannels<int16_t>>};

}  // namespace baton::htp::BATON_HTP_ISA
