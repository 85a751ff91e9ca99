// Sums of products: every convolution, and matrix products as convolutions with one tap.
//
// kConvolve gives each output pixel from a window of input 0, which holds its own padding.
//   Input 1 is the weights, as kS32 [1 or the batch, 1, blocks, words of a block].
//   Input 2, if present, is a kS64 for each output, which is added to its sum.
//   The output is an activation, or else the exact sums as kS64.
// kDepthwise is the same, except that each output channel sees only its own input channel.
// kPackWeights makes such blocks from a matrix that is computed in the run.
//   Input 0 is the matrices, as [batch, 1, depth, blocks * kBlockChannels].
//   Input 1 is a BlockHeader for each block, whose biases lack only the input's zero point times
//   the sum of the packed weights.
//
// A block is a BlockHeader and then rows, each with one word for each of kBlockChannels outputs: an
// HVX vector. A word holds a group of weights, which meet the next four bytes of the window: four
// int8 if the input is kU8, and two int16 if it is kS16. The window is read as runs of adjacent
// elements, in row-major order, and zeros fill up the last group of each run. For kDepthwise there
// is a row for each tap, and a word is one int16 with zeros above it.
#pragma once

#include "delegates/htp/executor/arithmetic.h"

namespace baton::htp {

inline constexpr int32_t kWordBytes = 4;
inline constexpr int32_t kBlockChannels = kVectorBytes / kWordBytes;

// An output is scale * (bias + offset * the sum of its window + the products).
struct BlockHeader {
  int32_t bias_low[kBlockChannels];
  int32_t bias_high[kBlockChannels];
  int32_t offset[kBlockChannels];  // What each packed weight lacks, for the sake of a zero point.
  int32_t multiplier[kBlockChannels];
  int32_t shift[kBlockChannels];

  // Sums wrap, so that only their final values need to fit.
  BATON_HTP_INLINE uint64_t bias(int32_t channel) const {
    return static_cast<uint64_t>(bias_high[channel]) << 32 |
           static_cast<uint32_t>(bias_low[channel]);
  }
  BATON_HTP_INLINE void set_bias(int32_t channel, uint64_t bias) {
    bias_low[channel] = static_cast<int32_t>(bias);
    bias_high[channel] = static_cast<int32_t>(bias >> 32);
  }
};

inline constexpr int32_t kHeaderWords = sizeof(BlockHeader) / kWordBytes;

BATON_HTP_INLINE int64_t BlockWords(int64_t rows) { return kHeaderWords + rows * kBlockChannels; }

// Of a run of elements.
BATON_HTP_INLINE int64_t GroupsOf(int64_t count, Element element) {
  return (count * static_cast<int32_t>(element) + kWordBytes - 1) / kWordBytes;
}

struct TapAxis {
  int32_t taps;
  int32_t stride;
  int32_t dilation;
};

struct ProductParameters {
  TapAxis y;
  TapAxis x;
  Rounding rounding;
  // Unless 0, a row of taps is one run, and not one for each tap. Its pixels must then abut.
  int32_t joins_taps;
  // Whether any offset is not 0. The sum of a window must then fit in 32 bits.
  int32_t has_offsets;
  // If sums need 64 bits, how many groups' products stay above -2^31 and at most 2^31. If it is 0,
  // each finished sum fits in 32 bits, and there are no kS64 operands.
  int32_t carry_period;
};

struct PackParameters {
  int32_t input_bytes;  // Of an element that the weights will meet.
  int32_t input_zero_point;
  int32_t centre;  // Subtracted from each weight, to make it signed.
};

}  // namespace baton::htp
