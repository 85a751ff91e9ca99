// How the sums of products.h become outputs, for a band of pixels and a strip of channels.
#pragma once

#include "delegates/htp/executor/kernels/products_tile.h"

namespace baton::htp::BATON_HTP_ISA {

// Consecutive output pixels, whichever rows they are in, so that a small image fills its tiles too.
struct Band {
  static constexpr int32_t kMostPixels = 32;

  int32_t count = 0;
  const uint8_t* windows[kMostPixels];
  uint8_t* outputs[kMostPixels];
  const uint8_t* earlier[kMostPixels];  // Only for 64-bit sums, and null if there is no input 2.
  int32_t window_sums[kMostPixels];     // Only if there are offsets.
};

// Adjacent output channels within one block.
struct Strip {
  const BlockHeader* header;
  int32_t channel;
  int32_t channels;

  int32_t lane() const { return channel % kBlockChannels; }
  const int32_t* weights() const { return reinterpret_cast<const int32_t*>(header + 1) + lane(); }
};

// Each is a product with weights of 1, and of 0 past the end of a run.
template <typename T>
void SumWindows(const Runs& runs, int32_t run_bytes, Band& band) {
  constexpr int32_t kStep = sizeof(Ints);
  const int32_t last = (run_bytes - 1) / kStep * kStep;
  const int32_t rest = (run_bytes - last) / sizeof(T);
  T mask[kStep / sizeof(T)];
  for (int32_t i = 0; i < kStep / int32_t{sizeof(T)}; ++i) mask[i] = i < rest ? 1 : 0;
  const Ints last_ones = ReadAs<Ints>(mask);
  const Ints ones = Splat(sizeof(T) == 1 ? 0x01010101 : 0x00010001);
  constexpr auto kDot = sizeof(T) == 1 ? DotBytes : DotShorts;
  for (int32_t p = 0; p < band.count; ++p) {
    Ints sums = {};
    runs.ForEach([&](uint32_t offset) {
      const uint8_t* run = band.windows[p] + offset;
      for (int32_t i = 0; i < last; i += kStep) sums = kDot(sums, ReadAs<Ints>(run + i), ones);
      sums = kDot(sums, ReadAs<Ints>(run + last), last_ones);
    });
    uint32_t lanes[kLanes];
    __builtin_memcpy(lanes, &sums, sizeof(lanes));
    uint32_t sum = 0;
#pragma GCC unroll 1  // Unrolled first, it would not be vectorized.
    for (uint32_t lane : lanes) sum += lane;
    band.window_sums[p] = static_cast<int32_t>(sum);
  }
}

inline void AddOffsets(const Band& band, const Strip& strip, StripSums* sums) {
  for (int32_t v = 0; v * kLanes < strip.channels; ++v) {
    const WrappingInts offsets = Wrapping(Load(strip.header->offset + strip.lane() + v * kLanes));
    for (int32_t p = 0; p < band.count; ++p) {
      sums[p][v] =
          Signed(Wrapping(sums[p][v]) + offsets * static_cast<uint32_t>(band.window_sums[p]));
    }
  }
}

// The sums have their biases and offsets.
template <typename T>
void FinishInts(const Band& band, const Strip& strip, const StripSums* sums,
                const Rounding& rounding) {
  const Rounder rounder(rounding);
  const int32_t pixels = band.count;
  for (int32_t v = 0; v * kLanes < strip.channels; ++v) {
    const int32_t lane = strip.lane() + v * kLanes;
    const Scales scales(Load(strip.header->multiplier + lane), Load(strip.header->shift + lane));
    const int32_t channel = strip.channel + v * kLanes;
    const int32_t count = Min(strip.channels - v * kLanes, kLanes);
    for (int32_t p = 0; p < pixels; ++p) {
      Store(reinterpret_cast<T*>(band.outputs[p]) + channel, rounder.Round(scales.Fine(sums[p][v])),
            count);
    }
  }
}

// For one pixel, whose sums are only those of its products.
inline void FinishLongs(const Band& band, int32_t pixel, const Strip& strip, const int64_t* sums,
                        const ProductParameters& product, Element element) {
  const BlockHeader& header = *strip.header;
  const int64_t window_sum = product.has_offsets != 0 ? band.window_sums[pixel] : 0;
  const auto* earlier = reinterpret_cast<const int64_t*>(band.earlier[pixel]);
  uint8_t* outputs = band.outputs[pixel];
  for (int32_t c = 0; c < strip.channels; ++c) {
    const int32_t lane = strip.lane() + c;
    const int32_t channel = strip.channel + c;
    const auto sum = static_cast<int64_t>(header.bias(lane) + header.offset[lane] * window_sum +
                                          sums[c] + (earlier != nullptr ? earlier[channel] : 0));
    if (element == Element::kS64) {
      reinterpret_cast<int64_t*>(outputs)[channel] = sum;
      continue;
    }
    const int32_t value =
        Round(Fine(sum, {header.multiplier[lane], header.shift[lane]}), product.rounding);
    if (element == Element::kU8) {
      outputs[channel] = static_cast<uint8_t>(value);
    } else {
      reinterpret_cast<int16_t*>(outputs)[channel] = static_cast<int16_t>(value);
    }
  }
}

}  // namespace baton::htp::BATON_HTP_ISA
