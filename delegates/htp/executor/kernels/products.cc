#include "delegates/htp/executor/kernels/products.h"

#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/products_band.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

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
  if (product.joins_taps != 0 && !input.abuts(2)) return false;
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

// Passes each strip of the weights over a whole band, while that strip is in the nearest cache.
class Convolver {
 public:
  Convolver(const Call& call, bool is_depthwise, TileFunction (*choose)(int32_t, int32_t))
      : input_(call.inputs[0]),
        weights_(call.inputs[1]),
        earlier_(call.inputs[2]),
        output_(call.output),
        product_(call.parameters.as<ProductParameters>()),
        runs_(RunsOf(input_, product_, is_depthwise)),
        run_bytes_(RunLength(input_, product_, is_depthwise) * input_.element_bytes()),
        channel_bytes_(is_depthwise ? input_.element_bytes() : 0),
        choose_(choose) {}

  void Run() {
    const bool shares_weights = weights_.size[0] == 1;
    for (int32_t batch = 0; batch < output_.size[0]; ++batch) {
      const int32_t matrix = shares_weights ? 0 : batch;
      for (int32_t y = 0; y < output_.size[1]; ++y) {
        for (int32_t x = 0; x < output_.size[2];) {
          x += Gather(batch, y, x);
          if (band_.count == Band::kMostPixels) Compute(matrix);
        }
      }
      if (band_.count > 0 && (!shares_weights || batch + 1 == output_.size[0])) Compute(matrix);
    }
  }

 private:
  bool is_wide() const { return product_.carry_period > 0; }

  // Adds as much of a row to the band as there is room for, and returns how much that was.
  int32_t Gather(int32_t batch, int32_t y, int32_t x) {
    const int32_t first = band_.count;
    const int32_t count = Min(output_.size[2] - x, Band::kMostPixels - first);
    const auto list = [first, count](auto* addresses, uint8_t* start, size_t step) {
      for (int32_t i = 0; i < count; ++i) addresses[first + i] = start + i * step;
    };
    list(band_.windows, input_.at(batch, y * product_.y.stride, x * product_.x.stride),
         input_.stride[2] * product_.x.stride);
    list(band_.outputs, output_.at(batch, y, x), output_.stride[2]);
    if (is_wide()) list(band_.earlier, earlier_.at(batch, y, x), earlier_.stride[2]);
    band_.count += count;
    return count;
  }

  // Writes the band's outputs, and empties it.
  void Compute(int32_t matrix) {
    // A tile that overhangs the band repeats its first pixel.
    for (int32_t p = band_.count; p % kTilePixels != 0; ++p) band_.windows[p] = band_.windows[0];
    runs_.first = 0;
    if (product_.has_offsets != 0) {
      (input_.element == Element::kU8 ? SumWindows<uint8_t>
                                      : SumWindows<int16_t>)(runs_, run_bytes_, band_);
    }
    for (int32_t channel = 0; channel < output_.channels(); channel += kStripChannels) {
      const Strip strip = {weights_.at<BlockHeader>(matrix, 0, channel / kBlockChannels), channel,
                           Min(output_.channels() - channel, kStripChannels)};
      runs_.first = channel * channel_bytes_;
      if (is_wide()) {
        for (int32_t first = 0; first < band_.count; first += kTilePixels) SumInLongs(strip, first);
      } else {
        SumInInts(strip);
      }
    }
    band_.count = 0;
  }

  void SumInInts(const Strip& strip) const {
    StripSums sums[Band::kMostPixels];
    for (int32_t first = 0; first < band_.count; first += kTilePixels) {
      choose_(band_.count - first, strip.channels)(runs_, band_.windows + first,
                                                   strip.header->bias_low + strip.lane(),
                                                   strip.weights(), sums + first);
    }
    if (product_.has_offsets != 0) AddOffsets(band_, strip, sums);
    (output_.element == Element::kU8 ? FinishInts<uint8_t>
                                     : FinishInts<int16_t>)(band_, strip, sums, product_.rounding);
  }

  // One tile's products, in stretches whose sums fit in a lane.
  void SumInLongs(const Strip& strip, int32_t first) const {
    const int32_t pixels = Min(band_.count - first, kTilePixels);
    const TileFunction multiply = choose_(pixels, strip.channels);
    // From -1, a sum of 2^31 fits too.
    int32_t start[kStripChannels];
    for (int32_t& value : start) value = -1;
    int64_t totals[kTilePixels][kStripChannels] = {};
    StripSums sums[kTilePixels] = {};
    const int32_t* weights = strip.weights();
    runs_.ForEach([&](uint32_t offset) {
      for (int32_t done = 0, groups = 0; done < runs_.groups; done += groups) {
        groups = Min(runs_.groups - done, product_.carry_period);
        const Runs stretch = {offset + done * kWordBytes, 1, 0, 1, 0, groups};
        multiply(stretch, band_.windows + first, start, weights, sums);
        weights += groups * kBlockChannels;
        for (int32_t p = 0; p < pixels; ++p) {
          int32_t lanes[kStripChannels];
          __builtin_memcpy(lanes, sums[p], sizeof(lanes));
          for (int c = 0; c < kStripChannels; ++c) totals[p][c] += int64_t{lanes[c]} + 1;
        }
      }
    });
    for (int32_t p = 0; p < pixels; ++p) {
      FinishLongs(band_, first + p, strip, totals[p], product_, output_.element);
    }
  }

  const Tile& input_;
  const Tile& weights_;
  const Tile& earlier_;
  const Tile& output_;
  const ProductParameters product_;
  Runs runs_;
  const int32_t run_bytes_;
  const uint32_t channel_bytes_;  // From one output channel's window to the next one's.
  TileFunction (*const choose_)(int32_t pixels, int32_t channels);
  Band band_;
};

template <bool kIsDepthwise, typename OnBytes, typename OnShorts>
void RunProduct(const Call& call) {
  const bool on_bytes = call.inputs[0].element == Element::kU8;
  Convolver(call, kIsDepthwise, on_bytes ? ChooseTile<OnBytes> : ChooseTile<OnShorts>).Run();
}

void Convolve(const Call& call) {
#if defined(__hexagon__)
  const View& input = call.inputs[0];
  if ((input.address | input.stride[0] | input.stride[1] | input.stride[2]) % kWordBytes == 0) {
    return RunProduct<false, AlignedGroups<ByteGroups>, AlignedGroups<ShortGroups>>(call);
  }
#endif
  RunProduct<false, ByteGroups, ShortGroups>(call);
}

}  // namespace

constexpr Kernel kConvolve = {CheckProduct<false>, Convolve};
constexpr Kernel kDepthwise = {CheckProduct<true>,
                               RunProduct<true, OwnChannels<uint8_t>, OwnChannels<int16_t>>};

}  // namespace baton::htp::BATON_HTP_ISA
