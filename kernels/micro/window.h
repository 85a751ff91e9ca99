// Depthwise convolution and pooling: one way to slide a window, and three to combine its taps.
#pragma once

#include "kernels/micro/products.h"
#include "kernels/micro/tile.h"

namespace baton::micro {

template <typename Isa, typename T>
struct Depthwise {
  using Floats = typename Isa::Floats;
  using Input = float;
  using Output = T;
  static constexpr bool kHasWeights = true;

  BATON_INLINE static Floats Start(const WindowArgs& args, int64_t channel) {
    return Isa::Load(args.bias + channel, Whole());
  }
  BATON_INLINE static Floats Add(Floats sum, Floats x, Floats w) { return Isa::Fma(x, w, sum); }
  BATON_INLINE static Floats ToSteps(Floats sum, const WindowArgs& args, int64_t channel,
                                     int64_t /*taps*/) {
    if constexpr (std::is_same_v<T, float>) return sum;
    return (sum + Isa::Load(args.high_bias + channel, Whole())) *
           Isa::Load(args.multipliers + channel, Whole());
  }
};

// Floats would hold the sum of only a few of these products exactly.
template <typename Isa>
struct Depthwise<Isa, int16_t> {
  using Ints = typename Isa::Ints;
  using Input = int16_t;
  using Output = int16_t;
  static constexpr bool kHasWeights = true;

  BATON_INLINE static Ints Start(const WindowArgs& /*args*/, int64_t /*channel*/) { return Ints{}; }
  BATON_INLINE static Ints Add(Ints sum, Ints x, typename Isa::Floats w) {
    return Isa::DotShorts(sum, x, __builtin_bit_cast(Ints, w));
  }
  BATON_INLINE static auto ToSteps(Ints sum, const WindowArgs& args, int64_t channel,
                                   int64_t /*taps*/) {
    return ShortProducts<Isa>::ToSteps(sum, args.wide_bias + channel, args.multipliers + channel);
  }
};

template <typename Isa, typename T>
struct MaxPool {
  using Floats = typename Isa::Floats;
  using Input = T;
  using Output = T;
  static constexpr bool kHasWeights = false;

  BATON_INLINE static Floats Start(const WindowArgs& /*args*/, int64_t /*channel*/) {
    return Isa::Splat(-__builtin_inff());
  }
  BATON_INLINE static Floats Add(Floats largest, Floats x, Floats /*w*/) {
    return Isa::Max(x, largest);
  }
  BATON_INLINE static Floats ToSteps(Floats largest, const WindowArgs& args, int64_t /*channel*/,
                                     int64_t /*taps*/) {
    return Writer<Isa, T>(args.epilogue.encoding)
        .ToSteps(Reader<Isa, T>(args.decoding).ToReal(largest));
  }
};

template <typename Isa, typename T>
struct AveragePool {
  using Floats = typename Isa::Floats;
  using Input = T;
  using Output = T;
  static constexpr bool kHasWeights = false;

  BATON_INLINE static Floats Start(const WindowArgs& /*args*/, int64_t /*channel*/) {
    return Floats{};
  }
  BATON_INLINE static Floats Add(Floats sum, Floats x, Floats /*w*/) { return sum + x; }
  BATON_INLINE static Floats ToSteps(Floats sum, const WindowArgs& args, int64_t /*channel*/,
                                     int64_t taps) {
    return sum * (args.rescale / static_cast<float>(taps));
  }
};

template <typename Isa, typename Combiner>
class SlidingWindow {
 public:
  // Pixels that have all their taps go several at a time, and those on the border one by one.
  static void Run(const WindowArgs& args) {
    int64_t x = 0;
    if (const int64_t inner = args.inner_end - args.inner_begin; inner >= kPixels) {
      for (; x < args.inner_begin; ++x) Pixels<1>(args, x, x + 1);
      // One left over goes alone. For two or three it is quicker to do some others again.
      const int64_t end = args.inner_end - (inner % kPixels == 1 ? 1 : 0);
      if (Combiner::kHasWeights && args.taps[x].end == kCommonTaps) {
        Pixels<kPixels, Combiner::kHasWeights ? kCommonTaps : 0>(args, x, end);
      } else {
        Pixels<kPixels>(args, x, end);
      }
      x = end;
    }
    for (; x < args.width; ++x) Pixels<1>(args, x, x + 1);
  }

 private:
  using Floats = typename Isa::Floats;
  using Input = typename Combiner::Input;
  using Sums = decltype(Combiner::Start(WindowArgs(), 0));
  static constexpr int kPixels = 4;
  // A row of this many taps is too short for a loop to pay, and common enough to unroll.
  static constexpr int kCommonTaps = 3;

  // Where the taps of some pixels lie, in each row of the input and of the weights.
  struct Layout {
    int64_t taps;
    int64_t pixel_step;
    int64_t tap_step;
    int64_t first_input;
    int64_t first_weight;
  };

  // Every channel of some pixels that have the same taps: `kTaps` of them, unless that is 0.
  template <int kRows, int kTaps = 0>
  [[gnu::noinline]] static void Pixels(const WindowArgs& __restrict args, int64_t begin,
                                       int64_t end) {
    constexpr int kVectors = kRows == 1 ? 4 : Isa::kVectorsOfFourRows;
    constexpr int64_t kBlock = int64_t{kVectors} * Isa::kLanes;
    const Taps taps = args.taps[begin];
    const Layout layout = {
        .taps = kTaps > 0 ? kTaps : taps.end - taps.begin,
        .pixel_step = args.stride * args.input_stride,
        .tap_step = args.dilation * args.input_stride,
        .first_input = (taps.begin * args.dilation - args.pad_before) * args.input_stride,
        .first_weight = taps.begin * args.weight_stride};
    const int64_t whole = args.channels / Isa::kLanes * Isa::kLanes;

    for (int64_t next = begin; next < end; next += kRows) {
      const int64_t x = next + kRows <= end ? next : end - kRows;
      int64_t channel = 0;
      for (; channel + kBlock <= whole; channel += kBlock) {
        Compute<kRows, kVectors>(args, layout, x, channel, Whole());
      }
      if (kVectors > 2 && channel + 2 * Isa::kLanes <= whole) {
        Compute<kRows, 2>(args, layout, x, channel, Whole());
        channel += 2 * Isa::kLanes;
      }
      if (channel < whole) Compute<kRows, 1>(args, layout, x, channel, Whole());
      if (whole < args.channels) {
        Compute<kRows, 1>(args, layout, x, whole, static_cast<int>(args.channels - whole));
      }
    }
  }

  template <int kRows, int kVectors>
  BATON_INLINE static void Compute(const WindowArgs& args, const Layout& layout, int64_t x,
                                   int64_t channel, auto count) {
    const Reader<Isa, Input> reader(args.decoding);
    const int64_t first_input = layout.first_input + x * layout.pixel_step + channel;
    int64_t first_weight = layout.first_weight + channel;

    Tile<Sums, kRows, kVectors> sums;
    BATON_FOR_TILE(r, v) sums.at[r][v] = Combiner::Start(args, channel + v * Isa::kLanes);
    for (int64_t row = 0; row < args.row_count; ++row, first_weight += args.weight_row_step) {
      const Input* input = static_cast<const Input*>(args.rows[row]) + first_input;
      const float* weights = Combiner::kHasWeights ? args.weights + first_weight : nullptr;
      for (int64_t tap = 0; tap < layout.taps; ++tap) {
        BATON_OPAQUE(input);
        BATON_OPAQUE(weights);
        Floats w[kVectors] = {};
        if constexpr (Combiner::kHasWeights) {
          BATON_UNROLL for (int v = 0; v < kVectors; ++v) {
            w[v] = Isa::Load(weights + v * Isa::kLanes, Whole());
          }
        }
        BATON_FOR_TILE(r, v) {
          const Input* from = input + r * layout.pixel_step + v * Isa::kLanes;
          if constexpr (std::is_same_v<Sums, Floats>) {
            sums.at[r][v] = Combiner::Add(sums.at[r][v], reader.Steps(from, count), w[v]);
          } else {
            sums.at[r][v] = Combiner::Add(sums.at[r][v], Isa::LoadShorts(from, count), w[v]);
          }
        }
        input += layout.tap_step;
        if constexpr (Combiner::kHasWeights) weights += args.weight_stride;
      }
    }

    Tile<Floats, kRows, kVectors> tile;
    BATON_FOR_TILE(r, v) {
      tile.at[r][v] = Combiner::ToSteps(sums.at[r][v], args, channel + v * Isa::kLanes,
                                        args.row_count * layout.taps);
    }
    if constexpr (Combiner::kHasWeights) {
      FinishTile<Isa, typename Combiner::Output>(tile, args.epilogue, x, channel, count);
    } else {
      StoreTile<Isa, typename Combiner::Output>(tile, args.epilogue, x, channel, count);
    }
  }
};

}  // namespace baton::micro
